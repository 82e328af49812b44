// Scanning a list, or columns of a table.
//
// One pass reads, scans and writes, in the notation that each column's first round shows. If a
// later cell needs a wider one, or exact decimals overflow, there is a new pass.
#include <fmt/ranges.h>

#include "appender.hpp"
#include "column_scan.hpp"
#include "conversion.hpp"
#include "distscan/prefix.hpp"
#include "gaps.hpp"
#include "groups.hpp"
#include "table_reader.hpp"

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
  for (const char each : {delimiter_for(asked.output, delimiter_for(asked.input, ',')),
                          written.has_commas ? ';' : '\t'}) {
    const bool is_in_numbers = each == ',' && (written.has_commas || written.mark == ',');
    if (!is_in_numbers && name.find(each) == std::string::npos) return each;
  }
  return name.find(';') == std::string::npos ? ';' : '|';
}

class text_pass {
 public:
  text_pass(job& run, const table_layout& layout, std::vector<notation>& written)
      : run_(run),
        layout_(layout),
        written_(written),
        reader_(run.ranks, run.files.input(), layout, written, first_guess(run.asked, layout)),
        spool_(run.asked.output_format->needs_count_first ? run.files.scratch() : nullptr),
        output_(run, spool_ ? spool_->contents : run.files.output()) {}

  summary scan() {
    const request& asked = run_.asked;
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
  bool writes_text() const { return run_.asked.output_format->is_text(); }

  void write_once(std::string_view bytes) { output_.append_now(run_.ranks.leads() ? bytes : ""); }

  /// Once the first round has shown the notations.
  void begin() {
    if (!writes_text()) array_type_ = array_type(run_, written_);
    for (notation& column : written_) {
      const notation::family parsed_as = column.kind;
      columns_.emplace_back(run_, column, array_type_, !layout_.keys.empty());
      if (column.kind != parsed_as) throw new_pass_needed{};
    }
    const char delimiter = choose_delimiter(run_.asked, layout_, written_[0]);
    formatter_.emplace(delimiter);
    run_.report.start_trace(columns_[0].results().style, reader_.rows(), reader_.has_ended(),
                            layout_.keys.empty() && columns_.size() == 1);
    if (!writes_text() && !spool_) {
      output_.skip(open_writer(run_, array_of(0)).header_size);
    } else if (writes_text() && !layout_.is_list) {
      write_once(run_.ranks.led([&] {
        return table_head(run_.files.input(), layout_, delimiter, "cum" + run_.asked.op_name);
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
      const std::uint64_t rest = run_.files.input_size() - layout_.body_end;
      return write_once(
          run_.ranks.led([&] { return run_.files.input().read(layout_.body_end, rest); }));
    }
    const array_layout array = array_of(reader_.rows() + (run_.asked.offsets ? 1 : 0));
    if (spool_) return deliver(run_, spool_->contents, array);
    open_writer(run_, array);  // over the header from `begin`, now with the count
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
    if (count == 0) run_.report.note("the input has no numbers");
    if (const std::uint64_t rows = reader_.subtotals(); rows > 0)
      run_.report.note(fmt::format("passed over {} row{} of totals", rows, rows == 1 ? "" : "s"));
    if (reader_.gaps() == 0) return;
    run_.report.note(fmt::format(
        "skipped {} empty or NA cell{}{}", reader_.gaps(), reader_.gaps() == 1 ? "" : "s",
        writes_text() ? "" : fmt::format(", with NaN in the {} results", name_of(*array_type_))));
  }

  std::string initial_value() {
    run_.ranks.agree();  // The last block's results may still be waiting to be written.
    for (column_scan& column : columns_) column.start();
    return std::string(writes_text() ? formatter_->array(columns_[0].results(), {}, 1, 0, 1)
                                     : array_bytes(1, nullptr));
  }

  /// A round costs time for each group, so blocks grow with their number.
  std::uint64_t block_size() const {
    return std::clamp<std::uint64_t>(32 * groups_.count(), run_.block_size(), 1 << 30);
  }

  bool read_next() {
    const std::uint64_t body_size = layout_.body_end - layout_.body_start;
    const std::uint64_t done = reader_.place() - layout_.body_start;
    // Later on it pays to read to the end first, so that one more pass is enough.
    if (reader_.has_outdated_rounds() && done < body_size / 8) throw new_pass_needed{};
    run_.report.advance("reading", done, body_size);
    return reader_.next(block_size(), run_.asked.trace && body_size <= block_size());
  }

  /// Rows can be found only going forward, and their places in the output too. So the blocks that
  /// have been found are scanned from the last into a spool, and then put in order.
  void scan_backward() {
    const auto spool = run_.files.scratch();
    appender last_first(run_, spool->contents);
    std::vector<appender::piece> pieces;
    while (reader_.previous(block_size() / run_.block_size())) {
      run_.report.advance("scanning", layout_.body_end - reader_.place(),
                          layout_.body_end - layout_.body_start);
      pieces.push_back(scan_block(last_first));
    }
    run_.files.publish(spool->contents);
    for (; !pieces.empty(); pieces.pop_back()) {
      std::string bytes;
      run_.ranks.together(
          [&] { bytes = spool->contents.read(pieces.back().offset, pieces.back().size); });
      output_.append_now(bytes);
    }
  }

  appender::piece scan_block(appender& target) {
    if (overflow_ || reader_.has_outdated_rounds()) return {};
    const table_block& block = reader_.block();
    const std::uint32_t* group_of =
        layout_.keys.empty() ? nullptr : groups_.of(run_.ranks, block.keys);
    run_.report.spent(phase::read);
    std::vector<printed_column> results;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      try {
        columns_[column].scan(block, block.columns[column], group_of, groups_.count());
      } catch (const error& thrown) {
        keep_overflow(column, thrown);
        return {};
      }
      results.push_back(columns_[column].results());
    }
    scanned_here_ += block.rows;
    run_.report.end_trace(results[0].values, block.rows);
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
      run_.ranks.attempt([&] { columns_[column].make_array(rows, states); });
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
    std::uint64_t index = thrown.index() - prefix(run_.ranks.comm(), scanned_here_).total;
    if (run_.asked.reverse)
      index = prefix(run_.ranks.comm(), reader_.block().rows).total - 1 - index;
    try {
      reader_.fail_at_row(thrown.index() < 0 ? nowhere : index,
                          columns_[column].settings().explain(thrown));
    } catch (const failure& located) {
      overflow_ = located;
    }
  }

  job& run_;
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

summary scan_text(job& run) {
  const request& asked = run.asked;
  table_layout layout;
  run.ranks.together([&] { layout = detect_layout(run.files.input(), asked.table); });
  run.files.check_input();
  const bool is_grouped = !layout.keys.empty();
  if (asked.offsets && (is_grouped || (!layout.is_list && asked.output_format->is_text()))) {
    misuse("--offsets writes one more value than there are rows; use --exclusive{}",
           is_grouped ? " with --by" : ", or an array format");
  }
  std::vector<notation> written(layout.scanned.size(), first_guess(asked, layout));
  for (;;) {
    try {
      return text_pass(run, layout, written).scan();
    } catch (const new_pass_needed&) {
      run.ranks.drop_postponed();
      run.files.start_again();
    }
  }
}

}  // namespace distscan::tool
