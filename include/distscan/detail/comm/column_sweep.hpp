// The sweeps of columns: one that compares the calls and carries short vectors, and halving
// for the rest.
#pragma once

#include "distscan/detail/comm/columns.hpp"
#include "distscan/detail/comm/halving.hpp"
#include "distscan/detail/comm/sweep.hpp"

namespace distscan::detail {

/// Anything of which each rank has a value, and all need the largest.
using bounds = std::array<std::uint16_t, 4>;

template <class Cell>
struct column_vectors {
  std::span<Cell> totals;
  std::span<Cell> offsets;  // `init` on entry, on rank 0; it ends up on the scan's first rank
  bool has_init = true;     // false if applying it would change nothing; only rank 0 knows
  bounds largest{};
  std::uint64_t rows = 0;                 // that the values sum up
  std::span<const Cell> values = totals;  // they may lie elsewhere, for columns of numbers
};

struct swept_columns {
  bounds largest{};
  std::uint64_t rows_before = 0, rows = 0;
  bool were_halved = false;
};

/// The first sweep's accumulator. It carries the bounds, and the columns too if they are few.
template <class Columns>
struct whole_vectors {
  struct carry {
    bounds largest;
    std::optional<typename Columns::buffer> cells;
  };

  void combine(carry& earlier, const carry& later) {
    for (std::size_t i = 0; i < earlier.largest.size(); ++i)
      earlier.largest[i] = std::max(earlier.largest[i], later.largest[i]);
    if (earlier.cells) columns.combine(*earlier.cells, *later.cells, *earlier.cells);
  }

  void pack(writer& message, const carry& sum) {
    message.put(sum.largest);
    if (sum.cells) columns.pack(message, *sum.cells);
  }

  carry unpack(reader& message) {
    carry sum{message.get<bounds>(), std::nullopt};
    if (count > 0) sum.cells.emplace(columns.unpack(message, count));
    return sum;
  }

  std::size_t packed_size() const {
    return sizeof(bounds) + count * sizeof(typename Columns::cell);
  }

  Columns& columns;
  std::size_t count;  // of the cells that travel
};

/// Collective. Fills `vectors.offsets` and `vectors.totals`, and combines the ranks' `largest` and
/// `rows`. If `failure` is set on any rank, this throws on all. It sets `failure` for what goes
/// wrong later on this rank, which byte columns rule out.
template <class Columns>
swept_columns sweep_columns(const tree& ranks, Columns& columns,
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
  own.count = vectors.rows;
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
  } else if (count > 0) {
    attempt(failure, [&] {
      std::ranges::move(*sums.total.carry->cells, vectors.totals.begin());
      if (sums.offset.carry) std::ranges::move(*sums.offset.carry->cells, vectors.offsets.begin());
    });
  }
  return {sums.total.carry ? sums.total.carry->largest : bounds{}, sums.offset.count,
          sums.total.count, !is_short};
}

/// The same for a custom operator, which may throw on one rank alone while the columns are halved.
template <class Inner>
void sweep_custom_columns(const tree& ranks, carry_columns<Inner>& columns,
                          column_vectors<typename carry_columns<Inner>::cell> vectors,
                          outcome& failure) {
  if (sweep_columns(ranks, columns, vectors, failure).were_halved) ranks.agree(failure);
}

}  // namespace distscan::detail
