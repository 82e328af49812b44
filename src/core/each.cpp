// `prefix_each` with the built-in arithmetic.
#include "distscan/detail/each.hpp"

#include "core/arithmetic/choose.hpp"
#include "core/lane_ranges.hpp"
#include "kernels/split.hpp"

namespace distscan::detail {
namespace {

// Lanes that are one element, combined by the wrapping kernels.
struct element_lanes : byte_lanes {
  static constexpr bool are_elements = true;

  element_lanes(operation op, dtype output)
      : byte_lanes{size_of(stored_type(output))},
        kernels_(find_kernels(op, stored_type(output))),
        op_(op),
        output_(output) {}

  void combine(std::span<const char> earlier, std::span<const char> later,
               std::span<char> result) const {
    kernels_.combine(earlier.data(), later.data(), result.data(),
                     result.size() >> std::countr_zero(width));
  }

  void write_identity(char* lane) const {
    detail::write_identity(op_, output_, stored_type(output_), lane);
  }

  void load(const tile& run, char* cells, bounds& largest) const {
    std::memcpy(cells, run.in, run.count * width);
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
  bool is_checked() const { return method_of(op_, output_) == method::checked; }

  kernels::plain_kernels kernels_;
  operation op_;
  dtype output_;
};

// Lanes that are two doubles: a sum, and the sum of its rounding errors. The bounds are the
// exponents of the mass and of the grain's reciprocal, made positive.
struct pair_lanes : byte_lanes {
  static constexpr bool are_elements = false;
  static constexpr int bias = 1100;

  pair_lanes() : byte_lanes{sizeof(kernels::parts)} {}

  static void combine(std::span<const char> earlier, std::span<const char> later,
                      std::span<char> result) {
    kernels::add_pairs(earlier.data(), later.data(), result.data(),
                       result.size() / sizeof(kernels::parts));
  }

  static void write_identity(char* lane) { kernels::store(kernels::parts{}, lane); }

  static void load(const tile& run, char* cells, bounds& largest) {
    kernels::make_pairs(run, cells);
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

// Sweeps lanes that are too narrow for some data. Returns false, with the values intact, if the
// ranks' bounds do not prove the results right.
template <class Lanes>
bool try_narrow_lanes(const tree& ranks, const lane_ranges& ranges, Lanes lanes) {
  const numeric_block& block = ranges.block;
  const std::size_t width = lanes.width;
  const auto is_direct = [&](const sequence& range) {
    return Lanes::are_elements && ranges.is_workspace(range);
  };
  std::array<std::string, 2> copies;
  const auto workspace = [&](const sequence& range, std::string& copy) -> std::span<char> {
    if (is_direct(range)) return {static_cast<char*>(range.data), ranges.count * width};
    copy.resize(ranges.count * width);
    return copy;
  };
  lane_vectors<char> vectors{workspace(ranges.totals, copies[0]), workspace(block.out, copies[1]),
                             block.failure};
  // On floats even the identity has an effect: it settles the bits of a NaN and of a zero.
  vectors.has_init = block.init || (Lanes::are_elements && !is_integer(block.out.type));

  const auto load_into = [&](std::span<char> cells) {
    return [&, cells](const tile& run, std::size_t first) {
      lanes.load(run, &cells[first * width], vectors.largest);
    };
  };
  attempt(vectors.failure, [&] {
    ranges.read_values(load_into(vectors.totals));
    if (ranks.rank() != 0 || ranges.count == 0) return;
    lanes.write_identity(vectors.offsets.data());
    repeat(vectors.offsets,
           std::max<std::size_t>(ranges.read_init(load_into(vectors.offsets)), 1) * width);
  });
  if (!lanes.are_right(sweep_lanes(ranks, lanes, vectors), ranks.size() + 1)) return false;

  const auto deliver = [&](std::span<char> cells, const sequence& range) {
    if (!range || is_direct(range)) return;
    ranges.write(range, [&](const tile& run, std::size_t first) {
      lanes.store(&cells[first * width], run);
    });
  };
  deliver(vectors.totals, ranges.totals);
  deliver(vectors.offsets, block.out);
  return true;
}

// One wide carry in each lane.
template <class Arithmetic>
void sweep_carries(const tree& ranks, const lane_ranges& ranges, const Arithmetic& arithmetic) {
  const numeric_block& block = ranges.block;
  using buffer = typename carry_lanes<Arithmetic>::buffer;
  buffer totals(ranges.count, {arithmetic.identity()});
  buffer offsets = totals;
  const auto push_into = [&](buffer& cells) {
    return [&](const tile& run, std::size_t first) {
      for (std::size_t i = 0; i < run.count; ++i)
        arithmetic.push(cells[first + i].carry, arithmetic.read(run, i));
    };
  };
  outcome failure = block.failure;
  attempt(failure, [&] {
    ranges.read_values(push_into(totals));
    if (ranges.read_init(push_into(offsets)) == 1)
      std::fill(offsets.begin() + 1, offsets.end(), offsets[0]);
  });
  carry_lanes lanes(arithmetic);
  sweep_lanes(ranks, lanes, {totals, offsets, failure});

  const auto round_from = [&](const buffer& cells) {
    return [&](const tile& run, std::size_t first) {
      for (std::size_t i = 0; i < run.count; ++i) {
        if (arithmetic.put(cells[first + i].carry, run.out, i)) continue;
        throw misfit(errc::result_overflow, block.op, block.out.type,
                     static_cast<std::int64_t>(first + i));
      }
    };
  };
  attempt(failure, [&] { ranges.write(block.out, round_from(offsets)); });
  attempt(failure, [&] { ranges.write(ranges.totals, round_from(totals)); });
  if (std::is_same_v<Arithmetic, checked>) ranks.agree(failure);
  if (failure) ranks.raise(*failure);
}

}  // namespace

void prefix_each_numbers(const tree& ranks, const numeric_block& block, const sequence& totals,
                         bool init_per_lane) {
  const lane_ranges ranges(ranks, block, totals, init_per_lane);
  const dtype output = block.out.type;
  with_arithmetic<kernels::compact_sum>(
      block.op, output, [&]<class Arithmetic>(const Arithmetic& arithmetic) {
        const method kind = method_of(block.op, output);
        const bool is_integer_sum = kind == method::checked && block.op == operation::plus;
        if ((kind == method::plain || is_integer_sum) &&
            try_narrow_lanes(ranks, ranges, element_lanes(block.op, output)))
          return;
        if (kind == method::exact && try_narrow_lanes(ranks, ranges, pair_lanes())) return;
        if constexpr (!std::is_same_v<Arithmetic, plain>) sweep_carries(ranks, ranges, arithmetic);
      });
}

}  // namespace distscan::detail
