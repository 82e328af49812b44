#include "kernels/split.hpp"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/split.cpp"
#include <hwy/foreach_target.h>

#include "kernels/scanner-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

/// For doubles the grain is the last place of the smallest magnitude. Sums of whole floats often
/// tie, which only an exact grain can settle, so for floats it is the lowest set bit.
template <class In>
struct measurer {
  using bits = hwy::MakeSigned<In>;
  static constexpr bits magnitude = hwy::HighestValue<bits>();
  In mass = 0;
  bits below_finest = magnitude;

  template <class D>
  HWY_INLINE void run(D d, const tile& part, std::size_t count) {
    constexpr std::size_t ways = lanes_of<D> == 1 ? 1 : 2;
    const hn::RebindToSigned<D> di;
    const auto one = hn::Set(di, 1);
    const std::byte* in = part.in;
    hn::Vec<D> sums[ways];
    hn::Vec<decltype(di)> least_bits[ways];
    for (auto& way : sums) way = hn::Zero(d);
    for (auto& way : least_bits) way = hn::Set(di, below_finest);
    for (std::size_t i = 0; i < count;) {
      for (std::size_t way = 0; way < ways; ++way, i += lanes_of<D>) {
        if (way == 0) prefetch<In>(part, i / 2);  // `part_adder` asks for the other half
        auto size = hn::Abs(load_vector<In>(d, in, i));
        sums[way] = hn::Add(sums[way], size);
        if constexpr (std::is_same_v<In, float>) {
          // Clearing the lowest set bit takes off its value, or half or more of a power of two.
          size = hn::Sub(size, hn::And(size, hn::BitCast(d, hn::Sub(hn::BitCast(di, size), one))));
        }
        const auto below = hn::And(hn::Sub(hn::BitCast(di, size), one), hn::Set(di, magnitude));
        least_bits[way] = hn::Min(least_bits[way], below);  // a zero has wrapped to the top
      }
    }
    mass += fold<add>(d, ways == 1 ? sums[0] : hn::Add(sums[0], sums[ways - 1]));
    below_finest = fold<least>(di, hn::Min(least_bits[0], least_bits[ways - 1]));
  }
};

template <class In>
extent measure_as(const tile& run) {
  measurer<In> kernel;
  cover<In>(run, kernel, 2);
  const double mass = kernel.mass * (1 + 0x1p-11);  // 2^12 additions err by 2^-24 each at most
  if (kernel.below_finest == kernel.magnitude) return {mass, 0x1p969};  // zeros suit any grid
  const double finest = power_below(std::bit_cast<In>(kernel.below_finest + 1));
  return {mass, std::is_same_v<In, float> ? finest : std::max(finest, 0x1p-1022) * 0x1p-52};
}

extent measure_tile(const tile& run) {
  return run.in_type == dtype::float32 ? measure_as<float>(run) : measure_as<double>(run);
}

/// Returns the high part of `x`, and leaves the rest in it.
template <class V>
HWY_INLINE V split_off(V& x, V splitter) {
  const V high = hn::Sub(fused_add(x, splitter), splitter);
  x = hn::Sub(x, high);
  return high;
}

template <class In, int Levels>
struct part_adder {
  std::array<double, 2> splitters;
  std::array<double, 3> totals{};

  template <class D>
  HWY_INLINE void run(D d, const tile& part, std::size_t count) {
    constexpr std::size_t ways = lanes_of<D> == 1 ? 1 : 4;
    const hn::Vec<D> cuts[] = {hn::Set(d, splitters[0]), hn::Set(d, splitters[1])};
    const std::byte* in = part.in;
    hn::Vec<D> sums[ways][Levels];
    for (auto& way : sums) std::fill_n(way, Levels, hn::Zero(d));
    for (std::size_t i = 0; i < count;) {
      for (auto& way : sums) {
        prefetch<In>(part, (count + i) / 2);
        auto x = load_vector<In>(d, in, i);
        for (int level = 0; level + 1 < Levels; ++level) {
          way[level] = fused_add(way[level], split_off(x, cuts[level]));
        }
        way[Levels - 1] = hn::Add(way[Levels - 1], x);
        i += lanes_of<D>;
      }
    }
    for (int level = 0; level < Levels; ++level) {
      auto sum = sums[0][level];
      for (std::size_t way = 1; way < ways; ++way) sum = hn::Add(sum, sums[way][level]);
      totals[level] += fold<add>(d, sum);
    }
  }
};

template <class In, int Levels>
std::array<double, 3> sum_parts_as(const tile& run, const std::array<double, 2>& splitters) {
  part_adder<In, Levels> kernel{splitters};
  cover<double>(run, kernel, 4);
  return kernel.totals;
}

std::array<double, 3> sum_tile(const tile& run, int levels,
                               const std::array<double, 2>& splitters) {
  constexpr std::array floats{sum_parts_as<float, 1>, sum_parts_as<float, 2>,
                              sum_parts_as<float, 3>};
  constexpr std::array doubles{sum_parts_as<double, 1>, sum_parts_as<double, 2>,
                               sum_parts_as<double, 3>};
  return (run.in_type == dtype::float32 ? floats : doubles)[levels - 1](run, splitters);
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
      return fused_add(high, low);
    } else {
      return hn::DemoteTo(hn::Rebind<float, D>(), Split ? add_to_odd(d, high, low) : low);
    }
  }

  template <class D>
  HWY_INLINE void run(D d, const tile& part, std::size_t count) {
    if (plan.margin != 0) return specialize(*this, d, part, count, true);
    specialize(*this, d, part, count, false);
  }

  template <class D>
  HWY_INLINE void loop(D d, const tile& part, bool exclusive, bool streaming, std::size_t count,
                       bool is_tested) {
    using sum_scanner = exact_sum_scanner<D, Segmented>;
    constexpr std::size_t ways = sum_scanner::ways;
    const hn::Rebind<Out, D> d_out;
    const hn::RebindToUnsigned<decltype(d_out)> d_bits;
    const auto splitter = hn::Set(d, plan.splitter);
    const auto below = hn::Set(d, plan.base - plan.margin);
    const auto above = hn::Set(d, plan.base + plan.margin);
    sum_scanner highs(plan.running.high, plan.restart.high);
    sum_scanner lows(plan.running.low, plan.restart.low);
    vector_writer<hn::Rebind<Out, D>> out(part.out, streaming);
    auto differences = hn::Zero(d_out);
    for (std::size_t i = 0; i < count;) {
      hn::Vec<D> high[ways];
      hn::Vec<D> low[ways];
      for (std::size_t way = 0; way < ways; ++way) {
        prefetch<In>(part, i + way * lanes_of<D>);
        low[way] = load_vector<In>(d, part.in, i + way * lanes_of<D>);
        high[way] = Split ? split_off(low[way], splitter) : hn::Zero(d);
      }
      const auto heads = Segmented ? load_restarts(d, part.restarts + i) : 0;
      if (Split) highs.next(high, heads, exclusive);
      lows.next(low, heads, exclusive);
      HWY_UNROLL(2)
      for (std::size_t way = 0; way < ways; ++way, i += lanes_of<D>) {
        const auto result = round(d, high[way], is_tested ? fused_add(low[way], below) : low[way]);
        if (is_tested) {
          differences =
              hn::Or(differences, hn::Xor(result, round(d, high[way], fused_add(low[way], above))));
        }
        out.put(result, i);
      }
    }
    out.finish(count);
    plan.running = {highs.running(), lows.running()};
    agreed &= hn::AllTrue(d_bits, hn::Eq(hn::BitCast(d_bits, differences), hn::Zero(d_bits)));
  }
};

template <class In, class Out, bool Split, bool Segmented>
bool scan_parts_with(const tile& run, split_scan& plan) {
  part_scanner<In, Out, Split, Segmented> kernel{plan};
  cover<double>(run, kernel, 2);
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

extent measure(const tile& run) { return HWY_DYNAMIC_DISPATCH(measure_tile)(run); }

std::array<double, 3> sum_parts(const tile& run, int levels,
                                const std::array<double, 2>& splitters) {
  return HWY_DYNAMIC_DISPATCH(sum_tile)(run, levels, splitters);
}

bool scan_parts(const tile& run, split_scan& plan) {
  return HWY_DYNAMIC_DISPATCH(scan_tile)(run, plan);
}

}  // namespace distscan::kernels
#endif
