#include "tables/column_scan.hpp"

#include <cmath>

#include "arrays/gaps.hpp"

namespace distscan::tool {
namespace {

using family = notation::family;

/// The type of a column's results, if it is alone and has no gaps.
dtype own_type(const request& asked, const notation& written) {
  if (asked.output_type) return *asked.output_type;
  if (written.declared) return default_output_type(asked.op, *written.declared);
  const bool has_fractional_init =
      asked.init && !parse_scalar(*asked.init, dtype::int64) &&
      asked.init->find_first_not_of("+-0123456789") != std::string::npos;
  return written.kind == family::whole && !has_fractional_init ? dtype::int64 : dtype::float64;
}

scan_settings settings_for(const job& current, notation& written, std::optional<dtype> array) {
  const std::optional<std::string>& init = current.asked.init;
  if (written.kind == family::decimal && init && !written.value_of(*init))
    written.kind = family::floating;
  if (written.kind != family::decimal)
    return {current, written.type(), array.value_or(own_type(current.asked, written))};
  return {current, dtype::int64, dtype::int64, init ? written.value_of(*init) : std::nullopt};
}

}  // namespace

notation first_guess(const request& asked, const table_layout& layout) {
  notation guess;
  if (asked.array.type) guess.declared = asked.array.type->type;
  if (guess.declared && !is_integer(*guess.declared)) guess.kind = family::floating;
  guess.may_be_exact =
      !asked.output_type && (asked.op == operation::plus || asked.op == operation::minimum ||
                             asked.op == operation::maximum);
  guess.mark = asked.table.decimal_mark.value_or('.');
  guess.mark_is_proven = guess.mark_is_given = asked.table.decimal_mark.has_value();
  const bool is_from_a_program =
      layout.columns == 1 ? layout.is_list : layout.delimiter == ',' || layout.delimiter == blanks;
  guess.point_is_usual = is_from_a_program && !layout.has_decimal_commas;

  spelling init;
  if (asked.init && guess.may_be_exact && init.read(*asked.init, '.') && init.places > 0 &&
      init.places <= most_places) {
    guess.scale = significant_places(init.bare);
    if (guess.scale > 0) guess.admit_fractions(true);
  }
  return guess;
}

dtype array_type(const job& current, std::span<const notation> columns) {
  dtype type = own_type(current.asked, columns[0]);
  for (const notation& column : columns) {
    if (own_type(current.asked, column) != type) type = dtype::float64;
  }
  if (!is_integer(type) || std::ranges::none_of(columns, &notation::has_gaps)) return type;
  check_may_become_floats(current.asked, current.files.input().name(), type);
  return dtype::float64;
}

column_scan::column_scan(job& current, notation& written, std::optional<dtype> array)
    : job_(current),
      array_(array),
      settings_(settings_for(current, written, array)),
      style_{settings_.output, written.mark} {
  may_round_ = array == dtype::float64 && is_integer(own_type(current.asked, written));
  if (written.kind != family::decimal) return;
  style_.scale = written.scale;
  style_.places = written.places < 0 ? 0 : std::max(written.places, written.scale);
  style_.has_infinities = current.asked.op != operation::plus;
}

void column_scan::scan(const table_block& block, const column_cells& cells,
                       const std::uint32_t* groups, std::optional<std::size_t> group_count) {
  const std::size_t size = block.rows * size_of(settings_.output);
  if (results_.size() < size) results_.resize(size);
  const scan_kind kind = settings_.kind();
  settings_.scan({job_.ranks.comm(), job_.report.watching()},
                 group_count ? scan_shape(shapes::groups{kind, *group_count}) : shapes::flat{kind},
                 {elements::at(cells.numbers.data(), settings_.input, block.rows), results_.data(),
                  cells.states, groups},
                 &rounds_);
}

void column_scan::start() {
  const scalar first = settings_.start();
  results_.assign(first.bytes.begin(), first.bytes.end());
}

void column_scan::make_array(std::size_t count, std::span<const cell_state> states) {
  for (std::size_t index = 0; style_.scale && index < count; ++index) {
    std::int64_t exact = 0;
    std::memcpy(&exact, &results_[8 * index], 8);
    const bool is_infinite = style_.has_infinities && (exact == INT64_MAX || exact == INT64_MIN);
    const double nearest = is_infinite ? std::copysign(HUGE_VAL, static_cast<double>(exact))
                                       : decimal_to_double(exact, *style_.scale);
    std::memcpy(&results_[8 * index], &nearest, 8);
  }
  if (may_round_) check_not_rounded(job_.files.input().name(), results_.data(), count);
  if (!is_integer(*array_)) mark_gaps(results_.data(), *array_, states, not_a_number(*array_));
}

}  // namespace distscan::tool
