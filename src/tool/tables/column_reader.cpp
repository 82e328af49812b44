#include "tables/column_reader.hpp"

#include "failure.hpp"
#include "numbers/scalar.hpp"

namespace distscan::tool {

using family = notation::family;

column_reader::column_reader(const table_layout& layout, const notation& written,
                             column_cells& cells)
    : layout_(layout),
      written_(written),
      cells_(cells),
      quick_{cells.numbers.data(), written.mark, written.scale, written.places} {
  cells.states.clear();
  cells.gaps = 0;
  visit_type(written.declared.value_or(dtype::int64), [&]<class T>(std::type_identity<T>) {
    if constexpr (std::integral<T>) {
      quick_.least = std::numeric_limits<T>::min();
      quick_.greatest = static_cast<std::int64_t>(
          std::min<std::uint64_t>(std::numeric_limits<T>::max(), quick_.greatest));
    }
  });
  // The first number, and those with a mark that is in doubt, may change the notation.
  if (written.kind == family::whole) {
    if (written.places != notation::unknown) quick_.path = fast_path::integer;
  } else if (written.trusts_mark() && written.mark != layout.delimiter) {
    quick_.path = written.kind == family::decimal    ? fast_path::decimal
                  : written.type() == dtype::float32 ? fast_path::float32
                                                     : fast_path::float64;
  }
}

void column_reader::require(const notation& needed) const {
  if (needed != written_) throw wider_notation{needed};
}

void column_reader::mark(std::size_t row, cell_state state) {
  if (cells_.states.size() <= row) cells_.states.resize(row + 1);
  cells_.states[row] = state;
  if (state == cell_state::gap) ++cells_.gaps;
}

void column_reader::read(std::string_view text, std::size_t row, std::uint64_t place) {
  const table_hints& hints = layout_.hints;
  notation needed = written_;
  if (hints.is_gap(text)) {
    needed.has_gaps = hints.gaps_need_nan;
    require(needed);
    return mark(row, hints.carries_over_gaps ? cell_state::skipped : cell_state::gap);
  }
  spell(text);
  // A marker such as -9999 or 1e20 says nothing about how the real numbers are written.
  const bool is_marker = std::ranges::contains(hints.skipped_as_typed, text) ||
                         (written_.kind != family::floating && is_skipped());
  if (!is_marker) {
    needed.admit(number_, place);
  } else if (!number_.is_whole()) {
    needed.admit_fractions(true);
  }
  needed.has_commas |= layout_.columns == 1 && !layout_.is_list && text.contains(',');
  require(needed);
  is_marker ? mark(row, cell_state::skipped) : store_number(text, row, place);
}

// Sets `number_`.
void column_reader::spell(std::string_view text) {
  if (!number_.read(text, written_.mark)) {
    const char other = written_.mark == '.' ? ',' : '.';
    if (!number_.read(text, other)) {
      throw bad_cell{
          fmt::format("{} is not a number; write it plainly, leave the cell empty, or name it "
                      "with --missing",
                      excerpt(text)),
          true};
    }
    if (written_.mark_is_proven) {
      throw bad_cell{fmt::format(
          "{} needs a decimal {}, but {}; use one decimal mark", excerpt(text),
          other == ',' ? "comma" : "point",
          written_.mark_is_given ? "--decimal says otherwise" : "other numbers do not")};
    }
    throw wider_notation{written_, true};
  }
  if (number_.currency != 0 && written_.currency != 0 && number_.currency != written_.currency) {
    throw bad_cell{excerpt(text) + " is in another currency than the numbers above it"};
  }
  if (number_.has_spaces && layout_.is_list && layout_.delimiter == no_delimiter &&
      !layout_.hints.delimiter) {
    throw bad_cell{excerpt(text) +
                   " could be one number or several; if it is one, pass --delimiter none"};
  }
}

bool column_reader::is_skipped() const {
  const table_hints& hints = layout_.hints;
  if (hints.skipped.empty() && (!hints.skips_nan || number_.places >= 0)) return false;
  if (number_.of_mark == spelling::evidence::doubt && !written_.trusts_mark()) return false;
  const long double value = std::strtold(number_.bare.c_str(), nullptr);
  return (hints.skips_nan && std::isnan(value)) ||
         std::ranges::any_of(hints.skipped, [&](const std::string& marker) {
           return std::strtold(marker.c_str(), nullptr) == value;
         });
}

void column_reader::store_number(std::string_view text, std::size_t row, std::uint64_t place) {
  if (written_.kind == family::decimal)
    return quick_.store(*scale_decimal(number_.bare, written_.scale), row);
  const dtype type = written_.declared.value_or(written_.type());
  if (written_.kind == family::whole && !number_.is_whole()) {
    throw bad_cell{
        fmt::format("{} is not of type {}; check --dtype", excerpt(text), name_of(type))};
  }
  const auto read_as = [&]<class T>(T value) {
    const bool fits = read_number(number_.bare, value);
    quick_.store(value, row);
    if constexpr (std::is_same_v<T, std::int64_t>)
      return fits && value >= quick_.least && value <= quick_.greatest;
    return fits;
  };
  if (written_.kind == family::floating) {
    if (type == dtype::float32 ? read_as(0.0F) : read_as(0.0)) return;
    throw bad_cell{fmt::format("{} does not fit {}", excerpt(text), name_of(type))};
  }
  // An integer that does not fit is an error only if the whole column turns out to be integers.
  if (type == dtype::uint64 ? read_as(std::uint64_t{}) : read_as(std::int64_t{})) return;
  notation needed = written_;
  if (needed.too_large == nowhere) needed.too_large = place;
  require(needed);
}

void column_reader::finish(std::size_t rows) {
  for (const std::string& marker : layout_.hints.skipped) {
    const std::optional<scalar> value = written_.value_of(marker);
    visit_type(written_.type(), [&]<class T>(std::type_identity<T>) {
      const auto* numbers = reinterpret_cast<const char*>(cells_.numbers.data());
      for (std::size_t row = 0; value && row < rows; ++row) {
        T number;
        std::memcpy(&number, numbers + row * sizeof(T), sizeof(T));
        const bool is_present =
            row >= cells_.states.size() || cells_.states[row] == cell_state::present;
        if (number == value->as<T>() && is_present) mark(row, cell_state::skipped);
      }
    });
  }
  if (!cells_.states.empty()) cells_.states.resize(rows);
}

}  // namespace distscan::tool
