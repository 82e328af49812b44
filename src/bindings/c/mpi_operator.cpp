// Scans with the operators of C and Fortran that have no identity.
#include "bindings/c/image_operator.hpp"
#include "bindings/c/mpi_call.hpp"
#include "distscan/detail/comm/column_sweep.hpp"
#include "distscan/scan.hpp"
#include "kernels/tile.hpp"
#include "scan/join_offsets.hpp"

namespace distscan::bindings {
namespace {

using namespace detail;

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
    apply(earlier.data(), later.data(), 1);
    earlier = std::move(later);
  }

  static void pack(writer& message, const carry& image) {
    message.append(image.data(), image.size());
  }
  carry unpack(reader& message) const { return {message.take(type.width()), type.width()}; }

  void apply(const char* earlier, char* later, std::size_t count) const {
    functions.apply(type, op, earlier, later, count);
  }

  carry local_scan(const image_block& block, bool& /*doubtful*/) const {
    return functions.local_scan(type, op, block);
  }

  void add_offset(const image_block& block, const carry& offset, bool /*proven*/) const {
    functions.add_offset(type, op, block, offset);
  }

  const image_operator& functions;
  layout type;
  MPI_Op op;
};

struct image_columns : byte_columns {
  void combine(std::span<const char> earlier, std::span<const char> later,
               std::span<char> result) const {
    const std::size_t count = result.size() / width;
    if (result.data() == later.data())
      return arithmetic.apply(earlier.data(), result.data(), count);
    std::string sums(later.begin(), later.end());
    arithmetic.apply(earlier.data(), sums.data(), count);
    std::copy(sums.begin(), sums.end(), result.begin());
  }

  const mpi_operator& arithmetic;
};

// Arrays of a type with holes may interleave. They collide only if they are whole elements apart.
outcome overlap_in(const mpi_call& call, const layout& type) {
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

void prefix(const tree& ranks, const mpi_call& call, const mpi_operator& arithmetic) {
  const auto count = static_cast<std::size_t>(call.count);
  const layout& type = arithmetic.type;
  const bool has_init = ranks.rank() == 0 && call.init != nullptr;
  std::string totals = arithmetic.images(call.in, count);
  std::string offsets = arithmetic.images(nullptr, count);
  for (std::size_t i = 0; has_init && i < count; ++i) {
    type.load(call.init, call.init_per_column ? i : 0, 1, &offsets[i * type.width()]);
  }
  image_columns columns{{type.width()}, arithmetic};
  sweep_columns(ranks, columns,
                {.totals = totals,
                 .offsets = offsets,
                 .failure = overlap_in(call, type),
                 .has_init = has_init});
  if (ranks.rank() > 0 || has_init) type.store(offsets.data(), call.out, 0, count);
  if (call.total != nullptr) type.store(totals.data(), call.total, 0, count);
}

}  // namespace

void serve_with_mpi_operator(const tree& ranks, const mpi_call& call,
                             const image_operator& functions) {
  mpi_operator arithmetic{functions, layout(call.out_type, call.comm), call.op};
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
  join_offsets(ranks, block.count > 0 ? first : nullptr, last.data(), last.size());
  if (block.count > 0 || offset.carry) arithmetic.type.store(last.data(), call.out, block.count, 1);
}

}  // namespace distscan::bindings
