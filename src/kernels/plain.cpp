#include "kernels/plain.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "kernels/special.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/plain.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loops-inl.hpp"
#include "kernels/operators-inl.hpp"
#include "kernels/scanner-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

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

  static void reduce(const tile& run, void* carry) {
    with_input<T, Op>(run.in_type, [&]<class In>(In) { reduce_from<In>(run, carry); });
  }

  // Ranking floats is slow, and the extreme before and after a piece mostly spares it. All results
  // lie between those two. So they are all the same, or else none is NaN or a zero if the two have
  // one sign. The processor's own order then serves, if its finite identity is no more extreme.
  static void scan_extremes(const tile& run, void* carry) {
    using real = hwy::MakeFloat<T>;
    constexpr std::size_t piece = 1024;
    for (std::size_t first = 0; first < run.count; first += piece) {
      const tile part = run.slice(first, std::min(piece, run.count - first));
      const real before = load<real>(carry);
      real after = before;
      reduce_from<T>(part, &after);
      if (load<T>(&after) == load<T>(&before)) {
        fill(before, part);
      } else if (std::isfinite(before) && (before > 0 ? after > 0 : before < 0 && after < 0)) {
        kernel_set<real, typename Coding::native>::template scan_with<real, false>(part, carry,
                                                                                   nullptr);
      } else {
        scan_with<T, false>(part, carry, nullptr);
      }
    }
  }

  static void scan(const tile& run, void* carry, const void* restart) {
    if constexpr (!std::is_same_v<Coding, direct>) {
      if (run.restarts == nullptr && run.count >= 512) return scan_extremes(run, carry);
    }
    with_input<T, Op>(run.in_type, [&]<class In>(In) {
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

plain_kernels look_up(operation op, dtype type) { return table_of<kernel_set>(op, type); }

template <bool Signed>
struct value_and_bits {
  static constexpr fetch fetches = fetch::all;

  template <class D>
  HWY_INLINE batch<D, 2> operator()(D /*d*/, hn::Vec<D> x) const {
    return {x, used_bits<Signed>(x)};
  }
};

template <class In, class T>
integer_summary summarize_as(const tile& run) {
  constexpr bool is_signed = std::is_signed_v<In>;
  const auto [sum, used] = reduce_tile<In, T, add, any_bits>(run, value_and_bits<is_signed>());
  return {sum, magnitude_bits<is_signed>(used)};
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
