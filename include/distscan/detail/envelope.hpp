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
template <accumulator A>
void extend(A& arithmetic, envelope<typename A::carry>& earlier,
            const envelope<typename A::carry>& later) {
  earlier.count += later.count;
  earlier.doubtful |= later.doubtful;
  if (!earlier.failure) earlier.failure = later.failure;
  if (!later.carry) return;
  attempt(earlier.failure, [&] {
    if (earlier.carry) {
      arithmetic.combine(*earlier.carry, *later.carry);
    } else {
      earlier.carry = later.carry;
    }
  });
}

enum class contents : std::uint8_t { nothing, carry, failure };

/// A carry that cannot be packed travels as a failure of `rank`.
template <accumulator A>
void pack(A& arithmetic, writer& message, const envelope<typename A::carry>& run, int rank) {
  message.put(run.count << 1 | std::uint64_t{run.doubtful});
  const std::size_t header = message.size();
  outcome failure = run.failure;
  attempt(failure, [&] {
    message.put(run.carry ? contents::carry : contents::nothing);
    if (run.carry) arithmetic.pack(message, *run.carry);
  });
  if (!failure) return;
  if (failure->rank < 0) failure->rank = rank;
  message.truncate(header);
  message.put(contents::failure);
  failure->pack(message);
}

/// Replaces `run`. After a failure the rest of the message may be unreadable.
template <accumulator A>
void unpack(A& arithmetic, reader& message, envelope<typename A::carry>& run) {
  const auto header = message.get<std::uint64_t>();
  run.count = header >> 1;
  run.doubtful = (header & 1) != 0;
  run.failure.reset();
  run.carry.reset();
  const auto kind = message.get<contents>();
  if (kind == contents::failure) run.failure = fault::unpack(message);
  if (kind == contents::carry) {
    attempt(run.failure, [&] { run.carry.emplace(arithmetic.unpack(message)); });
  }
}

}  // namespace distscan::detail
