// Step 2: the Blelloch tree over the ranks' totals. It knows nothing of arithmetic.
#pragma once

#include "distscan/detail/comm/envelope.hpp"
#include "distscan/detail/comm/tree.hpp"

// GCC takes an empty std::optional<std::string> for an uninitialized string.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

namespace distscan::detail {

/// Room for one number of any type.
struct alignas(long double) any_value : std::array<std::byte, 2 * sizeof(long double)> {};

template <class Carry>
struct swept {
  envelope<Carry> offset;  // the start, then all earlier blocks
  envelope<Carry> total;   // the start, then all blocks
};

/// One rank's walk up the tree and down again. Every message is the call's signature and two
/// envelopes: the start and a subtotal on the way up, the total and an offset on the way down.
///
/// Once it has started, only a failed MPI call throws. The envelopes that it holds lie in the
/// channel's memory, so that the stack does not grow with the rank count or with the size of a
/// carry.
template <accumulator A>
class sweeper {
  using sum = envelope<typename A::carry>;

  // A sweep of failures alone is what a rank falls back on, so it must need no more memory.
  static constexpr bool is_fallback = requires { A::carries_nothing; };

  static constexpr bool shows_values =
      requires(A numbers, sum held, void* value) { numbers.show(*held.carry, value); };

  struct slot {
    sum value;
    signature call;  // of the rank that sent it
  };

 public:
  /// Takes the memory for the sweep, and throws if there is none.
  sweeper(const tree& ranks, A& arithmetic, swept<typename A::carry>& result)
      : tree_(ranks),
        arithmetic_(arithmetic),
        plan_(ranks.plan()),
        offset_(result.offset),
        total_(result.total) {
    const std::size_t load = plan_.load();
    ranks.link().reserve(is_fallback ? 0 : load, is_fallback ? 0 : 2 * packed_size() + 128);
    std::size_t bytes = (load + 2) * sizeof(slot) + alignof(slot);
    void* room = ranks.link().scratch(channel::area::envelopes, bytes).data();
    first_ = next_ = static_cast<slot*>(std::align(alignof(slot), sizeof(slot), room, bytes));
  }

  sweeper(const sweeper&) = delete;
  ~sweeper() { std::destroy(first_, next_); }

  void sweep(const sum& block_total, const sum& start) {
    tree_.link().begin_sweep();
    if (tree_.rank() == 0)
      extend(arithmetic_, offset_, start);  // it rides up to the root from here
    report(step::local_scan, 0, block_total);
    climb(1, block_total);
    tree_.link().flush();
  }

 private:
  // Carries whose size varies may take more.
  std::size_t packed_size() const {
    if constexpr (requires { arithmetic_.packed_size(); }) return arithmetic_.packed_size();
    return sizeof(typename A::carry);
  }

  slot& new_slot() { return *new (next_++) slot; }

  void climb(std::int64_t stride, const sum& subtotal) {
    const family siblings = plan_.family_at(stride);
    if (siblings.is_top) return meet_at_top(siblings, subtotal);
    if (siblings.is_parent()) {
      lead(siblings, subtotal);
    } else {
      compose(offset_, subtotal);
      send(siblings.last);
      take_offset(siblings.last);
    }
    report(step::down_sweep, siblings.stride, offset_);
  }

  [[gnu::noinline]] void take_offset(int parent) {
    signature theirs;
    outcome own_failure;
    receive(parent, theirs, total_, cleared(offset_), own_failure);
    if (theirs != tree_.call() && !total_.failure)
      own_failure = describe_difference(theirs, tree_.mirror(parent), tree_.call(), tree_.rank());
    offset_.failure.keep_first(own_failure);
  }

  // Takes the children's subtotals on the way up, and gives each its offset on the way down.
  [[gnu::noinline]] void lead(const family& siblings, const sum& subtotal) {
    slot* const children = next_;
    outcome own_failure;
    for (int child = 0; child < siblings.own; ++child)
      gather(siblings.member(child), new_slot(), own_failure);
    sum& all = new_slot().value;
    all.failure = common_failure(siblings, children, subtotal.failure);
    all.failure.keep_first(own_failure);
    // Each child's slot goes from its own subtotal to that of all children up to it.
    for (int child = 0; child < siblings.own; ++child) {
      extend(arithmetic_, all, std::move(children[child].value));
      extend(arithmetic_, cleared(children[child].value), all);
    }
    extend(arithmetic_, all, subtotal);
    report(step::up_sweep, siblings.stride, all);

    climb(std::int64_t{siblings.stride} * plan_.radix, all);

    for (int child = siblings.own; child-- > 0;) {
      extend(arithmetic_, cleared(all), offset_);
      if (child > 0) extend(arithmetic_, all, children[child - 1].value);
      compose(total_, all);
      send(siblings.member(child));
    }
    if (siblings.own > 0) extend(arithmetic_, offset_, std::move(children[siblings.own - 1].value));
  }

  void meet_at_top(const family& leaders, const sum& subtotal) {
    outcome sent_failure = subtotal.failure;
    if (leaders.size > 1) sent_failure.keep_first(compose(offset_, subtotal));
    for (int next = leaders.own + 1; next < leaders.size; ++next) send(leaders.member(next));
    for (int next = 0; next < leaders.own; ++next) send(leaders.member(next));

    // The last of the earlier leaders is the first to arrive, and so is the last of the later ones.
    slot* const others = next_;
    outcome own_failure;
    for (int each = 1; each < leaders.size; ++each) new_slot();
    for (int each = leaders.own; each-- > 0;)
      gather(leaders.member(each), others[each], own_failure);
    for (int each = leaders.size; --each > leaders.own;)
      gather(leaders.member(each), others[each - 1], own_failure);

    total_.failure.keep_first(offset_.failure);
    total_.failure.keep_first(common_failure(leaders, others, sent_failure));
    const bool is_known_to_all = total_.failure || leaders.size == 1;
    total_.failure.keep_first(own_failure);
    offset_.failure.keep_first(total_.failure);
    if (tree_.watcher() != nullptr && leaders.is_parent()) report_root(leaders, others, subtotal);

    // Every leader adds up the total in the same order, and passes its own offset on the way.
    for (int each = 0; each < leaders.own; ++each)
      extend(arithmetic_, offset_, std::move(others[each].value));
    extend(arithmetic_, total_, offset_);
    extend(arithmetic_, total_, subtotal);
    for (int each = leaders.own + 1; each < leaders.size; ++each)
      extend(arithmetic_, total_, std::move(others[each - 1].value));
    total_.reaches_all = is_known_to_all && total_.failure;
    if (leaders.size > 1) report(step::down_sweep, leaders.stride, offset_);
  }

  // The root's hop is fused, so what a root would hold is worked out only for an observer.
  [[gnu::cold, gnu::noinline]] void report_root(const family& leaders, const slot* others,
                                                const sum& subtotal) {
    if constexpr (shows_values) {
      sum& all = new_slot().value;
      all.failure = total_.failure;
      for (int each = 0; each < leaders.own; ++each) extend(arithmetic_, all, others[each].value);
      extend(arithmetic_, all, subtotal);
      if (leaders.size > 1) report(step::up_sweep, leaders.stride, all);
      report(step::root_reset, 0, offset_);
    }
  }

  // The first failure that a sibling has sent, or else the first call that differs from the
  // eldest's. Every leader at the top finds the same. `others` has all siblings but this one.
  outcome common_failure(const family& siblings, const slot* others, const outcome& own) const {
    const auto other = [&](int each) -> const slot& {
      return others[each - (each > siblings.own ? 1 : 0)];
    };
    const auto call_of = [&](int each) -> const signature& {
      return each == siblings.own ? tree_.call() : other(each).call;
    };
    for (int each = 0; each < siblings.size; ++each) {
      if (const outcome& failure = each == siblings.own ? own : other(each).value.failure)
        return failure;
    }
    for (int each = 1; each < siblings.size; ++each) {
      if (call_of(each) == call_of(0)) continue;
      return describe_difference(call_of(0), tree_.mirror(siblings.member(0)), call_of(each),
                                 tree_.mirror(siblings.member(each)));
    }
    return {};
  }

  // Receives a subtotal, and keeps the start if that came along.
  void gather(int position, slot& into, outcome& own_failure) {
    receive(position, into.call, offset_, into.value, own_failure);
  }

  static sum& cleared(sum& value) {
    value.count = 0;
    value.doubtful = false;
    value.failure = {};
    value.carry.reset();
    return value;
  }

  // Returns the failure that the message has in place of carries that could not be packed. If not
  // even that can be, the message is only the first header's flags, and means that memory has run
  // out.
  outcome compose(const sum& first, const sum& second) {
    outcome unsent, again;
    const auto fill = [&] {
      tree_.link().compose([&](writer& message) {
        tree_.call().pack(message);
        pack(arithmetic_, message, first, second, tree_.rank(), unsent);
      });
    };
    attempt(unsent, fill);
    if (unsent) attempt(again, fill);
    if (!again) return unsent;
    tree_.link().compose_byte((first.reaches_all ? header::reaches_all : 0) |
                              (first.doubtful ? header::doubtful : 0));
    return outcome::out_of_memory();
  }

  void send(int position) { tree_.link().send(tree_.mirror(position)); }

  // Fills in `call` and adds to both envelopes. It leaves the carries of another call unread. What
  // goes wrong on this rank alone goes to `own_failure`.
  void receive(int position, signature& call, sum& first, sum& second, outcome& own_failure) {
    outcome lost;
    reader message = tree_.link().receive(tree_.mirror(position), lost);
    try {
      if (message.left() == 1) [[unlikely]] {
        call = tree_.call();
        unpack_header(message, first);
        second.failure = outcome::out_of_memory();
        if (first.reaches_all) first.failure = second.failure;
        return;
      }
      call.unpack(message);
      const bool has_first = unpack_header(message, first),
                 has_second = unpack_header(message, second);
      if (call == tree_.call() && !lost) {
        if (has_first) first.carry.emplace(arithmetic_.unpack(message));
        if (has_second) second.carry.emplace(arithmetic_.unpack(message));
      }
    } catch (...) {
      lost.keep_first(outcome::current());
    }
    own_failure.keep_first(lost);
  }

  void report(step after, int stride, const sum& held) const {
    if constexpr (shows_values) {
      if (tree_.watcher() != nullptr) show(after, stride, held);
    }
  }

  [[gnu::cold, gnu::noinline]] void show(step after, int stride, const sum& held) const {
    any_value value;
    const bool fits = held.carry && !held.failure && arithmetic_.show(*held.carry, &value);
    tree_.watcher()->holds(after, stride, fits ? &value : nullptr);
  }

  const tree& tree_;
  A& arithmetic_;
  schedule plan_;
  sum& offset_;  // the start, if we have it, until the root is reached
  sum& total_;
  slot* first_;
  slot* next_;
};

/// Collective. `start` is taken from rank 0, and `result` comes in empty. A failure in any block or
/// in the up-sweep is thrown on every rank. A later one is left in both results of the ranks that
/// it reaches.
template <accumulator A>
void sweep(const tree& ranks, A& arithmetic, const envelope<typename A::carry>& block_total,
           const envelope<typename A::carry>& start, swept<typename A::carry>& result) {
  ranks.finished(step::local_scan);
  std::optional<sweeper<A>> walker;
  outcome no_room;
  attempt(no_room, [&] { walker.emplace(ranks, arithmetic, result); });
  if (no_room) return ranks.agree(no_room);
  walker->sweep(block_total, start);
  walker.reset();
  ranks.finished(step::down_sweep);
  if (result.total.reaches_all) ranks.raise(*result.total.failure);
  result.total.failure.keep_first(result.offset.failure);
  if (result.total.failure) result.offset.failure = result.total.failure;
}

}  // namespace distscan::detail

#pragma GCC diagnostic pop
