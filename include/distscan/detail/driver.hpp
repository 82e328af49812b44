// Steps 1 and 3 as the tree sees them: envelopes in and out, and nothing thrown.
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
#pragma once

#include <any>

#include "distscan/detail/comm/sweep.hpp"

namespace distscan::detail {

template <accumulator A, class Init>
envelope<typename A::carry> seed(A& arithmetic, const Init& init) {
  envelope<typename A::carry> start;
  attempt(start.failure, [&] { start.carry.emplace(arithmetic.seed(init)); });
  return start;
}

template <accumulator A, class Block>
envelope<typename A::carry> local_scan(A& arithmetic, const Block& block) {
  envelope<typename A::carry> block_total;
  block_total.count = block.count;
  block_total.failure = block.failure;
  if (block.count > 0) {
    attempt(block_total.failure,
            [&] { block_total.carry.emplace(arithmetic.local_scan(block, block_total.doubtful)); });
  }
  return block_total;
}

/// Every rank has the same total, so every rank gets the same answer.
template <accumulator A>
bool proven_safe(A& arithmetic, const envelope<typename A::carry>& total) {
  return !total.doubtful && (!total.carry || arithmetic.proven_safe(*total.carry));
}

/// Turns an index within the block, in the order of the scan, into the one that the caller knows.
template <class Block>
void locate(outcome& failure, const Block& block, std::uint64_t before, std::uint64_t total) {
  if (!failure || failure->index < 0) return;
  const std::uint64_t position = before + static_cast<std::uint64_t>(failure->index);
  const bool mirrored = block.reverse && !block.streamed;  // a stream's length is not known
  failure->index = static_cast<std::int64_t>(mirrored ? total - 1 - position : position);
}

template <accumulator A, class Block>
outcome add_offset(A& arithmetic, const Block& block, const swept<typename A::carry>& sums,
                   bool proven) {
  outcome failure = sums.offset.failure ? sums.offset.failure : block.failure;
  if (block.count > 0 && sums.offset.carry) {
    attempt(failure, [&] { arithmetic.add_offset(block, *sums.offset.carry, proven); });
  }
  locate(failure, block, sums.offset.count, sums.total.count);
  return failure;
}

/// Ends step 3. Only a scan that is not proven safe pays for another sweep.
inline void conclude(const tree& ranks, const outcome& failure, bool proven) {
  ranks.finished(step::add_back);
  if (!proven) ranks.agree(failure);
  if (failure) ranks.raise(*failure);
}

template <class A, class Block>
concept one_pass = requires(A arithmetic, Block block, typename A::carry running) {
  arithmetic.scan_from(block, running, nullptr);
};

/// A rank on its own knows its offset already, and needs only one pass over its block.
template <accumulator A, class Block>
swept<typename A::carry> scan_alone(const tree& ranks, A& arithmetic, const Block& block,
                                    const envelope<typename A::carry>& start) {
  swept<typename A::carry> sums{start, start};
  sums.total.count += block.count;
  outcome failure = start.failure ? start.failure : block.failure;
  if (block.count > 0) {
    attempt(failure, [&] { arithmetic.scan_from(block, *sums.total.carry, nullptr); });
  }
  locate(failure, block, start.count, sums.total.count);
  if (failure) ranks.raise(*failure);
  return sums;
}

/// What a stream keeps between rounds.
struct stream_state {
  std::any total;       // an envelope, or nothing before the first round
  bool failed = false;  // ranks may disagree on what a failed round added, so none may follow it

  /// Null if there is none yet.
  template <class Carry>
  envelope<Carry>* last_total() {
    return std::any_cast<envelope<Carry>>(&total);
  }

  /// Returns `last_total`.
  template <class Carry, class Block>
  envelope<Carry>* begin_round(Block& block) {
    block.streamed = true;
    if (std::exchange(failed, true)) {
      block.failure = fault{errc::invalid_argument, "an earlier round of this stream failed"};
    }
    return last_total<Carry>();
  }

  template <class Carry>
  void end_round(envelope<Carry> sum) {
    sum.doubtful = false;
    total = std::move(sum);
    failed = false;
  }
};

}  // namespace distscan::detail
