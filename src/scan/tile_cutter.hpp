// Turns a block of any type, layout and direction into tiles for the kernels.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "arithmetic/types.hpp"
#include "arithmetic/walk.hpp"
#include "kernels/borrowed.hpp"
#include "kernels/shuffle.hpp"

namespace distscan::detail {

/// An output this large would only push the input out of the last-level cache.
inline constexpr std::size_t streaming_bytes = std::size_t{16} << 20;

inline constexpr std::size_t page_bytes = 4096;
/// In elements. A shorter one is not worth a first tile that brings the rest onto cache lines.
inline constexpr std::size_t shortest_aligned_block = 1024;

/// Repeats the first `filled` elements through all of `cells`.
template <class T>
void repeat(std::span<T> cells, std::size_t filled) {
  for (; filled < cells.size(); filled *= 2) {
    std::copy_n(cells.begin(), std::min(filled, cells.size() - filled), cells.begin() + filled);
  }
}

/// Where a tile lies in its block, in the order of the scan.
struct tile_place {
  std::size_t first = 0;    // the position of its first element
  std::size_t number = 0;   // the same in any pass, or SIZE_MAX for only the end of a tile
  std::size_t fitting = 0;  // how many of its inputs come before one that does not fit the output
};

enum class access : std::uint8_t { read, write, read_write };

inline bool takes_streaming_stores(const block_view& block) {
  const elements& out = block.out;
  const std::size_t width = size_of(out.type);
  return (block.count * width >= streaming_bytes || block.is_part_of_large_output) &&
         out.data != nullptr && out.data != block.in.data && stored_type(out.type) == out.type &&
         address(out.data) % width == 0;
}

/// Whether kernels can take a block as it lies, with no flags beside it.
inline bool is_plain_memory(const block_view& block) {
  return is_ready(block.in, block.op, block.out.type, block.may_widen) &&
         (block.out.data != nullptr || !block.has_output) && !block.is_segmented &&
         !block.has_columns && !block.skips();
}

/// A tile points into the caller's memory where it can, and otherwise into this object's buffers.
class tile_cutter {
 public:
  tile_cutter(const block_view& block, access wanted);

  /// Takes the memory now that this thread's next cutter will need.
  static void reserve() { const kernels::borrowed<buffers<whole_tile>> kept; }

  /// How many elements the buffers hold.
  static std::size_t tile_length(operation op, dtype input, dtype output, bool may_widen) {
    const std::size_t widest =
        std::max({size_of(input), size_of(loaded_type(op, input, output, may_widen)),
                  size_of(stored_type(output))});
    return kernels::tile_bytes >> std::countr_zero(widest);
  }

  std::size_t most_tiles() const { return block_.count / length_ + 2; }

  /// Calls `work(tile, place)` on each tile from position `first` on, and delivers what it writes.
  template <class Work>
  void for_each(Work work, std::size_t first = 0) {
    for (tile_place place{first}; place.first < block_.count;) {
      tile run = open(place);
      work(run, std::as_const(place));
      if (run.out == buffer(output)) deliver(run, place.first);
      place.first += run.count;
    }
    if (streaming_ && !block_.is_part_of_large_output) kernels::flush_streaming_stores();
  }

 private:
  enum purpose : std::uint8_t { input, other_input, output, residues, columns, flags, purposes };

  template <std::size_t Bytes>
  struct alignas(64) buffers : std::array<std::byte, purposes * Bytes> {};

  static constexpr std::size_t one_element = 64;  // bytes that hold it in any of the buffers
  static constexpr std::size_t whole_tile =
      kernels::tile_bytes / sizeof(double) * sizeof(kernels::residue);

  template <class T = std::byte>
  T* buffer(purpose which) const {
    return reinterpret_cast<T*>(room_ + which * pitch_);
  }

  tile open(tile_place& place);
  void deliver(const tile& done, std::size_t first);
  std::size_t load(tile& run, std::size_t index);
  std::size_t convert(tile& run);
  std::size_t split(const tile& source, tile& run);
  const std::uint32_t* find_columns(std::size_t index, std::size_t count);
  std::size_t lead() const;
  std::size_t index_of(std::size_t first, std::size_t count) const;
  std::byte* spare(const std::byte* in_use);

  const block_view& block_;
  access wanted_;
  dtype loaded_;
  dtype stored_;
  bool streaming_;
  std::size_t length_;          // a power of two
  std::size_t skew_;            // by which the first tile is shorter
  buffers<one_element> small_;  // so that a single value needs no memory
  std::optional<kernels::borrowed<buffers<whole_tile>>> large_;
  std::byte* room_ = small_.data();
  std::size_t pitch_ = one_element;
};

/// `tile_cutter::for_each`, which a short block in plain memory is quicker without.
template <class Work>
void for_each_tile(const block_view& block, access wanted, Work work, std::size_t first = 0) {
  if (first > 0 || block.count >= shortest_aligned_block || !is_plain_memory(block))
    return tile_cutter(block, wanted).for_each(work, first);
  tile run{block.in.element(0), wanted == access::read ? nullptr : block.out.element(0),
           block.count,         block.in.type,
           block.out.type,      block.exclusive,
           block.reverse,       takes_streaming_stores(block)};
  run.ahead = block.reverse ? -page_bytes : page_bytes;
  work(run, tile_place{0, 0, block.count});
}

/// Calls `use(tile, place)` on a single number, as input to `op` for `output`.
template <class Use>
[[gnu::always_inline]] inline void read_number(const elements& value, operation op, dtype output,
                                               bool may_widen, Use use) {
  if (is_ready(value, op, output, may_widen))
    return use(tile{value.element(0), nullptr, 1, value.type, output}, tile_place{0, 0, 1});
  [&] [[gnu::noinline]] () {
    const scan_buffers ranges{.in = value, .out = {output}};
    block_view block({number_arithmetic{op, output}, shapes::flat{}}, ranges);
    block.count = 1;
    block.may_widen = may_widen;
    tile_cutter(block, access::read).for_each(use);
  }();
}

}  // namespace distscan::detail
