#include "distscan/detail/footprint.hpp"

#include "kernels/tile.hpp"

namespace distscan::detail {

void check_length(outcome& failure, const footprint& in, const footprint& other,
                  std::size_t extra) {
  if (failure || other.count == in.count + extra) return;
  failure = fault{errc::invalid_argument, std::string(other.name) + " must have " +
                                              std::to_string(in.count + extra) + " elements, not " +
                                              std::to_string(other.count) + ", since " + in.name +
                                              " has " + std::to_string(in.count)};
}

void check_overlap(outcome& failure, const footprint& first, const footprint& second,
                   bool may_coincide) {
  if (failure || first.data == nullptr || second.data == nullptr) return;
  const auto a = kernels::address(first.data);
  const auto b = kernels::address(second.data);
  if (a + first.count * first.element_size <= b || b + second.count * second.element_size <= a)
    return;
  if (may_coincide && a == b && first.element_size == second.element_size) return;
  failure =
      fault{errc::invalid_argument, std::string(first.name) + " and " + second.name + " overlap" +
                                        (may_coincide ? ", and are not the same range" : "")};
}

}  // namespace distscan::detail
