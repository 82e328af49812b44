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

enum class contents : std::uint8_t { nothing, carry, failure };

/// A message is two envelopes. A carry that cannot be packed travels as a failure of `rank`.
template <accumulator A>
void pack(A& arithmetic, writer& message, const envelope<typename A::carry>& first,
          const envelope<typename A::carry>& second, int rank) {
  for (const auto* run : {&first, &second}) message.put_compact(run->count << 1 | run->doubtful);
  for (const auto* run : {&first, &second}) {
    const std::size_t start = message.size();
    outcome failure = run->failure;
    attempt(failure, [&] {
      message.put(run->carry ? contents::carry : contents::nothing);
      if (run->carry) arithmetic.pack(message, *run->carry);
    });
    if (!failure) continue;
    if (failure->rank < 0) failure->rank = rank;
    message.truncate(start);
    message.put(contents::failure);
    failure->pack(message);
  }
}

/// Replaces both envelopes. Once the first has failed, so has the second.
template <accumulator A>
void unpack(A& arithmetic, reader message, envelope<typename A::carry>& first,
            envelope<typename A::carry>& second) {
  for (auto* run : {&first, &second}) {
    const std::uint64_t header = message.get_compact();
    run->count = header >> 1;
    run->doubtful = (header & 1) != 0;
    run->carry.reset();
  }
  outcome failure;
  for (auto* run : {&first, &second}) {
    attempt(failure, [&] {
      const auto kind = message.get<contents>();
      if (kind == contents::failure) failure = fault::unpack(message);
      if (kind == contents::carry) run->carry.emplace(arithmetic.unpack(message));
    });
    run->failure = failure;
  }
}

}  // namespace distscan::detail
