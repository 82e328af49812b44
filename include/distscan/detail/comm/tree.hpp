// The ranks of one call, and what they have agreed to do.
#pragma once

#include "distscan/detail/comm/channel.hpp"
#include "distscan/detail/comm/schedule.hpp"
#include "distscan/detail/comm/signature.hpp"

namespace distscan::detail {

class DISTSCAN_EXPORT tree {
 public:
  /// Throws at once if the communicator is invalid. A bad radix is made known on the default tree.
  tree(const context& where, const scan_spec& spec, bool is_streamed = false);

  /// Collective: throws the earliest of the ranks' failures on every rank. Beside a failure a
  /// sweep has no carries, so this can also stand in for the first sweep of a call.
  void agree(const outcome& own) const;

  /// Collective: `agree` on a tree that no option changes, so that any two calls meet.
  void check_calls(const outcome& own) const;

  /// Whether a vector of this size is quicker sent whole through the tree than in halves.
  bool is_short(std::size_t bytes) const;

  /// Throws `failure`, as this rank's if it has not come from another.
  [[noreturn]] void raise(const fault& failure) const { failure.raise(rank()); }

  /// The same ranks, for a sweep that is not part of the scan itself.
  tree unobserved(bool reverse) const {
    tree copy = *this;
    copy.options_ = {reverse, options_.radix, nullptr};
    return copy;
  }

  /// Runs `work` before a sweep. If it throws, `agree` stands in for that sweep, and all ranks
  /// throw.
  template <class Work>
  void prepare(Work work) const {
    outcome failure;
    attempt(failure, work);
    if (failure) agree(failure);
  }

  /// Whether there is nobody to send to or to report to.
  bool is_alone() const { return size() == 1 && options_.observer == nullptr; }

  observer* watcher() const { return options_.observer; }

  void finished(step which) const {
    if (options_.observer != nullptr) options_.observer->finished(which);
  }

  channel& link() const { return *channel_; }
  const signature& call() const { return signature_; }
  int rank() const { return channel_->rank(); }
  int size() const { return channel_->size(); }
  int last_rank() const { return mirror(size() - 1); }
  bool is_reversed() const { return options_.reverse; }

  /// The position of a rank in the scan, and the rank at a position.
  int mirror(int place) const { return options_.reverse ? size() - 1 - place : place; }

  /// Several leaders that each combine the same totals save the hop up to the root and back. An
  /// operator that throws on only one of them would split the ranks, so it gets a single root.
  schedule plan() const {
    const int radix = options_.radix;
    return {mirror(rank()), size(), radix, has_single_root_ ? 1 : radix == 2 ? 2 : 2 * radix};
  }

 private:
  channel* channel_;
  options options_;
  signature signature_;
  bool has_single_root_;
};

}  // namespace distscan::detail
