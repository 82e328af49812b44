// The description of a call: what all ranks agree on, and what each brings.
#pragma once

#include <exception>
#include <span>
#include <variant>

#include "distscan/elements.hpp"

namespace distscan {

enum class scan_kind : std::uint8_t { inclusive, exclusive };

namespace shapes {

/// One scan over the ranks' blocks.
struct flat {
  scan_kind kind = scan_kind::inclusive;
};

/// An exclusive scan whose output has one more entry, which equals the next rank's first.
struct offsets {};

/// The scan starts again at each element that `scan_buffers::heads` marks.
struct segments {
  scan_kind kind = scan_kind::inclusive;
};

/// Blocks are whole rows of `width` elements, and each column has a scan of its own. If the scans
/// are segmented, `scan_buffers::heads` has a mark for each row.
struct columns {
  scan_kind kind = scan_kind::inclusive;
  std::size_t width = 1;
  bool are_segmented = false;
};

/// Each of `count` groups has a scan of its own, and `scan_buffers::groups` names each element's.
struct groups {
  scan_kind kind = scan_kind::inclusive;
  std::size_t count = 0;
};

/// One value on each rank, as in `prefix`.
struct rank_value {};

/// One vector on each rank, as in `prefix_each`. The totals are a vector too, and `init` may be.
struct rank_vector {
  std::size_t length = 0;
  scan_kind kind = scan_kind::exclusive;
  /// If the vector stands for an array of several dimensions, the ranks compare these too.
  std::span<const std::size_t> extents{};
};

/// The total of a flat scan, and no output.
struct reduction {};

/// Segments that start wherever a key differs from the one before. `scan_buffers::heads` holds the
/// keys, which are numbers of `type`.
struct keys {
  scan_kind kind = scan_kind::inclusive;
  dtype type = dtype::int64;
  /// The templates tell keys of other types apart by this.
  std::uint64_t object_code = 0;
};

/// The lines that run along one axis of a block. Only that axis may have another extent on each
/// rank. Lines are numbered in C order, whatever the strides.
struct lines {
  std::span<const std::size_t> extents;
  std::size_t axis = 0;
};

/// Each line has a scan of its own.
struct along {
  scan_kind kind = scan_kind::inclusive;
  lines grid;
  /// Whether a total that does not fit is an error only if it is asked for, as in `columns`.
  bool forgives_totals = false;
};

/// The total of each line, and no output.
struct reduction_along {
  lines grid;
};

}  // namespace shapes

using scan_shape =
    std::variant<shapes::flat, shapes::offsets, shapes::segments, shapes::columns, shapes::groups,
                 shapes::rank_value, shapes::rank_vector, shapes::reduction, shapes::keys,
                 shapes::along, shapes::reduction_along>;

/// A built-in operator, and the type of its results.
struct number_arithmetic {
  operation op = operation::plus;
  dtype type = dtype::float64;
  /// A bitwise operator that takes the input and `init` as true or false, and gives 0 or 1.
  bool is_logical = false;
};

class object_operator;

/// Any other operator. The ranks compare the first three members.
struct object_arithmetic {
  std::size_t size = 0;
  /// Tells apart types or operators that have one size.
  std::uint32_t tag = 0;
  bool may_throw = false;
  /// For `dynamic_scan`. The templates have the operator's type instead.
  const object_operator* op = nullptr;
};

/// What is the same on all ranks. Ranks whose specs differ get an error that names the difference.
struct scan_spec {
  std::variant<number_arithmetic, object_arithmetic> arithmetic;
  scan_shape shape;
};

/// Where a block with `lines` lies among the elements of an array.
struct placement {
  /// In elements, one for each dimension, or none for C order. They may be negative.
  std::span<const std::ptrdiff_t> strides{};
  /// The element at which all indices are 0.
  std::size_t first = 0;
};

/// This rank's part of a call. `init` and `total` may be absent.
struct scan_buffers {
  /// They may be the same memory, if their types have one size. Empty ones need their types too.
  elements in{}, out{};
  /// Only rank 0's counts. It is one value, which starts every segment, column, line and group.
  elements init{};
  /// One for each column, line or group. It is in memory, except for lines and a `rank_vector`.
  elements total{};
  /// Nonzero at the first row of a segment, in array order. They are bytes, unless they
  /// `are_truths`.
  elements heads{};
  const std::uint32_t* groups = nullptr;
  placement in_at{}, out_at{};

  /// In an array, inputs count as the identity if they are NaN, if they equal `*missing`, which has
  /// the input's type, or if their byte in `skipped`, which is laid out like `in`, is nonzero.
  bool skips_nan = false;
  const void* missing = nullptr;
  const std::uint8_t* skipped = nullptr;

  /// Set this if this rank's arguments are bad, and make the call all the same. All ranks then
  /// throw. A `distscan::error` keeps its code and its message.
  std::exception_ptr flaw = nullptr;
};

}  // namespace distscan
