// Reads and writes some columns of a `prefix_each`, whatever the vectors' types and layouts.
#pragma once

#include "scan/tile_cutter.hpp"

namespace distscan::detail {

/// Tiles come with the index of their first column, counted from `first`.
struct column_ranges {
  const block_view& block;  // its `out` is the offsets
  const elements& totals;
  const elements& init;  // none but on rank 0
  std::size_t first;
  std::size_t count;
  outcome& failure;  // of this rank, which the next sweep makes known to all

  template <class Use>
  void read_values(Use use) const {
    read(block.in, first, count, errc::input_overflow, use);
  }

  /// Returns how many columns it has read: none, one that stands for all, or all.
  template <class Use>
  std::size_t read_init(Use use) const {
    const bool init_per_column = init.count > 1;
    const std::size_t length = init_per_column ? count : std::min(count, init.count);
    read(init, init_per_column ? first : 0, length, errc::init_overflow, use);
    return length;
  }

  /// An absent range is filled all the same, so that a total that does not fit is still an error.
  template <class Fill>
  void write(const elements& range, Fill fill) const {
    const scan_buffers ranges{elements::at(nullptr, block.out.type, first + count), range};
    const block_view part({}, ranges);
    const auto fill_tile = [&](const tile& run, const tile_place& place) {
      fill(run, place.first - first);
    };
    tile_cutter(part, access::write).for_each(fill_tile, first);
  }

  /// Whether `range` can be worked in directly, with the values and init left as they are.
  bool is_workspace(const elements& range) const {
    return range.data != nullptr && stored_type(range.type) == range.type &&
           block.in.data != nullptr && range.data != block.in.data && range.data != init.data;
  }

 private:
  template <class Use>
  void read(const elements& range, std::size_t from, std::size_t length, errc code, Use use) const {
    if (length == 0) return;
    const auto use_tile = [&](const tile& run, const tile_place& place) {
      if (place.fitting == run.count) return use(run, place.first - from);
      const auto column = static_cast<std::int64_t>(place.first + place.fitting);
      throw misfit(code, block.op, block.out.type, code == errc::init_overflow ? -1 : column);
    };
    read_numbers(range, from, from + length, block.op, block.out.type, false, use_tile);
  }
};

}  // namespace distscan::detail
