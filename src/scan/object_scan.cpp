// Scans with an `object_operator`, whose carries are images of one object.
#include "distscan/detail/comm/column_sweep.hpp"
#include "distscan/detail/driver.hpp"
#include "distscan/dynamic_scan.hpp"
#include "scan/forms.hpp"
#include "scan/join_offsets.hpp"

namespace distscan::detail {
namespace {

struct image_accumulator : byte_pool {
  using carry = cells;

  image_accumulator(const tree& ranks, const object_arithmetic& objects)
      : byte_pool(ranks, objects.size), op(*objects.op) {}

  carry seed(const void* init) {
    carry image(*this, nullptr);
    op.load(init, 0, 1, image.data());
    return image;
  }

  static bool proven_safe(const carry& /*total*/) { return true; }

  void combine(carry& earlier, carry later) const {
    op.apply(earlier.data(), later.data(), 1);
    earlier = std::move(later);
  }

  carry local_scan(const block_view& block, bool& /*doubtful*/) {
    carry total(*this, nullptr);
    op.local_scan(block.in.data, block.out.data, block.count, block.exclusive, total.data());
    return total;
  }

  void add_offset(const block_view& block, const carry& offset, bool /*proven*/) const {
    op.add_offset(block.out.data, block.count, block.exclusive, offset.data());
  }

  const object_operator& op;
};

struct image_columns : byte_columns {
  image_columns(const object_arithmetic& objects, std::span<char> room)
      : byte_columns(objects.size), op(*objects.op), sums(room) {}

  // The operator can only write over its later operand.
  void combine(std::span<const char> earlier, std::span<const char> later,
               std::span<char> result) const {
    const std::size_t count = result.size() / width;
    if (result.data() == later.data()) return op.apply(earlier.data(), result.data(), count);
    std::ranges::copy(later, sums.begin());
    op.apply(earlier.data(), sums.data(), count);
    std::ranges::copy(sums, result.begin());
  }

  const object_operator& op;
  std::span<char> sums;
};

void scan_vector(const tree& ranks, const block_view& block, const object_arithmetic& objects) {
  const object_operator& op = *objects.op;
  const std::size_t bytes = block.count * objects.size, pitch = (bytes / 16 + 1) * 16;
  std::span<char> room;
  ranks.prepare([&] { room = ranks.link().scratch(channel::area::vectors, 3 * pitch); });

  const std::span totals = room.first(bytes), offsets = room.subspan(pitch, bytes);
  const elements& init = block.buffers.init;
  const bool has_init = ranks.rank() == 0 && init;
  op.load(block.in.data, 0, block.count, totals.data());
  for (std::size_t i = 0; has_init && i < block.count; ++i)
    op.load(init.data, init.count == 1 ? 0 : i, 1, &offsets[i * objects.size]);
  image_columns columns(objects, room.subspan(2 * pitch, bytes));
  outcome failure;
  sweep_columns(ranks, columns, {.totals = totals, .offsets = offsets, .has_init = has_init},
                failure);
  if (failure) ranks.raise(*failure);
  const bool has_offsets = ranks.rank() > 0 || has_init;
  if (!block.exclusive) op.load(block.in.data, 0, block.count, columns.sums.data());
  if (!block.exclusive && has_offsets) op.apply(offsets.data(), columns.sums.data(), block.count);
  if (!block.exclusive || has_offsets)
    op.store((block.exclusive ? offsets : columns.sums).data(), block.out.data, 0, block.count);
  if (block.buffers.total) op.store(totals.data(), block.buffers.total.data, 0, block.count);
}

void scan_flat(const tree& ranks, const block_view& block, const object_arithmetic& objects) {
  std::optional<image_accumulator> images;
  ranks.prepare([&] { images.emplace(ranks, objects); });

  const elements& init = block.buffers.init;
  const auto [offset, total] = three_steps(
      ranks, *images, block, init ? seed(*images, init.data) : envelope<byte_pool::cells>());
  if (!total.carry) return;
  char* const last = total.carry->data();
  if (block.buffers.total) objects.op->store(last, block.buffers.total.data, 0, 1);
  if (!block.is_closed) return;
  // A rank with elements but no offset is the first such rank. What it offers is never used, since
  // the ranks before it have no offset either, and so write nothing.
  const char* first = offset.carry ? offset.carry->data() : last;
  join_offsets(ranks, block.count > 0 ? first : nullptr, last, objects.size);
  if (block.count > 0 || offset.carry) objects.op->store(last, block.out.data, block.count, 1);
}

}  // namespace

void scan_objects(const tree& ranks, const block_view& block, const object_arithmetic& objects) {
  const bool has_form =
      block.is_vector || (block.is_array && block.has_output && !block.is_segmented &&
                          !block.has_keys && !block.has_columns && block.grid == nullptr);
  const auto is_in_memory = [](const elements& array) { return array.cursor == nullptr; };
  const bool has_memory = std::ranges::all_of(
      std::array{block.in, block.out, block.buffers.init, block.buffers.total}, is_in_memory);
  ranks.prepare([&] {
    if (has_memory && objects.op != nullptr && objects.size > 0 && has_form && !block.reverse &&
        !block.streamed && !block.skips())
      return;
    throw fault{errc::unsupported,
                "objects need a size, an operator and memory, and a forward scan that is flat, "
                "offsets or a rank_vector"};
  });
  (block.is_vector ? scan_vector : scan_flat)(ranks, block, objects);
  ranks.link().trim();
}

}  // namespace distscan::detail
