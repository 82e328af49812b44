#include "scan/join_offsets.hpp"

#include "distscan/detail/comm/cell_pool.hpp"
#include "distscan/detail/comm/sweep.hpp"

namespace distscan::detail {
namespace {

// Of the entries that the ranks offer, this keeps the nearest.
struct nearest : byte_pool {
  using byte_pool::byte_pool;
  using carry = cells;

  static void combine(carry& farther, const carry& nearer) { farther = nearer; }
};

}  // namespace

void join_offsets(const tree& ranks, const void* first, void* last, std::size_t size,
                  outcome failure) {
  const tree backward = ranks.unobserved(true);
  const void* offered = first == nullptr && ranks.rank() == ranks.size() - 1 ? last : first;
  std::optional<nearest> entries;
  attempt(failure, [&] { entries.emplace(backward, size, channel::area::vectors); });
  if (failure) return backward.agree(failure);

  envelope<nearest::carry> own;
  if (offered != nullptr) own.carry.emplace(*entries, static_cast<const char*>(offered));
  swept<nearest::carry> next;
  sweep(backward, *entries, own, {}, next);
  if (next.offset.failure) ranks.raise(*next.offset.failure);
  if (next.offset.carry) std::ranges::copy(*next.offset.carry, static_cast<char*>(last));
}

}  // namespace distscan::detail
