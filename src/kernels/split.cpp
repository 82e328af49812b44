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

inline magnitudes from_sum_and_least(double sum, double least) {
  const double mass = sum * (1 + 0x1p-11);           // 2^12 additions err by 2^-24 each at most
  if (!std::signbit(least)) return {mass, 0x1p969};  // zeros suit any grid
  return {mass, std::clamp(power_below(least), 0x1p-1074, 0x1p969)};
}

template <class In, class T>
magnitudes measure_as(const tile& run) {
  const auto [sum, least] = reduce_tile<In, T, add, nearest_negative>(run, mass_and_grain());
  return from_sum_and_least(sum, least);
}

magnitudes measure_tile(const tile& run) {
  if (run.in_type == dtype::float64) return measure_as<double, double>(run);
  const magnitudes size = measure_as<float, float>(run);
  return std::isinf(size.mass) ? measure_as<float, double>(run)
                               : size;  // the mass may only have overflowed
}

/// Returns the high part of `x`, and leaves the rest in it.
template <class V>
HWY_INLINE V split_off(V& x, V splitter) {
  const V high = fused_add::undo(hn::Add(x, splitter), splitter);
  x = hn::Sub(x, high);
  return high;
}

/// Adds the high part of `x` to a sum that started from the splitter, and leaves the rest in `x`.
template <class V>
HWY_INLINE void split_into(V& sum, V& x) {
  const V before = sum;
  sum = hn::Add(sum, x);
  x = hn::Sub(x, fused_add::undo(sum, before));
}

struct measured_parts {
  static constexpr fetch fetches = fetch::all;
  std::array<double, 1> splitters;

  template <class D>
  HWY_INLINE void operator()(D d, hn::Vec<D> x, batch<D, 4>& sums) const {
    const auto size = mass_and_grain()(d, x);
    split_into(sums[0], x);
    sums[1] = hn::Add(sums[1], x);
    sums[2] = fused_add::apply(size[0], sums[2]);
    sums[3] = nearest_negative::apply(sums[3], size[1]);
  }
};

measured_sum measure_and_sum_tile(const tile& run, double splitter) {
  reducer<double, double, measured_parts, add, add, add, nearest_negative> kernel{{splitter}};
  cover<double, 2>(run, kernel);
  const auto [high, low, sum, least] = kernel.totals;
  return {from_sum_and_least(sum, least), {high, low}};
}

template <std::size_t Levels>
struct split_parts {
  static constexpr fetch fetches = fetch::second_half;
  std::array<double, Levels - 1> splitters;
  double* left;

  template <class D>
  HWY_INLINE void operator()(D d, hn::Vec<D> x, batch<D, std::min<std::size_t>(Levels, 3)>& sums) {
    HWY_UNROLL(4)
    for (std::size_t level = 0; level + 1 < Levels; ++level) split_into(sums[level], x);
    if constexpr (Levels <= 3) {
      sums.back() = hn::Add(sums.back(), x);
    } else {
      left += store_nonzero(d, x, left);
    }
  }
};

template <class In, std::size_t Levels, class... Adds>
part_sums sum_parts_as(const tile& run, const splitters& at, leftovers& room) {
  reducer<In, double, split_parts<Levels>, Adds...> kernel{{{}, room.data()}};
  std::copy_n(at.begin(), Levels - 1, kernel.terms.splitters.begin());
  cover<double, Levels <= 2 ? 4 : 2>(run, kernel);
  part_sums sums{{}, static_cast<std::size_t>(kernel.terms.left - room.data())};
  std::copy(kernel.totals.begin(), kernel.totals.end(), sums.totals.begin());
  return sums;
}

template <class In>
constexpr std::array by_levels{sum_parts_as<In, 1, add>, sum_parts_as<In, 2, add, add>,
                               sum_parts_as<In, 3, add, add, add>,
                               sum_parts_as<In, 4, add, add, add>};

part_sums sum_tile(const tile& run, int levels, const splitters& at, leftovers& room) {
  const auto& kernels = run.in_type == dtype::float32 ? by_levels<float> : by_levels<double>;
  return kernels[levels - 1](run, at, room);
}

/// The error is exact because `high` is a multiple of the last place of `low`.
template <class D>
HWY_INLINE hn::Vec<D> add_to_odd(D d, hn::Vec<D> high, hn::Vec<D> low) {
  const auto sum = hn::Add(high, low);
  return to_odd(d, sum, hn::Add(hn::Sub(high, sum), low));
}

template <class In, class Out, std::size_t Levels, bool Segmented>
struct part_scanner {
  split_scan plan;
  bool agreed = true;

  static constexpr bool is_double = std::is_same_v<Out, double>;

  template <class D>
  static HWY_INLINE auto round(D d, hn::Vec<D> high, hn::Vec<D> low) {
    if constexpr (is_double) {
      return fused_add::apply(high, low);
    } else {
      return to_float(d, Levels > 1 ? add_to_odd(d, high, low) : low);
    }
  }

  // Adds `middle` to `high`, and returns the error, which is exact as in `add_to_odd`.
  template <class V>
  static HWY_INLINE V absorb(V& high, V middle) {
    const V before = high;
    high = fused_add::apply(high, middle);
    return fused_add::apply(fused_add::undo(before, high), middle);
  }

  template <std::size_t Ways, class D>
  HWY_INLINE void cover_range(D d, const tile part, std::size_t first, std::size_t end) {
    const hn::Rebind<Out, D> d_out;
    const hn::RebindToUnsigned<decltype(d_out)> d_bits;
    const bool is_tested = plan.margin != 0;
    const auto below = hn::Set(d, plan.base - plan.margin);
    const auto above = hn::Set(d, plan.base + plan.margin);
    // With two levels the margin is taken off the start of the low sums, and not off each of them.
    const double lowered = Levels == 2 ? plan.margin : 0;
    const auto width = hn::Set(d, 2 * plan.margin), relative = hn::Set(d, plan.relative_margin);
    const auto first_splitter = hn::Set(d, plan.at[0]), second_splitter = hn::Set(d, plan.at[1]);
    scanner<D, Ways, fused_add, Segmented> highs(plan.running[0], plan.restart[0]),
        middles(plan.running[1], plan.restart[1]);
    scanner<D, Ways, undoable_add, Segmented> lows(plan.running[Levels - 1] - lowered,
                                                   plan.restart[Levels - 1] - lowered);

    batch_writer<decltype(d_out), Ways> out(part, end);
    for (std::size_t i = first; i < end && (agreed || Levels == 3); i += Ways * lanes_of<D>) {
      auto low = load_batch<In, Ways>(d, part, i);
      lows.arrange(low);
      batch<D, Ways> high{}, middle{};
      if constexpr (Levels > 1) {
        HWY_UNROLL(16)
        for (std::size_t way = 0; way < Ways; ++way)
          high[way] = split_off(low[way], first_splitter);
        highs.next(high, part, i);
      }
      if constexpr (Levels > 2) {
        HWY_UNROLL(16)
        for (std::size_t way = 0; way < Ways; ++way)
          middle[way] = split_off(low[way], second_splitter);
        middles.next(middle, part, i);
        HWY_UNROLL(16)
        for (std::size_t way = 0; way < Ways; ++way) middle[way] = absorb(high[way], middle[way]);
      }
      lows.next(low, part, i);
      if constexpr (!is_double) lows.arrange(high), lows.arrange(middle), lows.arrange(low);

      batch<decltype(d_out), Ways> results{};
      if (is_tested) {
        batch<decltype(d_out), Ways> differences{};
        auto any = hn::Zero(d_out);
        HWY_UNROLL(16)
        for (std::size_t way = 0; way < Ways; ++way) {
          auto least = hn::Add(low[way], below), most = hn::Add(low[way], above);
          if constexpr (Levels == 2) least = low[way], most = fused_add::apply(least, width);
          if constexpr (Levels > 2) {
            const auto sum = hn::Add(middle[way], low[way]);
            const auto margin = hn::MulAdd(hn::Abs(sum), relative, above);
            least = hn::Sub(sum, margin), most = hn::Add(sum, margin);
          }
          results[way] = round(d, high[way], least);
          differences[way] = hn::Xor(results[way], round(d, high[way], most));
          any = hn::Or(any, differences[way]);
        }
        if (!hn::AllTrue(d_bits, hn::Eq(hn::BitCast(d_bits, any), hn::Zero(d_bits)))) [[unlikely]] {
          agreed = false;
          if constexpr (Levels == 3) {
            if constexpr (is_double) lows.arrange(differences);
            if (plan.marks != nullptr) mark<Ways>(d_out, differences, i);
          }
        }
      } else {
        // With three levels, `middle` is 0 unless `high` is over 2^53 steps of the second grid.
        // `low` is at most 2^12 steps, so rounding changes only at points that their sum can hold
        // with bits to spare.
        HWY_UNROLL(16)
        for (std::size_t way = 0; way < Ways; ++way)
          results[way] =
              round(d, high[way], Levels > 2 ? add_to_odd(d, middle[way], low[way]) : low[way]);
      }
      if constexpr (is_double) lows.arrange(results);
      out.put(results, i);
    }
    plan.running = {highs.running(), middles.running()};
    plan.running[Levels - 1] = lows.running() + lowered;
  }

  template <std::size_t Ways, class D>
  HWY_INLINE void mark(D /*d*/, const batch<D, Ways>& differences, std::size_t position) {
    const hn::RebindToUnsigned<D> du;
    HWY_UNROLL(16)
    for (std::size_t way = 0; way < Ways; ++way, position += lanes_of<D>) {
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(du, hn::Ne(hn::BitCast(du, differences[way]), hn::Zero(du)), bits.data());
      plan.marks->words[position / 64] |= std::uint64_t{bits[0]} << position % 64;
    }
  }
};

template <class In, class Out, std::size_t Levels, bool Segmented>
bool scan_parts_with(const tile& run, split_scan& plan) {
  part_scanner<In, Out, Levels, Segmented> kernel{plan};
  // Segments and levels take more registers. Conversions lengthen the chain.
  cover<double, Segmented ? 4 : (Levels == 1 ? 2 : 1) * scan_ways>(run, kernel);
  plan.running = kernel.plan.running;
  return kernel.agreed;
}

template <class In, class Out, std::size_t Levels = std::is_same_v<Out, float> ? 1 : 2>
bool scan_parts_as(const tile& run, split_scan& plan) {
  if constexpr (Levels < 3) {
    if (plan.levels > static_cast<int>(Levels))
      return scan_parts_as<In, Out, Levels + 1>(run, plan);
    if (run.restarts != nullptr) return scan_parts_with<In, Out, Levels, true>(run, plan);
  }
  return scan_parts_with<In, Out, Levels, false>(run, plan);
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
HWY_EXPORT(measure_and_sum_tile);
HWY_EXPORT(sum_tile);
HWY_EXPORT(scan_tile);

magnitudes measure(const tile& run) { return HWY_DYNAMIC_DISPATCH(measure_tile)(run); }

measured_sum measure_and_sum(const tile& run, double splitter) {
  return HWY_DYNAMIC_DISPATCH(measure_and_sum_tile)(run, splitter);
}

part_sums sum_parts(const tile& run, int levels, const splitters& at, leftovers& room) {
  return HWY_DYNAMIC_DISPATCH(sum_tile)(run, levels, at, room);
}

bool scan_parts(const tile& run, split_scan& plan) {
  return HWY_DYNAMIC_DISPATCH(scan_tile)(run, plan);
}

}  // namespace distscan::kernels
#endif
