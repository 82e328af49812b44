// `prefix_each` with the built-in arithmetic. It tries narrow columns first, and then full carries.
//
// Besides what columns.hpp asks, a narrow kind of column has:
//
//   load(tile, cells), store(cells, tile), write_identity(column)
//   bound(tile, bounds&)         raises the bounds to cover these inputs
//   are_right(bounds, terms)     whether sums of so many inputs within the bounds lose nothing
//   are_elements                 whether a column is simply an element of the output
#include "arithmetic/choose.hpp"
#include "distscan/detail/comm/column_sweep.hpp"
#include "distscan/detail/number_engine.hpp"
#include "kernels/split.hpp"
#include "scan/column_ranges.hpp"
#include "scan/forms.hpp"

namespace distscan::detail {
namespace {

// Columns that are one element, combined by the wrapping kernels.
struct element_columns : byte_columns {
  static constexpr bool are_elements = true;

  element_columns(operation op, dtype output)
      : byte_columns{size_of(stored_type(output))},
        kernels_(find_kernels(op, stored_type(output))),
        op_(op),
        output_(output) {}

  void combine(std::span<const char> earlier, std::span<const char> later,
               std::span<char> result) const {
    kernels_.combine(earlier.data(), later.data(), result.data(),
                     result.size() >> std::countr_zero(width));
  }

  void write_identity(char* column) const {
    detail::write_identity(op_, output_, stored_type(output_), column);
  }

  void load(const tile& run, char* cells) const { std::memcpy(cells, run.in, run.count * width); }

  void bound(const tile& run, bounds& largest) const {
    if (is_checked())
      largest[0] = std::max<std::uint64_t>(largest[0], kernels::summarize_integers(run).bits);
  }

  void store(const char* cells, const tile& run) const {
    std::memcpy(run.out, cells, run.count * width);
  }

  bool are_right(const bounds& largest, int terms) const {
    return !is_checked() ||
           largest[0] + std::bit_width(static_cast<unsigned>(terms)) <= value_bits(output_);
  }

 private:
  bool is_checked() const { return arithmetic_for(op_, output_) == arithmetic_kind::checked; }

  kernels::plain_kernels kernels_;
  operation op_;
  dtype output_;
};

// Columns that are two doubles: a sum, and the sum of its rounding errors. The bounds are the
// exponents of the mass and of the grain's reciprocal, made positive.
struct pair_columns : byte_columns {
  static constexpr bool are_elements = false;
  static constexpr int bias = 1100;

  pair_columns() : byte_columns{sizeof(kernels::parts)} {}

  static void combine(std::span<const char> earlier, std::span<const char> later,
                      std::span<char> result) {
    kernels::add_pairs(earlier.data(), later.data(), result.data(),
                       result.size() / sizeof(kernels::parts));
  }

  static void write_identity(char* column) { kernels::store(kernels::parts{}, column); }

  static void load(const tile& run, char* cells) { kernels::make_pairs(run, cells); }

  static void bound(const tile& run, bounds& largest) {
    const auto [mass, grain] = kernels::measure(run);
    const int above = run.residues == nullptr && std::isfinite(mass)
                          ? std::ilogb(std::max(mass, 0x1p-1022)) + 1
                          : bias;
    largest = {std::max<std::uint64_t>(largest[0], bias + above),
               std::max<std::uint64_t>(largest[1], bias - std::ilogb(grain))};
  }

  static void store(const char* cells, const tile& run) { kernels::round_pairs(cells, run); }

  // No sum reaches 2^top. The additions at one depth of a tree err by less than 2^(top - 53)
  // together, and no tree of ours is 2^9 deep. The errors are multiples of the grain, and so add up
  // exactly below 2^53 grains.
  static bool are_right(const bounds& largest, int terms) {
    const auto doublings = static_cast<int>(std::bit_width(static_cast<unsigned>(terms)));
    const int top = static_cast<int>(largest[0]) - bias + doublings;
    const int grain = bias - static_cast<int>(largest[1]);
    return top < 1023 && top - 53 + std::min(doublings, 9) < grain + 53;
  }
};

// Sweeps columns that are too narrow for some data. Returns false, with the values intact, if the
// ranks' bounds do not prove the results right.
template <class Columns>
bool try_narrow_columns(const tree& ranks, const column_ranges& ranges, Columns columns) {
  const block_view& block = ranges.block;
  const std::size_t width = columns.width;
  const auto is_direct = [&](const elements& range) {
    return Columns::are_elements && ranges.is_workspace(range);
  };
  const std::size_t bytes = ranges.count * width;
  const bool needs_room = !is_direct(ranges.totals) || !is_direct(block.out);
  std::span<char> room;
  attempt(ranges.failure, [&] {
    if (!needs_room) return;
    room = ranks.link().scratch(channel::area::vectors, 2 * bytes);
    tile_cutter::reserve();
  });
  if (ranges.failure) ranks.agree(ranges.failure);
  const auto workspace = [&](const elements& range, std::size_t at) {
    return is_direct(range) ? std::span(reinterpret_cast<char*>(range.element(ranges.first)), bytes)
                            : room.subspan(at, bytes);
  };
  column_vectors<char> vectors{workspace(ranges.totals, 0), workspace(block.out, bytes)};
  // On floats even the identity has an effect: it settles the bits of a NaN and of a zero.
  vectors.has_init = ranges.init || (Columns::are_elements && !is_integer(block.out.type));

  const bool sends_values = Columns::are_elements && ranks.size() > 1 &&
                            is_ready(block.in, block.op, block.out.type, false);
  if (sends_values)
    vectors.values = {reinterpret_cast<char*>(block.in.element(ranges.first)), bytes};

  const auto load_into = [&](std::span<char> cells) {
    return [&, cells](const tile& run, std::size_t first) {
      columns.bound(run, vectors.largest);
      if (!cells.empty()) columns.load(run, &cells[first * width]);
    };
  };
  attempt(ranges.failure, [&] {
    ranges.read_values(load_into(sends_values ? std::span<char>() : vectors.totals));
    if (ranks.rank() != 0 || ranges.count == 0) return;
    columns.write_identity(vectors.offsets.data());
    repeat(vectors.offsets,
           std::max<std::size_t>(ranges.read_init(load_into(vectors.offsets)), 1) * width);
  });
  if (!columns.are_right(sweep_columns(ranks, columns, vectors, ranges.failure), ranks.size() + 1))
    return false;

  const auto deliver = [&](std::span<char> cells, const elements& range) {
    if (!range || is_direct(range)) return;
    ranges.write(range, [&](const tile& run, std::size_t first) {
      columns.store(&cells[first * width], run);
    });
  };
  attempt(ranges.failure, [&] { deliver(vectors.totals, ranges.totals); });
  attempt(ranges.failure, [&] { deliver(vectors.offsets, block.out); });
  return true;
}

// One wide carry in each column.
template <class Arithmetic>
void sweep_carries(const tree& ranks, const column_ranges& ranges, const Arithmetic& arithmetic) {
  const block_view& block = ranges.block;
  using buffer = typename carry_columns<Arithmetic>::buffer;
  buffer totals, offsets;
  const auto push_into = [&](buffer& cells) {
    return [&](const tile& run, std::size_t first) {
      for (std::size_t i = 0; i < run.count; ++i)
        arithmetic.push(cells[first + i].carry, arithmetic.read(run, i));
    };
  };
  outcome& failure = ranges.failure;
  attempt(failure, [&] {
    offsets = totals = buffer(ranges.count, {arithmetic.identity()});
    ranges.read_values(push_into(totals));
    if (ranges.read_init(push_into(offsets)) == 1)
      std::fill(offsets.begin() + 1, offsets.end(), offsets[0]);
  });
  carry_columns columns(arithmetic);
  sweep_columns(ranks, columns, {.totals = totals, .offsets = offsets}, failure);

  const auto round_from = [&](const buffer& cells) {
    return [&](const tile& run, std::size_t first) {
      for (std::size_t i = 0; i < run.count; ++i) {
        if (arithmetic.put(cells[first + i].carry, run.out, i)) continue;
        fault overflow = misfit(errc::result_overflow, block.op, block.out.type,
                                static_cast<std::int64_t>(ranges.first + first + i));
        overflow.is_total = &cells == &totals;
        if (overflow.is_total) overflow.rank = ranks.last_rank();
        throw overflow;
      }
    };
  };
  attempt(failure, [&] { ranges.write(block.out, round_from(offsets)); });
  attempt(failure, [&] { ranges.write(ranges.totals, round_from(totals)); });
  ranks.agree(failure);  // a result may not fit, and these carries take memory on the way down
}

// Calls `work` with each piece of at most `length` columns. An empty vector is one piece.
template <class Work>
void for_each_piece(column_ranges ranges, std::size_t length, Work work) {
  const std::size_t end = ranges.first + ranges.count;
  do {
    ranges.count = std::min(length, end - ranges.first);
    work(ranges);
  } while ((ranges.first += length) < end);
}

template <class Arithmetic>
void sweep_piece(const tree& ranks, const column_ranges& ranges, const Arithmetic& arithmetic) {
  const operation op = ranges.block.op;
  const dtype output = ranges.block.out.type;
  const arithmetic_kind kind = arithmetic_for(op, output);
  const bool is_integer_sum = kind == arithmetic_kind::checked && op == operation::plus;
  if (kind == arithmetic_kind::plain || is_integer_sum) {
    if (try_narrow_columns(ranks, ranges, element_columns(op, output))) return;
  }
  if (kind == arithmetic_kind::exact && try_narrow_columns(ranks, ranges, pair_columns())) return;
  if constexpr (!std::is_same_v<Arithmetic, plain>) {
    const std::size_t length = is_exact(kind) ? 4096 : 32768;  // an exact sum may take 300 bytes
    for_each_piece(ranges, length,
                   [&](const column_ranges& piece) { sweep_carries(ranks, piece, arithmetic); });
  }
}

}  // namespace

void scan_rank_vector(const tree& ranks, const block_view& block) {
  elements init = ranks.rank() == 0 ? block.buffers.init : elements{};
  if (!init) init.count = 0;
  const any_number single(init.count == 1 ? init : elements{});  // it may lie in an output
  if (init.count == 1) init = single.view();
  elements totals = block.buffers.total;
  totals.type = block.out.type;

  // Long vectors go in pieces that stay in the cache on few ranks, and that halve into messages
  // still worth sending on many. The longest piece bounds the scratch memory.
  const std::size_t length = std::size_t{16384} * std::min(ranks.size(), 8);
  outcome failure;
  with_arithmetic<kernels::compact_sum>(block.op, block.out.type, [&](const auto& arithmetic) {
    for_each_piece({block, totals, init, 0, block.count, failure}, length,
                   [&](const column_ranges& piece) { sweep_piece(ranks, piece, arithmetic); });
  });
  ranks.link().trim();
  if (failure) ranks.raise(*failure);
}

}  // namespace distscan::detail
