#include "kernels/plain.hpp"

#include <bit>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/plain.cpp"
#include <hwy/foreach_target.h>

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

/// Inputs count as their negatives. So does a carry, on its way in.
struct negated : direct {
  template <class D>
  static HWY_INLINE hn::Vec<D> encode(D d, hn::Vec<D> v) {
    return hn::Sub(hn::Zero(d), v);
  }
};

/// A float's bits as an integer that is greater for a more extreme value. That puts -0 below +0.
/// Every NaN becomes the positive quiet one, which is above infinity.
template <bool Minimum>
struct ranked {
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

/// The kernels of one operator on lanes of type T.
template <class T, class Op, class Coding = direct>
struct kernel_set {
  static HWY_INLINE T load_carry(const void* carry) {
    return hn::GetLane(Coding::encode(single<T>(), hn::Set(single<T>(), load<T>(carry))));
  }

  static HWY_INLINE void store_carry(T value, void* carry) {
    store(hn::GetLane(Coding::decode(single<T>(), hn::Set(single<T>(), value))), carry);
  }

  template <class In>
  struct reducer {
    T sum;

    template <class D>
    HWY_INLINE void run(D d, const tile& part, std::size_t count) {
      constexpr std::size_t ways = lanes_of<D> == 1 ? 1 : 4;
      const std::byte* in = part.in;
      hn::Vec<D> sums[ways];
      for (auto& way : sums) way = hn::Set(d, Op::template identity<T>);
      for (std::size_t i = 0; i < count;) {
        for (auto& way : sums) {
          prefetch<In>(part, i);
          way = Op::apply(way, Coding::encode(d, load_vector<In>(d, in, i)));
          i += lanes_of<D>;
        }
      }
      for (std::size_t way = 1; way < ways; ++way) sums[0] = Op::apply(sums[0], sums[way]);
      const single<T> one;
      sum = hn::GetLane(Op::apply(hn::Set(one, sum), hn::Set(one, fold<Op>(d, sums[0]))));
    }
  };

  template <class In, bool Segmented>
  struct scan_loop {
    T running;
    T restart;

    template <class D>
    HWY_INLINE void run(D d, const tile& part, std::size_t count) {
      specialize(*this, d, part, count);
    }

    template <class D>
    HWY_INLINE void loop(D d, const tile& part, bool exclusive, bool streaming, std::size_t count) {
      using chosen = std::conditional_t<std::is_same_v<Op, add> && std::is_integral_v<T>,
                                        exact_sum_scanner<D, Segmented>, scanner<D, Op, Segmented>>;
      chosen sums(running, restart);
      vector_writer<D> out(part.out, streaming);
      for (std::size_t i = 0; i < count;) {
        hn::Vec<D> x[chosen::ways];
        for (std::size_t way = 0; way < chosen::ways; ++way) {
          prefetch<In>(part, i + way * lanes_of<D>);
          x[way] = Coding::encode(d, load_vector<In>(d, part.in, i + way * lanes_of<D>));
        }
        sums.next(x, Segmented ? load_restarts(d, part.restarts + i) : 0, exclusive);
        for (std::size_t way = 0; way < chosen::ways; ++way, i += lanes_of<D>)
          out.put(Coding::decode(d, x[way]), i);
      }
      out.finish(count);
      running = sums.running();
    }
  };

  template <class In>
  static void reduce_from(const tile& run, void* carry) {
    reducer<In> kernel{load_carry(carry)};
    cover<T>(run, kernel, 4);
    store_carry(kernel.sum, carry);
  }

  template <class In, bool Segmented>
  static void scan_with(const tile& run, void* carry, const void* restart) {
    scan_loop<In, Segmented> kernel{load_carry(carry), Segmented ? load_carry(restart) : T{}};
    cover<T>(run, kernel, sizeof(T) == 8 ? 2 : 1);
    store_carry(kernel.running, carry);
  }

  // Calls `work` with a value of the type to load. A 64-bit sum reads 32-bit input as it is.
  template <class Work>
  static HWY_INLINE void with_input(const tile& run, Work work) {
    if constexpr (std::is_same_v<Op, add> && std::is_same_v<T, double>) {
      if (run.in_type == dtype::float32) return work(float{});
    } else if constexpr (std::is_same_v<Op, add> && sizeof(T) == 8) {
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
      default: return kernel_set<bits, add>::table;
    }
  }
}

plain_kernels find_kernels(operation op, dtype type) {
  switch (type) {
    case dtype::int32: return kernels_of<std::int32_t>(op);
    case dtype::int64: return kernels_of<std::int64_t>(op);
    case dtype::uint32: return kernels_of<std::uint32_t>(op);
    case dtype::uint64: return kernels_of<std::uint64_t>(op);
    case dtype::float32: return kernels_of<float>(op);
    default: return kernels_of<double>(op);
  }
}

template <class T>
void subtract_as(const tile& run, void* carry) {
  using set = kernel_set<T, add, negated>;
  store<T>(0 - load<T>(carry), carry);
  set::with_input(run,
                  [&]<class In>(In) { set::template scan_with<In, false>(run, carry, nullptr); });
}

void subtract(const tile& run, void* carry) {
  (size_of(run.out_type) == 4 ? subtract_as<std::uint32_t> : subtract_as<std::uint64_t>)(run,
                                                                                         carry);
}

/// The highest bit of `x ^ 2x` is the highest where a signed x differs from the bit below. If that
/// is bit p, x lies in [-2^p, 2^p). For an unsigned x the highest bit of x itself serves.
template <class In, class T>
struct summarizer {
  T sum = 0;
  T used = 0;

  template <class D>
  HWY_INLINE void run(D d, const tile& part, std::size_t count) {
    constexpr std::size_t ways = lanes_of<D> == 1 ? 1 : 2;
    const std::byte* in = part.in;
    hn::Vec<D> sums[ways];
    hn::Vec<D> bits[ways];
    for (std::size_t way = 0; way < ways; ++way) sums[way] = bits[way] = hn::Zero(d);
    for (std::size_t i = 0; i < count;) {
      for (std::size_t way = 0; way < ways; ++way, i += lanes_of<D>) {
        prefetch<In>(part, i);
        const auto x = load_vector<In>(d, in, i);
        sums[way] = hn::Add(sums[way], x);
        bits[way] = hn::Or(bits[way], std::is_signed_v<In> ? hn::Xor(x, hn::Add(x, x)) : x);
      }
    }
    sum += fold<add>(d, ways == 1 ? sums[0] : hn::Add(sums[0], sums[ways - 1]));
    used |= fold<any_bits>(d, hn::Or(bits[0], bits[ways - 1]));
  }
};

template <class In, class T>
integer_summary summarize_as(const tile& run) {
  summarizer<In, T> kernel;
  cover<T>(run, kernel, 2);
  const auto width = static_cast<int>(std::bit_width(kernel.used));
  return {kernel.sum, std::is_signed_v<In> ? std::max(width - 1, 0) : width};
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

HWY_EXPORT(find_kernels);
HWY_EXPORT(subtract);
HWY_EXPORT(summarize);
HWY_EXPORT(name);

plain_kernels vector_kernels(operation op, dtype type) {
  return HWY_DYNAMIC_DISPATCH(find_kernels)(op, type);
}

void scan_down(const tile& run, void* carry) { HWY_DYNAMIC_DISPATCH(subtract)(run, carry); }

integer_summary summarize_integers(const tile& run) { return HWY_DYNAMIC_DISPATCH(summarize)(run); }

const char* target_name() { return HWY_DYNAMIC_DISPATCH(name)(); }

}  // namespace distscan::kernels
#endif
