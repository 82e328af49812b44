// What all vector kernels share. Highway compiles this once for each target.
#if defined(DISTSCAN_VECTOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DISTSCAN_VECTOR_INL
#undef DISTSCAN_VECTOR_INL
#else
#define DISTSCAN_VECTOR_INL
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "kernels/tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
inline constexpr std::size_t lanes_of = hn::MaxLanes(D());

/// Each kernel runs on whole vectors, and then again on single lanes for the rest.
template <class T>
using whole = hn::ScalableTag<T>;
template <class T>
using single = hn::CappedTag<T, 1>;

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

/// Asks for an element of the next tile, so that memory is read while this one is worked on. A
/// prefetch past the end of the array is harmless.
template <class In>
HWY_INLINE void prefetch(const tile& part, std::size_t index) {
  const auto address = reinterpret_cast<std::uintptr_t>(part.in) + part.ahead + index * sizeof(In);
  hwy::Prefetch(reinterpret_cast<const std::byte*>(address));  // NOLINT(*-int-to-ptr)
}

/// Lane i gets lane `(i - by) mod lanes`.
template <class D>
HWY_INLINE hn::Vec<D> rotate_up(D d, hn::Vec<D> v, std::size_t by) {
  if constexpr (lanes_of<D> == 1) {
    return v;
  } else {
    const hn::RebindToSigned<D> di;
    using index = hn::TFromD<decltype(di)>;
    const auto from = hn::Sub(hn::Iota(di, 0), hn::Set(di, static_cast<index>(by)));
    return hn::TableLookupLanes(v,
                                hn::IndicesFromVec(d, hn::And(from, hn::Set(di, lanes_of<D> - 1))));
  }
}

/// Moves every lane up `by` places, and takes the lowest from `fill`.
template <class D>
HWY_INLINE hn::Vec<D> shift_up(D d, hn::Vec<D> v, std::size_t by, hn::Vec<D> fill) {
  const hn::RebindToSigned<D> di;  // GCC would recompute Not(FirstN()) inside the caller's loop
  const auto moved =
      hn::Gt(hn::Iota(di, 1), hn::Set(di, static_cast<hn::TFromD<decltype(di)>>(by)));
  return hn::IfThenElse(hn::RebindMask(d, moved), rotate_up(d, v, by), fill);
}

template <class D>
HWY_INLINE hn::Vec<D> broadcast_last(D d, hn::Vec<D> v) {
  if constexpr (lanes_of<D> == 1) {
    return v;
  } else {
    const hn::RebindToSigned<D> di;
    return hn::TableLookupLanes(v, hn::IndicesFromVec(d, hn::Set(di, lanes_of<D> - 1)));
  }
}

/// All lanes combined, for a commutative operator.
template <class Op, class D>
HWY_INLINE hn::TFromD<D> fold(D d, hn::Vec<D> v) {
  HWY_UNROLL(4)
  for (std::size_t by = 1; by < lanes_of<D>; by *= 2) v = Op::apply(v, rotate_up(d, v, by));
  return hn::GetLane(v);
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

/// Adds floats on the multiplier's pipes, which these kernels would otherwise leave idle.
template <class V>
HWY_INLINE V fused_add(V a, V b) {
  if constexpr (HWY_TARGET <= HWY_AVX2 && std::is_floating_point_v<hn::TFromV<V>>) {
    return hn::MulAdd(a, hn::Set(hn::DFromV<V>(), 1), b);
  } else {
    return hn::Add(a, b);
  }
}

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

/// Stores the vectors of a run, first to last. Streaming stores must be aligned, so each is made
/// from two neighbouring vectors: that way no result depends on where the output lies.
template <class D>
class vector_writer {
  using T = hn::TFromD<D>;
  static constexpr std::size_t lanes = lanes_of<D>;

 public:
  HWY_INLINE vector_writer(std::byte* out, bool streaming)
      : out_(reinterpret_cast<T*>(out)),
        skew_(reinterpret_cast<std::uintptr_t>(out) / sizeof(T) % lanes),
        streaming_(streaming && lanes * sizeof(T) >= 16),
        previous_(hn::Zero(D())) {}

  HWY_INLINE void put(hn::Vec<D> v, std::size_t index) {
    const D d;
    if (!streaming_) return store_lanes(d, v, out_, index);
    if (skew_ == 0) return hn::Stream(v, d, out_ + index);
    const auto rotated = rotate_up(d, v, skew_);
    if (index > 0) {
      hn::Stream(hn::IfThenElse(hn::FirstN(d, skew_), previous_, rotated), d, out_ + index - skew_);
    } else {
      put_part(v, lanes - skew_, out_);
    }
    previous_ = rotated;
  }

  HWY_INLINE void finish(std::size_t count) {
    if (streaming_ && count > 0) put_part(previous_, skew_, out_ + count - skew_);
  }

 private:
  static HWY_INLINE void put_part(hn::Vec<D> v, std::size_t count, T* to) {
    hn::BlendedStore(v, hn::FirstN(D(), count), D(), to);
  }

  T* out_;
  std::size_t skew_;
  bool streaming_;
  hn::Vec<D> previous_;
};

/// Calls `kernel.run(d, part, count)` on the whole vectors of a tile, and then on the rest.
template <class T, class Kernel>
HWY_INLINE void cover(const tile& all, Kernel& kernel, std::size_t unroll = 1) {
  const std::size_t bulk = all.count - all.count % (unroll * lanes_of<whole<T>>);
  if (bulk > 0) kernel.run(whole<T>(), all, bulk);
  if (bulk < all.count)
    kernel.run(single<T>(), all.slice(bulk, all.count - bulk), all.count - bulk);
}

/// Gives a scan kernel's `loop` the tile's two flags as constants, which is worth 10% of its speed.
template <class Kernel, class D, class... Rest>
HWY_INLINE void specialize(Kernel& kernel, D d, const tile part, Rest... rest) {
  if (lanes_of<D> == 1) return kernel.loop(d, part, part.exclusive, false, rest...);
  if (part.exclusive && part.streaming) return kernel.loop(d, part, true, true, rest...);
  if (part.exclusive) return kernel.loop(d, part, true, false, rest...);
  if (part.streaming) return kernel.loop(d, part, false, true, rest...);
  kernel.loop(d, part, false, false, rest...);
}

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
