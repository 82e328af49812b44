#include "scan/join_offsets.hpp"

#include <string>

namespace distscan::detail {
namespace {

struct nearest {
  using carry = std::string;
  static constexpr bool may_throw = false;

  static void combine(carry& farther, const carry& nearer) { farther = nearer; }
  void pack(writer& message, const carry& entry) const { message.append(entry.data(), size); }
  carry unpack(reader& message) const { return {message.take(size), size}; }

  std::size_t size;
};

}  // namespace

void join_offsets(const tree& ranks, const void* first, void* last, std::size_t size) {
  const void* offered = first == nullptr && ranks.rank() == ranks.size() - 1 ? last : first;
  envelope<std::string> own;
  if (offered != nullptr) own.carry.emplace(static_cast<const char*>(offered), size);
  nearest arithmetic{size};
  const auto next = ranks.unobserved(true).sweep(arithmetic, own, {}).offset.carry;
  if (next) next->copy(static_cast<char*>(last), size);
}

}  // namespace distscan::detail
