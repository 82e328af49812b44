// Carries that are arrays of one length, from memory that is taken before a sweep starts.
#pragma once

#include <memory>
#include <utility>

#include "distscan/detail/comm/tree.hpp"

namespace distscan::detail {

/// Uninitialized room for `count` cells in one of the channel's areas.
template <class Cell>
std::span<Cell> scratch_for(const tree& ranks, channel::area home, std::size_t count) {
  constexpr std::size_t cache_line = 64;
  std::size_t bytes = count * sizeof(Cell) + cache_line;
  void* room = ranks.link().scratch(home, bytes).data();
  return {static_cast<Cell*>(std::align(cache_line, count * sizeof(Cell), room, bytes)), count};
}

/// Has a block for every carry that one rank can hold at once, so copying a carry takes no memory
/// beyond what its cells take themselves.
template <class Cell>
class cell_pool {
 public:
  class cells {
   public:
    cells(cell_pool& pool, const Cell* from) : pool_(&pool), data_(pool.take()) {
      if (from != nullptr) {
        std::uninitialized_copy_n(from, size(), data_);
      } else {
        std::uninitialized_default_construct_n(data_, size());
      }
    }
    cells(const cells& other) : cells(*other.pool_, other.data_) {}
    cells(cells&& other) noexcept
        : pool_(other.pool_), data_(std::exchange(other.data_, nullptr)) {}
    cells& operator=(cells other) noexcept {
      std::swap(data_, other.data_);
      return *this;
    }
    ~cells() {
      if (data_ != nullptr) pool_->give(data_);
    }

    Cell* data() const { return data_; }
    std::size_t size() const { return pool_->size_; }
    Cell* begin() const { return data_; }
    Cell* end() const { return data_ + size(); }

   private:
    cell_pool* pool_;
    Cell* data_;
  };

  cell_pool(const tree& ranks, std::size_t size, channel::area home = channel::area::carries)
      : size_(size),
        block_(sizeof(Cell) < 16 ? (size / 16 + 1) * 16 : size),
        unused_(scratch_for<Cell>(ranks, home, (ranks.plan().load() + 16) * block_)) {}
  cell_pool(const cell_pool&) = delete;

  // These are for cells that are bytes.
  void pack(writer& message, const cells& carry) const { message.append(carry.data(), size_); }
  cells unpack(reader& message) { return {*this, message.take(size_)}; }

 private:
  // Each free block starts with the address of the next.
  Cell* take() {
    void* const block = free_ != nullptr ? free_ : unused_.data();
    if (free_ != nullptr) {
      std::memcpy(static_cast<void*>(&free_), block, sizeof free_);
    } else if (unused_.empty()) {
      throw std::bad_alloc();
    } else {
      unused_ = unused_.subspan(block_);
    }
    return static_cast<Cell*>(block);
  }

  void give(Cell* block) {
    std::destroy_n(block, size_);
    std::memcpy(static_cast<void*>(block), static_cast<const void*>(&free_), sizeof free_);
    free_ = block;
  }

  std::size_t size_, block_;
  std::span<Cell> unused_;
  void* free_ = nullptr;
};

using byte_pool = cell_pool<char>;

}  // namespace distscan::detail
