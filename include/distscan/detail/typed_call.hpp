// From the caller's ranges and operator to a block, and the accumulator that goes with it.
#pragma once

#include "distscan/detail/custom.hpp"
#include "distscan/detail/numeric.hpp"

namespace distscan::detail {

enum class form : std::uint8_t { inclusive, exclusive, offsets };

/// The heads of a scan that has no segments.
using no_heads = std::array<bool, 0>;

/// Owns the cursors that `block` refers to. A bad range becomes `block.failure`.
template <class In, class Out, class Op, class Init, class Heads = no_heads>
class call {
 public:
  using value_type = element_of<Out>;
  static constexpr bool is_built_in = built_in<value_type, Op>;
  static constexpr bool is_segmented = !std::is_same_v<Heads, no_heads>;
  static_assert(
      std::is_assignable_v<std::iter_reference_t<typename cursor<Out>::iterator>,
                           const value_type&> &&
          !std::is_same_v<std::iter_reference_t<typename cursor<Out>::iterator>, value_type>,
      "distscan: the output range must be writable");

  call(form kind, bool reverse, In& in, Out& out, const Init* init, Heads& heads)
      : in_(in, block.failure), out_(out, block.failure), heads_(heads, block.failure) {
    check_types<element_of<In>, value_type, Op, Init>();
    const bool is_closed = kind == form::offsets;
    input = footprint_of("the input", in_);
    output = footprint_of("the output", out_);
    check_length(block.failure, input, output, is_closed ? 1 : 0);
    check_overlap(block.failure, input, output);
    block.count = in_.size();
    block.reverse = reverse;
    // Offsets start with the running sum in a forward scan, and end with it in a reverse one.
    block.exclusive = kind == form::exclusive || (is_closed && !reverse);
    if constexpr (is_segmented) {
      check_length(block.failure, input, footprint_of("heads", heads_));
      check_overlap(block.failure, footprint_of("heads", heads_), output, false);
      block.heads = heads_.flags();
    }
    if constexpr (is_built_in) {
      block.op = *operation_of<Op>;
      block.in = in_.source();
      block.out = out_.sink();
      if (init != nullptr) block.init = init_of(*init);
      block.is_segmented = is_segmented;
      block.is_closed = is_closed;
    } else {
      block.in = &in_;
      block.out = &out_;
    }
  }

  call(const call&) = delete;
  call& operator=(const call&) = delete;

  std::conditional_t<is_built_in, numeric_block, range_block<In, Out>> block;
  footprint input{};
  footprint output{};

 private:
  cursor<In> in_;
  cursor<Out> out_;
  cursor<Heads> heads_;
};

/// Some value of type T. Unlike `as`, this cannot fail on one rank's `init` alone.
template <class T, class Init>
decltype(auto) prototype_from(const Init& init) {
  if constexpr (std::is_same_v<T, Init>) {
    return (init);
  } else {
    return static_cast<T>(init);
  }
}

}  // namespace distscan::detail
