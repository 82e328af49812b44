// Numbering the keys of --by, alike on all ranks.
#pragma once

#include <span>

#include "ranks/team.hpp"

namespace distscan::tool {

/// A set of strings, numbered in the order of their arrival.
class key_table {
 public:
  static constexpr std::uint32_t absent = -1;

  std::size_t size() const { return starts_.size() - 1; }
  std::string_view key(std::uint32_t number) const {
    return {text_.data() + starts_[number], text_.data() + starts_[number + 1]};
  }

  /// Sets each key's number, which is `absent` for a new key unless `adding`.
  void look_up(std::span<const std::string_view> keys, std::uint32_t* numbers, bool adding);

 private:
  struct slot {
    std::uint64_t tag = 0;
    std::uint32_t number = absent;
  };

  std::size_t home(std::uint64_t tag) const;
  slot& find(std::string_view wanted, std::uint64_t tag);
  void grow();

  std::vector<slot> slots_ = std::vector<slot>(1024);
  std::string text_;
  std::vector<std::size_t> starts_{0};
};

class group_numbers {
 public:
  /// Collective: the number of each key's group. It lasts until the next call.
  const std::uint32_t* of(team& ranks, std::span<const std::string_view> keys);

  std::size_t count() const { return known_.size(); }

 private:
  key_table known_;
  std::vector<std::uint32_t> numbers_;
};

}  // namespace distscan::tool
