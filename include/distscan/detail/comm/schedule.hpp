// Who meets whom in the tree: a pure function of position, size and shape.
#pragma once

#include <algorithm>
#include <cstdint>

namespace distscan::detail {

/// Siblings at one level. Each stands for a run of `stride` positions (the last run may be short),
/// and lives on the last position of its run. The last sibling goes on as their parent.
struct family {
  int stride;
  int first;  // the position of the first sibling
  int last;
  int size;
  int own;      // which sibling the asking position is
  bool is_top;  // there is no level above

  constexpr int member(int sibling) const {
    return sibling == size - 1 ? last : first + sibling * stride;
  }
  constexpr bool is_parent() const { return own == size - 1; }
};

struct schedule {
  int position;
  int size;
  int radix;
  int top;  // this many nodes or fewer form the top family, and exchange totals directly

  /// The levels have strides 1, radix, radix^2, ... A position takes part in the first level, and
  /// in each level above one where it was the parent.
  constexpr family family_at(std::int64_t stride) const {
    if (stride == 1 && size <= top)
      return {1, 0, size - 1, size, position, true};  // without dividing
    const auto home = [&](std::int64_t node) {
      return static_cast<int>(std::min<std::int64_t>((node + 1) * stride, size) - 1);
    };
    const auto step = static_cast<int>(std::min<std::int64_t>(stride, size));
    const int nodes = (size - 1) / step + 1;
    const int node = position / step;
    const bool is_top = nodes <= top;
    const int eldest = is_top ? 0 : node - node % radix;
    const int siblings = is_top ? nodes : std::min(radix, nodes - eldest);
    return {step, home(eldest), home(eldest + siblings - 1), siblings, node - eldest, is_top};
  }

  /// The sizes of the families that this position leads or meets at the top, with one to spare for
  /// each. That bounds both the envelopes that it holds and the messages that it composes.
  constexpr int load() const {
    if (size <= top) return size + 2;
    int sum = 1;
    for (std::int64_t stride = 1;; stride *= radix) {
      const family siblings = family_at(stride);
      if (siblings.is_top || siblings.is_parent()) sum += siblings.size + 1;
      if (siblings.is_top || !siblings.is_parent()) return sum;
    }
  }
};

}  // namespace distscan::detail
