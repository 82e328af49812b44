// What travels in the tree: a carry, with what the tree needs to know about it.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

#include "distscan/detail/fault.hpp"

namespace distscan::detail {

/// An accumulator owns the arithmetic. Its `carry` sums up a run of elements without rounding or
/// wrapping it. This is all that the tree asks of one; steps.hpp lists the rest.
template <class A>
concept accumulator = requires(A arithmetic, typename A::carry carry, writer out, reader in) {
  arithmetic.combine(carry, std::as_const(carry));  // earlier = earlier op later
  arithmetic.pack(out, carry);
  { arithmetic.unpack(in) } -> std::same_as<typename A::carry>;
  { A::may_throw } -> std::convertible_to<bool>;  // whether those three run the caller's code
};

/// Sums up a run of blocks.
template <class Carry>
struct envelope {
  // Not `= default`, which would zero the room for a wide carry in every `envelope{}`.
  envelope() {}

  std::uint64_t count = 0;
  bool doubtful = false;       // step 3 may fail somewhere, whatever the total says
  outcome failure;             // the earliest in the run
  std::optional<Carry> carry;  // none for a run of no elements
};

/// Extends `earlier` by the run that follows it.
template <accumulator A, class Envelope>
void extend(A& arithmetic, envelope<typename A::carry>& earlier, Envelope&& later) {
  earlier.count += later.count;
  earlier.doubtful |= later.doubtful;
  if (later.failure && !earlier.failure) earlier.failure = later.failure;
  if (!later.carry) return;
  attempt(earlier.failure, [&] {
    if (earlier.carry) {
      arithmetic.combine(*earlier.carry, *later.carry);
    } else {
      earlier.carry.emplace(*std::forward<Envelope>(later).carry);
    }
  });
}

/// A message is two envelopes. Their carries come last, and not at all beside a failure, so a rank
/// can take part in a failed sweep without knowing the arithmetic. Carries that cannot be packed
/// travel as a failure of `rank`.
template <accumulator A>
void pack(A& arithmetic, writer& message, const envelope<typename A::carry>& first,
          const envelope<typename A::carry>& second, int rank, const outcome& unsent = {}) {
  const bool is_sound = !first.failure && !second.failure && !unsent;
  message.truncate(0);
  for (const auto* each : {&first, &second}) {
    const outcome& failure = each->failure ? each->failure : unsent;
    const bool has_carry = is_sound && each->carry;
    message.put_compact(each->count << 3 | each->doubtful << 2 | has_carry << 1 | bool{failure});
    if (failure) failure->pack(message, rank);
  }
  if (!is_sound) return;
  outcome failure;
  attempt(failure, [&] {
    if (first.carry) arithmetic.pack(message, *first.carry);
    if (second.carry) arithmetic.pack(message, *second.carry);
  });
  if (failure) pack(arithmetic, message, first, second, rank, failure);
}

/// Replaces both envelopes. If their carries cannot be unpacked, the second has the failure.
template <accumulator A>
void unpack(A& arithmetic, reader message, envelope<typename A::carry>& first,
            envelope<typename A::carry>& second) {
  const auto read_header = [&](envelope<typename A::carry>& each) {
    const std::uint64_t header = message.get_compact();
    each.count = header >> 3;
    each.doubtful = (header & 4) != 0;
    each.failure = (header & 1) != 0 ? outcome(fault::unpack(message)) : outcome();
    each.carry.reset();
    return (header & 2) != 0;
  };
  const std::array has_carry{read_header(first), read_header(second)};
  attempt(second.failure, [&] {
    if (has_carry[0]) first.carry.emplace(arithmetic.unpack(message));
    if (has_carry[1]) second.carry.emplace(arithmetic.unpack(message));
  });
}

}  // namespace distscan::detail
