// Scans that start again wherever a key changes.
#pragma once

#include "distscan/detail/keys.hpp"
#include "distscan/scan.hpp"

namespace distscan {
namespace detail {

template <class Keys, class In, class Out, class Op, class Init>
auto scan_by_key(const context& where, scan_kind kind, Keys& keys, In& in, Out& out, Op& op,
                 const Init& init) {
  using key = element_of<Keys>;
  static_assert(std::equality_comparable<key> && std::semiregular<key>,
                "distscan: keys need ==, and must be copyable and default-constructible");
  static_assert(
      !std::is_pointer_v<key> && !std::ranges::view<key>,
      "distscan: a key must not point to its value, as it goes to another rank; use std::string");
  check_types<element_of<In>, element_of<Out>, Op, Init>();
  shapes::keys shape{kind};
  if constexpr (number<key>) {
    shape.type = dtype_of<key>;
  } else {
    shape.object_code = std::uint64_t{sizeof(key)} << 32 | codec<key>::tag();
  }
  typed_call<In, Out, Op, Keys&> call(shape, in, out, keys);
  call.buffers.heads = call.heads.as_objects();
  const key_heads heads(where, call.spec, call.buffers, call.heads);
  return decltype(call)::runner::scan(where, call, op, init, nullptr);
}

}  // namespace detail

/// Collective. Like `segmented_inclusive_scan`, with a segment for each run of equal `keys`. Runs
/// may span ranks, empty ones included. Keys are compared with `==`, so each NaN is a run of its
/// own. They are trivially copyable or Boost-serializable, and may not overlap `out`.
template <class Keys, class In, class Out, class Op = plus, class Init = default_init>
auto inclusive_scan_by_key(const context& where, Keys&& keys, In&& in, Out&& out, Op op = {},
                           const Init& init = {}) {
  return detail::scan_by_key(where, scan_kind::inclusive, keys, in, out, op, init);
}

/// Like `inclusive_scan_by_key`, but each run's first result is `init`.
template <class Keys, class In, class Out, class Op = plus, class Init = default_init>
auto exclusive_scan_by_key(const context& where, Keys&& keys, In&& in, Out&& out, Op op = {},
                           const Init& init = {}) {
  return detail::scan_by_key(where, scan_kind::exclusive, keys, in, out, op, init);
}

}  // namespace distscan
