// Products of real or complex floats. The carry keeps its exponent apart, without bounds.
#pragma once

#include "arithmetic/types.hpp"
#include "arithmetic/walk.hpp"
#include "kernels/product.hpp"

namespace distscan::detail {

class float_product {
 public:
  using carry = kernels::scaled_value;

  explicit float_product(dtype output) : kernels_(&kernels::product_kernels_of(output)) {}

  carry identity() const { return kernels_->one; }
  static bool proven_safe(const carry& /*total*/) { return true; }

  void combine(carry& earlier, const carry& later) const { kernels_->multiply(earlier, later); }

  void pack(writer& message, const carry& value) const {
    message.append(value.significand.data(), kernels_->significand_size);
    message.put(value.exponent);
  }

  carry unpack(reader& message) const {
    carry value;
    const std::size_t size = kernels_->significand_size;
    std::memcpy(value.significand.data(), message.take(size), size);
    value.exponent = message.get<std::int64_t>();
    return value;
  }

  carry read(const tile& run, std::size_t i) const { return kernels_->read(run.in, i); }
  void push(carry& product, const carry& input) const { combine(product, input); }

  bool put(const carry& value, std::byte* out, std::size_t i) const {
    kernels_->write(value, out, i);
    return true;
  }

  void reduce(const tile& run, carry& product) const { kernels_->reduce(run, product); }

  std::size_t scan(const tile& run, carry& running, const carry* restart, bool /*proven*/) const {
    kernels_->scan(run, running, restart);
    return run.count;
  }

 private:
  const kernels::product_kernels* kernels_;
};

}  // namespace distscan::detail
