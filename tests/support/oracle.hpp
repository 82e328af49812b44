// Right answers, made without the library: big integers, and the plainest possible loop.
#pragma once

#include <gtest/gtest.h>

#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <complex>
#include <limits>
#include <vector>

namespace support {

using big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                          boost::multiprecision::et_off>;

/// An exact sum, counted in units of the least subnormal double.
class exact_number {
 public:
  exact_number(long double value = 0) {
    if (!std::isfinite(value)) {
      special_ = static_cast<double>(value);
      return;
    }
    int exponent = 0;
    const long double upper = std::ldexp(std::frexp(std::abs(value), &exponent), 64);
    const auto whole = static_cast<std::uint64_t>(upper);
    units_ = big(whole) << 64 | static_cast<std::uint64_t>(std::ldexp(upper - whole, 64));
    const int shift = exponent - 128 + 1074;
    units_ = shift >= 0 ? units_ << shift : units_ >> -shift;
    if (value < 0) units_ = -units_;
  }

  friend exact_number operator+(exact_number a, const exact_number& b) {
    a.units_ += b.units_;
    a.special_ += b.special_;
    return a;
  }

  /// Nearest-even.
  template <class T>
  T rounded() const {
    using limits = std::numeric_limits<T>;
    if (std::isnan(special_)) return limits::quiet_NaN();
    if (special_ != 0) return static_cast<T>(special_);
    if (units_ == 0) return 0;
    const big size = abs(units_);
    const int least = limits::min_exponent - limits::digits + 1074;
    const int dropped = std::max(static_cast<int>(msb(size)) + 1 - limits::digits, least);
    auto kept = static_cast<std::uint64_t>(size >> dropped);
    if (dropped > 0 && bit_test(size, dropped - 1)) {
      const bool is_tie = static_cast<int>(lsb(size)) == dropped - 1;
      if (!is_tie || kept % 2 == 1) ++kept;
    }
    const T result = std::ldexp(static_cast<T>(kept), dropped - 1074);
    return units_ < 0 ? -result : result;
  }

 private:
  big units_;
  double special_ = 0;
};

struct scan_form {
  bool exclusive = false;
  bool reverse = false;
  std::vector<std::uint8_t> heads{};  // empty if there are no segments
};

template <class T>
struct answer {
  std::vector<T> out;
  T total;
};

/// Sums in type Sum, and makes each result with `finish`.
template <class Sum, class In, class Op, class Finish>
auto sequential_scan(const std::vector<In>& in, const scan_form& form, const Sum& init, Op op,
                     Finish finish) {
  answer<decltype(finish(init))> result{std::vector(in.size(), finish(init)), finish(init)};
  Sum sum = init;
  for (std::size_t step = 0; step < in.size(); ++step) {
    const std::size_t i = form.reverse ? in.size() - 1 - step : step;
    if (!form.heads.empty() && step > 0 && form.heads[form.reverse ? i + 1 : i] != 0) sum = init;
    if (form.exclusive) result.out[i] = finish(sum);
    sum = form.reverse ? op(Sum(in[i]), sum) : op(sum, Sum(in[i]));
    if (!form.exclusive) result.out[i] = finish(sum);
  }
  result.total = finish(sum);
  return result;
}

template <class Sum, class In, class Op>
answer<Sum> sequential_scan(const std::vector<In>& in, const scan_form& form, const Sum& init,
                            Op op) {
  return sequential_scan(in, form, init, op, [](const Sum& sum) { return sum; });
}

template <class Out, class In>
answer<Out> rounded_scan(const std::vector<In>& in, const scan_form& form = {},
                         long double init = 0) {
  return sequential_scan(in, form, exact_number(init), std::plus<>(),
                         [](const exact_number& sum) { return sum.rounded<Out>(); });
}

template <class T>
bool same_bits(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    using bytes = std::array<char, sizeof(T)>;
    return std::bit_cast<bytes>(a) == std::bit_cast<bytes>(b);
  } else if constexpr (requires { a.imag(); }) {
    return same_bits(a.real(), b.real()) && same_bits(a.imag(), b.imag());
  } else {
    return a == b;
  }
}

template <class Range, class T>
testing::AssertionResult identical(const Range& range, const std::vector<T>& expected) {
  const std::vector<T> got(range.begin(), range.end());
  if (got.size() != expected.size()) return testing::AssertionFailure() << "the lengths differ";
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (same_bits<T>(got[i], expected[i])) continue;
    std::ostringstream text;
    if constexpr (std::is_floating_point_v<T>) {
      text << std::hexfloat << got[i] << " should be " << expected[i];
    } else {
      text << testing::PrintToString(got[i]) << " should be "
           << testing::PrintToString(expected[i]);
    }
    return testing::AssertionFailure() << "at " << i << " of " << got.size() << ", " << text.str();
  }
  return testing::AssertionSuccess();
}

}  // namespace support
