#include "kernels/plain.hpp"

#include <bit>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/plain.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loops-inl.hpp"
#include "kernels/scanner-inl.hpp"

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

struct twice {
  static constexpr fetch fetches = fetch::all;

  template <class D>
  HWY_INLINE batch<D, 2> operator()(D /*d*/, hn::Vec<D> x) const {
    return {x, x};
  }
};

/// The kernels of one operator on lanes of type T.
template <class T, class Op, class Coding = direct>
struct kernel_set {
  static HWY_INLINE T load_carry(const void* carry) {
    return hn::GetLane(Coding::encode(single<T>(), hn::Set(single<T>(), load<T>(carry))));
  }

  static HWY_INLINE void store_carry(T value, void* carry) {
    store(hn::GetLane(Coding::decode(single<T>(), hn::Set(single<T>(), value))), carry);
  }

  struct encoded {
    static constexpr fetch fetches = fetch::all;

    template <class D>
    HWY_INLINE batch<D, 1> operator()(D d, hn::Vec<D> x) const {
      return {Coding::encode(d, x)};
    }
  };

  template <class In>
  static void reduce_from(const tile& run, void* carry) {
    if constexpr (!std::is_same_v<Coding, direct>) {
      // The processor's own extreme serves if it is not a zero, and a finite sum rules out NaN.
      using real = hwy::MakeFloat<T>;
      const auto [extreme, sum] =
          reduce_tile<real, real, typename Coding::native, add>(run, twice());
      if (std::isfinite(sum) && extreme != 0) return combine(carry, &extreme, carry, 1);
    }
    const T sum = reduce_tile<In, T, Op>(run, encoded())[0];
    store_carry(fold<Op>(single<T>(), hn::Set(single<T>(), sum), load_carry(carry)), carry);
  }

  template <class In, bool Segmented>
  struct scan_kernel {
    T running;
    T restart;

    template <std::size_t Ways, class D>
    HWY_INLINE void cover_range(D d, const tile part, std::size_t first, std::size_t end) {
      scanner<D, Ways, Op, Segmented> sums(running, restart);
      batch_writer<D, Ways> out(part, end);
      for (std::size_t i = first; i < end; i += Ways * lanes_of<D>) {
        auto x = load_batch<In, Ways>(d, part, i);
        HWY_UNROLL(16)
        for (auto& way : x) way = Coding::encode(d, way);
        sums.arrange(x);
        sums.next(x, part, i);
        sums.arrange(x);
        HWY_UNROLL(16)
        for (auto& way : x) way = Coding::decode(d, way);
        out.put(x, i);
      }
      running = sums.running();
    }
  };

  template <class In, bool Segmented>
  static void scan_with(const tile& run, void* carry, const void* restart) {
    scan_kernel<In, Segmented> kernel{load_carry(carry), Segmented ? load_carry(restart) : T{}};
    cover<T, scan_ways>(run, kernel);
    store_carry(kernel.running, carry);
  }

  // Calls `work` with a value of the type to load. A 64-bit sum reads 32-bit input as it is.
  template <class Work>
  static HWY_INLINE void with_input(const tile& run, Work work) {
    if constexpr (std::is_same_v<Op, add> && std::is_same_v<T, double>) {
      if (run.in_type == dtype::float32) return work(float{});
    } else if constexpr (std::is_same_v<Op, undoable_add> && sizeof(T) == 8) {
      if (run.in_type == dtype::int32) return work(std::int32_t{});
      if (run.in_type == dtype::uint32) return work(std::uint32_t{});
    }
    work(T{});
  }

  static void reduce(const tile& run, void* carry) {
    with_input(run, [&]<class In>(In) { reduce_from<In>(run, carry); });
  }

  static void scan(const tile& run, void* carry, const void* restart) {
    with_input(run, [&]<class In>(In) {
      (run.restarts != nullptr ? scan_with<In, true> : scan_with<In, false>)(run, carry, restart);
    });
  }

  template <class D>
  static HWY_INLINE void combine_at(D d, const void* a, const void* b, void* result,
                                    std::size_t i) {
    const auto earlier = Coding::encode(d, load_lanes(d, a, i));
    const auto later = Coding::encode(d, load_lanes(d, b, i));
    store_lanes(d, Coding::decode(d, Op::apply(earlier, later)), result, i);
  }

  static void combine(const void* earlier, const void* later, void* result, std::size_t count) {
    std::size_t i = 0;
    for (; i + lanes_of<whole<T>> <= count; i += lanes_of<whole<T>>) {
      combine_at(whole<T>(), earlier, later, result, i);
    }
    for (; i < count; ++i) combine_at(single<T>(), earlier, later, result, i);
  }

  static constexpr plain_kernels table{reduce, scan, combine};
};

template <class T>
plain_kernels kernels_of(operation op) {
  if constexpr (std::is_floating_point_v<T>) {
    using key = hwy::MakeSigned<T>;
    if (op == operation::minimum) return kernel_set<key, greatest, ranked<true>>::table;
    if (op == operation::maximum) return kernel_set<key, greatest, ranked<false>>::table;
    return kernel_set<T, add>::table;
  } else {
    using bits = hwy::MakeUnsigned<T>;
    switch (op) {
      case operation::minimum: return kernel_set<T, least>::table;
      case operation::maximum: return kernel_set<T, greatest>::table;
      case operation::bit_and: return kernel_set<bits, all_bits>::table;
      case operation::bit_or: return kernel_set<bits, any_bits>::table;
      case operation::bit_xor: return kernel_set<bits, odd_bits>::table;
      default: return kernel_set<bits, undoable_add>::table;
    }
  }
}

plain_kernels look_up(operation op, dtype type) {
  switch (type) {
    case dtype::int32: return kernels_of<std::int32_t>(op);
    case dtype::int64: return kernels_of<std::int64_t>(op);
    case dtype::uint32: return kernels_of<std::uint32_t>(op);
    case dtype::uint64: return kernels_of<std::uint64_t>(op);
    case dtype::float32: return kernels_of<float>(op);
    default: return kernels_of<double>(op);
  }
}

/// The highest bit of `x ^ 2x` is the highest where a signed x differs from the bit below. If that
/// is bit p, x lies in [-2^p, 2^p). For an unsigned x the highest bit of x itself serves.
template <bool Signed>
struct value_and_bits {
  static constexpr fetch fetches = fetch::all;

  template <class D>
  HWY_INLINE batch<D, 2> operator()(D /*d*/, hn::Vec<D> x) const {
    return {x, Signed ? hn::Xor(x, hn::Add(x, x)) : x};
  }
};

template <class In, class T>
integer_summary summarize_as(const tile& run) {
  constexpr bool is_signed = std::is_signed_v<In>;
  const auto [sum, used] = reduce_tile<In, T, add, any_bits>(run, value_and_bits<is_signed>());
  const auto width = static_cast<int>(std::bit_width(used));
  return {sum, is_signed ? std::max(width - 1, 0) : width};
}

integer_summary summarize(const tile& run) {
  using std::int32_t, std::int64_t, std::uint32_t, std::uint64_t;
  if (run.out_type == dtype::int32) return summarize_as<int32_t, uint32_t>(run);
  if (run.out_type == dtype::uint32) return summarize_as<uint32_t, uint32_t>(run);
  switch (run.in_type) {
    case dtype::int32: return summarize_as<int32_t, uint64_t>(run);
    case dtype::uint32: return summarize_as<uint32_t, uint64_t>(run);
    case dtype::int64: return summarize_as<int64_t, uint64_t>(run);
    default: return summarize_as<uint64_t, uint64_t>(run);
  }
}

const char* name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace distscan::kernels {

HWY_EXPORT(look_up);
HWY_EXPORT(summarize);
HWY_EXPORT(name);

plain_kernels vector_kernels(operation op, dtype type) {
  return HWY_DYNAMIC_DISPATCH(look_up)(op, type);
}

integer_summary summarize_integers(const tile& run) { return HWY_DYNAMIC_DISPATCH(summarize)(run); }

const char* target_name() { return HWY_DYNAMIC_DISPATCH(name)(); }

}  // namespace distscan::kernels
#endif
