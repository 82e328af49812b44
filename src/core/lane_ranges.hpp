// Reads and writes the vectors of a `prefix_each`, whatever their types and layouts.
#pragma once

#include "core/tiler.hpp"

namespace distscan::detail {

class lane_ranges {
 public:
  lane_ranges(const tree& ranks, const numeric_block& given, const sequence& given_totals,
              bool init_per_lane)
      : block(given),
        totals(given_totals),
        count(given.failure ? 0 : given.count),
        init_count_(ranks.rank() != 0 || !given.init ? 0
                    : init_per_lane                  ? count
                                                     : std::min<std::size_t>(count, 1)) {}

  /// Calls `use(tile, first)` on the values.
  template <class Use>
  void read_values(Use use) const {
    read(block.in, count, errc::input_overflow, use);
  }

  /// The same on rank 0's init, which is one lane or all. Returns how many there were.
  template <class Use>
  std::size_t read_init(Use use) const {
    read(block.init, init_count_, errc::init_overflow, use);
    return init_count_;
  }

  /// Has `fill(tile, first)` write each tile of `range`. An absent range is filled all the same,
  /// so that a total that does not fit is still an error.
  template <class Fill>
  void write(const sequence& range, Fill fill) const {
    const numeric_block part = describe({range.type}, range, count);
    tiler(part, access::write).for_each([&](const tile& run, const tile_place& place) {
      fill(run, place.first);
    });
  }

  /// Whether `range` can be worked in directly, with the values and init left as they are.
  bool is_workspace(const sequence& range) const {
    if (range.data == nullptr || stored_type(range.type) != range.type) return false;
    outcome holds_init;
    check_overlap(holds_init, {"", count, range.data, size_of(range.type)},
                  {"", init_count_, block.init.data, size_of(block.init.type)}, false);
    return block.in.data != nullptr && range.data != block.in.data && !holds_init;
  }

  const numeric_block& block;  // its `out` is the offsets
  const sequence& totals;
  const std::size_t count;

 private:
  numeric_block describe(const sequence& in, const sequence& out, std::size_t length) const {
    numeric_block part;
    part.count = length;
    part.op = block.op;
    part.in = in;
    part.out = out;
    part.may_widen = false;
    return part;
  }

  template <class Use>
  void read(const sequence& range, std::size_t length, errc code, Use use) const {
    if (length == 0) return;
    if (length <= kernels::largest_tile && is_ready(range, block.op, block.out.type, false)) {
      return use(tile{range.element(0), nullptr, length, range.type, block.out.type}, 0);
    }
    const numeric_block part = describe(range, {block.out.type}, length);
    tiler(part, access::read).for_each([&](const tile& run, const tile_place& place) {
      if (place.fitting == run.count) return use(run, place.first);
      const auto lane = static_cast<std::int64_t>(place.first + place.fitting);
      throw misfit(code, block.op, block.out.type, code == errc::init_overflow ? -1 : lane);
    });
  }

  std::size_t init_count_;
};

}  // namespace distscan::detail
