// The plain operators, as lanes work on them. Highway compiles this once for each target.
#if defined(DISTSCAN_OPERATORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DISTSCAN_OPERATORS_INL
#undef DISTSCAN_OPERATORS_INL
#else
#define DISTSCAN_OPERATORS_INL
#endif

#include <bit>
#include <limits>

#include "kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

struct all_bits {
  template <class V>
  static HWY_INLINE V apply(V a, V b) {
    return hn::And(a, b);
  }
  template <class T>
  static constexpr T identity = ~T{0};
};

struct odd_bits {
  template <class V>
  static HWY_INLINE V apply(V a, V b) {
    return hn::Xor(a, b);
  }
  template <class T>
  static constexpr T identity = 0;
};

/// Elements are worked on as they are.
struct direct {
  template <class D>
  static HWY_INLINE hn::Vec<D> encode(D /*d*/, hn::Vec<D> v) {
    return v;
  }
  template <class D>
  static HWY_INLINE hn::Vec<D> decode(D /*d*/, hn::Vec<D> v) {
    return v;
  }
};

/// A float's bits as an integer that is greater for a more extreme value. That puts -0 below +0.
/// Every NaN becomes the positive quiet one, which is above infinity.
template <bool Minimum>
struct ranked {
  using native = std::conditional_t<Minimum, least, greatest>;

  template <class D>
  static HWY_INLINE hn::Vec<D> encode(D d, hn::Vec<D> bits) {
    const auto key = Minimum ? hn::Not(flip(d, bits)) : flip(d, bits);
    return keep_nan(d, hn::And(bits, hn::Set(d, hwy::HighestValue<hn::TFromD<D>>())), key);
  }

  template <class D>
  static HWY_INLINE hn::Vec<D> decode(D d, hn::Vec<D> key) {
    return Minimum ? keep_nan(d, key, flip(d, hn::Not(key))) : flip(d, key);
  }

 private:
  // Between sign and magnitude, and two's complement. It is its own inverse.
  template <class D>
  static HWY_INLINE hn::Vec<D> flip(D d, hn::Vec<D> v) {
    const auto magnitude = hn::Set(d, hwy::HighestValue<hn::TFromD<D>>());
    return hn::Xor(v, hn::And(hn::BroadcastSignBit(v), magnitude));
  }

  template <class D>
  static HWY_INLINE hn::Vec<D> keep_nan(D d, hn::Vec<D> tested, hn::Vec<D> otherwise) {
    using T = hn::TFromD<D>;
    using limits = std::numeric_limits<hwy::MakeFloat<T>>;
    return hn::IfThenElse(hn::Gt(tested, hn::Set(d, std::bit_cast<T>(limits::infinity()))),
                          hn::Set(d, std::bit_cast<T>(limits::quiet_NaN())), otherwise);
  }
};

template <template <class, class, class> class Kernels, class T>
auto table_for(operation op) {
  if constexpr (std::is_floating_point_v<T>) {
    using key = hwy::MakeSigned<T>;
    if (op == operation::minimum) return Kernels<key, greatest, ranked<true>>::table;
    if (op == operation::maximum) return Kernels<key, greatest, ranked<false>>::table;
    return Kernels<T, add, direct>::table;
  } else {
    using bits = hwy::MakeUnsigned<T>;
    switch (op) {
      case operation::minimum: return Kernels<T, least, direct>::table;
      case operation::maximum: return Kernels<T, greatest, direct>::table;
      case operation::bit_and: return Kernels<bits, all_bits, direct>::table;
      case operation::bit_or: return Kernels<bits, any_bits, direct>::table;
      case operation::bit_xor: return Kernels<bits, odd_bits, direct>::table;
      default: return Kernels<bits, undoable_add, direct>::table;
    }
  }
}

/// `Kernels<T, Op, Coding>::table`, for the lanes, operator and coding that do `op` on `type`.
template <template <class, class, class> class Kernels>
auto table_of(operation op, dtype type) {
  switch (type) {
    case dtype::int32: return table_for<Kernels, std::int32_t>(op);
    case dtype::int64: return table_for<Kernels, std::int64_t>(op);
    case dtype::uint32: return table_for<Kernels, std::uint32_t>(op);
    case dtype::uint64: return table_for<Kernels, std::uint64_t>(op);
    case dtype::float32: return table_for<Kernels, float>(op);
    default: return table_for<Kernels, double>(op);
  }
}

/// Calls `work` with a value of the type to load. A 64-bit sum reads 32-bit input as it is.
template <class T, class Op, class Work>
HWY_INLINE void with_input(dtype input, Work work) {
  if constexpr (std::is_same_v<Op, add> && std::is_same_v<T, double>) {
    if (input == dtype::float32) return work(float{});
  } else if constexpr (std::is_same_v<Op, undoable_add> && sizeof(T) == 8) {
    if (input == dtype::int32) return work(std::int32_t{});
    if (input == dtype::uint32) return work(std::uint32_t{});
  }
  work(T{});
}

/// The highest bit of `x ^ 2x` is the highest where a signed x differs from the bit below. If that
/// is bit p, x lies in [-2^p, 2^p). For an unsigned x the highest bit of x itself serves.
template <bool Signed, class V>
HWY_INLINE V used_bits(V x) {
  return Signed ? hn::Xor(x, hn::Add(x, x)) : x;
}

/// No magnitude is above 2 to this power, if `used` has the `used_bits` of all.
template <bool Signed>
int magnitude_bits(std::uint64_t used) {
  return std::bit_width(Signed ? used >> 1 : used);
}

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
