// The one driver of the three steps. Nothing is thrown while another rank may still be waiting.
//
// Besides what the tree needs, an accumulator has these, for blocks of at least one element:
//
//   carry seed(init)
//   carry local_scan(block, bool& doubtful)    step 1; it may leave its stores to step 3
//   void add_offset(block, offset, proven)     step 3; `proven` says that it need not check
//   bool proven_safe(total)                    whether no result anywhere can overflow
//
// and, where it can be run alone or in segments:
//
//   bool may_fail(block)                       whether an input or a result might not fit
//   carry reduce(block, skip, bool& doubtful)  the total of all but the first `skip` elements
//   void scan_from(block, carry& running, const carry* restart)    steps 1 and 3 in one pass
//
// One whose carries take memory as they grow says `allocates`. It is never proven safe, so its
// scans end with a sweep that tells all ranks if one has run out.
#pragma once

#include "distscan/detail/block.hpp"
#include "distscan/detail/comm/sweep.hpp"

namespace distscan::detail {

template <accumulator A, class Init>
envelope<typename A::carry> seed(A& arithmetic, const Init& init) {
  envelope<typename A::carry> start;
  attempt(start.failure, [&] { start.carry.emplace(arithmetic.seed(init)); });
  return start;
}

/// The envelope of a block, whose total `sum(doubtful)` gives unless the block is empty.
template <class Carry, class Sum>
envelope<Carry> envelope_of(const block_view& block, Sum sum) {
  envelope<Carry> block_total;
  block_total.count = block.count;
  if (block.count > 0)
    attempt(block_total.failure, [&] { block_total.carry.emplace(sum(block_total.doubtful)); });
  return block_total;
}

/// Step 1.
template <accumulator A, class Block>
envelope<typename A::carry> local_scan(A& arithmetic, const Block& block) {
  return envelope_of<typename A::carry>(
      block, [&](bool& doubtful) { return arithmetic.local_scan(block, doubtful); });
}

/// Whether step 3 can fail on no rank. Every rank has the same total, so all get the same answer.
template <accumulator A>
bool proven_safe(A& arithmetic, const envelope<typename A::carry>& total) {
  if constexpr (requires { requires A::allocates; }) {
    return false;
  } else {
    return !total.doubtful && (!total.carry || arithmetic.proven_safe(*total.carry));
  }
}

/// Turns an index within the block, in the order of the scan, into the one that the caller knows.
inline void locate(outcome& failure, const block_view& block, std::uint64_t before,
                   std::uint64_t total) {
  if (!failure || failure->index < 0) return;
  const outcome local = std::exchange(failure, {});
  attempt(failure, [&] {
    fault global = *local;
    const std::uint64_t position = before + static_cast<std::uint64_t>(global.index);
    const bool mirrored = block.reverse && !block.streamed;  // a stream's length is not known
    global.index = static_cast<std::int64_t>(mirrored ? total - 1 - position : position);
    throw global;
  });
}

/// Step 3, unless this rank has a `failure`. Only a scan that is not proven safe pays for another
/// sweep.
template <accumulator A, class Block>
void add_offset(const tree& ranks, A& arithmetic, const Block& block,
                const swept<typename A::carry>& sums, outcome failure = {}) {
  const bool proven = proven_safe(arithmetic, sums.total);
  failure.keep_first(sums.offset.failure);
  if (block.count > 0 && sums.offset.carry) {
    attempt(failure, [&] { arithmetic.add_offset(block, *sums.offset.carry, proven); });
  }
  locate(failure, block, sums.offset.count, sums.total.count);
  ranks.finished(step::add_back);
  if (!proven) ranks.agree(failure);
  if (failure) ranks.raise(*failure);
}

template <class A, class Block>
concept one_pass = requires(A arithmetic, Block block, A::carry running) {
  arithmetic.scan_from(block, running, nullptr);
};

/// A rank on its own knows its offset already, and needs only one pass over its block.
template <accumulator A, class Block>
void scan_alone(const tree& ranks, A& arithmetic, const Block& block,
                const envelope<typename A::carry>& start, swept<typename A::carry>& sums) {
  extend(arithmetic, sums.offset, start);
  extend(arithmetic, sums.total, start);
  sums.total.count += block.count;
  outcome failure = sums.offset.failure ? sums.offset.failure : sums.total.failure;
  if (block.count > 0)
    attempt(failure, [&] { arithmetic.scan_from(block, *sums.total.carry, nullptr); });
  locate(failure, block, start.count, sums.total.count);
  if (failure) ranks.raise(*failure);
}

/// The algorithm. Every scan of an array, and `prefix`, is this with some accumulator.
template <accumulator A, class Block>
swept<typename A::carry> three_steps(const tree& ranks, A& arithmetic, const Block& block,
                                     const envelope<typename A::carry>& start) {
  swept<typename A::carry> sums;
  if constexpr (one_pass<A, Block>) {
    if (ranks.is_alone()) {
      scan_alone(ranks, arithmetic, block, start, sums);
      return sums;
    }
  }
  const auto block_total = local_scan(arithmetic, block);  // 1. scan our own block
  sweep(ranks, arithmetic, block_total, start, sums);      // 2. up-sweep and down-sweep
  add_offset(ranks, arithmetic, block, sums);              // 3. add back our offset
  return sums;
}

/// Steps 1 and 2 alone, for a call that has no output.
template <accumulator A, class Block>
swept<typename A::carry> two_steps(const tree& ranks, A& arithmetic, const Block& block,
                                   const envelope<typename A::carry>& start) {
  const auto block_total = envelope_of<typename A::carry>(
      block, [&](bool& doubtful) { return arithmetic.reduce(block, 0, doubtful); });
  swept<typename A::carry> sums;
  sweep(ranks, arithmetic, block_total, start, sums);
  if (sums.total.failure) ranks.raise(*sums.total.failure);
  return sums;
}

/// The total of a stream's rounds so far, as this stream's own to change. Before the first round it
/// is what `make_start` returns. If that takes memory that is not there, all ranks throw.
template <class Carry, class MakeStart>
envelope<Carry>& resume(const tree& ranks, scan_state& state, MakeStart make_start) {
  ranks.prepare([&] {
    if (state.total.use_count() == 1) return;
    const auto* shared = static_cast<const envelope<Carry>*>(state.total.get());
    state.total = std::make_shared<envelope<Carry>>(shared != nullptr ? *shared : make_start());
  });
  return *static_cast<envelope<Carry>*>(state.total.get());
}

template <class Carry>
void end_round(scan_state& state, envelope<Carry>&& total) {
  total.doubtful = false;
  *static_cast<envelope<Carry>*>(state.total.get()) = std::move(total);
  state.has_failed = false;
}

}  // namespace distscan::detail
