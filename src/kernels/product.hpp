// Float products whose carry cannot overflow or underflow, so that no cut of the array can turn a
// result into infinity, zero or NaN.
#pragma once

#include "kernels/tile.hpp"

namespace distscan::kernels {

/// The value is `significand * 2^exponent`. Only the kernels know the significand's type.
struct scaled_value {
  std::array<std::byte, sizeof(std::complex<long double>)> significand{};
  std::int64_t exponent = 0;
};

struct product_kernels {
  scaled_value one;
  std::size_t significand_size;
  scaled_value (*read)(const std::byte* in, std::size_t index);
  /// Only this and `scan` bring a product into the range of the output type.
  void (*write)(const scaled_value& product, std::byte* out, std::size_t index);
  void (*multiply)(scaled_value& earlier, const scaled_value& later);
  void (*reduce)(const tile& run, scaled_value& product);
  void (*scan)(const tile& run, scaled_value& running, const scaled_value* restart);
};

/// For real or complex floats, whose tiles have that type as input and as output.
const product_kernels& product_kernels_of(dtype type);

}  // namespace distscan::kernels
