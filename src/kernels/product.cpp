#include "kernels/product.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace distscan::kernels {
namespace {

/// A product in a type W that is real or complex. Between operations the significand is moderate,
/// zero or not finite. Two moderate numbers have a product and a quotient that are normal.
template <class W>
struct scaled {
  using real = decltype(std::real(W{}));
  static constexpr int range = std::numeric_limits<real>::max_exponent;
  static constexpr real largest_moderate = range > 1024 ? real(0x1p6144L) : real(0x1p384);

  W significand;
  std::int64_t exponent = 0;

  static bool is_moderate(const W& value) {
    if constexpr (std::is_same_v<W, double>) {  // one comparison, with the sign shifted out
      constexpr auto least = std::bit_cast<std::uint64_t>(1 / largest_moderate) << 1;
      constexpr auto most = std::bit_cast<std::uint64_t>(largest_moderate) << 1;
      return (std::bit_cast<std::uint64_t>(value) << 1) - least <= most - least;
    }
    real size = std::abs(std::real(value));
    if constexpr (complex_number<W>) size += std::abs(value.imag());
    return size >= 1 / largest_moderate && size <= largest_moderate;
  }

  static W shifted(const W& value, std::int64_t by) {
    const auto places = static_cast<int>(std::clamp<std::int64_t>(by, -4 * range, 4 * range));
    if constexpr (complex_number<W>) {
      return {std::ldexp(value.real(), places), std::ldexp(value.imag(), places)};
    } else {
      return std::ldexp(value, places);
    }
  }

  static scaled of(const W& value, std::int64_t exponent = 0) {
    if (is_moderate(value)) return {value, exponent};
    const real a = std::abs(std::real(value)), b = std::abs(std::imag(value));
    if (value == W{} || !std::isfinite(a) || !std::isfinite(b)) return {value, 0};
    int places = 0;
    std::frexp(std::max(a, b), &places);
    places &= ~1;  // which keeps every exponent even
    return {shifted(value, -places), exponent + places};
  }

  scaled times(const scaled& other) const {
    return of(significand * other.significand, exponent + other.exponent);
  }

  /// A moderate significand, multiplied by this twice, is the value rounded once. The first product
  /// is exact unless the second overflows, or is far below the least subnormal.
  real half_scale() const {
    if (exponent == 0) return 1;
    if (exponent < -3 * range / 2) return 0;
    return std::ldexp(real{1}, static_cast<int>(std::min<std::int64_t>(exponent / 2, range - 1)));
  }
};

/// Elements of type T are multiplied in type W.
template <class T, class W>
struct kernel_set {
  using product = scaled<W>;

  static product open(const scaled_value& value) {
    return {load<W>(value.significand.data()), value.exponent};
  }

  // It writes in place, since a copy of the whole would wait for these narrower stores.
  static void close(const product& value, scaled_value& into) {
    store(value.significand, into.significand.data());
    into.exponent = value.exponent;
  }

  static scaled_value closed(const W& value) {
    scaled_value made;
    close(product::of(value), made);
    return made;
  }

  static W input(const tile& run, std::size_t position) {
    return static_cast<W>(load<T>(run.in, run.index_of(position)));
  }

  static bool are_moderate(const auto&... values) { return (product::is_moderate(values) && ...); }

  static T rounded(const product& value) {
    if (value.exponent == 0) return static_cast<T>(value.significand);
    return static_cast<T>(product::shifted(value.significand, value.exponent));
  }

  // Goes on from position `i` for as long as the significand stays moderate, and returns where it
  // stopped. Multiplying four neighbours first shortens the chain of waits. None of those products
  // has overflowed or underflowed, as each is moderate or the quotient of two moderate results.
  template <bool Stores, bool IsScaled, std::ptrdiff_t Step>
  static std::size_t walk_moderate(const tile run, std::size_t i, std::size_t end, product& sum) {
    const auto scale = IsScaled ? sum.half_scale() : 1;
    W before = sum.significand;
    for (std::size_t at = run.index_of(i); i + 4 <= end; i += 4, at += 4 * Step) {
      const auto in = [&](int k) { return static_cast<W>(load<T>(run.in, at + k * Step)); };
      const auto put = [&](int k, const W& value) {
        store(static_cast<T>(value * scale * scale), run.out, at + k * Step);
      };
      const W a = in(0), c = in(2);
      const W lower = a * in(1), upper = c * in(3);
      const W after = before * (lower * upper);
      if constexpr (Stores) {
        const W first = before * a, second = before * lower, third = second * c;
        if (!are_moderate(first, second, third, after)) break;
        if (run.exclusive) {
          put(0, before), put(1, first), put(2, second), put(3, third);
        } else {
          put(0, first), put(1, second), put(2, third), put(3, after);
        }
      } else if (!are_moderate(lower, upper, after)) {
        break;
      }
      before = after;
    }
    sum.significand = before;
    return i;
  }

  // A product that is zero or not finite stays so, and needs no exponent.
  template <bool Stores>
  static void walk_settled(const tile run, std::size_t i, std::size_t end, product& sum) {
    W before = sum.significand;
    for (; i < end; ++i) {
      const W after = before * input(run, i);
      if (Stores) store(static_cast<T>(run.exclusive ? before : after), run.out, run.index_of(i));
      before = after;
    }
    sum.significand = before;
  }

  // Positions [i, end), none of which but the first starts a segment.
  template <bool Stores>
  static void walk(const tile& run, std::size_t i, std::size_t end, product& sum) {
    for (; i < end; ++i) {
      if (!product::is_moderate(sum.significand)) return walk_settled<Stores>(run, i, end, sum);
      const auto forward = Stores && sum.exponent != 0 ? walk_moderate<Stores, true, 1>
                                                       : walk_moderate<Stores, false, 1>;
      if (i + 4 <= end)
        i = (run.backward ? walk_moderate<Stores, Stores, -1> : forward)(run, i, end, sum);
      if (i == end) return;
      const product before = std::exchange(sum, sum.times(product::of(input(run, i))));
      if (Stores) store(rounded(run.exclusive ? before : sum), run.out, run.index_of(i));
    }
  }

  static scaled_value read(const std::byte* in, std::size_t index) {
    return closed(static_cast<W>(load<T>(in, index)));
  }

  static void write(const scaled_value& value, std::byte* out, std::size_t index) {
    store(rounded(open(value)), out, index);
  }

  static void multiply(scaled_value& earlier, const scaled_value& later) {
    close(open(earlier).times(open(later)), earlier);
  }

  static void reduce(const tile& run, scaled_value& carry) {
    product sum = open(carry);
    walk<false>(run, 0, run.count, sum);
    close(sum, carry);
  }

  static void scan(const tile& run, scaled_value& running, const scaled_value* restart) {
    product sum = open(running);
    std::size_t first = 0;
    for (std::size_t i = 0; run.restarts != nullptr && i < run.count; ++i) {
      if (run.restarts[i] == 0) continue;
      walk<true>(run, std::exchange(first, i), i, sum);
      sum = open(*restart);
    }
    walk<true>(run, first, run.count, sum);
    close(sum, running);
  }

  static const product_kernels& table() {
    static const product_kernels kernels{closed(W{1}), sizeof(W), read, write,
                                         multiply,     reduce,    scan};
    return kernels;
  }
};

}  // namespace

const product_kernels& product_kernels_of(dtype type) {
  using std::complex;
  switch (type) {
    case dtype::float32: return kernel_set<float, double>::table();
    case dtype::float64: return kernel_set<double, double>::table();
    case dtype::long_double: return kernel_set<long double, long double>::table();
    case dtype::complex64: return kernel_set<complex<float>, complex<double>>::table();
    case dtype::complex128: return kernel_set<complex<double>, complex<double>>::table();
    default: return kernel_set<complex<long double>, complex<long double>>::table();
  }
}

}  // namespace distscan::kernels
