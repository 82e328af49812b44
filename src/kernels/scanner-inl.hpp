// Scans within vectors. Highway compiles this once for each target.
#if defined(DISTSCAN_SCANNER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DISTSCAN_SCANNER_INL
#undef DISTSCAN_SCANNER_INL
#else
#define DISTSCAN_SCANNER_INL
#endif

#include <bit>

#include "kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

/// One bit for each lane, set where a segment starts.
template <class D>
HWY_INLINE std::uint64_t load_restarts(D /*d*/, const std::uint8_t* restarts) {
  const hn::Rebind<std::uint8_t, D> bytes;
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(bytes, hn::Eq(hn::LoadU(bytes, restarts), hn::Zero(bytes)), bits.data());
  using narrow = std::conditional_t<(lanes_of<D> > 8), std::uint16_t, std::uint8_t>;
  return load<narrow>(bits.data()) ^ ((1ULL << lanes_of<D>)-1);
}

/// Scans one vector after another. Only one operation of each depends on the vector before.
template <class D, class Op, bool Segmented>
class scanner {
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;

 public:
  static constexpr std::size_t ways = 1;  // vectors for each call of `next`

  HWY_INLINE scanner(T running, T restart)
      : running_(hn::Set(D(), running)), restart_(hn::Set(D(), restart)) {}

  /// Replaces inputs with results. `heads` is from `load_restarts`, and is ignored without
  /// segments.
  HWY_INLINE void next(V (&vectors)[ways], std::uint64_t heads, bool exclusive) {
    const D d;
    V x = vectors[0];
    std::uint64_t cut = heads;  // whether a head lies among the elements that each lane has summed
    HWY_UNROLL(4)
    for (std::size_t by = 1; by < lanes_of<D>; by *= 2) {
      const V identity = hn::Set(d, Op::template identity<T>);
      const V earlier = Segmented ? where(~(cut | ((1U << by) - 1)), rotate_up(d, x, by), identity)
                                  : shift_up(d, x, by, identity);
      x = Op::apply(earlier, x);
      cut |= cut << by;
    }
    const V before = running_;
    running_ = Op::apply(where(-std::uint64_t{heads != 0}, restart_, before), broadcast_last(d, x));
    const V sums = Op::apply(where(cut, restart_, before), x);
    vectors[0] = exclusive ? where(heads, restart_, shift_up(d, sums, 1, before)) : sums;
  }

  HWY_INLINE T running() const { return hn::GetLane(running_); }

 private:
  static HWY_INLINE V where(std::uint64_t lanes, V set, V clear) {
    if (!Segmented) return clear;
    const auto bits = std::bit_cast<std::array<std::uint8_t, 8>>(lanes);
    return hn::IfThenElse(hn::LoadMaskBits(D(), bits.data()), set, clear);
  }

  V running_;
  V restart_;
};

/// Sums two vectors of 64-bit lanes for little more than the price of one: it scans the sums of
/// neighbours, and takes the second of each off again. Interleaving puts sum k of the two vectors
/// in lanes 2k and 2k + 1.
template <class D>
class pair_scanner {
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;
  static constexpr std::int64_t half = lanes_of<D> / 2;

 public:
  static constexpr std::size_t ways = 2;

  HWY_INLINE pair_scanner(T running, T /*restart*/) : running_(hn::Set(D(), running)) {}

  // The interleavings are unqualified, since the scalar target has none and never gets here.
  HWY_INLINE void next(V (&x)[ways], std::uint64_t /*heads*/, bool exclusive) {
    const D d;
    const hn::RebindToSigned<D> di;
    const V first = InterleaveLower(d, x[0], x[1]);
    const V second = InterleaveUpper(d, x[0], x[1]);
    V sums = fused_add(first, second);
    HWY_UNROLL(4)
    for (std::int64_t by = 1; by < half; by *= 2)
      sums = hn::Add(sums, shift_up(d, sums, 2 * by, hn::Zero(d)));
    const V of_first_vector =
        hn::TableLookupLanes(sums, hn::IndicesFromVec(d, hn::Set(di, 2 * half - 2)));
    const auto is_odd = hn::Eq(hn::And(hn::Iota(di, 0), hn::Set(di, 1)), hn::Set(di, 1));
    sums = fused_add(sums, hn::IfThenElseZero(hn::RebindMask(d, is_odd), of_first_vector));
    V later = fused_add(sums, running_);
    running_ = hn::Add(running_, broadcast_last(d, sums));
    V earlier = hn::Sub(later, second);
    if (exclusive) {
      later = earlier;
      earlier = hn::Sub(earlier, first);
    }
    x[0] = InterleaveLower(d, earlier, later);
    x[1] = InterleaveUpper(d, earlier, later);
  }

  HWY_INLINE T running() const { return hn::GetLane(running_); }

 private:
  V running_;
};

/// The quickest scanner for sums in which a subtraction undoes an addition, or errs by a known
/// bound.
template <class D, bool Segmented>
using exact_sum_scanner =
    std::conditional_t<!Segmented && sizeof(hn::TFromD<D>) == 8 && (lanes_of<D> > 1),
                       pair_scanner<D>, scanner<D, add, Segmented>>;

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
