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

/// Rounds doubles to floats. Highway's emulated targets would saturate instead of overflowing.
template <class D>
HWY_INLINE auto to_float(D d, hn::Vec<D> v) {
  const hn::Rebind<float, D> narrow;
  if constexpr (HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128) {
    std::array<double, lanes_of<D>> wide;
    std::array<float, lanes_of<D>> rounded;
    hn::StoreU(v, d, wide.data());
    std::copy(wide.begin(), wide.end(), rounded.begin());
    return hn::LoadU(narrow, rounded.data());
  } else {
    return hn::DemoteTo(narrow, v);
  }
}

/// A rounded sum with its exact error, rounded to an odd double instead. A second rounding, to
/// float, cannot be misled by that.
template <class D>
HWY_INLINE hn::Vec<D> to_odd(D d, hn::Vec<D> sum, hn::Vec<D> error) {
  const hn::RebindToUnsigned<D> du;
  const auto overshoot = hn::ShiftRight<63>(hn::BitCast(du, hn::Xor(sum, error)));
  const auto odd = hn::Or(hn::Sub(hn::BitCast(du, sum), overshoot), hn::Set(du, 1));
  return hn::IfThenElse(hn::Eq(error, hn::Zero(d)), sum, hn::BitCast(d, odd));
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

/// Transposes squares of `Side` vectors within each block of 16 bytes, which is cheap.
template <std::size_t Side, class D, std::size_t Ways>
HWY_INLINE void transpose_blocks(D d, batch<D, Ways>& x) {
  constexpr std::size_t apart = Side / 2;
  if constexpr (apart > 0) {
    HWY_UNROLL(16)
    for (std::size_t way = 0; way < Ways; ++way) {
      if ((way & apart) != 0) continue;
      const auto lower = InterleaveLower(d, x[way], x[way + apart]);  // not on the scalar target
      x[way + apart] = InterleaveUpper(d, x[way], x[way + apart]);
      x[way] = lower;
    }
    transpose_blocks<apart>(d, x);
  }
}

/// Stores the lanes that are not zero, side by side, and returns their count. It writes a whole
/// vector. Highway's `Compress` would do, but in version 1.0 it copies its table on every call.
template <class D>
HWY_INLINE std::size_t store_nonzero(D d, hn::Vec<D> v, double* out) {
  constexpr std::size_t lanes = lanes_of<D>;
  const auto is_kept = hn::Ne(v, hn::Zero(d));
  if constexpr (lanes > 1) {
    // For each mask, where the halves of the kept lanes come from.
    alignas(64) static constexpr auto sources = [] {
      std::array<std::array<std::int32_t, 2 * lanes>, 1 << lanes> table{};
      for (std::size_t mask = 0; mask < table.size(); ++mask) {
        for (std::size_t half = 0, kept = 0; half < 2 * lanes; ++half) {
          if ((mask >> half / 2 & 1) != 0) table[mask][kept++] = static_cast<std::int32_t>(half);
        }
      }
      return table;
    }();
    const hn::Repartition<std::int32_t, D> halves;
    std::array<std::uint8_t, 8> mask{};
    hn::StoreMaskBits(d, is_kept, mask.data());
    v = hn::BitCast(
        d, permute(halves, hn::BitCast(halves, v), hn::Load(halves, sources[mask[0]].data())));
  }
  hn::StoreU(v, d, out);
  return hn::CountTrue(d, is_kept);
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
struct undoable_add : add {
  template <class V>
  static HWY_INLINE V undo(V sum, V term) {
    return hn::Sub(sum, term);
  }
};

/// The same for doubles, on the units that multiply, which are otherwise idle. It is not for values
/// that are often subnormal, as those slow these units down on some processors.
struct fused_add : undoable_add {
#if HWY_NATIVE_FMA
  template <class V>
  static HWY_INLINE V apply(V a, V b) {
    return hn::MulAdd(a, hn::Set(hn::DFromV<V>(), 1), b);
  }
  template <class V>
  static HWY_INLINE V undo(V sum, V term) {
    return hn::NegMulAdd(term, hn::Set(hn::DFromV<V>(), 1), sum);
  }
#endif
};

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
