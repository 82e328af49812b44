// What travels in the tree: a carry, with what the tree needs to know about it.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

#include "distscan/detail/fault.hpp"

namespace distscan::detail {

/// An accumulator owns the arithmetic. Its `carry` sums up a run of elements without rounding or
/// wrapping it. This is all that the tree asks of one; driver.hpp lists the rest.
template <class A>
concept accumulator = requires(A arithmetic, A::carry carry, writer out, reader in) {
  arithmetic.combine(carry, std::as_const(carry));  // earlier = earlier op later
  arithmetic.pack(out, carry);
  { arithmetic.unpack(in) } -> std::same_as<typename A::carry>;
};

/// Sums up a run of blocks.
template <class Carry>
struct envelope {
  // Not `= default`, which would zero the room for a wide carry in every `envelope{}`.
  envelope() {}

  std::uint64_t count = 0;
  bool doubtful = false;       // step 3 may fail somewhere, whatever the total says
  bool reaches_all = false;    // every rank gets this failure
  outcome failure;             // the earliest in the run
  std::optional<Carry> carry;  // none for a run of no elements
};

/// Extends `earlier` by the run that follows it. It never throws, so it serves for copying too.
template <accumulator A, class Envelope>
[[gnu::always_inline]] inline void extend(A& arithmetic, envelope<typename A::carry>& earlier,
                                          Envelope&& later) {
  earlier.count += later.count;
  earlier.doubtful |= later.doubtful;
  earlier.failure.keep_first(later.failure);
  if (!later.carry) return;
  attempt(earlier.failure, [&] {
    if (earlier.carry) {
      arithmetic.combine(*earlier.carry, *later.carry);
    } else {
      earlier.carry.emplace(*std::forward<Envelope>(later).carry);
    }
  });
}

/// The bits of an envelope's header, below its count.
namespace header {
inline constexpr unsigned has_failure = 1, has_carry = 2, doubtful = 4, reaches_all = 8, bits = 4;
}

/// A message has two envelopes. Their carries come last, and not at all beside a failure, so a rank
/// can take part in a failed sweep without knowing the arithmetic. `unsent` is a failure of `rank`
/// that travels in place of the carries.
template <accumulator A>
void pack(A& arithmetic, writer& message, const envelope<typename A::carry>& first,
          const envelope<typename A::carry>& second, int rank, const outcome& unsent) {
  const bool is_sound = !first.failure && !second.failure && !unsent;
  for (const auto* each : {&first, &second}) {
    const outcome& failure = each->failure || each == &first ? each->failure : unsent;
    message.put_compact(
        each->count << header::bits | (each->reaches_all ? header::reaches_all : 0) |
        (each->doubtful ? header::doubtful : 0) |
        (is_sound && each->carry ? header::has_carry : 0) | (failure ? header::has_failure : 0));
    if (failure) failure->pack(message, rank);
  }
  if (is_sound && first.carry) arithmetic.pack(message, *first.carry);
  if (is_sound && second.carry) arithmetic.pack(message, *second.carry);
}

/// Adds a header to `into`, and returns whether a carry follows.
template <class Carry>
bool unpack_header(reader& message, envelope<Carry>& into) {
  const std::uint64_t word = message.get_compact();
  if (word == 0) return false;
  into.count += word >> header::bits;
  into.doubtful |= (word & header::doubtful) != 0;
  into.reaches_all |= (word & header::reaches_all) != 0;
  if ((word & header::has_failure) != 0) into.failure.keep_first(outcome::unpack(message));
  return (word & header::has_carry) != 0;
}

}  // namespace distscan::detail
