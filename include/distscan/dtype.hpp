// The element types that have built-in arithmetic, as values for use at run time.
#pragma once

#include <array>
#include <bit>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "distscan/detail/needs_cxx20.hpp"

namespace distscan {

enum class dtype : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  long_double,
  complex64,
  complex128,
  complex_long_double,
};

/// Returns `function(std::type_identity<T>{})`, where T is the C++ type that `type` stands for.
template <class Function>
constexpr decltype(auto) visit_type(dtype type, Function&& function) {
  using std::type_identity;
  switch (type) {
    case dtype::boolean: return function(type_identity<bool>{});
    case dtype::int8: return function(type_identity<std::int8_t>{});
    case dtype::int16: return function(type_identity<std::int16_t>{});
    case dtype::int32: return function(type_identity<std::int32_t>{});
    case dtype::int64: return function(type_identity<std::int64_t>{});
    case dtype::uint8: return function(type_identity<std::uint8_t>{});
    case dtype::uint16: return function(type_identity<std::uint16_t>{});
    case dtype::uint32: return function(type_identity<std::uint32_t>{});
    case dtype::uint64: return function(type_identity<std::uint64_t>{});
    case dtype::float32: return function(type_identity<float>{});
    case dtype::float64: return function(type_identity<double>{});
    case dtype::long_double: return function(type_identity<long double>{});
    case dtype::complex64: return function(type_identity<std::complex<float>>{});
    case dtype::complex128: return function(type_identity<std::complex<double>>{});
    default: return function(type_identity<std::complex<long double>>{});
  }
}

constexpr std::size_t size_of(dtype type) {
  return visit_type(type, []<class T>(std::type_identity<T>) { return sizeof(T); });
}

/// NumPy's name for the type.
constexpr std::string_view name_of(dtype type) {
  constexpr std::array names{"bool",    "int8",       "int16",     "int32",      "int64",
                             "uint8",   "uint16",     "uint32",    "uint64",     "float32",
                             "float64", "longdouble", "complex64", "complex128", "clongdouble"};
  return names[static_cast<std::size_t>(type)];
}

/// `boolean` counts as an unsigned integer that holds 0 or 1.
constexpr bool is_integer(dtype type) { return type <= dtype::uint64; }
constexpr bool is_signed_integer(dtype type) { return type >= dtype::int8 && type <= dtype::int64; }
constexpr bool is_complex(dtype type) { return type >= dtype::complex64; }

constexpr dtype integer_type(bool is_signed, std::size_t bytes) {
  const auto narrowest = static_cast<int>(is_signed ? dtype::int8 : dtype::uint8);
  return static_cast<dtype>(narrowest + std::countr_zero(bytes));
}

template <class T>
concept real_number =
    std::is_same_v<T, float> || std::is_same_v<T, double> || std::is_same_v<T, long double>;

template <class T>
concept complex_number =
    real_number<typename T::value_type> && std::is_same_v<T, std::complex<typename T::value_type>>;

/// The types that have a `dtype`.
template <class T>
concept number = (std::is_integral_v<T> && sizeof(T) <= 8) || real_number<T> || complex_number<T>;

template <number T>
inline constexpr dtype dtype_of = [] {
  if (std::is_same_v<T, bool>) return dtype::boolean;
  if (std::is_integral_v<T>) return integer_type(std::is_signed_v<T>, sizeof(T));
  if (std::is_same_v<T, float>) return dtype::float32;
  if (std::is_same_v<T, double>) return dtype::float64;
  if (std::is_same_v<T, long double>) return dtype::long_double;
  if (std::is_same_v<T, std::complex<float>>) return dtype::complex64;
  return std::is_same_v<T, std::complex<double>> ? dtype::complex128 : dtype::complex_long_double;
}();

/// The built-in operators, as values for use at run time.
enum class operation : std::uint8_t {
  plus,
  fast_plus,
  multiplies,
  minimum,
  maximum,
  bit_and,
  bit_or,
  bit_xor,
};

constexpr bool is_sum(operation op) { return op == operation::plus || op == operation::fast_plus; }

/// Why `op` cannot scan `input` into `output`, or an empty string if it can.
constexpr std::string_view refusal(operation op, dtype input, dtype output) {
  if (is_integer(output) && !is_integer(input)) return "floats cannot go into an integer output";
  if (is_complex(input) && !is_complex(output)) return "complex numbers need a complex output";
  if (op >= operation::bit_and && !is_integer(output)) return "bitwise operators need integers";
  if (op >= operation::minimum && is_complex(output)) return "complex numbers have no order";
  return {};
}

}  // namespace distscan
