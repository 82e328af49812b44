// What an operator and its types mean for the arithmetic and the kernels.
#pragma once

#include "distscan/detail/block.hpp"
#include "distscan/detail/comm/sweep.hpp"

namespace distscan::detail {

/// Which accumulator serves an operator and an output type.
enum class arithmetic_kind : std::uint8_t { plain, checked, product, exact, exact_complex };

constexpr arithmetic_kind arithmetic_for(operation op, dtype output) {
  if (is_integer(output)) {
    return op == operation::plus || op == operation::multiplies ? arithmetic_kind::checked
                                                                : arithmetic_kind::plain;
  }
  if (op == operation::multiplies) return arithmetic_kind::product;
  if (op != operation::plus || output == dtype::long_double ||
      output == dtype::complex_long_double) {
    return arithmetic_kind::plain;
  }
  return is_complex(output) ? arithmetic_kind::exact_complex : arithmetic_kind::exact;
}

constexpr bool is_exact(arithmetic_kind kind) {
  return kind == arithmetic_kind::exact || kind == arithmetic_kind::exact_complex;
}

/// Whether results depend on how the elements are grouped.
constexpr bool is_regrouped(operation op, dtype output) {
  const arithmetic_kind kind = arithmetic_for(op, output);
  return kind == arithmetic_kind::product ||
         (kind == arithmetic_kind::plain && !is_integer(output) && is_sum(op));
}

/// The type that kernels write for `output`. Narrow integers are worked on in 32 bits.
constexpr dtype stored_type(dtype output) {
  return size_of(output) < 4 ? integer_type(is_signed_integer(output), 4) : output;
}

/// An integer type holds every magnitude below 2 to this power.
constexpr std::size_t value_bits(dtype type) {
  return type == dtype::boolean ? 1 : 8 * size_of(type) - (is_signed_integer(type) ? 1 : 0);
}

/// Writes the identity of `op` on `output` as a value of `type`.
void write_identity(operation op, dtype output, dtype type, void* value);

/// The failure of an element, or with no index of `init` or the total, to fit the output.
fault misfit(errc code, operation op, dtype output, std::int64_t index = -1, int rank = -1);

/// The type that kernels read. A 64-bit sum that `may_widen` takes input of 32 bits.
constexpr dtype loaded_type(operation op, dtype input, dtype output, bool may_widen) {
  switch (arithmetic_for(op, output)) {
    case arithmetic_kind::exact: return input == dtype::float32 ? input : dtype::float64;
    case arithmetic_kind::exact_complex:
      return input == dtype::complex64 ? input : dtype::complex128;
    default: break;
  }
  if (!may_widen || !is_sum(op) || size_of(output) != 8) return stored_type(output);
  const dtype half = is_integer(output) ? stored_type(input) : input;
  const bool widens = (half == dtype::float32 && output == dtype::float64) ||
                      (half == dtype::int32 && output == dtype::int64) ||
                      (half == dtype::uint32 && is_integer(output));
  return widens ? half : output;
}

/// Whether kernels can read `range` as it is.
inline bool is_ready(const elements& range, operation op, dtype output, bool may_widen) {
  return range.data != nullptr && stored_type(output) == output &&
         loaded_type(op, range.type, output, may_widen) == range.type;
}

}  // namespace distscan::detail
