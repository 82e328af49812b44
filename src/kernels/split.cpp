#include "kernels/split.hpp"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/split.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loops-inl.hpp"
#include "kernels/scanner-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

/// Of floats that are negative or +0, the negative one nearest to zero, as far as its exponent
/// goes. Its top 32 bits make the least integer.
struct nearest_negative {
  template <class V>
  static HWY_INLINE V apply(V a, V b) {
    using D = hn::DFromV<V>;
    using word = std::conditional_t<lanes_of<D> == 1, hwy::MakeSigned<hn::TFromV<V>>, std::int32_t>;
    const hn::Repartition<word, D> words;
    return hn::BitCast(D(), hn::Min(hn::BitCast(words, a), hn::BitCast(words, b)));
  }
  template <class T>
  static constexpr T identity = 0;
};

/// The grain is the lowest bit set in any input. Sums of round numbers often tie, which nothing
/// finer could settle.
struct mass_and_grain {
  static constexpr fetch fetches = fetch::first_half;

  template <class D>
  HWY_INLINE batch<D, 2> operator()(D d, hn::Vec<D> x) const {
    const auto size = hn::Abs(x);
    // Clearing the lowest set bit takes off its value, or half or more of a power of two.
    const hn::RebindToSigned<D> di;
    const auto below = hn::BitCast(d, hn::Sub(hn::BitCast(di, size), hn::Set(di, 1)));
    return {size, hn::Sub(hn::And(size, below), size)};
  }
};

template <class In>
magnitudes measure_as(const tile& run) {
  const auto [sum, least] = reduce_tile<In, In, add, nearest_negative>(run, mass_and_grain());
  const double mass = sum * (1 + 0x1p-11);           // 2^12 additions err by 2^-24 each at most
  if (!std::signbit(least)) return {mass, 0x1p969};  // zeros suit any grid
  return {mass, std::clamp(power_below(least), 0x1p-1074, 0x1p969)};
}

magnitudes measure_tile(const tile& run) {
  return run.in_type == dtype::float32 ? measure_as<float>(run) : measure_as<double>(run);
}

/// Returns the high part of `x`, and leaves the rest in it.
template <class V>
HWY_INLINE V split_off(V& x, V splitter) {
  const V high = hn::Sub(hn::Add(x, splitter), splitter);
  x = hn::Sub(x, high);
  return high;
}

template <std::size_t Levels>
struct split_parts {
  static constexpr fetch fetches = fetch::second_half;
  std::array<double, 2> splitters;

  template <class D>
  HWY_INLINE batch<D, Levels> operator()(D d, hn::Vec<D> x) const {
    batch<D, Levels> pieces{};
    for (std::size_t level = 0; level + 1 < Levels; ++level) {
      pieces[level] = split_off(x, hn::Set(d, splitters[level]));
    }
    pieces.back() = x;
    return pieces;
  }
};

template <class In, class... Adds>
std::array<double, 3> sum_parts_as(const tile& run, const std::array<double, 2>& splitters) {
  const auto sums = reduce_tile<In, double, Adds...>(run, split_parts<sizeof...(Adds)>{splitters});
  std::array<double, 3> totals{};
  std::copy(sums.begin(), sums.end(), totals.begin());
  return totals;
}

template <class In>
constexpr std::array by_levels{sum_parts_as<In, add>, sum_parts_as<In, add, add>,
                               sum_parts_as<In, add, add, add>};

std::array<double, 3> sum_tile(const tile& run, int levels,
                               const std::array<double, 2>& splitters) {
  const auto& kernels = run.in_type == dtype::float32 ? by_levels<float> : by_levels<double>;
  return kernels[levels - 1](run, splitters);
}

/// The sum rounded to an odd double, which a second rounding to float cannot be misled by. The
/// error is exact because `high` is a multiple of the last place of `low`.
template <class D>
HWY_INLINE hn::Vec<D> add_to_odd(D d, hn::Vec<D> high, hn::Vec<D> low) {
  const hn::RebindToUnsigned<D> du;
  const auto sum = hn::Add(high, low);
  const auto error = hn::Add(hn::Sub(high, sum), low);
  const auto overshoot = hn::ShiftRight<63>(hn::BitCast(du, hn::Xor(sum, error)));
  const auto odd = hn::Or(hn::Sub(hn::BitCast(du, sum), overshoot), hn::Set(du, 1));
  return hn::IfThenElse(hn::Eq(error, hn::Zero(d)), sum, hn::BitCast(d, odd));
}

template <class In, class Out, bool Split, bool Segmented>
struct part_scanner {
  split_scan plan;
  bool agreed = true;

  template <class D>
  static HWY_INLINE auto round(D d, hn::Vec<D> high, hn::Vec<D> low) {
    if constexpr (std::is_same_v<Out, double>) {
      return hn::Add(high, low);
    } else {
      return hn::DemoteTo(hn::Rebind<float, D>(), Split ? add_to_odd(d, high, low) : low);
    }
  }

  template <std::size_t Ways, class D>
  HWY_INLINE void cover_range(D d, const tile part, std::size_t first, std::size_t end) {
    using sum_scanner = scanner<D, Ways, undoable_add, Segmented>;
    constexpr bool is_double = std::is_same_v<Out, double>;
    const hn::Rebind<Out, D> d_out;
    const hn::RebindToUnsigned<decltype(d_out)> d_bits;
    const bool is_tested = plan.margin != 0;
    const auto splitter = hn::Set(d, plan.splitter);
    const auto below = hn::Set(d, plan.base - plan.margin);
    const auto above = hn::Set(d, plan.base + plan.margin);
    sum_scanner highs(plan.running.high, plan.restart.high);
    sum_scanner lows(plan.running.low, plan.restart.low);

    batch_writer<decltype(d_out), Ways> out(part, end);
    for (std::size_t i = first; i < end && agreed; i += Ways * lanes_of<D>) {
      auto low = load_batch<In, Ways>(d, part, i);
      lows.arrange(low);
      batch<D, Ways> high{};
      if constexpr (Split) {
        HWY_UNROLL(16)
        for (std::size_t way = 0; way < Ways; ++way) high[way] = split_off(low[way], splitter);
        highs.next(high, part, i);
      }
      lows.next(low, part, i);
      if constexpr (!is_double) highs.arrange(high), lows.arrange(low);
      batch<decltype(d_out), Ways> results{};
      if (is_tested) {
        auto differences = hn::Zero(d_out);
        HWY_UNROLL(16)
        for (std::size_t way = 0; way < Ways; ++way) {
          results[way] = round(d, high[way], hn::Add(low[way], below));
          const auto other = round(d, high[way], hn::Add(low[way], above));
          differences = hn::Or(differences, hn::Xor(results[way], other));
        }
        agreed = hn::AllTrue(d_bits, hn::Eq(hn::BitCast(d_bits, differences), hn::Zero(d_bits)));
      } else {
        HWY_UNROLL(16)
        for (std::size_t way = 0; way < Ways; ++way) results[way] = round(d, high[way], low[way]);
      }
      if constexpr (is_double) lows.arrange(results);
      out.put(results, i);
    }
    plan.running = {highs.running(), lows.running()};
  }
};

template <class In, class Out, bool Split, bool Segmented>
bool scan_parts_with(const tile& run, split_scan& plan) {
  part_scanner<In, Out, Split, Segmented> kernel{plan};
  // Segments take more registers. Conversions lengthen the chain, and a second scan widens it.
  cover<double, Segmented ? scan_ways / 2 : Split ? scan_ways : 2 * scan_ways>(run, kernel);
  plan = kernel.plan;
  return kernel.agreed;
}

template <class In, class Out, bool Split = true>
bool scan_parts_as(const tile& run, split_scan& plan) {
  if constexpr (Split && std::is_same_v<Out, float>) {
    if (plan.splitter == 0) return scan_parts_as<In, Out, false>(run, plan);
  }
  return run.restarts != nullptr ? scan_parts_with<In, Out, Split, true>(run, plan)
                                 : scan_parts_with<In, Out, Split, false>(run, plan);
}

bool scan_tile(const tile& run, split_scan& plan) {
  const bool from_float = run.in_type == dtype::float32;
  if (run.out_type == dtype::float32) {
    return (from_float ? scan_parts_as<float, float> : scan_parts_as<double, float>)(run, plan);
  }
  return (from_float ? scan_parts_as<float, double> : scan_parts_as<double, double>)(run, plan);
}

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace distscan::kernels {

HWY_EXPORT(measure_tile);
HWY_EXPORT(sum_tile);
HWY_EXPORT(scan_tile);

magnitudes measure(const tile& run) { return HWY_DYNAMIC_DISPATCH(measure_tile)(run); }

std::array<double, 3> sum_parts(const tile& run, int levels,
                                const std::array<double, 2>& splitters) {
  return HWY_DYNAMIC_DISPATCH(sum_tile)(run, levels, splitters);
}

bool scan_parts(const tile& run, split_scan& plan) {
  return HWY_DYNAMIC_DISPATCH(scan_tile)(run, plan);
}

}  // namespace distscan::kernels
#endif
