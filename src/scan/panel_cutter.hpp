// Turns the lines of a block of any type and layout into panels for the kernels.
#pragma once

#include <functional>

#include "distscan/detail/lines.hpp"
#include "kernels/panel.hpp"
#include "scan/tile_cutter.hpp"

namespace distscan::detail {

using kernels::panel;
using kernels::spot;

/// An array, and which of a layout's `places` are its own.
struct placed_array {
  const elements* array = nullptr;
  std::ptrdiff_t places::* index = &places::line;
};

/// Where a panel lies in its block.
struct panel_place {
  std::size_t row;
  std::ptrdiff_t line, line_step;
  spot unfit{};  // the panel's first input that does not fit the output

  /// A spot of the panel as a row of the block and the number of a line.
  spot in_block(spot at) const {
    return {row + at.row,
            static_cast<std::size_t>(line + static_cast<std::ptrdiff_t>(at.column) * line_step)};
  }
};

/// Whether step 3 may use streaming stores, which its caller must flush.
inline bool has_large_output(const block_view& block, const line_layout& lines) {
  return lines.length * block.extent * size_of(block.out.type) >= streaming_bytes &&
         block.out.data != nullptr && block.out.data != block.in.data;
}

/// A panel points into the caller's memory where it can. Otherwise it goes by way of a buffer, to
/// be gathered, converted by a `tile_cutter`, or streamed out.
class panel_cutter {
 public:
  using visitor = std::function<void(const panel&, const panel_place&)>;

  /// Either array may be left out. A target that is absent is filled all the same. An array that
  /// goes by line has one row.
  panel_cutter(const block_view& block, const line_layout& lines, placed_array source,
               placed_array target);

  /// Takes the memory now that this thread's next cutter will need.
  static void reserve() {
    const kernels::borrowed<buffers> kept;
    tile_cutter::reserve();
  }

  /// Calls `work(panel, place)` for all of these lines, and delivers what it writes. A panel's
  /// `first_column` counts from the range's first line.
  template <class Work>
  void for_each(line_range range, Work work) const {
    const auto visit = [&](line_range run, const places& start) {
      if (!is_direct(run)) return gather(run, start, std::ref(work));
      panel part = direct_;
      if (source_.array != nullptr) part.in = source_.array->element(start.*source_.index);
      if (target_.array != nullptr) part.out = target_.array->element(start.*target_.index);
      part.width = run.count;
      part.first_column = run.first;
      work(std::as_const(part), panel_place{0, start.line, lines_.across().line});
    };
    lines_.for_each_run(range, visit, joins_runs_);
  }

 private:
  struct alignas(64) buffers {
    std::array<std::byte, kernels::tile_bytes> in, out;
    std::array<std::byte, kernels::largest_tile> skipped;
  };

  /// Whether the elements of a row lie side by side.
  bool has_rows(placed_array side, line_range run) const {
    return side.array == nullptr || run.count == 1 ||
           (lines_.across().*side.index == 1 && run.count <= lines_.run_length());
  }

  bool is_direct(line_range run) const {
    return is_ready_ && !streams_ && has_rows(source_, run) && has_rows(target_, run);
  }

  void gather(line_range run, const places& start, const visitor& work) const;
  void convert(panel part, panel_place place, const places& corner, buffers& room,
               const visitor& work) const;
  void deliver(const places& corner, const panel& part, buffers& room) const;
  kernels::lattice lattice_of(placed_array side, const places& corner) const;
  void copy(placed_array side, const places& corner, const panel& size, std::byte* buffer,
            bool writes) const;

  const block_view& block_;
  const line_layout& lines_;
  placed_array source_, target_;
  bool skips_;
  bool is_ready_;  // kernels can use the elements as they are
  bool streams_ = false;
  bool joins_runs_ = false;
  panel direct_;
};

}  // namespace distscan::detail
