// The binary tree for long vectors of columns.
#pragma once

#include <bit>
#include <span>

#include "distscan/detail/comm/tree.hpp"

namespace distscan::detail {

/// Going up, two siblings swap halves, and each goes on as their parent for one half. Going down
/// they swap the offsets and totals back. So a rank sends about three vector lengths whatever the
/// rank count.
template <class Columns>
class halving {
  using cell = Columns::cell;
  using cells = std::span<cell>;

 public:
  struct columns_held {
    std::span<const cell> own;  // this node's subtotal, which may lie in `totals`
    cells totals;
    cells offsets;
  };

  /// A rank holds at most all cells when it pairs up, and then ever smaller halves.
  static std::size_t spare_cells(const tree& ranks, std::size_t count, std::size_t width) {
    const auto size = static_cast<unsigned>(ranks.size());
    return size == 1 ? 0 : (std::has_single_bit(size) ? 1 : 2) * count + 32 * width;
  }

  /// `spare` has `spare_cells`, which are taken beforehand so that no step lacks memory.
  halving(const tree& ranks, Columns& columns, cells spare, outcome& failure)
      : tree_(ranks),
        columns_(columns),
        spare_(spare),
        failure_(failure),
        nodes_(static_cast<int>(std::bit_floor(static_cast<unsigned>(ranks.size())))),
        pairs_(ranks.size() - nodes_) {}

  /// Ranks beyond a power of two first pair up, and the right one of a pair takes all the columns.
  void sweep(const columns_held& held) {
    const int position = tree_.mirror(tree_.rank());
    node_ = position < 2 * pairs_ ? position / 2 : position - pairs_;
    if (position >= 2 * pairs_) return climb(1, held);
    const bool is_left = position % 2 == 0;
    meet({position ^ 1, is_left, node_ > 0, 0, is_left ? nodes_ : 1}, held);
  }

  /// Sends cells that the rank at `position` takes with `receive`, and waits until they have left.
  void hand_over(int position, std::span<const cell> outgoing) {
    send(position, outgoing);
    tree_.link().flush();
  }

  void receive(int position, cells incoming) {
    channel& link = tree_.link();
    if constexpr (std::is_same_v<cell, char>) {
      link.receive_bytes(tree_.mirror(position), incoming);
    } else if (!incoming.empty()) {
      reader message = link.receive(tree_.mirror(position), failure_);
      attempt(failure_, [&] {
        const auto holds = message.get<contents>();
        if (holds == contents::no_memory) throw std::bad_alloc();
        if (holds == contents::failure) return failure_.keep_first(outcome::unpack(message));
        columns_.unpack_over(message, incoming);
      });
    }
  }

 private:
  enum class contents : std::uint8_t { values, failure, no_memory };

  // The partner knows how many cells to expect. They must stay as they are until a flush.
  void send(int position, std::span<const cell> outgoing) {
    channel& link = tree_.link();
    if constexpr (std::is_same_v<cell, char>) {
      link.send_bytes(tree_.mirror(position), outgoing);
    } else if (!outgoing.empty()) {
      const auto compose = [&] {
        link.compose([&](writer& message) {
          message.put(failure_ ? contents::failure : contents::values);
          failure_ ? failure_->pack(message, tree_.rank()) : columns_.pack(message, outgoing);
        });
      };
      outcome again;
      attempt(failure_, compose);
      if (failure_) attempt(again, compose);
      if (again) link.compose_byte(static_cast<std::uint8_t>(contents::no_memory));
      link.send(tree_.mirror(position));
    }
  }

  cells take_spare(std::size_t count) {
    return std::exchange(spare_, spare_.subspan(count)).first(count);
  }

  cells copy_of(std::span<const cell> original) {
    const cells copy = take_spare(original.size());
    attempt(failure_, [&] { std::ranges::copy(original, copy.begin()); });
    return copy;
  }

  struct meeting {
    int partner;
    bool is_left;
    bool has_offset;    // whether any rank comes before the two
    std::size_t split;  // the left sibling goes on with the cells before this
    int next_stride;
  };

  void climb(int stride, const columns_held& held) {
    if (stride >= nodes_) return;
    const int sibling = node_ ^ stride;
    const int partner = sibling < pairs_ ? 2 * sibling + 1 : sibling + pairs_;
    if (2 * stride == nodes_) return meet_at_top(partner, node_ < sibling, held);
    const std::size_t half = held.own.size() / columns_.width / 2 * columns_.width;
    meet({partner, node_ < sibling, node_ >= 2 * stride, half, 2 * stride}, held);
  }

  // The root's children swap all that they hold, which saves the way down.
  void meet_at_top(int partner, bool is_left, const columns_held& held) {
    const cells theirs = !is_left                                ? held.offsets
                         : held.own.data() == held.totals.data() ? take_spare(held.own.size())
                                                                 : held.totals;
    send(partner, held.own);
    receive(partner, theirs);
    tree_.link().flush();
    attempt(failure_, [&] {
      is_left ? columns_.combine(held.own, theirs, held.totals)
              : columns_.combine(theirs, held.own, held.totals);
    });
  }

  void meet(const meeting& with, const columns_held& held) {
    const auto ours = [&](auto all) {
      return with.is_left ? all.first(with.split) : all.subspan(with.split);
    };
    const auto theirs = [&](auto all) {
      return with.is_left ? all.subspan(with.split) : all.first(with.split);
    };
    const cells totals = held.totals;
    const cells offsets = held.offsets;
    // `right` starts as the left sibling's subtotal, and ends as the right sibling's offset.
    const cells right = with.is_left ? copy_of(ours(held.own)) : take_spare(ours(totals).size());
    send(with.partner, theirs(held.own));
    receive(with.partner, with.is_left ? ours(totals) : right);
    tree_.link().flush();
    const std::span<const cell> later = with.is_left ? ours(totals) : ours(held.own);
    attempt(failure_, [&] { columns_.combine(right, later, ours(totals)); });

    climb(with.next_stride, {ours(totals), ours(totals), ours(offsets)});

    if (with.has_offset) attempt(failure_, [&] { columns_.combine(ours(offsets), right, right); });
    if (with.is_left || with.has_offset) send(with.partner, with.is_left ? right : ours(offsets));
    send(with.partner, ours(totals));
    if (!with.is_left || with.has_offset) receive(with.partner, theirs(offsets));
    receive(with.partner, theirs(totals));
    tree_.link().flush();
    if (!with.is_left) attempt(failure_, [&] { std::ranges::move(right, ours(offsets).begin()); });
  }

  const tree& tree_;
  Columns& columns_;
  cells spare_;
  outcome& failure_;
  int nodes_;
  int pairs_;
  int node_ = 0;
};

}  // namespace distscan::detail
