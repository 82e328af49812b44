#include "kernels/convert.hpp"

#include <cmath>
#include <limits>

#include "kernels/shuffle.hpp"

namespace distscan::kernels {
namespace {

// Any nonzero byte is true, as in NumPy and Fortran.
template <class T>
T load_number(const void* array, std::size_t index) {
  if constexpr (std::is_same_v<T, bool>) {
    return load<std::uint8_t>(array, index) != 0;
  } else {
    return load<T>(array, index);
  }
}

template <class To, class From>
To cast(From value) {
  if constexpr (complex_number<To> && !complex_number<From>) {
    return static_cast<To::value_type>(value);
  } else {
    return static_cast<To>(value);
  }
}

// May be true of a float that does not change, but is never false of one that does.
template <class To, class From>
bool changes(From value) {
  using to = std::numeric_limits<To>;
  using from = std::numeric_limits<From>;
  if constexpr (complex_number<From>) {
    using part = To::value_type;
    return changes<part>(value.real()) || changes<part>(value.imag());
  } else if constexpr (complex_number<To>) {
    return changes<typename To::value_type>(value);
  } else if constexpr (to::digits >= from::digits && (to::is_signed || !from::is_signed)) {
    return false;
  } else if constexpr (from::is_integer) {
    // Both kinds of output hold every integer below 2^digits.
    using bits = std::make_unsigned_t<From>;
    const bool is_negative = from::is_signed && value < From{0};
    const auto magnitude = static_cast<bits>(is_negative ? ~value : value);
    const bool is_large =
        to::digits < from::digits && magnitude >> std::min(to::digits, from::digits - 1) != 0;
    return is_large || (is_negative && !to::is_signed);
  } else {
    return static_cast<To>(value) != value;
  }
}

template <class From, class To>
std::size_t convert_as(const tile run) {
  unsigned changed = 0;
  for (std::size_t i = 0; i < run.count; ++i) {
    const From value = load_number<From>(run.in, i);
    changed |= unsigned{changes<To>(value)};
    store(cast<To>(value), run.out, i);
  }
  std::size_t first = changed != 0 ? 0 : run.count;
  while (first < run.count && !changes<To>(load_number<From>(run.in, run.index_of(first)))) ++first;
  return first;
}

}  // namespace

std::size_t convert(const tile& run) {
  return visit_type(run.in_type, [&]<class From>(std::type_identity<From>) {
    return visit_type(run.out_type, [&]<class To>(std::type_identity<To>) -> std::size_t {
      if constexpr (refusal(operation::plus, dtype_of<From>, dtype_of<To>).empty()) {
        constexpr bool widens = std::is_integral_v<To> && sizeof(From) < 4 && sizeof(To) >= 4 &&
                                (std::is_signed_v<To> || std::is_unsigned_v<From>);
        if constexpr (widens) {
          widen(run);
          return run.count;
        } else {
          return convert_as<From, To>(run);
        }
      } else {
        return 0;
      }
    });
  });
}

bool split_long_doubles(const void* in, std::size_t count, double* high, residue* low) {
  bool all_fit = true;
  for (std::size_t i = 0; i < count; ++i) {
    const auto value = load<long double>(in, i);
    high[i] = static_cast<double>(value);
    long double rest = std::isfinite(value) ? value - high[i] : 0;
    for (double& part : low[i]) {
      part = static_cast<double>(rest);
      rest -= part;
    }
    all_fit &= rest == 0;  // it is NaN if the value is too large for a double
  }
  return all_fit;
}

void write_identity(operation op, dtype type, void* out) {
  visit_type(type, [&]<class T>(std::type_identity<T>) {
    using limits = std::numeric_limits<T>;
    T value = cast<T>(op == operation::multiplies ? 1 : 0);
    if constexpr (real_number<T>) {
      if (op == operation::minimum) value = limits::infinity();
      if (op == operation::maximum) value = -limits::infinity();
    } else if constexpr (std::is_integral_v<T>) {
      if (op == operation::minimum) value = limits::max();
      if (op == operation::maximum) value = limits::lowest();
      if (op == operation::bit_and) value = static_cast<T>(-1);
    }
    store(value, out);
  });
}

}  // namespace distscan::kernels
