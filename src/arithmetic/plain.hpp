// Arithmetic that cannot fail and needs no wider carry: fast_plus, extremes, bitwise operators and
// long double sums.
#pragma once

#include "arithmetic/types.hpp"
#include "arithmetic/walk.hpp"
#include "kernels/plain.hpp"

namespace distscan::detail {

inline kernels::plain_kernels find_kernels(operation op, dtype stored) {
  const bool has_vectors = stored < dtype::long_double;
  return has_vectors ? kernels::vector_kernels(op, stored) : kernels::scalar_kernels(op, stored);
}

class plain {
 public:
  using carry = any_value;  // one value of the stored type

  plain(operation op, dtype output)
      : kernels_(find_kernels(op, stored_type(output))), size_(size_of(stored_type(output))) {
    write_identity(op, output, stored_type(output), identity_.data());
  }

  carry identity() const { return identity_; }
  static bool proven_safe(const carry& /*total*/) { return true; }

  void combine(carry& earlier, const carry& later) const { push(earlier, later); }
  void pack(writer& message, const carry& value) const {
    copy(value.data(), message.extend(size_));
  }

  carry unpack(reader& message) const {
    carry value{};
    copy(message.take(size_), value.data());
    return value;
  }

  carry read(const tile& run, std::size_t i) const {
    carry value;
    copy(run.in + i * size_, value.data());
    return value;
  }

  void push(carry& sum, const carry& input) const {
    kernels_.combine(sum.data(), input.data(), sum.data(), 1);
  }

  bool put(const carry& value, std::byte* out, std::size_t i) const {
    copy(value.data(), out + i * size_);
    return true;
  }

  void reduce(const tile& run, carry& sum) const { kernels_.reduce(run, sum.data()); }

  std::size_t scan(const tile& run, carry& running, const carry* restart, bool /*proven*/) const {
    kernels_.scan(run, running.data(), restart);
    return run.count;
  }

 private:
  void copy(const void* from, void* to) const {  // a constant size makes one move of it
    size_ == 8   ? std::memcpy(to, from, 8)
    : size_ == 4 ? std::memcpy(to, from, 4)
                 : std::memcpy(to, from, size_);
  }

  kernels::plain_kernels kernels_;
  std::size_t size_;
  carry identity_{};
};

}  // namespace distscan::detail
