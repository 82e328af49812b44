// Scanning a list, or columns of a table.
//
// One pass reads, scans and writes, in the notation that each column's first round shows. If a
// later cell needs a wider one, or exact decimals overflow, there is a new pass.
#include <fmt/ranges.h>

#include "arrays/conversion.hpp"
#include "arrays/gaps.hpp"
#include "distscan/prefix.hpp"
#include "ranks/appender.hpp"
#include "tables/column_scan.hpp"
#include "tables/groups.hpp"
#include "tables/table_reader.hpp"

namespace distscan::tool {
namespace {

/// Thrown on all ranks.
struct new_pass_needed {};

/// A lone column has no delimiter of its own, so it gets one that its text does not hold.
char choose_delimiter(const request& asked, const table_layout& layout, const notation& written) {
  if (layout.is_list) return '\n';
  if (layout.delimiter != no_delimiter && (layout.columns > 1 || asked.table.delimiter))
    return layout.delimiter;
  const std::string name = layout.names.empty() ? "" : layout.names[0];
  for (const char each : {delimiter_for(asked.output, delimiter_for(asked.inputs[0], ',')),
                          written.has_commas ? ';' : '\t'}) {
    const bool is_in_numbers = each == ',' && (written.has_commas || written.mark == ',');
    if (!is_in_numbers && !name.contains(each)) return each;
  }
  return name.contains(';') ? '|' : ';';
}

class table_pass {
 public:
  table_pass(job& current, const table_layout& layout, std::vector<notation>& written)
      : job_(current),
        layout_(layout),
        written_(written),
        reader_(current.ranks, current.files.input(), layout, written,
                first_guess(current.asked, layout)),
        spool_(current.asked.output_format->needs_count_first ? current.files.scratch() : nullptr),
        output_(current, spool_ ? spool_->contents : current.files.output()) {}

  summary scan() {
    const request& asked = job_.asked;
    read_next();
    begin();
    if (asked.offsets && !asked.reverse) write_once(initial_value());
    if (asked.reverse) {
      while (read_next()) continue;
    } else {
      do scan_block(output_);
      while (read_next());
    }
    if (reader_.has_outdated_rounds()) throw new_pass_needed{};
    reader_.finish();
    if (asked.reverse) scan_backward();
    if (overflow_) throw failure(*overflow_);
    if (asked.offsets && asked.reverse) write_once(initial_value());
    summary result{reader_.rows() * columns_.size() - reader_.gaps(), totals()};
    finish_output();
    give_notes(result.count);
    return result;
  }

 private:
  bool writes_text() const { return job_.asked.output_format->is_text(); }

  void write_once(std::string_view bytes) { output_.append_now(job_.ranks.leads() ? bytes : ""); }

  /// Once the first round has shown the notations.
  void begin() {
    if (!writes_text()) array_type_ = array_type(job_, written_);
    for (notation& column : written_) {
      const notation::family parsed_as = column.kind;
      columns_.emplace_back(job_, column, array_type_);
      if (column.kind != parsed_as) throw new_pass_needed{};
    }
    const char delimiter = choose_delimiter(job_.asked, layout_, written_[0]);
    formatter_.emplace(delimiter);
    job_.report.start_trace(columns_[0].results().style, reader_.rows(), reader_.has_ended(),
                            layout_.keys.empty() && columns_.size() == 1);
    if (!writes_text() && !spool_) {
      output_.skip(open_writer(job_, array_of(0)).stretches[0].offset);
    } else if (writes_text() && !layout_.is_list) {
      write_once(job_.ranks.led([&] {
        return table_head(job_.files.input(), layout_, delimiter, "cum" + job_.asked.op_name);
      }));
    }
  }

  array_layout array_of(std::uint64_t rows) const {
    array_layout array{*array_type_, {rows}};
    if (columns_.size() > 1) array.shape.push_back(columns_.size());
    if (reader_.gaps() > 0 && !is_integer(array.type)) array.marker = not_a_number(array.type);
    return array;
  }

  void finish_output() {
    if (writes_text()) {
      if (layout_.is_list) return;
      const std::uint64_t rest = job_.files.input_size() - layout_.body_end;
      return write_once(
          job_.ranks.led([&] { return job_.files.input().read(layout_.body_end, rest); }));
    }
    const array_layout array = array_of(reader_.rows() + (job_.asked.offsets ? 1 : 0));
    if (spool_) return deliver(job_, spool_->contents, array);
    open_writer(job_, array);  // over the header from `begin`, now with the count
  }

  std::string totals() {
    if (!layout_.keys.empty()) return fmt::format("one for each of {} groups", groups_.count());
    std::vector<std::string> each;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      try {
        each.push_back(columns_[column].total());
      } catch (const failure&) {
        give_up_exactness(column);
        throw;
      }
    }
    return fmt::to_string(fmt::join(each, ", "));
  }

  void give_notes(std::uint64_t count) const {
    if (count == 0) job_.report.note("the input has no numbers");
    if (const std::uint64_t rows = reader_.subtotals(); rows > 0)
      job_.report.note(fmt::format("passed over {} row{} of totals", rows, rows == 1 ? "" : "s"));
    if (reader_.gaps() == 0) return;
    job_.report.note(fmt::format(
        "skipped {} empty or NA cell{}{}", reader_.gaps(), reader_.gaps() == 1 ? "" : "s",
        writes_text() ? "" : fmt::format(", with NaN in the {} results", name_of(*array_type_))));
  }

  std::string initial_value() {
    job_.ranks.agree();  // The last block's results may still be waiting to be written.
    for (column_scan& column : columns_) column.start();
    return std::string(writes_text() ? formatter_->array(columns_[0].results(), {}, 1, 0, 1)
                                     : array_bytes(1, nullptr));
  }

  /// A round costs time for each group, so blocks grow with their number.
  std::uint64_t block_size() const {
    return std::clamp<std::uint64_t>(32 * groups_.count(), job_.block_size(), 1 << 30);
  }

  bool read_next() {
    const std::uint64_t body_size = layout_.body_end - layout_.body_start;
    const std::uint64_t done = reader_.place() - layout_.body_start;
    // Later on it pays to read to the end first, so that one more pass is enough.
    if (reader_.has_outdated_rounds() && done < body_size / 8) throw new_pass_needed{};
    job_.report.advance("reading", done, body_size);
    return reader_.next(block_size(), job_.asked.trace && body_size <= block_size());
  }

  /// Rows can be found only going forward, and their places in the output too. So the blocks that
  /// have been found are scanned from the last into a spool, and then put in order.
  void scan_backward() {
    const auto spool = job_.files.scratch();
    appender last_first(job_, spool->contents);
    std::vector<appender::piece> pieces;
    while (reader_.previous(block_size() / job_.block_size())) {
      job_.report.advance("scanning", layout_.body_end - reader_.place(),
                          layout_.body_end - layout_.body_start);
      pieces.push_back(scan_block(last_first));
    }
    job_.files.publish(spool->contents);
    for (; !pieces.empty(); pieces.pop_back()) {
      std::string bytes;
      job_.ranks.together(
          [&] { bytes = spool->contents.read(pieces.back().offset, pieces.back().size); });
      output_.append_now(bytes);
    }
  }

  appender::piece scan_block(appender& target) {
    if (overflow_ || reader_.has_outdated_rounds()) return {};
    const table_block& block = reader_.block();
    const std::uint32_t* group_of =
        layout_.keys.empty() ? nullptr : groups_.of(job_.ranks, block.keys);
    const auto group_count = layout_.keys.empty() ? std::nullopt : std::optional(groups_.count());
    job_.report.spent(phase::read);
    std::vector<printed_column> results;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      try {
        columns_[column].scan(block, block.columns[column], group_of, group_count);
      } catch (const error& thrown) {
        keep_overflow(column, thrown);
        return {};
      }
      results.push_back(columns_[column].results());
    }
    scanned_here_ += block.rows;
    job_.report.end_trace(results[0].values, block.rows);
    if (!writes_text()) return target.append(array_bytes(block.rows, &block));
    return target.append(
        layout_.is_list ? formatter_->array(results[0], block.columns[0].states, block.rows, 0, 1)
                        : formatter_->table(block, results));
  }

  /// The columns' results, row by row. `block` has their gaps, if there can be any.
  std::string_view array_bytes(std::size_t rows, const table_block* block) {
    const std::size_t size = size_of(*array_type_), count = columns_.size();
    for (std::size_t column = 0; column < count; ++column) {
      const std::span states =
          block != nullptr ? block->columns[column].states : std::span<const cell_state>();
      job_.ranks.attempt([&] { columns_[column].make_array(rows, states); });
    }
    if (count == 1) return {columns_[0].results().values, rows * size};
    interleaved_.resize(rows * count * size);
    for (std::size_t column = 0; column < count; ++column) {
      const char* values = columns_[column].results().values;
      for (std::size_t row = 0; row < rows; ++row) {
        std::memcpy(&interleaved_[(row * count + column) * size], values + row * size, size);
      }
    }
    return interleaved_;
  }

  /// Decimals whose sums do not fit the integers are floats after all.
  void give_up_exactness(std::size_t column) {
    if (written_[column].kind != notation::family::decimal) return;
    written_[column].kind = notation::family::floating;
    throw new_pass_needed{};
  }

  /// An overflow stands only if the rest of the column turns out to be integers too.
  void keep_overflow(std::size_t column, const error& thrown) {
    give_up_exactness(column);
    std::uint64_t index = thrown.index() - prefix(job_.ranks.comm(), scanned_here_).total;
    if (job_.asked.reverse)
      index = prefix(job_.ranks.comm(), reader_.block().rows).total - 1 - index;
    try {
      reader_.fail_at_row(thrown.index() < 0 ? nowhere : index,
                          columns_[column].settings().explain(thrown));
    } catch (const failure& located) {
      overflow_ = located;
    }
  }

  job& job_;
  const table_layout& layout_;
  std::vector<notation>& written_;
  table_reader reader_;
  const std::unique_ptr<temporary> spool_;
  appender output_;
  std::optional<dtype> array_type_;  // none for text
  std::deque<column_scan> columns_;
  std::optional<text_formatter> formatter_;
  group_numbers groups_;
  std::string interleaved_;
  std::uint64_t scanned_here_ = 0;
  std::optional<failure> overflow_;
};

}  // namespace

summary scan_table(job& current) {
  const request& asked = current.asked;
  table_layout layout;
  current.ranks.together([&] { layout = detect_layout(current.files.input(), asked.table); });
  current.files.check_input();
  const bool is_grouped = !layout.keys.empty();
  if (asked.offsets && (is_grouped || (!layout.is_list && asked.output_format->is_text()))) {
    misuse("--offsets writes one more value than there are rows; use --exclusive{}",
           is_grouped ? " with --by" : ", or an array format");
  }
  std::vector<notation> written(layout.scanned.size(), first_guess(asked, layout));
  for (;;) {
    try {
      return table_pass(current, layout, written).scan();
    } catch (const new_pass_needed&) {
      current.ranks.drop_postponed();
      current.files.start_again();
    }
  }
}

}  // namespace distscan::tool
