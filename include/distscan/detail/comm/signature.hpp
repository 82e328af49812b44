// What the ranks compare to find out that they are making the same call.
#pragma once

#include "distscan/context.hpp"
#include "distscan/detail/fault.hpp"
#include "distscan/scan_spec.hpp"

namespace distscan::detail {

/// It takes 7 bytes of a message, or a few more.
struct DISTSCAN_EXPORT signature {
  enum flag : std::uint8_t {
    exclusive = 1,
    segmented = 2,
    streamed = 4,
    reverse = 8,
    may_throw = 16,
    logical = 32
  };
  static constexpr std::uint8_t custom = 255;

  struct small_fields {
    std::uint8_t shape = 0;  // its index in `scan_shape`
    std::uint8_t op = 0;     // an `operation`, or `custom`
    std::uint8_t radix = 0;
    std::uint8_t flags = 0;

    bool operator==(const small_fields&) const = default;
  } call;
  std::uint64_t type = 0;    // a `dtype`, or an object's size
  std::uint64_t tag = 0;     // of an object
  std::uint64_t extent = 0;  // the count of columns or groups, or a vector's length

  bool operator==(const signature&) const = default;
  bool has(flag wanted) const { return (call.flags & wanted) != 0; }

  /// `chosen.radix` is not 0.
  static signature of(const scan_spec& spec, const options& chosen, bool is_streamed);

  void pack(writer& message) const {
    message.put(call);
    for (const std::uint64_t field : {type, tag, extent}) message.put_compact(field);
  }

  static signature unpack(reader& message) {
    return {message.get<small_fields>(), message.get_compact(), message.get_compact(),
            message.get_compact()};
  }
};

/// The failure of a rank whose call is not that of an earlier rank. It names the first difference.
DISTSCAN_EXPORT outcome describe_difference(const signature& earlier, int earlier_rank,
                                            const signature& later, int later_rank) noexcept;

}  // namespace distscan::detail
