// The sweeps of `prefix_each`: one that compares the calls and carries short vectors, and halving
// for the rest.
#pragma once

#include "distscan/detail/comm/columns.hpp"
#include "distscan/detail/comm/halving.hpp"
#include "distscan/detail/comm/sweep.hpp"

namespace distscan::detail {

/// Anything of which each rank has a value, and all need the largest.
using bounds = std::array<std::uint64_t, 2>;

template <class Cell>
struct column_vectors {
  std::span<Cell> totals;
  std::span<Cell> offsets;  // `init` on entry, on rank 0; it ends up on the scan's first rank
  bool has_init = true;     // false if applying it would change nothing; only rank 0 knows
  bounds largest{};
  std::span<const Cell> values = totals;  // they may lie elsewhere, for columns of numbers
};

/// The first sweep's accumulator. It carries the bounds, and the columns too if they are few.
template <class Columns>
struct whole_vectors {
  struct carry {
    bounds largest;
    std::optional<typename Columns::buffer> cells;
  };

  void combine(carry& earlier, const carry& later) {
    for (const int i : {0, 1}) earlier.largest[i] = std::max(earlier.largest[i], later.largest[i]);
    if (earlier.cells) columns.combine(*earlier.cells, *later.cells, *earlier.cells);
  }

  void pack(writer& message, const carry& sum) {
    for (const std::uint64_t bound : sum.largest) message.put_compact(bound);
    if (sum.cells) columns.pack(message, *sum.cells);
  }

  carry unpack(reader& message) {
    carry sum{{message.get_compact(), message.get_compact()}, std::nullopt};
    if (count > 0) sum.cells.emplace(columns.unpack(message, count));
    return sum;
  }

  std::size_t packed_size() const { return 20 + count * sizeof(typename Columns::cell); }

  Columns& columns;
  std::size_t count;  // of the cells that travel
};

/// Collective. Fills `vectors.offsets` and `vectors.totals`, and returns the ranks' `largest`. If
/// `failure` is set on any rank, this throws on all. It sets `failure` for what goes wrong later on
/// this rank, which byte columns rule out.
template <class Columns>
bounds sweep_columns(const tree& ranks, Columns& columns,
                     column_vectors<typename Columns::cell> vectors, outcome& failure) {
  const std::size_t count = vectors.totals.size();
  const bool is_short = ranks.is_short(vectors.totals.size_bytes());
  whole_vectors<Columns> whole{columns, is_short ? count : 0};
  const auto apply_init = [&] {
    columns.combine(vectors.offsets, vectors.values, vectors.totals);
    vectors.values = vectors.totals;
  };

  // In a reverse scan `init` must get to the last rank. A short one rides with the first sweep.
  const bool moves_init = ranks.mirror(0) != 0;
  envelope<typename whole_vectors<Columns>::carry> own, start;
  std::span<typename Columns::cell> spare;
  attempt(failure, [&] {
    if (ranks.rank() == 0 && vectors.has_init && !moves_init) apply_init();
    own.carry = {vectors.largest, std::nullopt};
    if (!is_short)
      spare = columns.spare(ranks, halving<Columns>::spare_cells(ranks, count, columns.width),
                            vectors.values);
    if (whole.count == 0) return;
    columns.prepare_whole(ranks, count);
    own.carry->cells.emplace(columns.copy(vectors.values));
    if (ranks.rank() == 0 && moves_init) start.carry = {{}, columns.copy(vectors.offsets)};
  });
  if (failure) ranks.agree(failure);
  swept<typename whole_vectors<Columns>::carry> sums;
  sweep(ranks, whole, own, start, sums);
  failure = sums.offset.failure;

  if (!is_short) {
    halving halves(ranks, columns, spare, failure);
    if (moves_init && ranks.rank() == 0) halves.hand_over(0, vectors.offsets);
    if (moves_init && ranks.mirror(ranks.rank()) == 0) {
      halves.receive(ranks.mirror(0), vectors.offsets);
      attempt(failure, apply_init);
    }
    halves.sweep({vectors.values, vectors.totals, vectors.offsets});
    if (!std::is_same_v<typename Columns::cell, char>) ranks.agree(failure);
  } else if (count > 0) {
    attempt(failure, [&] {
      std::ranges::move(*sums.total.carry->cells, vectors.totals.begin());
      if (sums.offset.carry) std::ranges::move(*sums.offset.carry->cells, vectors.offsets.begin());
    });
  }
  return sums.total.carry ? sums.total.carry->largest : bounds{};
}

}  // namespace distscan::detail
