// Step 2: the Blelloch tree over the ranks' totals. It knows nothing of arithmetic.
#pragma once

#include "distscan/context.hpp"
#include "distscan/detail/comm/channel.hpp"
#include "distscan/detail/comm/envelope.hpp"
#include "distscan/detail/comm/schedule.hpp"
#include "distscan/detail/sequence.hpp"

// GCC takes an empty std::optional<std::string> for an uninitialized string.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

namespace distscan::detail {

inline constexpr int array_radix = 2;
inline constexpr int wide_radix = 8;
inline constexpr int largest_radix = 64;

template <class Carry>
struct swept {
  envelope<Carry> offset;  // the start, then all earlier blocks
  envelope<Carry> total;   // the start, then all blocks
};

/// The ranks of one call, in the order of the scan.
class DISTSCAN_EXPORT tree {
 public:
  /// Throws, without communicating, if the communicator or an option is invalid.
  tree(const context& where, int default_radix);

  /// Collective. `start` is taken from rank 0. A failure in any block or in the up-sweep is thrown
  /// on every rank; one in the down-sweep is left in both results.
  template <accumulator A>
  swept<typename A::carry> sweep(A& arithmetic, const envelope<typename A::carry>& block_total,
                                 const envelope<typename A::carry>& start) const;

  /// Collective: throws the earliest of the ranks' failures on every rank.
  void agree(const outcome& own) const;

  /// Whether a vector of this size is quicker sent whole through the tree than in halves.
  bool is_short(std::size_t bytes) const;

  /// Throws `failure`, as this rank's if it has not come from another.
  [[noreturn]] void raise(fault failure) const;

  /// The same ranks, for a sweep that is not part of the scan itself.
  tree unobserved(bool reverse) const {
    tree copy = *this;
    copy.options_ = {reverse, options_.radix, nullptr};
    return copy;
  }

  /// Whether there is nobody to send to or to report to.
  bool is_alone() const { return size() == 1 && options_.observer == nullptr; }

  void finished(step which) const {
    if (options_.observer != nullptr) options_.observer->finished(which);
  }

  channel& link() const { return *channel_; }
  int rank() const { return channel_->rank(); }
  int size() const { return channel_->size(); }
  int last_rank() const { return mirror(size() - 1); }
  bool is_reversed() const { return options_.reverse; }

  /// The position of a rank in the scan, and the rank at a position.
  int mirror(int place) const { return options_.reverse ? size() - 1 - place : place; }

 private:
  template <accumulator A>
  class sweeper;

  // Several leaders that each combine the same totals save the hop up to the root and back. An
  // operator that throws on only one of them would split the ranks, so it gets a single root.
  schedule plan(int of_rank, bool may_throw) const {
    const int radix = options_.radix;
    return {mirror(of_rank), size(), radix, may_throw ? 1 : radix == 2 ? 2 : 2 * radix};
  }

  channel* channel_;
  options options_;
};

/// One rank's walk up the tree and down again. Every message is two envelopes: the start and a
/// subtotal on the way up, the total and an offset on the way down.
template <accumulator A>
class tree::sweeper {
  using subtotal_type = envelope<typename A::carry>;

 public:
  sweeper(const tree& ranks, A& arithmetic, swept<typename A::carry>& result)
      : tree_(ranks),
        arithmetic_(arithmetic),
        plan_(ranks.plan(ranks.rank(), A::may_throw)),
        offset_(result.offset),
        total_(result.total) {}

  void sweep(const subtotal_type& block_total, const subtotal_type& start) {
    if (tree_.rank() == 0) offset_ = start;  // it rides up to the root from here
    report(step::local_scan, 0, block_total);
    climb(1, block_total);
    tree_.link().flush();
  }

 private:
  void climb(std::int64_t stride, const subtotal_type& subtotal) {
    const family siblings = plan_.family_at(stride);
    if (siblings.is_top) return meet_at_top(siblings, subtotal);
    if (siblings.is_parent()) {
      subtotal_type elders;
      lead(siblings, 0, elders, subtotal);
      extend(arithmetic_, offset_, std::move(elders));
    } else {
      compose(offset_, subtotal);
      send(siblings.last);
      receive(siblings.last, total_, offset_);
    }
    report(step::down_sweep, siblings.stride, offset_);
  }

  // Takes one child's subtotal on the way up, and gives it its offset on the way down. `elders`
  // comes in as the children before this one, and goes out as all of them.
  void lead(const family& siblings, int child, subtotal_type& elders,
            const subtotal_type& subtotal) {
    const subtotal_type before = elders;
    if (child == siblings.own) {
      subtotal_type all = before;
      extend(arithmetic_, all, subtotal);
      report(step::up_sweep, siblings.stride, all);
      return climb(std::int64_t{siblings.stride} * plan_.radix, all);
    }
    gather(siblings, child, child + 1, elders);
    lead(siblings, child + 1, elders, subtotal);
    subtotal_type inherited = offset_;
    extend(arithmetic_, inherited, before);
    compose(total_, inherited);
    send(siblings.member(child));
  }

  void meet_at_top(const family& leaders, const subtotal_type& subtotal) {
    if (leaders.size > 1) compose(offset_, subtotal);
    for (int next = leaders.own + 1; next < leaders.size; ++next) send(leaders.member(next));
    for (int next = 0; next < leaders.own; ++next) send(leaders.member(next));
    subtotal_type all;
    gather(leaders, 0, leaders.own, all);
    subtotal_type elders = all;
    extend(arithmetic_, all, subtotal);
    gather(leaders, leaders.own + 1, leaders.size, all);
    if (leaders.is_parent()) {
      if (leaders.size > 1) report(step::up_sweep, leaders.stride, all);
      report(step::root_reset, 0, offset_);
    }
    total_ = offset_;
    extend(arithmetic_, total_, std::move(all));
    if (total_.failure) total_.failure->reaches_all = true;
    extend(arithmetic_, offset_, std::move(elders));
    if (leaders.size > 1) report(step::down_sweep, leaders.stride, offset_);
  }

  // Extends `sum` by the subtotals of siblings [first, end), and keeps the start if it came along.
  // It takes the last first, which is the order in which they arrive at the top.
  void gather(const family& siblings, int first, int end, subtotal_type& sum) {
    if (first == end) return;
    subtotal_type start;
    subtotal_type subtotal;
    receive(siblings.member(end - 1), start, subtotal);
    gather(siblings, first, end - 1, sum);
    extend(arithmetic_, sum, std::move(subtotal));
    extend(arithmetic_, offset_, std::move(start));
  }

  void compose(const subtotal_type& first, const subtotal_type& second) {
    pack(arithmetic_, tree_.link().compose(), first, second, tree_.rank());
  }

  void send(int position) { tree_.link().send(tree_.mirror(position)); }

  void receive(int position, subtotal_type& first, subtotal_type& second) {
    unpack(arithmetic_, tree_.link().receive(tree_.mirror(position)), first, second);
  }

  void report(step after, int stride, const subtotal_type& held) const {
    if constexpr (requires(void* value) { arithmetic_.show(*held.carry, value); }) {
      if (tree_.options_.observer == nullptr) return;
      any_value value;
      const bool fits = held.carry && !held.failure && arithmetic_.show(*held.carry, &value);
      tree_.options_.observer->holds(after, stride, fits ? &value : nullptr);
    }
  }

  const tree& tree_;
  A& arithmetic_;
  schedule plan_;
  subtotal_type& offset_;  // the start, if we have it, until the root is reached
  subtotal_type& total_;
};

template <accumulator A>
swept<typename A::carry> tree::sweep(A& arithmetic, const envelope<typename A::carry>& block_total,
                                     const envelope<typename A::carry>& start) const {
  swept<typename A::carry> result;
  finished(step::local_scan);
  sweeper<A>(*this, arithmetic, result).sweep(block_total, start);
  finished(step::down_sweep);
  if (result.total.failure && result.total.failure->reaches_all) raise(*result.total.failure);
  if (result.total.failure) result.offset.failure = result.total.failure;
  if (result.offset.failure) result.total.failure = result.offset.failure;
  return result;
}

}  // namespace distscan::detail

#pragma GCC diagnostic pop
