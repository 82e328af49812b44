// Sums that are stacks of doubles, in which each takes the rounding errors of the one above.
// Highway compiles this once for each target.
#if defined(DISTSCAN_STACKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DISTSCAN_STACKS_INL
#undef DISTSCAN_STACKS_INL
#else
#define DISTSCAN_STACKS_INL
#endif

#include "kernels/panels-inl.hpp"
#include "kernels/rounding.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

/// `two_sum`, which leaves the error in `x`.
template <class V>
HWY_INLINE void add_with_error(V& sum, V& x) {
  const V before = sum;
  sum = hn::Add(before, x);
  const V from_x = fused_add::undo(sum, before);
  x = hn::Add(fused_add::undo(before, fused_add::undo(sum, from_x)), hn::Sub(x, from_x));
}

/// Lanes whose results are known already.
template <class D>
struct settled_lanes {
  hn::Mask<D> is_open;
  hn::Vec<D> results;
};

/// Rounds `high + low`, or `high` alone.
template <class Out, int Levels, class D>
HWY_INLINE auto rounded(D d, const settled_lanes<D>& known, hn::Vec<D> high, hn::Vec<D> low) {
  if constexpr (Levels == 2 && std::is_same_v<Out, double>) {
    high = fused_add::apply(high, low);
  } else if constexpr (Levels == 2) {
    add_with_error(high, low);
    high = to_odd(d, high, hn::IfThenElseZero(hn::Eq(low, low), low));  // an infinity has no error
  }
  high = hn::IfThenElse(known.is_open, high, known.results);
  if constexpr (std::is_same_v<Out, double>) {
    return high;
  } else {
    return to_float(d, high);
  }
}

/// Makes each result from both ends of its interval. Returns a bit for each lane where they differ.
/// Rounding to odd needs only the sign of the error, which a smaller rest cannot change.
template <class Out, class D>
HWY_INLINE unsigned put(D d, hn::Vec<D> high, hn::Vec<D> low, hn::Vec<D> mass, column_margin margin,
                        const band& row) {
  const hn::Rebind<Out, D> d_out;
  const hn::RebindToUnsigned<decltype(d_out)> d_bits;
  const settled_lanes<D> known{hn::Eq(high, high),
                               hn::Set(d, std::numeric_limits<double>::quiet_NaN())};
  if constexpr (std::is_same_v<Out, float>) {
    auto sum = high, error = low;
    add_with_error(sum, error);
    if (hn::AllTrue(d, hn::Le(hn::Mul(mass, hn::Set(d, margin.of_mass)), hn::Abs(error))))
        [[likely]] {
      store_row(d_out, to_float(d, to_odd(d, sum, error)), row);
      return 0;
    }
  }
  const auto reach = hn::IfThenElseZero(hn::Gt(mass, hn::Zero(d)),
                                        hn::MulAdd(hn::Abs(low), hn::Set(d, margin.of_low),
                                                   hn::Mul(mass, hn::Set(d, margin.of_mass))));
  const auto least = rounded<Out, 2>(d, known, high, hn::Sub(low, reach));
  const auto most = rounded<Out, 2>(d, known, high, hn::Add(low, reach));
  store_row(d_out, least, row);
  std::array<std::uint8_t, 8> doubts{};
  hn::StoreMaskBits(d_bits, hn::Ne(hn::BitCast(d_bits, least), hn::BitCast(d_bits, most)),
                    doubts.data());
  return doubts[0] & row.lanes;
}

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
