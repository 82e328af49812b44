// Single vectors and their operators. Highway compiles this once for each target.
#if defined(DISTSCAN_VECTOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DISTSCAN_VECTOR_INL
#undef DISTSCAN_VECTOR_INL
#else
#define DISTSCAN_VECTOR_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "kernels/tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
inline constexpr std::size_t lanes_of = hn::MaxLanes(D());

template <class T>
using whole = hn::ScalableTag<T>;
template <class T>
using single = hn::CappedTag<T, 1>;

/// Stands in for std::array. A vector must never be an argument of a standard template: those are
/// compiled for the baseline processor, which passes vectors in other registers than this target
/// does, and so garbles them in any call that is not inlined. tests/kernels/check_targets looks for
/// such templates. Make each of these with braces, as its implicit constructor has the same fault.
template <class V, std::size_t Size>
struct vector_array {
  V values[Size];

  HWY_INLINE V& operator[](std::size_t index) { return values[index]; }
  HWY_INLINE const V& operator[](std::size_t index) const { return values[index]; }
  HWY_INLINE V& front() { return values[0]; }
  HWY_INLINE V& back() { return values[Size - 1]; }
  HWY_INLINE V* begin() { return values; }
  HWY_INLINE V* end() { return values + Size; }
};

/// Neighbouring vectors, worked on side by side.
template <class D, std::size_t Ways>
using batch = vector_array<hn::Vec<D>, Ways>;

// Elements may lie at any address, which Highway's loads and stores of one lane do not allow.

template <class D>
HWY_INLINE hn::Vec<D> load_lanes(D d, const void* array, std::size_t index) {
  using T = hn::TFromD<D>;
  if constexpr (lanes_of<D> == 1) return hn::Set(d, load<T>(array, index));
  return hn::LoadU(d, static_cast<const T*>(array) + index);
}

template <class D>
HWY_INLINE void store_lanes(D d, hn::Vec<D> v, void* array, std::size_t index) {
  if constexpr (lanes_of<D> == 1) return store(hn::GetLane(v), array, index);
  hn::StoreU(v, d, static_cast<hn::TFromD<D>*>(array) + index);
}

/// Loads elements of type In, widened if D's are wider.
template <class In, class D>
HWY_INLINE hn::Vec<D> load_vector(D d, const std::byte* array, std::size_t index) {
  const auto narrow = load_lanes(hn::Rebind<In, D>(), array, index);
  if constexpr (sizeof(In) == sizeof(hn::TFromD<D>)) {
    return hn::BitCast(d, narrow);
  } else {
    return hn::BitCast(d, hn::PromoteTo(hn::Rebind<hwy::MakeWide<In>, D>(), narrow));
  }
}

/// Lane i gets lane `from[i]`.
template <class D>
HWY_INLINE hn::Vec<D> permute(D d, hn::Vec<D> v, hn::Vec<hn::RebindToSigned<D>> from) {
  if constexpr (lanes_of<D> == 1) {
    return v;
  } else {
    return hn::TableLookupLanes(v, hn::IndicesFromVec(d, from));
  }
}

/// Lane i gets lane `(i - by) mod lanes`.
template <class D>
HWY_INLINE hn::Vec<D> rotate_up(D d, hn::Vec<D> v, std::size_t by) {
  const hn::RebindToSigned<D> di;
  const auto from =
      hn::Sub(hn::Iota(di, 0), hn::Set(di, static_cast<hn::TFromD<decltype(di)>>(by)));
  return permute(d, v, hn::And(from, hn::Set(di, lanes_of<D> - 1)));
}

template <class D>
HWY_INLINE hn::Vec<D> broadcast_last(D d, hn::Vec<D> v) {
  return permute(d, v, hn::Set(hn::RebindToSigned<D>(), lanes_of<D> - 1));
}

/// `start` and all lanes combined, for a commutative operator.
template <class Op, class D>
HWY_INLINE hn::TFromD<D> fold(D d, hn::Vec<D> v, hn::TFromD<D> start) {
  HWY_UNROLL(4)
  for (std::size_t by = 1; by < lanes_of<D>; by *= 2) v = Op::apply(v, rotate_up(d, v, by));
  return hn::GetLane(Op::apply(hn::Set(d, start), v));
}

// An operator for the kernels has `apply` and `identity`. All of them commute.

struct add {
  template <class V>
  static HWY_INLINE V apply(V a, V b) {
    return hn::Add(a, b);
  }
  template <class T>
  static constexpr T identity = 0;
};

/// For sums in which a subtraction undoes an addition, or errs by a known bound.
struct undoable_add : add {};

struct least {
  template <class V>
  static HWY_INLINE V apply(V a, V b) {
    return hn::Min(a, b);
  }
  template <class T>
  static constexpr T identity = hwy::HighestValue<T>();
};

struct greatest {
  template <class V>
  static HWY_INLINE V apply(V a, V b) {
    return hn::Max(a, b);
  }
  template <class T>
  static constexpr T identity = hwy::LowestValue<T>();
};

struct any_bits {
  template <class V>
  static HWY_INLINE V apply(V a, V b) {
    return hn::Or(a, b);
  }
  template <class T>
  static constexpr T identity = 0;
};

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
