// Scanning a list, or a column of a table.
//
// One pass reads, scans and writes, on the guess that the column holds integers, or floats with a
// decimal point, and that the output needs no NaN. A cell that shows otherwise starts a new pass.
#include <cmath>

#include "appender.hpp"
#include "conversion.hpp"
#include "distscan/prefix.hpp"
#include "formats/npy.hpp"
#include "formats/text_formatter.hpp"
#include "groups.hpp"
#include "scan_settings.hpp"
#include "table_reader.hpp"

namespace distscan::tool {
namespace {

/// What outlives a pass.
struct column_facts {
  notation written;
  /// An array can show a gap only as NaN, so integers with gaps give floats, as in pandas.
  bool needs_nan = false;
};

scan_settings choose_settings(const job& run, const column_facts& column) {
  const request& asked = run.asked;
  const dtype input = column.written.delivered();
  dtype output = default_output_type(asked.op, column.written.type);
  const bool fractional_init = asked.init && !column.written.type_is_fixed &&
                               !parse_scalar(*asked.init, output) &&
                               asked.init->find_first_not_of("+-0123456789") != std::string::npos;
  if (column.needs_nan || fractional_init) output = dtype::float64;
  if (asked.missing && !parse_scalar(*asked.missing, dtype::float64)) {
    misuse("--missing {} is not a number", excerpt(*asked.missing));
  }
  return {run, input, asked.output_type.value_or(output),
          asked.missing ? parse_scalar(*asked.missing, input) : std::nullopt};
}

/// A lone column has no delimiter of its own.
char choose_delimiter(const request& asked, const table_layout& layout, const notation& written) {
  if (layout.is_list) return '\n';
  if (layout.columns > 1 || asked.table.delimiter) return layout.delimiter;
  const char suggested = delimiter_for(asked.output, delimiter_for(asked.input, ','));
  const bool is_in_name = layout.delimiter != suggested && !layout.names.empty() &&
                          layout.names[0].find(suggested) != std::string::npos;
  if (is_in_name) return layout.delimiter;
  return suggested == written.decimal_mark ? ';' : suggested;
}

class text_pass {
 public:
  text_pass(job& run, const table_layout& layout, column_facts& column)
      : run_(run),
        layout_(layout),
        column_(column),
        settings_(choose_settings(run, column)),
        stream_(settings_.open({run.ranks.comm(), run.report.watching()},
                               {.grouped = layout.key.has_value()})),
        reader_(run.ranks, run.files.input(), layout, column.written),
        delimiter_(choose_delimiter(run.asked, layout, column.written)),
        formatter_(settings_.output, delimiter_, column.written.decimal_mark),
        // HDF5 needs the count before the values.
        spool_(run.asked.output_format == format::hdf5 ? run.files.scratch() : nullptr),
        output_(run, spool_ ? spool_->contents : run.files.output()) {}

  summary scan() {
    const request& asked = run_.asked;
    write_once(head());
    if (asked.offsets && !asked.reverse) write_once(initial_value());
    if (asked.reverse) {
      scan_backward();
    } else {
      while (read_next()) scan_block(output_);
    }
    reader_.finish();
    if (overflow_) throw failure(*overflow_);
    if (asked.offsets && asked.reverse) write_once(initial_value());
    finish_output();
    const std::string total = layout_.key
                                  ? fmt::format("one for each of {} groups", groups_.count())
                                  : settings_.total_text(stream_);
    give_notes();
    return {reader_.so_far().values, total};
  }

 private:
  bool writes_text() const { return run_.asked.output_format == format::text; }

  void write_once(std::string_view bytes) { output_.append_now(run_.ranks.leads() ? bytes : ""); }

  void finish_output() {
    const findings& found = reader_.so_far();
    const array_layout array{settings_.output,
                             {found.values + found.gaps + (run_.asked.offsets ? 1 : 0)}};
    if (spool_) {
      deliver(run_, spool_->contents, array);
    } else if (!writes_text()) {
      open_writer(run_, array);  // over the header from `head`, now with the count
    } else if (!layout_.is_list) {
      const std::uint64_t rest = run_.files.input_size() - layout_.body_end;
      write_once(run_.ranks.led([&] { return run_.files.input().read(layout_.body_end, rest); }));
    }
  }

  void give_notes() const {
    const findings& found = reader_.so_far();
    if (found.values == 0) run_.report.note("the input has no numbers");
    if (found.gaps == 0) return;
    run_.report.note(fmt::format(
        "skipped {} empty or NA cell{}{}", found.gaps, found.gaps == 1 ? "" : "s",
        writes_text() ? ""
                      : fmt::format(", with NaN in the {} results", name_of(settings_.output))));
  }

  std::string head() const {
    if (run_.asked.output_format == format::npy) return npy_header_for({settings_.output, {0}});
    if (!writes_text() || layout_.is_list) return {};
    return run_.ranks.led([&] {
      return table_head(run_.files.input(), layout_, delimiter_, "cum" + run_.asked.op_name);
    });
  }

  std::string initial_value() {
    const scalar start = settings_.start();
    return std::string(writes_text()
                           ? formatter_.array(start.bytes.data(), 1, 0, 1)
                           : std::string_view(start.bytes.data(), size_of(settings_.output)));
  }

  bool read_next() {
    // A round costs time for each group, so blocks grow with their number.
    const std::uint64_t block_size =
        std::clamp<std::uint64_t>(32 * groups_.count(), run_.block_size(), 1 << 30);
    const std::uint64_t body_size = layout_.body_end - layout_.body_start;
    const bool is_first = reader_.so_far().end == layout_.body_start;
    run_.report.advance("reading", reader_.so_far().end - layout_.body_start, body_size);
    if (!reader_.next(block_size, run_.asked.trace && body_size <= block_size)) return false;
    if (is_first) {
      run_.report.start_trace(settings_.output, reader_.so_far().values,
                              reader_.so_far().end == layout_.body_end, !layout_.key);
    }
    if (reader_.so_far().gaps > 0 && !writes_text() && is_integer(settings_.output)) {
      if (run_.asked.output_type || run_.asked.op >= operation::bit_and) {
        fail("{}: an array of {} cannot show the empty cells; fill them, or write text",
             run_.files.input().name(), name_of(settings_.output));
      }
      column_.needs_nan = true;
      throw new_pass_needed{};
    }
    number_groups();
    return true;
  }

  void number_groups() {
    if (layout_.key) group_of_ = groups_.of(run_.ranks, reader_.block().keys);
    run_.report.spent(phase::read);
  }

  /// Rows can be found only going forward, and their places in the output too. So this finds the
  /// blocks, scans them from the last into a spool, and puts the spooled blocks in order.
  void scan_backward() {
    std::vector<findings> blocks;
    while (read_next()) blocks.push_back(reader_.block());
    const auto spool = run_.files.scratch();
    appender last_first(run_, spool->contents);
    std::vector<appender::piece> pieces(blocks.size());
    for (std::size_t round = blocks.size(); round-- > 0;) {
      run_.report.advance("scanning", blocks.size() - round, blocks.size());
      reader_.revisit(blocks[round]);
      number_groups();
      pieces[round] = scan_block(last_first);
    }
    run_.files.publish(spool->contents);
    for (const appender::piece& piece : pieces) {
      std::string bytes;
      run_.ranks.together([&] { bytes = spool->contents.read(piece.offset, piece.size); });
      output_.append_now(bytes);
    }
  }

  appender::piece scan_block(appender& target) {
    if (overflow_) return {};
    const table_block& block = reader_.block();
    const std::size_t size = (block.values + block.gaps) * size_of(settings_.output);
    if (results_.size() < size) results_.resize(size);
    try {
      stream_.scan({.in = block.numbers.data(),
                    .out = results_.data(),
                    .count = block.values,
                    .groups = group_of_,
                    .group_count = groups_.count()});
    } catch (const error& thrown) {
      keep_overflow(thrown);
      return {};
    }
    scanned_here_ += block.values;
    run_.report.end_trace(results_.data(), block.values);
    if (writes_text()) {
      return target.append(layout_.is_list ? formatter_.list(block, results_.data())
                                           : formatter_.table(block, results_.data()));
    }
    run_.ranks.attempt([&] { fill_gaps(block); });
    return target.append({results_.data(), size});
  }

  /// An overflow stands only if the rest of the column turns out to be integers too.
  void keep_overflow(const error& thrown) {
    std::uint64_t index = thrown.index() - prefix(run_.ranks.comm(), scanned_here_).total;
    if (run_.asked.reverse)
      index = prefix(run_.ranks.comm(), reader_.block().values).total - 1 - index;
    try {
      reader_.fail_at_value(thrown.index() < 0 ? nowhere : index, settings_.explain(thrown));
    } catch (const failure& located) {
      overflow_ = located;
    }
  }

  /// Spreads the results over the rows, with NaN in the gaps.
  void fill_gaps(const table_block& block) {
    visit_type(settings_.output, [&]<class T>(std::type_identity<T>) {
      if constexpr (!std::integral<T>) {
        T* results = reinterpret_cast<T*>(results_.data());
        const auto is_rounded = [](T value) {
          return std::abs(value) >= 0x1p53 && std::isfinite(std::abs(value));
        };
        if (column_.needs_nan && is_integer(settings_.input) &&
            std::any_of(results, results + block.values, is_rounded)) {
          fail(
              "{}: empty cells need a float64 array, which would round these integers; fill the "
              "cells, or pass --out-dtype float64",
              run_.files.input().name());
        }
        std::size_t end = block.values;
        for (std::size_t gaps = block.gaps; gaps > 0; --gaps) {
          const std::size_t row = block.gap_rows[gaps - 1];
          std::copy_backward(results + row + 1 - gaps, results + end, results + end + gaps);
          results[row] = T(NAN);
          end = row + 1 - gaps;
        }
      }
    });
  }

  job& run_;
  const table_layout& layout_;
  column_facts& column_;
  const scan_settings settings_;
  dynamic_stream stream_;
  table_reader reader_;
  const char delimiter_;
  text_formatter formatter_;
  const std::unique_ptr<temporary> spool_;
  appender output_;
  group_numbers groups_;
  const std::uint32_t* group_of_ = nullptr;
  std::vector<char> results_;
  std::uint64_t scanned_here_ = 0;
  std::optional<failure> overflow_;
};

}  // namespace

summary scan_text(job& run) {
  const request& asked = run.asked;
  table_layout layout;
  run.ranks.together([&] { layout = detect_layout(run.files.input(), asked.table); });
  run.files.check_input();
  if (asked.offsets && (layout.key || (!layout.is_list && asked.output_format == format::text))) {
    misuse("--offsets writes one more value than there are rows; use --exclusive{}",
           layout.key ? " with --by" : ", or an array format");
  }
  column_facts column{{asked.input_type ? asked.input_type->type : dtype::int64,
                       asked.table.decimal_mark.value_or('.'), asked.input_type.has_value(),
                       asked.table.decimal_mark.has_value()}};
  for (;;) {
    try {
      return text_pass(run, layout, column).scan();
    } catch (const new_pass_needed&) {
      run.files.start_again();
    }
  }
}

}  // namespace distscan::tool
