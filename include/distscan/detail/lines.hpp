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

  /// Whether there are several runs, and each goes on with the line numbers of the one before.
  bool may_join_runs() const { return dimension_count_ > 1 && order != line_order::fortran; }

  /// From a run to the next.
  const places& beyond() const { return dimensions_[1].step; }

  /// From the first line of a visit to a later one.
  places step_to(std::size_t line) const {
    if (line < run_length()) return across() * line;
    return across() * (line % run_length()) + beyond() * (line / run_length());
  }

  /// Calls `visit(run, start)` for each run of evenly spaced lines. `run.first` counts from the
  /// range's first line, and `start` is the first element in the order of the scan. If it
  /// `joins_runs`, whole runs that are evenly spaced too make one visit.
  template <class Visit>
  void for_each_run(line_range range, Visit visit, bool joins_runs = false) const {
    for (std::size_t done = 0; done < range.count;) {
      const std::size_t left = range.count - done;
      std::size_t rest = range.first + done, count = left;
      places start = start_;
      for (std::size_t i = 0; i < dimension_count_; ++i) {
        const auto& [extent, step] = dimensions_[i];
        const std::size_t index = i + 1 < dimension_count_ ? rest % extent : rest;
        if (i == 0) count = std::min(left, extent - index);
        if (i == 1 && joins_runs && count == run_length())
          count *= std::min(left / count, extent - index);
        start = start + step * index;
        if (i + 1 < dimension_count_) rest /= extent;
      }
      visit(line_range{done, count}, start);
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
