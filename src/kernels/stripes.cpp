// The tile is cut into eight stripes, which are scanned side by side as columns are. Each lane's
// sum floats at its own magnitude, so a tiny result beside huge ones needs no finer grid.
#include "kernels/stripes.hpp"

#include <span>

#include "kernels/rounding.hpp"
#include "kernels/shuffle.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/stripes.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loops-inl.hpp"
#include "kernels/stacks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

constexpr std::size_t stripes = stripe_buffers::stripes;

/// Rows that go through each level together. One row alone is a long chain of waits.
constexpr std::size_t together = 4;

/// Three levels, and then the sum of the magnitudes of what they have lost.
using stack = std::array<double, 4>;

stack stack_of(exact_sum sum) {
  stack levels;
  for (double& level : levels) sum.add(-(level = sum.to_double()));
  levels[3] = std::abs(levels[3]);
  return levels;
}

stack joined(stack sum, const stack& later) {
  for (double term : std::span(later).first<3>()) {
    for (double& level : std::span(sum).first<3>()) {
      const auto [rounded, error] = two_sum(level, term);
      level = rounded, term = error;
    }
    sum[3] += std::abs(term);
  }
  sum[3] += later[3];
  return sum;
}

template <class In, class Out, bool Exclusive>
struct stripe_scanner {
  tile run;
  stripe_buffers& room;
  std::size_t rows;
  stack restart;
  doubts& marks;
  std::array<std::array<double, stripes>, 4> sums{};

  /// Advances `sums` from row `first` on.
  template <bool Stores>
  HWY_NOINLINE void advance(std::size_t first) {
    const hn::CappedTag<double, stripes> d;
    using D = std::remove_const_t<decltype(d)>;
    const stripe_scanner own = *this;  // a local, which the stores cannot alias
    const column_margin margin = margin_for_columns();
    for (std::size_t lane = 0; lane < stripes; lane += lanes_of<D>) {
      batch<D, 4> sum{};
      for (std::size_t level = 0; level < 4; ++level)
        sum[level] = load_lanes(d, &sums[level], lane);
      for (std::size_t row = first; row < own.rows; row += together) {
        vector_array<batch<D, together>, 4> shown{};
        own.take(d, row, lane, sum, shown);
        if constexpr (Stores) own.put_rows(d, row, lane, shown, margin);
      }
      for (std::size_t level = 0; level < 4; ++level)
        store_lanes(d, sum[level], &sums[level], lane);
    }
  }

  template <class D>
  HWY_INLINE void take(D d, std::size_t row, std::size_t lane, batch<D, 4>& sum,
                       vector_array<batch<D, together>, 4>& shown) const {
    batch<D, together> x{};
    vector_array<hn::Mask<D>, together> is_head{};
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < together; ++i) {
      const std::array<std::uint8_t, 8> bits{
          static_cast<std::uint8_t>(room.heads[row + i] >> lane)};
      is_head[i] = hn::LoadMaskBits(d, bits.data());
      x[i] = load_vector<In>(d, room.in.data(), (row + i) * stripes + lane);
    }
    HWY_UNROLL(4)
    for (std::size_t level = 0; level < 4; ++level) {
      HWY_UNROLL(4)
      for (std::size_t i = 0; i < together; ++i) {
        const auto before = hn::IfThenElse(is_head[i], hn::Set(d, restart[level]), sum[level]);
        sum[level] = level < 3 ? before : hn::Add(before, hn::Abs(x[i]));
        if (level < 3) add_with_error(sum[level], x[i]);
        shown[level][i] = Exclusive ? before : sum[level];
      }
    }
  }

  // The first two levels may have cancelled, so the third joins them before it counts as lost.
  template <class D>
  HWY_INLINE void put_rows(D d, std::size_t row, std::size_t lane,
                           vector_array<batch<D, together>, 4>& shown, column_margin margin) const {
    prefetch<together * stripes * sizeof(In)>(run, row * stripes * sizeof(In));
    HWY_UNROLL(2)
    for (std::size_t level = 0; level < 2; ++level) {
      HWY_UNROLL(4)
      for (std::size_t i = 0; i < together; ++i)
        add_with_error(shown[level][i], shown[level + 1][i]);
    }
    std::uint32_t doubtful = 0;
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < together; ++i) {
      const band place{nullptr, room.out.data(), (row + i) * stripes + lane, 0, 1};
      const auto mass = hn::Add(shown[3][i], hn::Abs(shown[2][i]));
      doubtful |= put<Out>(d, shown[0][i], shown[1][i], mass, margin, place) << 8 * i;
    }
    for (; doubtful != 0; doubtful &= doubtful - 1) [[unlikely]] {
      const std::size_t bit = std::countr_zero(doubtful);
      marks.mark((lane + bit % 8) * rows + row + bit / 8);
    }
  }

  /// Turns each stripe's total into its start. `restarted` has a bit for each that has a head.
  void chain(stack sum, unsigned restarted) {
    for (std::size_t lane = 0; lane < stripes; ++lane) {
      stack total;
      for (std::size_t level = 0; level < 4; ++level)
        total[level] = std::exchange(sums[level][lane], sum[level]);
      sum = (restarted >> lane & 1) != 0 ? total : joined(sum, total);
    }
  }

  /// The stripes where they lie, and as rows.
  std::pair<lattice, lattice> places(const std::byte* array, std::byte* buffer,
                                     std::ptrdiff_t size) const {
    const std::ptrdiff_t down = run.backward ? -size : size;
    return {{const_cast<std::byte*>(array) + run.index_of(0) * size, down,
             down * static_cast<std::ptrdiff_t>(rows)},
            {buffer, size * std::ptrdiff_t{stripes}, size}};
  }

  void scan(const stack& start) {
    const auto [in, in_rows] = places(run.in, room.in.data(), sizeof(In));
    copy_lattice(in, in_rows, rows, stripes, sizeof(In));
    std::uint8_t* HWY_RESTRICT const heads = room.heads.data();
    std::fill_n(heads, rows, 0);
    for (std::size_t lane = 0; lane < stripes && run.restarts != nullptr; ++lane) {
      const std::uint8_t* HWY_RESTRICT const own = run.restarts + lane * rows;
      const std::uint8_t bit = 1 << lane;
      for (std::size_t row = 0, end = rows; row < end; ++row) heads[row] |= own[row] != 0 ? bit : 0;
    }

    // A stripe's total needs only the rows from its last head on.
    std::size_t first = run.restarts != nullptr ? rows : 0;
    unsigned restarted = 0;
    while (first % together != 0 || (first > 0 && restarted != (1 << stripes) - 1))
      restarted |= heads[--first];
    advance<false>(first);
    chain(start, restarted);
    advance<true>(0);
    const auto [out, out_rows] = places(run.out, room.out.data(), sizeof(Out));
    copy_lattice(out_rows, out, rows, stripes, sizeof(Out));
  }
};

template <class In, class Out>
doubts scan_stripes_as(const tile& run, const stack& start, const stack& restart,
                       stripe_buffers& room) {
  const std::size_t rows = run.count / (stripes * together) * together;
  doubts marks{};
  for (std::size_t i = rows * stripes; i < run.count; ++i) marks.mark(i);
  if (rows == 0) return marks;
  run.exclusive ? stripe_scanner<In, Out, true>{run, room, rows, restart, marks}.scan(start)
                : stripe_scanner<In, Out, false>{run, room, rows, restart, marks}.scan(start);
  return marks;
}

doubts scan_stripes(const tile& run, const exact_sum& running, const exact_sum* restart,
                    stripe_buffers& room) {
  constexpr std::array kernels{scan_stripes_as<double, double>, scan_stripes_as<double, float>,
                               scan_stripes_as<float, double>, scan_stripes_as<float, float>};
  return kernels[2 * (run.in_type == dtype::float32) + (run.out_type == dtype::float32)](
      run, stack_of(running), run.restarts != nullptr ? stack_of(*restart) : stack{}, room);
}

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace distscan::kernels {

HWY_EXPORT(scan_stripes);

doubts scan_in_stripes(const tile& run, const exact_sum& running, const exact_sum* restart,
                       stripe_buffers& room) {
  return HWY_DYNAMIC_DISPATCH(scan_stripes)(run, running, restart, room);
}

}  // namespace distscan::kernels
#endif
