#include "distscan/detail/tree.hpp"

namespace distscan::detail {
namespace {

// For a sweep that carries nothing but the envelopes' failures.
struct no_arithmetic {
  struct carry {};
  static constexpr bool may_throw = false;
  static void combine(carry& /*earlier*/, const carry& /*later*/) {}
  static void pack(writer& /*message*/, const carry& /*run*/) {}
  static carry unpack(reader& /*message*/) { return {}; }
};

}  // namespace

tree::tree(const context& where, int default_radix) : options_(where.options) {
  if (options_.radix == 0) options_.radix = default_radix;
  if (options_.radix < 2 || options_.radix > largest_radix) {
    fault{errc::invalid_argument, "the radix must be from 2 to " + std::to_string(largest_radix)}
        .raise();
  }
  channel_ = &channel::of(where.comm);
}

void tree::agree(const outcome& own) const {
  no_arithmetic nothing;
  envelope<no_arithmetic::carry> report;
  report.failure = own;
  unobserved(is_reversed()).sweep(nothing, report, {});
}

void tree::raise(fault failure) const {
  if (failure.rank < 0) failure.rank = rank();
  failure.raise();
}

}  // namespace distscan::detail
