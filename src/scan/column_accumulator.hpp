// Steps 1 and 3 for scans side by side: a kind of columns, fed with panels or with whole lines.
#pragma once

#include "scan/column_kinds.hpp"

namespace distscan::detail {

/// The first value that does not fit: its row in the order of the scan, and the number of its line.
struct first_misfit {
  spot at;
  errc code = errc::result_overflow;

  /// An input that does not fit is the cause of a result at the same place.
  void note(spot found, errc cause) {
    if (found < at || (found == at && cause == errc::input_overflow)) *this = {found, cause};
  }
};

/// `cells` hold the carries of a `range` of lines.
template <class Kind>
class column_accumulator {
  using cells = std::span<typename Kind::cell>;

 public:
  column_accumulator(Kind& kind, const block_view& block, const line_layout& lines,
                     first_misfit& unfit)
      : kind_(kind), block_(block), lines_(lines), unfit_(unfit) {}

  /// Adds a value of its own to each column.
  void add_init(const elements& init, line_range range, cells sums, bounds& largest) const {
    panel_cutter(block_, lines_, {&init}, {})
        .for_each(range, [&](const panel& row, const panel_place& place) {
          if (place.unfit) throw misfit(errc::init_overflow, block_.op, block_.out.type);
          kind_.reduce(row, sums, largest, 1);
        });
  }

  /// Step 1. `sums` come in as the identity.
  void reduce(line_range range, cells sums, bounds& largest) const {
    if (lines_.length == 0) return;
    if constexpr (takes_tiles) {
      if (has_tile_lines()) {
        return for_each_tile_line(range, false, [&](const tile& line, std::size_t column) {
          kind_.reduce_line(line, sums, column, largest);
        });
      }
    }
    if (goes_by_lines()) {
      return for_each_line(range,
                           [&](const block_view& line, std::size_t column, std::size_t number) {
                             if (column == 0) kind_.single.keep_notes(line, range.count);
                             bool doubtful = false;
                             const auto sum = kind_.single.reduce(line, 0, doubtful);
                             kind_.set(sums, column, sum);
                             kind_.bound(sum, largest);
                             if (doubtful)
                               note_thrown(number, [&] { kind_.single.check_inputs(line); });
                           });
    }
    panel_cutter(block_, lines_, {&block_.in, &places::in}, {})
        .for_each(range, [&](const panel& part, const panel_place& place) {
          if (place.unfit) unfit_.note(place.in_block(place.unfit), errc::input_overflow);
          kind_.reduce(without_folded_rows(part, sums, largest), sums, largest, lines_.length);
        });
  }

  /// Step 3. In an exclusive scan, the sum after the last row counts as a result if it has wrapped.
  void scan(line_range range, cells running, bool proven) const {
    if (lines_.length == 0) return;
    if constexpr (takes_tiles) {
      if (has_tile_lines() && (proven || !Kind::may_lose)) {
        return for_each_tile_line(range, true, [&](const tile& line, std::size_t column) {
          kind_.scan_line(line, running, column);
        });
      }
    }
    if (goes_by_lines()) {
      return for_each_line(
          range, [&](const block_view& line, std::size_t column, std::size_t number) {
            auto sum = kind_.get(running, column);
            note_thrown(number, [&] { kind_.single.scan_from(line, sum, nullptr, proven); });
            kind_.set(running, column, sum);
            if (any_value last;
                std::is_same_v<Kind, element_columns<checked>> && !kind_.single.show(sum, &last))
              unfit_.note({line.count, number}, errc::result_overflow);
          });
    }
    const panel_cutter cutter(block_, lines_, {&block_.in, &places::in},
                              {&block_.out, &places::out});
    cutter.for_each(range, [&](const panel& part, const panel_place& place) {
      if (place.unfit) unfit_.note(place.in_block(place.unfit), errc::input_overflow);
      if (const spot first = kind_.scan(part, running, proven))
        unfit_.note(place.in_block(first), errc::result_overflow);
    });
  }

  /// Rounds each sum into an array that has one element for each line. Returns the first that does
  /// not fit.
  spot write(line_range range, cells sums, const elements& array) const {
    spot first;
    panel_cutter(block_, lines_, {}, {&array})
        .for_each(range, [&](const panel& row, const panel_place& place) {
          if (const spot found = kind_.write(row, sums))
            first = std::min(first, place.in_block(found));
        });
    return first;
  }

 private:
  static constexpr bool takes_tiles = requires { &Kind::scan_line; };

  // Narrow rows do not fill vectors, but a total does not depend on their order. So where many lie
  // end to end, this sums several as one wide row, and returns the few that are left.
  panel without_folded_rows(panel part, cells sums, bounds& largest) const {
    constexpr std::size_t fold = 16;
    const auto row_bytes = static_cast<std::ptrdiff_t>(part.width * size_of(part.in_type));
    if (part.rows < 128 * fold || part.width >= 32 || std::abs(part.in_pitch) != row_bytes ||
        part.residues != nullptr)
      return part;
    panel wide = part;
    wide.in = part.in_row(part.in_pitch < 0 ? fold - 1 : 0);
    wide.in_pitch *= std::ptrdiff_t{fold};
    wide.rows /= fold;
    wide.width *= fold;
    wide.first_column = 0;
    std::vector partial(kind_.cells_for(wide.width), kind_.blank());
    kind_.fill(partial, kind_.single.identity());
    kind_.reduce(wide, partial, largest, lines_.length);
    for (std::size_t column = 0; column < part.width; ++column) {
      auto sum = kind_.get(sums, part.first_column + column);
      for (std::size_t i = column; i < wide.width; i += part.width)
        kind_.single.combine(sum, kind_.get(partial, i));
      kind_.set(sums, part.first_column + column, sum);
    }
    if (part.rows % fold != 0) part.in = part.in_row(wide.rows * fold);
    part.rows %= fold;
    return part;
  }

  bool has_contiguous_lines() const {
    const places& step = lines_.along;
    return std::abs(step.in) == 1 && block_.in.data != nullptr &&
           (!block_.has_output || (step.out == step.in && block_.out.data != nullptr));
  }

  // A long line that is contiguous is best scanned as it lies. Short ones are quicker transposed,
  // if that fills vectors.
  bool goes_by_lines() const {
    const bool fills_vectors =
        block_.extent >= 8 && (takes_tiles || std::is_same_v<typename Kind::cell, kernels::bundle>);
    return has_contiguous_lines() && lines_.length >= (!fills_vectors ? 64
                                                       : takes_tiles  ? 128
                                                                      : 512);
  }

  // Between those two, setting up a block's scan for each line would take as long as the scan.
  bool has_tile_lines() const {
    return has_contiguous_lines() && lines_.length >= 64 &&
           lines_.length < shortest_aligned_block && !block_.skips() &&
           !is_complex(block_.out.type) && is_ready(block_.in, block_.op, block_.out.type, true);
  }

  // The ends of a line mix plain and streaming stores in one cache line, which is very slow.
  bool streams_each_line() const {
    return has_large_output(block_, lines_) && lines_.length * size_of(block_.out.type) >= 8192;
  }

  /// Calls `work(lowest, column)`, where `lowest` is the line's first element in memory.
  template <class Work>
  void for_each_start(line_range range, Work work) const {
    const places to_lowest = lines_.along * (lines_.along.in < 0 ? lines_.length - 1 : 0);
    lines_.for_each_run(range, [&](line_range run, const places& start) {
      for (std::size_t i = 0; i < run.count; ++i)
        work(start + to_lowest + lines_.across() * i, run.first + i);
    });
  }

  template <class Work>
  void for_each_tile_line(line_range range, bool stores, Work work) const {
    tile line{nullptr,         nullptr,          lines_.length,      block_.in.type,
              block_.out.type, block_.exclusive, lines_.along.in < 0};
    line.streaming =
        stores && streams_each_line() && address(block_.out.data) % size_of(block_.out.type) == 0;
    line.ahead = page_bytes;
    for_each_start(range, [&](const places& lowest, std::size_t column) {
      line.in = block_.in.element(lowest.in);
      if (stores) line.out = block_.out.element(lowest.out);
      work(line, column);
    });
  }

  template <class Work>
  void for_each_line(line_range range, Work work) const {
    scan_buffers part = block_.buffers;
    part.in.count = part.out.count = lines_.length;
    const scan_kind kind = block_.exclusive ? scan_kind::exclusive : scan_kind::inclusive;
    block_view line({number_arithmetic{block_.op, block_.out.type}, shapes::flat{kind}}, part,
                    lines_.along.in < 0);
    line.has_output = block_.has_output;
    line.is_part_of_large_output = streams_each_line();
    for_each_start(range, [&](const places& lowest, std::size_t column) {
      part.in.data = block_.in.element(lowest.in);
      if (block_.has_output) part.out.data = block_.out.element(lowest.out);
      if (part.skipped != nullptr) part.skipped = block_.buffers.skipped + lowest.in;
      kind_.single.turn_to(column);
      work(line, column, static_cast<std::size_t>(lowest.line));
    });
  }

  template <class Work>
  void note_thrown(std::size_t line, Work work) const {
    try {
      work();
    } catch (const fault& thrown) {
      unfit_.note({static_cast<std::size_t>(thrown.index), line}, thrown.code);
    }
  }

  Kind& kind_;
  const block_view& block_;
  const line_layout& lines_;
  first_misfit& unfit_;
};

}  // namespace distscan::detail
