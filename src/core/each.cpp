// `prefix_each` with the built-in arithmetic.
#include "distscan/detail/each.hpp"

#include "core/arithmetic/choose.hpp"
#include "core/tiler.hpp"

namespace distscan::detail {
namespace {

// The ranges of one call. Each block has one of them as its `in` or its `out`.
class lane_ranges {
 public:
  lane_ranges(const tree& ranks, const numeric_block& block, const sequence& totals,
              bool init_per_lane)
      : values(block),
        totals_(totals),
        init_per_lane_(init_per_lane),
        has_init_(ranks.rank() == 0 && block.init) {
    values.may_widen = false;
    if (values.failure) values.count = 0;
  }

  /// Calls `use(tile, first)` on the values.
  template <class Use>
  void read_values(Use use) const {
    read(values, errc::input_overflow, use);
  }

  /// The same on rank 0's init, which is one lane or all. Returns how many there were.
  template <class Use>
  std::size_t read_init(Use use) const {
    if (!has_init_) return 0;
    numeric_block init = values;
    init.in = values.init;
    init.count = init_per_lane_ ? values.count : std::min<std::size_t>(values.count, 1);
    read(init, errc::init_overflow, use);
    return init.count;
  }

  /// Has `fill(tile, first)` write each tile of `range`. An absent range is filled all the same,
  /// so that a total that does not fit is still an error.
  template <class Fill>
  void write(const sequence& range, Fill fill) const {
    numeric_block block = values;
    block.out = range;
    tiler tiles(block);
    for (std::size_t first = 0; first < block.count;) {
      const tile run = tiles.blank(first);
      fill(run, first);
      if (range) tiles.close(run, first);
      first += run.count;
    }
  }

  const sequence& offsets() const { return values.out; }
  const sequence& totals() const { return totals_; }

  /// Whether `range` can be worked in directly, with the values and init left as they are.
  bool is_workspace(const sequence& range) const {
    return range.data != nullptr && stored_type(range.type) == range.type &&
           values.in.data != nullptr && range.data != values.in.data &&
           range.data != values.init.data;
  }

  numeric_block values;

 private:
  template <class Use>
  static void read(const numeric_block& block, errc code, Use use) {
    tiler tiles(block);
    for (std::size_t first = 0; first < block.count;) {
      const tile run = tiles.read(first);
      if (tiles.first_misfit() < run.count) {
        const auto lane = static_cast<std::int64_t>(first + tiles.first_misfit());
        throw misfit(code, block.op, block.out.type, code == errc::init_overflow ? -1 : lane);
      }
      use(run, first);
      first += run.count;
    }
  }

  sequence totals_;
  bool init_per_lane_;
  bool has_init_;
};

struct kernel_lanes : byte_lanes {
  void combine(std::span<const char> earlier, std::span<const char> later,
               std::span<char> result) const {
    kernels.combine(earlier.data(), later.data(), result.data(),
                    result.size() >> std::countr_zero(width));
  }

  kernels::plain_kernels kernels;
};

// One element in each lane, combined by the wrapping kernels. Returns false, with the values
// intact, if an integer sum is not proven safe by the ranks' summed bounds.
bool sweep_elements(const tree& ranks, const lane_ranges& ranges, bool is_checked) {
  const numeric_block& block = ranges.values;
  const dtype output = block.out.type;
  const std::size_t width = size_of(stored_type(output));
  std::array<std::string, 2> copies;
  const auto workspace = [&](const sequence& range, std::string& copy) -> std::span<char> {
    if (ranges.is_workspace(range)) return {static_cast<char*>(range.data), block.count * width};
    copy.resize(block.count * width);
    return copy;
  };
  lane_vectors<char> vectors{workspace(ranges.totals(), copies[0]),
                             workspace(ranges.offsets(), copies[1]), block.failure};

  int bits = 0;
  const auto copy_into = [&](std::span<char> cells) {
    return [&, cells](const tile& run, std::size_t first) {
      if (is_checked) bits = std::max(bits, kernels::summarize_integers(run).bits);
      std::memcpy(&cells[first * width], run.in, run.count * width);
    };
  };
  attempt(vectors.failure, [&] {
    ranges.read_values(copy_into(vectors.totals));
    if (ranks.rank() != 0 || block.count == 0) return;
    write_identity(block.op, output, stored_type(output), vectors.offsets.data());
    const std::size_t given = ranges.read_init(copy_into(vectors.offsets));
    repeat(vectors.offsets, std::max<std::size_t>(given, 1) * width);
    if (given > 0) ++bits;
  });
  vectors.reach = bits < 64 ? std::uint64_t{1} << bits : ~std::uint64_t{0};

  vectors.has_init =
      block.init || !is_integer(output);  // on floats even the identity has an effect

  kernel_lanes lanes{{width}, find_kernels(block.op, stored_type(output))};
  const std::uint64_t reach = sweep_lanes(ranks, lanes, vectors);
  if (is_checked && !checked(block.op, output).proven_safe({0, reach})) return false;

  for (const auto& [range, cells] :
       {std::pair{&ranges.totals(), vectors.totals}, {&ranges.offsets(), vectors.offsets}}) {
    if (ranges.is_workspace(*range)) continue;
    ranges.write(*range, [&, from = cells](const tile& run, std::size_t first) {
      std::memcpy(run.out, &from[first * width], run.count * width);
    });
  }
  return true;
}

// One wide carry in each lane.
template <class Arithmetic>
void sweep_carries(const tree& ranks, const lane_ranges& ranges, const Arithmetic& arithmetic) {
  const numeric_block& block = ranges.values;
  using buffer = typename carry_lanes<Arithmetic>::buffer;
  buffer totals(block.count, {arithmetic.identity()});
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
  attempt(failure, [&] { ranges.write(ranges.offsets(), round_from(offsets)); });
  attempt(failure, [&] { ranges.write(ranges.totals(), round_from(totals)); });
  if (std::is_same_v<Arithmetic, checked>) ranks.agree(failure);
  if (failure) ranks.raise(*failure);
}

}  // namespace

void prefix_each_numbers(const tree& ranks, const numeric_block& block, const sequence& totals,
                         bool init_per_lane) {
  const lane_ranges ranges(ranks, block, totals, init_per_lane);
  with_arithmetic<kernels::compact_sum>(
      block.op, block.out.type, [&]<class Arithmetic>(const Arithmetic& arithmetic) {
        if constexpr (std::is_same_v<Arithmetic, plain>) {
          sweep_elements(ranks, ranges, false);
        } else {
          const bool is_integer_sum =
              std::is_same_v<Arithmetic, checked> && block.op == operation::plus;
          if (!is_integer_sum || !sweep_elements(ranks, ranges, true))
            sweep_carries(ranks, ranges, arithmetic);
        }
      });
}

}  // namespace distscan::detail
