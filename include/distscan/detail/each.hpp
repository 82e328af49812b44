// The tree for vectors, where each index is a lane with a scan of its own.
//
// A `Lanes` type has the arithmetic for runs of lanes, each of `width` cells:
//
//   void combine(span<const cell> earlier, span<const cell> later, span<cell> result)
//   void pack(writer&, span<const cell>), buffer unpack(reader&, count)
//
// `result` is one of the two operands, unless the values lie apart from the totals. Cells of type
// char travel as they are.
#pragma once

#include <bit>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "distscan/detail/tree.hpp"

namespace distscan::detail {

/// One carry of an accumulator in each lane.
template <accumulator Inner>
struct carry_lanes {
  struct cell {  // a struct, so that neither bool nor char is a special case
    typename Inner::carry carry;
  };
  using buffer = std::vector<cell>;
  static constexpr std::size_t width = 1;
  static constexpr bool may_throw = Inner::may_throw;

  explicit carry_lanes(Inner wrapped) : inner(std::move(wrapped)) {}

  void combine(std::span<const cell> earlier, std::span<const cell> later, std::span<cell> result) {
    for (std::size_t i = 0; i < result.size(); ++i) {
      if (result.data() == earlier.data()) {
        inner.combine(result[i].carry, later[i].carry);
      } else {
        cell sum = earlier[i];
        inner.combine(sum.carry, later[i].carry);
        result[i] = std::move(sum);
      }
    }
  }

  void pack(writer& message, std::span<const cell> cells) {
    for (const cell& lane : cells) inner.pack(message, lane.carry);
  }

  buffer unpack(reader& message, std::size_t count) {
    buffer cells;
    cells.reserve(count);
    for (std::size_t i = 0; i < count; ++i) cells.push_back({inner.unpack(message)});
    return cells;
  }

  void unpack_over(reader& message, std::span<cell> cells) {
    for (cell& lane : cells) lane.carry = inner.unpack(message);
  }

  Inner inner;
};

/// Lanes that are plain bytes, for a derived class to give a `combine`.
struct byte_lanes {
  using cell = char;
  using buffer = std::string;  // holds one number without allocating
  static constexpr bool may_throw = false;

  static void pack(writer& message, std::span<const char> cells) {
    message.append(cells.data(), cells.size());
  }
  static buffer unpack(reader& message, std::size_t count) { return {message.take(count), count}; }

  std::size_t width;
};

/// Anything of which each rank has a value, and all need the largest.
using bounds = std::array<std::uint64_t, 2>;

template <class Cell>
struct lane_vectors {
  std::span<Cell> totals;
  std::span<Cell> offsets;  // init on entry, on rank 0; it stays on the scan's first rank
  outcome failure;
  bool has_init = true;             // false if the first rank need not apply it
  std::size_t lanes_elsewhere = 0;  // in the other pieces of a longer vector
  bounds largest{};
  std::span<const Cell> values = totals;  // they may lie elsewhere, for lanes of numbers
};

/// The first sweep's accumulator. It carries the length, and the lanes too if they are few.
template <class Lanes>
struct whole_vectors {
  struct carry {
    std::uint64_t length;
    bounds largest;
    typename Lanes::buffer cells;
    std::uint64_t rank;  // the first in the run, to name in an error
  };
  static constexpr bool may_throw = Lanes::may_throw;

  void combine(carry& earlier, const carry& later) {
    if (earlier.length != later.length) {
      throw fault{errc::invalid_argument,
                  "it has " + std::to_string(later.length) + " values, but rank " +
                      std::to_string(earlier.rank) + " has " + std::to_string(earlier.length),
                  -1, static_cast<int>(later.rank)};
    }
    for (const int i : {0, 1}) earlier.largest[i] = std::max(earlier.largest[i], later.largest[i]);
    lanes.combine(earlier.cells, later.cells, earlier.cells);
  }

  void pack(writer& message, const carry& run) {
    for (const std::uint64_t field :
         {run.length, run.largest[0], run.largest[1], run.cells.size(), run.rank}) {
      message.put_compact(field);
    }
    lanes.pack(message, run.cells);
  }

  carry unpack(reader& message) {
    std::array<std::uint64_t, 5> fields;
    for (std::uint64_t& field : fields) field = message.get_compact();
    const auto [length, first, second, cells, rank] = fields;
    return {length, {first, second}, lanes.unpack(message, cells), rank};
  }

  Lanes& lanes;
};

/// The binary tree for long vectors. Going up, two siblings swap halves, and each goes on as their
/// parent for one half. Going down they swap the offsets and totals back. So a rank sends about
/// three vector lengths whatever the rank count.
template <class Lanes>
class halving {
  using cell = typename Lanes::cell;
  using cells = std::span<cell>;

 public:
  struct lanes_held {
    std::span<const cell> own;  // this node's subtotal, which may lie in `totals`
    cells totals;
    cells offsets;
  };

  halving(const tree& ranks, Lanes& lanes, lane_vectors<cell>& vectors)
      : tree_(ranks),
        lanes_(lanes),
        failure_(vectors.failure),
        nodes_(static_cast<int>(std::bit_floor(static_cast<unsigned>(ranks.size())))),
        pairs_(ranks.size() - nodes_) {}

  /// Ranks beyond a power of two first pair up, and the right one of a pair takes all the lanes.
  void sweep(const lanes_held& held) {
    const int position = tree_.mirror(tree_.rank());
    node_ = position < 2 * pairs_ ? position / 2 : position - pairs_;
    if (position >= 2 * pairs_) return climb(1, held);
    const bool is_left = position % 2 == 0;
    meet({position ^ 1, is_left, node_ > 0, 0, is_left ? nodes_ : 1}, held);
  }

 private:
  // The partner knows how many cells to expect. They must stay as they are until a flush.
  void send(int position, std::span<const cell> outgoing) {
    channel& link = tree_.link();
    if constexpr (std::is_same_v<cell, char>) {
      link.send_bytes(tree_.mirror(position), outgoing);
    } else if (!outgoing.empty()) {
      writer& message = link.compose();
      message.put(true);
      attempt(failure_, [&] { lanes_.pack(message, outgoing); });
      if (failure_) {
        message.truncate(0);
        message.put(false);
        failure_->pack(message, tree_.rank());
      }
      link.send(tree_.mirror(position));
    }
  }

  void receive(int position, cells incoming) {
    channel& link = tree_.link();
    if constexpr (std::is_same_v<cell, char>) {
      link.receive_bytes(tree_.mirror(position), incoming);
    } else if (!incoming.empty()) {
      reader message = link.receive(tree_.mirror(position));
      attempt(failure_, [&] {
        if (!message.get<bool>()) throw fault::unpack(message);
        lanes_.unpack_over(message, incoming);
      });
    }
  }

  struct meeting {
    int partner;
    bool is_left;
    bool has_offset;    // whether any rank comes before the two
    std::size_t split;  // the left sibling goes on with the cells before this
    int next_stride;
  };

  void climb(int stride, const lanes_held& held) {
    if (stride >= nodes_) return;
    const int sibling = node_ ^ stride;
    const int partner = sibling < pairs_ ? 2 * sibling + 1 : sibling + pairs_;
    if (2 * stride == nodes_) return meet_at_top(partner, node_ < sibling, held);
    const std::size_t half = held.own.size() / lanes_.width / 2 * lanes_.width;
    meet({partner, node_ < sibling, node_ >= 2 * stride, half, 2 * stride}, held);
  }

  // The root's children swap all that they hold, which saves the way down.
  void meet_at_top(int partner, bool is_left, lanes_held held) {
    typename Lanes::buffer copy;
    if (is_left && held.own.data() == held.totals.data()) {
      copy.assign(held.own.begin(), held.own.end());
      held.own = copy;
    }
    send(partner, held.own);
    receive(partner, is_left ? held.totals : held.offsets);
    tree_.link().flush();
    attempt(failure_, [&] {
      is_left ? lanes_.combine(held.own, held.totals, held.totals)
              : lanes_.combine(held.offsets, held.own, held.totals);
    });
  }

  void meet(const meeting& with, const lanes_held& held) {
    const auto ours = [&](auto all) {
      return with.is_left ? all.first(with.split) : all.subspan(with.split);
    };
    const auto theirs = [&](auto all) {
      return with.is_left ? all.subspan(with.split) : all.first(with.split);
    };
    const cells totals = held.totals;
    const cells offsets = held.offsets;
    // `right` starts as the left sibling's subtotal, and ends as the right sibling's offset.
    typename Lanes::buffer right(ours(held.own).begin(), ours(held.own).end());
    send(with.partner, theirs(held.own));
    receive(with.partner, with.is_left ? ours(totals) : cells(right));
    tree_.link().flush();
    const std::span<const cell> later = with.is_left ? ours(totals) : ours(held.own);
    attempt(failure_, [&] { lanes_.combine(right, later, ours(totals)); });

    climb(with.next_stride, {ours(totals), ours(totals), ours(offsets)});

    if (with.has_offset) attempt(failure_, [&] { lanes_.combine(ours(offsets), right, right); });
    if (with.is_left || with.has_offset)
      send(with.partner, with.is_left ? cells(right) : ours(offsets));
    send(with.partner, ours(totals));
    if (!with.is_left || with.has_offset) receive(with.partner, theirs(offsets));
    receive(with.partner, theirs(totals));
    tree_.link().flush();
    if (!with.is_left) std::move(right.begin(), right.end(), ours(offsets).begin());
  }

  const tree& tree_;
  Lanes& lanes_;
  outcome& failure_;
  int nodes_;
  int pairs_;
  int node_ = 0;
};

/// In a reverse scan, moves rank 0's init to the rank where the scan starts.
template <class Lanes>
void relay_init(const tree& ranks, whole_vectors<Lanes>& whole,
                lane_vectors<typename Lanes::cell>& vectors) {
  envelope<typename whole_vectors<Lanes>::carry> init;
  if (ranks.rank() == 0) {
    init.carry = {0, {}, {vectors.offsets.begin(), vectors.offsets.end()}, 0};
  }
  auto received = ranks.sweep(whole, {}, init).total;
  if (received.failure) {
    vectors.failure = received.failure;
  } else if (auto& cells = received.carry->cells; cells.size() == vectors.offsets.size()) {
    std::move(cells.begin(), cells.end(), vectors.offsets.begin());
  }
}

/// Collective. Fills `vectors.offsets` and `vectors.totals`, and returns the ranks' `largest`.
template <class Lanes>
bounds sweep_lanes(const tree& ranks, Lanes& lanes, lane_vectors<typename Lanes::cell> vectors) {
  auto& [totals, offsets, failure, has_init, lanes_elsewhere, largest, values] = vectors;
  whole_vectors<Lanes> whole{lanes};
  if (ranks.is_reversed()) relay_init(ranks, whole, vectors);

  // Ranks whose lengths differ may disagree on this, but they fail before it matters.
  const bool is_short = ranks.is_short(totals.size_bytes());
  envelope<typename whole_vectors<Lanes>::carry> own;
  own.failure = failure;
  attempt(own.failure, [&] {
    if (vectors.has_init && ranks.mirror(ranks.rank()) == 0) {
      lanes.combine(vectors.offsets, vectors.values, vectors.totals);
      vectors.values = vectors.totals;
    }
    own.carry = {vectors.totals.size() / lanes.width + vectors.lanes_elsewhere,
                 vectors.largest,
                 {},
                 static_cast<std::uint64_t>(ranks.rank())};
    if (is_short) own.carry->cells.assign(vectors.values.begin(), vectors.values.end());
  });
  auto [before, all] = ranks.sweep(whole, own, {});

  failure = before.failure;
  if (!is_short) {
    halving(ranks, lanes, vectors).sweep({values, totals, offsets});
    if (Lanes::may_throw) ranks.agree(failure);
  } else if (!failure) {
    std::move(all.carry->cells.begin(), all.carry->cells.end(), totals.begin());
    if (before.carry)
      std::move(before.carry->cells.begin(), before.carry->cells.end(), offsets.begin());
  }
  if (failure) ranks.raise(*failure);
  return all.carry->largest;
}

}  // namespace distscan::detail
