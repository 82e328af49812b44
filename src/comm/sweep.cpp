#include "distscan/detail/comm/sweep.hpp"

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

tree::tree(const context& where, int default_radix)
    : options_{where.options.reverse,
               where.options.radix != 0 ? where.options.radix : default_radix,
               where.options.observer} {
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

// Whole vectors queue up at each parent. Halving sends about three lengths, but adds two hops for
// each doubling of the ranks, and on most networks a hop takes as long as sending 16 KiB. From
// about 8 KiB on, MPI sends a message only when its turn comes, so each in a queue is a hop as
// well.
bool tree::is_short(std::size_t bytes) const {
  constexpr std::size_t bytes_per_hop = 16384;
  if (bytes <= 256) return true;
  schedule first_family = plan(0, false);
  first_family.position = 0;
  int lengths = 0;
  for (std::int64_t stride = 1;; stride *= options_.radix) {
    const family siblings = first_family.family_at(stride);
    lengths += (siblings.size - 1) * (siblings.is_top ? 1 : 3);
    if (siblings.is_top) break;
  }
  const std::size_t hops = 2 * std::bit_width(static_cast<unsigned>(size() - 1) | 1) - 1;
  const std::size_t queued_hops = bytes > 8000 ? lengths : 0;
  return bytes * std::max(lengths - 3, 1) + queued_hops * bytes_per_hop < hops * bytes_per_hop;
}

void tree::raise(fault failure) const {
  if (failure.rank < 0) failure.rank = rank();
  failure.raise();
}

}  // namespace distscan::detail
