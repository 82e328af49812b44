// The total of an array that is spread over the ranks: steps 1 and 2 of a scan.
#pragma once

#include "distscan/prefix.hpp"

namespace distscan {

/// Collective. Returns on every rank the total that `inclusive_scan` would. Integer sums come back
/// in 64 bits, and only the total must fit. Any other has the type of `in`'s elements.
template <class In, class Op = plus, class Init = default_init>
auto reduce(const context& where, In&& in, Op op = {}, const Init& init = {}) {
  using namespace detail;
  using sum = prefix_type<element_of<In>, Op>;
  check_types<element_of<In>, sum, Op, Init>();
  std::span<sum> no_output;
  typed_call<std::remove_reference_t<In>, std::span<sum>, Op> call(shapes::reduction{}, in,
                                                                   no_output);
  return engine<sum, Op>::reduce(where, call, op, init);
}

}  // namespace distscan
