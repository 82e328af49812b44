// Scanning an array file along one axis.
//
// The array is cut across the axis into panels, which are independent. A panel is scanned in
// rounds along the axis: by all ranks together if there are few panels, and otherwise by one. A
// round lies within one file of a series.
// Within a panel, a row is one step along the axis, each element of a row is in a column of its
// own, and a slab is the rows that share their indices in the dimensions before the axis.
#pragma once

#include "arrays/series.hpp"
#include "scan_settings.hpp"

namespace distscan::tool {

/// Where the results go, and how they show the gaps.
struct axis_target {
  array_writer results;
  /// For text, which keeps each cell's state beside it.
  std::optional<array_writer> states = std::nullopt;
  /// Whether the results are floats only to have NaN for the gaps.
  bool may_round = false;
};

/// The status of the failure with which a scan stops if its target cannot show a gap.
constexpr int needs_nan = -1;

/// Collective. Returns the total, as text.
std::string scan_axis(job& current, series& source, const axis_target& target,
                      const scan_settings& settings);

}  // namespace distscan::tool
