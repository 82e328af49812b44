// What the ranks compare to find out that they are making the same call.
#pragma once

#include "distscan/context.hpp"
#include "distscan/detail/fault.hpp"
#include "distscan/scan_spec.hpp"

namespace distscan::detail {

/// It takes 4 bytes of a message, and a few more with objects, columns or a vector.
struct signature {
  /// The bits of `call`. Each field has 4, and the radix has 7.
  enum part : std::uint32_t {
    shape_shift = 0,  // its index in `scan_shape`
    op_shift = 4,
    type_shift = 8,
    radix_shift = 12,
    exclusive = 1U << 20,
    segmented = 1U << 21,
    streamed = 1U << 22,
    reverse = 1U << 23,
    logical = 1U << 24,
    custom = 1U << 25,
    may_throw = 1U << 26,
    agreeing = 1U << 27,   // the sweep has only failures, and must not pass for one with totals
    has_sizes = 1U << 28,  // the other members travel too
  };

  std::uint32_t call = 0;
  std::uint32_t tag = 0;  // of an object
  std::uint64_t object_size = 0;
  std::uint64_t extent = 1;  // the count of columns, lines or groups, or a vector's length
  std::uint64_t digest = 0;  // the type of keys, or a checksum of the axis and the other extents

  signature() = default;
  /// `chosen.radix` is not 0.
  DISTSCAN_EXPORT signature(const scan_spec& spec, const options& chosen, bool is_streamed);

  bool operator==(const signature&) const = default;
  bool has(part flag) const { return (call & flag) != 0; }

  void pack(writer& message) const {
    message.put(call);
    if (!has(has_sizes)) return;
    for (const std::uint64_t field : {std::uint64_t{tag}, object_size, extent, digest})
      message.put_compact(field);
  }

  void unpack(reader& message) {
    call = message.get<std::uint32_t>();
    if (!has(has_sizes)) return;
    tag = static_cast<std::uint32_t>(message.get_compact());
    object_size = message.get_compact();
    extent = message.get_compact();
    digest = message.get_compact();
  }
};

/// The failure of a rank whose call is not that of an earlier rank. It names the first difference.
DISTSCAN_EXPORT outcome describe_difference(const signature& earlier, int earlier_rank,
                                            const signature& later, int later_rank) noexcept;

}  // namespace distscan::detail
