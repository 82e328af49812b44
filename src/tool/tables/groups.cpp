#include "tables/groups.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace distscan::tool {
namespace {

constexpr std::uint64_t hashed = std::uint64_t{1} << 63;

/// A short key is its own tag, so that finding it touches only its slot.
std::uint64_t tag_of(std::string_view key) {
  if (key.size() >= sizeof(std::uint64_t)) return std::hash<std::string_view>()(key) | hashed;
  std::uint64_t tag = 1;
  for (const unsigned char byte : key) tag = tag << 8 | byte;
  return tag;
}

}  // namespace

std::size_t key_table::home(std::uint64_t tag) const {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  tag *= golden_ratio;
  return (tag ^ tag >> 32) * golden_ratio >> (64 - std::countr_zero(slots_.size()));
}

key_table::slot& key_table::find(std::string_view wanted, std::uint64_t tag) {
  for (std::size_t index = home(tag);; index = (index + 1) & (slots_.size() - 1)) {
    slot& found = slots_[index];
    if (found.tag == 0 || (found.tag == tag && (tag < hashed || key(found.number) == wanted)))
      return found;
  }
}

void key_table::grow() {
  for (const slot& old : std::exchange(slots_, std::vector<slot>(2 * slots_.size()))) {
    if (old.tag != 0) find(key(old.number), old.tag) = old;
  }
}

void key_table::look_up(std::span<const std::string_view> keys, std::uint32_t* numbers,
                        bool adding) {
  // Batches let the cache misses of a large table overlap.
  std::array<std::uint64_t, 64> tags{};
  for (std::size_t first = 0; first < keys.size(); first += tags.size()) {
    const std::size_t count = std::min(tags.size(), keys.size() - first);
    if (2 * (size() + count) > slots_.size()) grow();
    for (std::size_t index = 0; index < count; ++index) {
      tags[index] = tag_of(keys[first + index]);
      __builtin_prefetch(&slots_[home(tags[index])]);
    }
    for (std::size_t index = 0; index < count; ++index) {
      slot& found = find(keys[first + index], tags[index]);
      if (found.tag == 0 && adding) {
        if (size() == absent) fail("--by is limited to {} groups", absent);
        found = {tags[index], static_cast<std::uint32_t>(size())};
        text_ += keys[first + index];
        starts_.push_back(text_.size());
      }
      numbers[first + index] = found.number;
    }
  }
}

const std::uint32_t* group_numbers::of(team& ranks, std::span<const std::string_view> keys) {
  numbers_.resize(keys.size());
  known_.look_up(keys, numbers_.data(), false);
  std::vector<std::string_view> unknown;
  for (std::size_t index = 0; index < keys.size(); ++index) {
    if (numbers_[index] == key_table::absent) unknown.push_back(keys[index]);
  }
  key_table fresh;
  std::vector<std::uint32_t> fresh_numbers(unknown.size());
  fresh.look_up(unknown, fresh_numbers.data(), true);

  // Every rank adds every rank's new keys in the same order. Each travels behind its length.
  std::string packed;
  for (std::uint32_t number = 0; number < fresh.size(); ++number) {
    const std::uint32_t length = fresh.key(number).size();
    packed.append(reinterpret_cast<const char*>(&length), sizeof length).append(fresh.key(number));
  }
  std::vector<std::uint32_t> mine, theirs;
  const std::vector<std::string> all = ranks.share(packed);
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    unknown.clear();
    for (std::string_view rest = all[rank]; !rest.empty();) {
      std::uint32_t length = 0;
      std::memcpy(&length, rest.data(), sizeof length);
      unknown.push_back(rest.substr(sizeof length, length));
      rest.remove_prefix(sizeof length + length);
    }
    std::vector<std::uint32_t>& assigned = rank == ranks.rank() ? mine : theirs;
    assigned.resize(unknown.size());
    known_.look_up(unknown, assigned.data(), true);
  }
  auto next = fresh_numbers.begin();
  for (std::uint32_t& number : numbers_) {
    if (number == key_table::absent) number = mine[*next++];
  }
  return numbers_.data();
}

}  // namespace distscan::tool
