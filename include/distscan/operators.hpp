// The built-in operators. On numbers they are names for the library's own arithmetic; on any other
// type they apply that type's operators, and need an `init` like a custom operator.
#pragma once

#include <mpi.h>

#include <functional>
#include <optional>
#include <ranges>

#include "distscan/dtype.hpp"

namespace distscan {

/// Floats are correctly rounded, and integer overflow is an error.
struct plus : std::plus<> {};

/// Floats are regrouped, and integers wrap.
struct fast_plus : std::plus<> {};

/// Floats are regrouped, and integer overflow is an error.
struct multiplies : std::multiplies<> {};

/// In a scan, NaN propagates and -0 is below +0.
struct minimum {
  template <class T>
  constexpr T operator()(const T& earlier, const T& later) const {
    return later < earlier ? later : earlier;
  }
};

/// In a scan, NaN propagates and -0 is below +0.
struct maximum {
  template <class T>
  constexpr T operator()(const T& earlier, const T& later) const {
    return earlier < later ? later : earlier;
  }
};

struct bit_and : std::bit_and<> {};
struct bit_or : std::bit_or<> {};
struct bit_xor : std::bit_xor<> {};

/// Stands for the identity of a built-in operator where an `init` is expected.
struct default_init {};

namespace detail {

template <class Op, template <class> class Standard>
inline constexpr bool is_instance = false;
template <class T, template <class> class Standard>
inline constexpr bool is_instance<Standard<T>, Standard> = true;

template <class Op, class Ours, template <class> class Standard>
concept namesake = std::is_same_v<Op, Ours> || is_instance<Op, Standard>;

template <class Op>
inline constexpr auto operation_of = []() -> std::optional<operation> {
  if (namesake<Op, plus, std::plus>) return operation::plus;
  if (std::is_same_v<Op, fast_plus>) return operation::fast_plus;
  if (namesake<Op, multiplies, std::multiplies>) return operation::multiplies;
  if (std::is_same_v<Op, minimum>) return operation::minimum;
  if (std::is_same_v<Op, maximum>) return operation::maximum;
  if (namesake<Op, bit_and, std::bit_and>) return operation::bit_and;
  if (namesake<Op, bit_or, std::bit_or>) return operation::bit_or;
  if (namesake<Op, bit_xor, std::bit_xor>) return operation::bit_xor;
  return std::nullopt;
}();

/// Whether a scan into T with Op runs on the library's own arithmetic.
template <class T, class Op>
concept built_in = number<T> && operation_of<Op>.has_value();

class any_number;

/// Turns the misuse that types can show into readable compile errors. Its deduced return type has
/// them come before any other.
template <class Input, class T, class Op, class Init>
constexpr auto check_types() {
  static_assert(
      !number<Op> || std::is_same_v<Op, MPI_Op>,
      "distscan: the operator comes before init; write distscan::plus{}, and then the number");
  static_assert(!std::is_same_v<Op, MPI_Op>,
                "distscan: the operator comes before init, and is no MPI_Op; for MPI_SUM write "
                "distscan::plus{}");
  constexpr bool has_init = !std::is_same_v<Init, default_init>;
  static_assert(!std::is_integral_v<T> ||
                    !(std::is_floating_point_v<Input> || std::is_floating_point_v<Init>),
                "distscan: floats cannot go into an integer output");
  if constexpr (built_in<T, Op>) {
    static_assert(number<Input> && (number<Init> || !has_init || std::is_same_v<Init, any_number>),
                  "distscan: with a built-in operator, the input and init must be numbers");
    static_assert(complex_number<T> || !(complex_number<Input> || complex_number<Init>),
                  "distscan: complex numbers need a complex output");
    static_assert(refusal(*operation_of<Op>, dtype_of<T>, dtype_of<T>).empty(),
                  "distscan: bitwise operators need integers, and complex numbers have no order");
  } else {
    static_assert(!operation_of<Op> || !std::is_arithmetic_v<T>,
                  "distscan: this arithmetic type has no built-in operators; pass your own");
    static_assert(has_init,
                  "distscan: a custom operator or type needs an init; pass it after the operator");
    static_assert(std::is_invocable_r_v<T, Op&, const T&, const T&>,
                  "distscan: the operator must take two of the output's elements and return one");
    static_assert(std::is_constructible_v<T, const Input&> &&
                      (std::is_constructible_v<T, const Init&> || !has_init),
                  "distscan: the input and init must convert to the output's element type");
  }
}

}  // namespace detail
}  // namespace distscan
