// Carries that are bytes of one size, from memory that is taken before a sweep starts.
#pragma once

#include <utility>

#include "distscan/detail/comm/tree.hpp"

namespace distscan::detail {

/// Has a block for every carry that one rank can hold at once, so copying a carry cannot fail.
class byte_pool {
 public:
  class bytes {
   public:
    bytes(byte_pool& pool, const char* from) : pool_(&pool), data_(pool.take()) {
      if (from != nullptr) std::copy_n(from, pool.size_, data_);
    }
    bytes(const bytes& other) : bytes(*other.pool_, other.data_) {}
    bytes(bytes&& other) noexcept
        : pool_(other.pool_), data_(std::exchange(other.data_, nullptr)) {}
    bytes& operator=(bytes other) noexcept {
      std::swap(data_, other.data_);
      return *this;
    }
    ~bytes() {
      if (data_ != nullptr) pool_->give(data_);
    }

    char* data() const { return data_; }
    std::size_t size() const { return pool_->size_; }
    char* begin() const { return data_; }
    char* end() const { return data_ + size(); }

   private:
    byte_pool* pool_;
    char* data_;
  };

  byte_pool(const tree& ranks, std::size_t size, channel::area home = channel::area::carries)
      : size_(size),
        block_((size / 16 + 1) * 16),
        unused_(ranks.link().scratch(home, (ranks.plan().load() + 16) * block_)) {}
  byte_pool(const byte_pool&) = delete;

  void pack(writer& message, const bytes& carry) const { message.append(carry.data(), size_); }
  bytes unpack(reader& message) { return {*this, message.take(size_)}; }

 private:
  // Each free block starts with the address of the next.
  char* take() {
    char* const block = free_ != nullptr ? free_ : unused_.data();
    if (free_ != nullptr) {
      std::memcpy(static_cast<void*>(&free_), block, sizeof free_);
    } else if (unused_.empty()) {
      throw std::bad_alloc();
    } else {
      unused_ = unused_.subspan(block_);
    }
    return block;
  }

  void give(char* block) {
    std::memcpy(block, static_cast<const void*>(&free_), sizeof free_);
    free_ = block;
  }

  std::size_t size_, block_;
  std::span<char> unused_;
  char* free_ = nullptr;
};

}  // namespace distscan::detail
