// The accumulator for operators that only MPI can apply. They have no identity.
#include "bindings/layout.hpp"
#include "bindings/request.hpp"
#include "core/stitch.hpp"
#include "distscan/detail/each.hpp"
#include "distscan/scan.hpp"
#include "kernels/tile.hpp"

namespace distscan::bindings {
namespace {

using namespace detail;

struct image_block : block_shape {
  const void* in = nullptr;
  void* out = nullptr;
};

struct mpi_operator {
  using carry = std::string;  // one image
  static constexpr bool may_throw = false;

  carry images(const void* array, std::size_t count) const {
    carry copies(count * type.width(), '\0');
    if (array != nullptr) type.load(array, 0, count, copies.data());
    return copies;
  }

  carry seed(const void* init) const { return images(init, 1); }
  static bool proven_safe(const carry& /*total*/) { return true; }

  void combine(carry& earlier, carry later) const {
    type.apply(op, earlier.data(), later.data(), 1);
    earlier = std::move(later);
  }

  static void pack(writer& message, const carry& image) {
    message.append(image.data(), image.size());
  }
  carry unpack(reader& message) const { return {message.take(type.width()), type.width()}; }

  carry local_scan(const image_block& block, bool& /*doubtful*/) const {
    const std::size_t width = type.width();
    carry tile = images(nullptr, 1 + tile_length(block));  // the sum so far, then the elements
    char* const elements = &tile[width];
    for (std::size_t first = 0; first < block.count; first += tile_length(block)) {
      const std::size_t count = std::min(tile_length(block), block.count - first);
      const std::size_t skip = first == 0 ? 1 : 0;  // nothing comes before the first element
      type.load(block.in, first, count, elements);
      for (std::size_t i = skip; i < count; ++i)
        type.apply(op, &tile[i * width], elements + i * width, 1);
      if (block.exclusive) {
        type.store(&tile[skip * width], block.out, first + skip, count - skip);
      } else {
        type.store(elements, block.out, first, count);
      }
      std::copy_n(&tile[count * width], width, tile.begin());
    }
    return tile.substr(0, width);
  }

  void add_offset(const image_block& block, const carry& offset, bool /*proven*/) const {
    carry offsets;
    for (std::size_t i = 0; i < tile_length(block); ++i) offsets += offset;
    carry tile = offsets;
    if (block.exclusive) type.store(offset.data(), block.out, 0, 1);
    for (std::size_t first = block.exclusive ? 1 : 0; first < block.count;
         first += tile_length(block)) {
      const std::size_t count = std::min(tile_length(block), block.count - first);
      type.load(block.out, first, count, tile.data());
      type.apply(op, offsets.data(), tile.data(), count);
      type.store(tile.data(), block.out, first, count);
    }
  }

  std::size_t tile_length(const image_block& block) const {
    return std::min(block.count, 1 + 8192 / type.width());
  }

  layout type;
  MPI_Op op;
};

struct image_lanes : byte_lanes {
  void combine(std::span<const char> earlier, std::span<const char> later,
               std::span<char> result) const {
    const std::size_t count = result.size() / width;
    if (result.data() == later.data())
      return arithmetic.type.apply(arithmetic.op, earlier.data(), result.data(), count);
    std::string sums(later.begin(), later.end());
    arithmetic.type.apply(arithmetic.op, earlier.data(), sums.data(), count);
    std::copy(sums.begin(), sums.end(), result.begin());
  }

  const mpi_operator& arithmetic;
};

// Arrays of a type with holes may interleave. They collide only if they are whole elements apart.
outcome overlap_in(const request& call, const layout& type) {
  outcome failure = call.failure;
  const auto count = static_cast<std::size_t>(call.count);
  const auto extent = static_cast<std::size_t>(std::abs(type.extent()));
  const auto check = [&](const footprint& a, const footprint& b, bool may_coincide) {
    const auto [low, high] = std::minmax({kernels::address(a.data), kernels::address(b.data)});
    if (extent > 0 && (type.is_dense() || (high - low) % extent == 0))
      check_overlap(failure, a, b, may_coincide);
  };
  const footprint output{"the output", count + (call.what == procedure::offsets ? 1 : 0), call.out,
                         extent};
  check({"the input", count, call.in, extent}, output, true);
  if (call.what == procedure::prefix) check(output, {"total", count, call.total, extent}, false);
  return failure;
}

void prefix(const tree& ranks, const request& call, const mpi_operator& arithmetic) {
  const auto count = static_cast<std::size_t>(call.count);
  const layout& type = arithmetic.type;
  const bool has_init = ranks.rank() == 0 && call.init != nullptr;
  std::string totals = arithmetic.images(call.in, count);
  std::string offsets = arithmetic.images(nullptr, count);
  for (std::size_t i = 0; has_init && i < count; ++i) {
    type.load(call.init, call.init_per_lane ? i : 0, 1, &offsets[i * type.width()]);
  }
  image_lanes lanes{{type.width()}, arithmetic};
  sweep_lanes(ranks, lanes,
              {.totals = totals,
               .offsets = offsets,
               .failure = overlap_in(call, type),
               .has_init = has_init});
  if (ranks.rank() > 0 || has_init) type.store(offsets.data(), call.out, 0, count);
  if (call.total != nullptr) type.store(totals.data(), call.total, 0, count);
}

}  // namespace

void serve_with_mpi_operator(const tree& ranks, const request& call) {
  mpi_operator arithmetic{layout(call.out_type), call.op};
  if (call.what == procedure::prefix) return prefix(ranks, call, arithmetic);

  image_block block;
  block.count = static_cast<std::size_t>(call.count);
  block.exclusive = call.is_exclusive();
  block.failure = overlap_in(call, arithmetic.type);
  block.in = call.in;
  block.out = call.out;
  const auto start = call.init != nullptr ? seed(arithmetic, call.init) : envelope<std::string>();
  const auto [offset, total] = three_steps(ranks, arithmetic, block, start);
  if (!total.carry) return;
  if (call.total != nullptr) arithmetic.type.store(total.carry->data(), call.total, 0, 1);
  if (call.what != procedure::offsets) return;
  std::string last = *total.carry;
  const char* first =
      offset.carry ? offset.carry->data() : last.data();  // without one, nobody asks
  stitch(ranks, block.count > 0 ? first : nullptr, last.data(), last.size());
  if (block.count > 0 || offset.carry) arithmetic.type.store(last.data(), call.out, block.count, 1);
}

}  // namespace distscan::bindings
