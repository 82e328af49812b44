#include "distscan/detail/comm/tree.hpp"

#include "distscan/detail/block.hpp"
#include "distscan/detail/comm/sweep.hpp"

namespace distscan::detail {
namespace {

constexpr int array_radix = 2;
constexpr int largest_radix = 64;

// For a sweep that carries nothing but the envelopes' failures.
struct no_arithmetic {
  struct carry {};
  static constexpr bool carries_nothing = true;
  static void combine(carry& /*earlier*/, const carry& /*later*/) {}
  static void pack(writer& /*message*/, const carry& /*run*/) {}
  static carry unpack(reader& /*message*/) { return {}; }
};

// A level costs two hops, and a family of 16 in place of 8 about one. So the wider one pays where
// it saves a level. Either way, at most 16 leaders meet at the top.
int wide_radix(int ranks) {
  const int bits_below_top = std::bit_width(static_cast<unsigned>(ranks - 1) / 16);
  return (bits_below_top + 3) / 4 < (bits_below_top + 2) / 3 ? 16 : 8;
}

int radix_for(const options& chosen, const scan_spec& spec, int ranks) {
  if (chosen.radix >= 2 && chosen.radix <= largest_radix) return chosen.radix;
  return shape_facts(spec.shape).is_array ? array_radix : wide_radix(ranks);
}

}  // namespace

tree::tree(const context& where, const scan_spec& spec, bool is_streamed)
    : channel_(&channel::of(where.comm)),
      options_{where.options.reverse, radix_for(where.options, spec, size()),
               where.options.observer},
      signature_(spec, options_, is_streamed),
      has_single_root_(signature_.has(signature::may_throw)) {
  if (where.options.radix == 0 || where.options.radix == options_.radix) return;
  outcome bad_radix;
  attempt(bad_radix, [] {
    throw fault{errc::invalid_argument,
                "the radix must be from 2 to " + std::to_string(largest_radix)};
  });
  begin_call(*this, bad_radix);
}

void tree::check_calls(const outcome& own) const {
  tree fixed = *this;
  fixed.options_ = {.radix = array_radix};
  fixed.has_single_root_ = false;
  fixed.agree(own);
}

void tree::agree(const outcome& own) const {
  no_arithmetic nothing;
  envelope<no_arithmetic::carry> report;
  report.failure = own;
  swept<no_arithmetic::carry> result;
  tree agreeing = unobserved(is_reversed());
  agreeing.signature_.call |= signature::agreeing;
  sweep(agreeing, nothing, report, {}, result);
}

// Whole vectors queue up at each parent. Halving sends about three lengths, but adds two hops for
// each doubling of the ranks, and on most networks a hop takes as long as sending 16 KiB. MPI sends
// a message of over about 8 KiB only once its receive is posted, so each one in a parent's queue
// costs a hop too.
bool tree::is_short(std::size_t bytes) const {
  constexpr std::size_t bytes_per_hop = 16384;
  if (bytes <= 256) return true;
  schedule first_family = plan();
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

}  // namespace distscan::detail
