// Where the lines of a block lie in memory. Columns and a `rank_vector` are lines too.
#pragma once

#include "distscan/detail/block.hpp"

namespace distscan::detail {

/// An element's index in the input and in the output, and the number of its line. It also serves
/// for the step from one element to another.
struct places {
  std::ptrdiff_t in, out, line;

  bool operator==(const places&) const = default;
  places operator+(const places& step) const {
    return {in + step.in, out + step.out, line + step.line};
  }
  places operator*(std::size_t count) const {
    const auto times = static_cast<std::ptrdiff_t>(count);
    return {in * times, out * times, line * times};
  }
};

/// The order in which lines are visited. Only a block with two dimensions beside its axis has a
/// choice.
enum class line_order : std::uint8_t { either, c, fortran };

/// Some lines that are visited one after another.
struct line_range {
  std::size_t first, count;
};

class DISTSCAN_EXPORT line_layout {
 public:
  /// With `either`, it takes the order that suits the input's strides.
  explicit line_layout(const block_view& block, line_order wanted = line_order::either);

  /// From a line to the next of its run.
  const places& across() const { return dimensions_[0].step; }

  std::size_t run_length() const { return dimensions_[0].extent; }

  /// Whether a line's own elements are closer together than neighbouring lines are.
  bool runs_along() const {
    return length > 1 && (dimensions_[0].extent == 1 || std::abs(along.in) < std::abs(across().in));
  }

  /// Calls `visit(run, start)` for each run of evenly spaced lines. `run.first` counts from the
  /// range's first line, and `start` is the first element in the order of the scan.
  template <class Visit>
  void for_each_run(line_range range, Visit visit) const {
    for (std::size_t done = 0; done < range.count;) {
      std::size_t rest = range.first + done, count = range.count - done;
      places start = start_;
      for (std::size_t i = 0; i + 1 < dimension_count_; ++i) {
        const auto& [extent, step] = dimensions_[i];
        if (i == 0) count = std::min(count, extent - rest % extent);
        start = start + step * (rest % extent);
        rest /= extent;
      }
      visit(line_range{done, count}, start + dimensions_[dimension_count_ - 1].step * rest);
      done += count;
    }
  }

  std::size_t length = 0;  // of a line, on this rank
  places along{};          // in the order of the scan
  line_order order = line_order::either;

 private:
  struct dimension {
    std::size_t extent;
    places step;
  };

  places start_{};
  std::array<dimension, 64> dimensions_;  // beside the axis, longer than 1, and the quickest first
  std::size_t dimension_count_ = 0;
};

}  // namespace distscan::detail
