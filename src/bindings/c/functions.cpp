// The C functions. They turn their arguments into an `mpi_call`.
#include <algorithm>
#include <cstring>

#include "bindings/c/mpi_call.hpp"

namespace distscan::bindings {
namespace {

static_assert(sizeof(std::int64_t) == sizeof(std::ptrdiff_t));

/// The members that a caller of another version lacks keep their defaults, and those that this
/// version lacks must be zero.
distscan_options as_of_this_version(const distscan_options* given) {
  distscan_options known = DISTSCAN_OPTIONS_INIT;
  constexpr std::size_t first_size = offsetof(distscan_options, stream) + sizeof(void*);
  require(given->size >= first_size && given->size <= 4096,
          "the options must start as DISTSCAN_OPTIONS_INIT");
  const std::span bytes(reinterpret_cast<const char*>(given), given->size);
  const std::size_t common = std::min(bytes.size(), sizeof known);
  std::memcpy(&known, given, common);
  require(std::ranges::all_of(bytes.subspan(common), [](char byte) { return byte == 0; }),
          "an option is newer than this version of distscan", errc::unsupported);
  return known;
}

/// Sets the count of totals too.
shapes::lines lines_of(const distscan_options& given, mpi_call& call) {
  require(given.dimensions > 0 && given.extents != nullptr, "an axis needs dimensions and extents");
  require(given.axis >= 0 && given.axis < given.dimensions, "the axis must be below dimensions");
  const auto count = static_cast<std::size_t>(given.dimensions);
  const std::span extents(given.extents, count);
  require(std::ranges::min(extents) >= 0, "an extent is negative");
  // They are unsigned, since they may wrap in a block that is then refused for its size.
  std::uint64_t lines = 1;
  for (int i = 0; i < given.dimensions; ++i) lines *= i == given.axis ? 1 : extents[i];
  require(lines * extents[given.axis] == static_cast<std::uint64_t>(call.in.count),
          "count must be the product of the extents");
  call.total.count = static_cast<std::int64_t>(lines);
  if (given.in_strides != nullptr) call.in.strides = {given.in_strides, count};
  if (given.out_strides != nullptr) call.out.strides = {given.out_strides, count};
  return {{reinterpret_cast<const std::size_t*>(given.extents), count},
          static_cast<std::size_t>(given.axis)};
}

[[gnu::noinline]] int serve_with(mpi_call call, const distscan_options* options, bool is_in_place) {
  call_options chosen;
  try {
    const distscan_options given = as_of_this_version(options);
    chosen = {.reverse = given.reverse != 0,
              .fast = given.fast != 0,
              .inclusive = given.inclusive != 0,
              .radix = given.radix,
              .stream = given.stream};
    if (given.head_type != MPI_DATATYPE_NULL || given.heads != nullptr)
      chosen.heads = {given.heads, given.head_type, call.in.count};
    if (given.key_type != MPI_DATATYPE_NULL || given.keys != nullptr)
      chosen.keys = {given.keys, given.key_type, call.in.count};
    if (given.dimensions != 0 || given.extents != nullptr) chosen.grid = lines_of(given, call);
    if (is_in_place && call.in.strides.empty()) call.in.strides = call.out.strides;
    if (is_in_place && call.out.strides.empty()) call.out.strides = call.in.strides;
  } catch (...) {
    call.flaw = std::current_exception();
  }
  call.options = &chosen;
  return serve(call);
}

int serve_c(procedure what, const void* in, MPI_Datatype in_type, void* out, MPI_Datatype out_type,
            int64_t count, MPI_Op op, const void* init, void* total, MPI_Comm comm,
            const distscan_options* options) {
  const bool is_in_place = in == MPI_IN_PLACE && what != procedure::reduce;
  if (is_in_place) {
    in = out;
    if (in_type == MPI_DATATYPE_NULL) in_type = out_type;
  }
  const std::int64_t totals = what == procedure::prefix ? count : 1;
  const std::int64_t results =
      what == procedure::reduce ? 0 : count + (what == procedure::offsets ? 1 : 0);
  const mpi_call call{what,
                      {in, in_type, count},
                      {out, out_type, results},
                      {init, out_type, totals},
                      {total, out_type, totals},
                      op,
                      comm};
  return options == nullptr ? serve(call) : serve_with(call, options, is_in_place);
}

}  // namespace
}  // namespace distscan::bindings

using distscan::bindings::procedure;
using distscan::bindings::serve_c;

#define DISTSCAN_DEFINE(name)                                                                   \
  int distscan_##name(const void* in, MPI_Datatype in_type, void* out, MPI_Datatype out_type,   \
                      int64_t count, MPI_Op op, const void* init, void* total, MPI_Comm comm) { \
    return serve_c(procedure::name, in, in_type, out, out_type, count, op, init, total, comm,   \
                   nullptr);                                                                    \
  }                                                                                             \
  int distscan_##name##_with(const void* in, MPI_Datatype in_type, void* out,                   \
                             MPI_Datatype out_type, int64_t count, MPI_Op op, const void* init, \
                             void* total, MPI_Comm comm, const distscan_options* options) {     \
    return serve_c(procedure::name, in, in_type, out, out_type, count, op, init, total, comm,   \
                   options);                                                                    \
  }

DISTSCAN_DEFINE(inclusive_scan)
DISTSCAN_DEFINE(exclusive_scan)
DISTSCAN_DEFINE(offsets)
DISTSCAN_DEFINE(prefix)

int distscan_reduce(const void* in, MPI_Datatype in_type, void* total, MPI_Datatype total_type,
                    int64_t count, MPI_Op op, const void* init, MPI_Comm comm,
                    const distscan_options* options) {
  return serve_c(procedure::reduce, in, in_type, nullptr, total_type, count, op, init, total, comm,
                 options);
}
