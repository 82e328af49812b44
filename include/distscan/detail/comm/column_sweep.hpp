// The sweeps of `prefix_each`: one for the lengths and for short vectors, and halving for the rest.
#pragma once

#include "distscan/detail/comm/columns.hpp"
#include "distscan/detail/comm/halving.hpp"

namespace distscan::detail {

/// Anything of which each rank has a value, and all need the largest.
using bounds = std::array<std::uint64_t, 2>;

template <class Cell>
struct column_vectors {
  std::span<Cell> totals;
  std::span<Cell> offsets;  // init on entry, on rank 0; it stays on the scan's first rank
  outcome failure;
  bool has_init = true;  // false if applying it would change nothing; only rank 0 knows
  std::size_t columns_elsewhere = 0;  // in the other pieces of a longer vector
  bounds largest{};
  std::span<const Cell> values = totals;  // they may lie elsewhere, for columns of numbers
};

/// The first sweep's accumulator. It carries the length, and the columns too if they are few.
template <class Columns>
struct whole_vectors {
  struct carry {
    std::uint64_t length;
    bounds largest;
    typename Columns::buffer cells;
    std::uint64_t rank;  // the first in the run, to name in an error
  };
  static constexpr bool may_throw = Columns::may_throw;

  void combine(carry& earlier, const carry& later) {
    if (earlier.length != later.length) {
      throw fault{errc::invalid_argument,
                  "it has " + std::to_string(later.length) + " values, but rank " +
                      std::to_string(earlier.rank) + " has " + std::to_string(earlier.length),
                  -1, static_cast<int>(later.rank)};
    }
    for (const int i : {0, 1}) earlier.largest[i] = std::max(earlier.largest[i], later.largest[i]);
    columns.combine(earlier.cells, later.cells, earlier.cells);
  }

  void pack(writer& message, const carry& sum) {
    for (const std::uint64_t field :
         {sum.length, sum.largest[0], sum.largest[1], sum.cells.size(), sum.rank}) {
      message.put_compact(field);
    }
    columns.pack(message, sum.cells);
  }

  carry unpack(reader& message) {
    std::array<std::uint64_t, 5> fields;
    for (std::uint64_t& field : fields) field = message.get_compact();
    const auto [length, first, second, cells, rank] = fields;
    return {length, {first, second}, columns.unpack(message, cells), rank};
  }

  Columns& columns;
};

/// In a reverse scan, moves rank 0's init to the rank where the scan starts.
template <class Columns>
void relay_init(const tree& ranks, whole_vectors<Columns>& whole,
                column_vectors<typename Columns::cell>& vectors) {
  envelope<typename whole_vectors<Columns>::carry> init;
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
template <class Columns>
bounds sweep_columns(const tree& ranks, Columns& columns,
                     column_vectors<typename Columns::cell> vectors) {
  whole_vectors<Columns> whole{columns};
  if (ranks.is_reversed()) relay_init(ranks, whole, vectors);
  const bool applies_init =
      ranks.mirror(ranks.rank()) == 0 && (vectors.has_init || ranks.rank() != 0);

  // Ranks whose lengths differ may disagree on this, but they fail before it matters.
  const bool is_short = ranks.is_short(vectors.totals.size_bytes());
  envelope<typename whole_vectors<Columns>::carry> own;
  own.failure = vectors.failure;
  attempt(own.failure, [&] {
    if (applies_init) {
      columns.combine(vectors.offsets, vectors.values, vectors.totals);
      vectors.values = vectors.totals;
    }
    const std::size_t length = vectors.totals.size() / columns.width + vectors.columns_elsewhere;
    own.carry = {length, vectors.largest, {}, static_cast<std::uint64_t>(ranks.rank())};
    if (is_short) own.carry->cells.assign(vectors.values.begin(), vectors.values.end());
  });
  auto [before, all] = ranks.sweep(whole, own, {});

  outcome failure = before.failure;
  if (!is_short) {
    halving(ranks, columns, failure).sweep({vectors.values, vectors.totals, vectors.offsets});
    if (Columns::may_throw) ranks.agree(failure);
  } else if (!failure) {
    const auto deliver = [](auto& cells, auto to) {
      std::move(cells.begin(), cells.end(), to.begin());
    };
    deliver(all.carry->cells, vectors.totals);
    if (before.carry) deliver(before.carry->cells, vectors.offsets);
  }
  if (failure) ranks.raise(*failure);
  return all.carry->largest;
}

}  // namespace distscan::detail
