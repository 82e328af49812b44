// The C interface. It turns MPI's handles into a spec and buffers for `dynamic_scan`.
#include <array>

#include "bindings/c/handles.hpp"
#include "bindings/c/mpi_call.hpp"
#include "bindings/c/object_operators.hpp"
#include "distscan/distscan.h"

namespace distscan::bindings {
namespace {

static_assert(DISTSCAN_ERR_INVALID_ARGUMENT == static_cast<int>(errc::invalid_argument) &&
              DISTSCAN_ERR_MPI == static_cast<int>(errc::mpi));

thread_local std::array<char, 512> last_error{};

void require(bool holds, errc code, const char* cause) {
  if (!holds) throw error(code, cause);
}

scan_shape shape_of(const mpi_call& call) {
  switch (call.what) {
    case procedure::inclusive_scan: return shapes::flat{scan_kind::inclusive};
    case procedure::exclusive_scan: return shapes::flat{scan_kind::exclusive};
    case procedure::offsets: return shapes::offsets{};
    default: return shapes::rank_vector{static_cast<std::size_t>(call.in.count)};
  }
}

// `kind_of(type)` gives elements of an MPI type, which do not lie anywhere yet.
template <class KindOf>
void fill(scan_buffers& buffers, const mpi_call& call, KindOf kind_of) {
  const elements output = kind_of(call.out.type);
  const auto describe = [&](const mpi_buffer& given, elements& array) {
    require(given.data != MPI_IN_PLACE, errc::invalid_argument,
            "only the input may be MPI_IN_PLACE");
    array = given.type == call.out.type ? output : kind_of(given.type);
    array.data = const_cast<void*>(given.data);
    array.count = static_cast<std::size_t>(given.count);
  };
  describe(call.in, buffers.in);
  describe(call.out, buffers.out);
  if (call.init.data != nullptr) describe(call.init, buffers.init);
  if (call.total.data != nullptr) describe(call.total, buffers.total);
}

number_arithmetic describe_numbers(const mpi_call& call, predefined_operator op,
                                   scan_buffers& buffers) {
  fill(buffers, call, [](MPI_Datatype type) {
    const std::optional<dtype> number = dtype_of_handle(type);
    require(
        number.has_value(), errc::unsupported,
        "a predefined operator needs predefined numeric datatypes, short of quadruple precision");
    // Fortran compilers differ in the number that stands for true.
    return elements{.type = *number, .are_truths = type == MPI_LOGICAL};
  });
  require(op.is_logical || !holds_truth_values(call.out.type), errc::unsupported,
          "a logical output needs MPI_LAND, MPI_LOR or MPI_LXOR; to count, use an integer output");
  return {op.op, buffers.out.type, op.is_logical};
}

mpi_objects describe_objects(const mpi_call& call, scan_buffers& buffers) {
  mpi_objects objects;
  if (call.out.type != MPI_DATATYPE_NULL) {
    objects = is_user_operator(call.op) ? user_operator(call.op, call.out.type, call.comm)
                                        : location_operator(call.op, call.out.type);
  }
  require(objects.arithmetic.op != nullptr, errc::unsupported,
          "this operator cannot scan this datatype");
  fill(buffers, call, [&](MPI_Datatype type) {
    require(type == call.out.type, errc::unsupported,
            "this operator needs one datatype for the input, the output and init");
    return elements{
        .stride = static_cast<std::uint32_t>(objects.stride <= UINT32_MAX ? objects.stride : 0)};
  });
  return objects;
}

void serve_or_throw(const mpi_call& call) {
  prepare(call.comm);
  scan_spec spec{{}, shape_of(call)};
  scan_buffers buffers;
  mpi_objects objects;
  try {
    if (call.flaw) std::rethrow_exception(call.flaw);
    require(call.in.count >= 0, errc::invalid_argument, "count is negative");
    if (const auto op = operator_of_handle(call.op)) {
      spec.arithmetic = describe_numbers(call, *op, buffers);
    } else {
      objects = describe_objects(call, buffers);
      spec.arithmetic = objects.arithmetic;
    }
  } catch (...) {
    buffers.flaw = std::current_exception();
  }
  dynamic_scan(call.comm, spec, buffers);
}

int remember(std::string_view message, errc code) {
  if (message.ends_with(advice_to_wrap)) message.remove_suffix(advice_to_wrap.size());
  last_error[message.copy(last_error.data(), last_error.size() - 1)] = '\0';
  return static_cast<int>(code);
}

int serve_c(procedure what, const void* in, MPI_Datatype in_type, void* out, MPI_Datatype out_type,
            int64_t count, MPI_Op op, const void* init, void* total, MPI_Comm comm) {
  if (in == MPI_IN_PLACE) {
    in = out;
    if (in_type == MPI_DATATYPE_NULL) in_type = out_type;
  }
  const std::int64_t totals = what == procedure::prefix ? count : 1;
  return serve({what,
                {in, in_type, count},
                {out, out_type, count + (what == procedure::offsets ? 1 : 0)},
                {init, out_type, totals},
                {total, out_type, totals},
                op,
                comm});
}

}  // namespace

int serve(const mpi_call& call) noexcept {
  try {
    serve_or_throw(call);
    return DISTSCAN_SUCCESS;
  } catch (const error& failure) {
    return remember(failure.what(), failure.code());
  } catch (const std::exception& failure) {
    return remember(failure.what(), errc::exception);
  }
}

}  // namespace distscan::bindings

using distscan::bindings::procedure;
using distscan::bindings::serve_c;

int distscan_inclusive_scan(const void* in, MPI_Datatype in_type, void* out, MPI_Datatype out_type,
                            int64_t count, MPI_Op op, const void* init, void* total,
                            MPI_Comm comm) {
  return serve_c(procedure::inclusive_scan, in, in_type, out, out_type, count, op, init, total,
                 comm);
}

int distscan_exclusive_scan(const void* in, MPI_Datatype in_type, void* out, MPI_Datatype out_type,
                            int64_t count, MPI_Op op, const void* init, void* total,
                            MPI_Comm comm) {
  return serve_c(procedure::exclusive_scan, in, in_type, out, out_type, count, op, init, total,
                 comm);
}

int distscan_offsets(const void* in, MPI_Datatype in_type, void* out, MPI_Datatype out_type,
                     int64_t count, MPI_Op op, const void* init, void* total, MPI_Comm comm) {
  return serve_c(procedure::offsets, in, in_type, out, out_type, count, op, init, total, comm);
}

int distscan_prefix(const void* in, MPI_Datatype in_type, void* out, MPI_Datatype out_type,
                    int64_t count, MPI_Op op, const void* init, void* total, MPI_Comm comm) {
  return serve_c(procedure::prefix, in, in_type, out, out_type, count, op, init, total, comm);
}

const char* distscan_last_error() { return distscan::bindings::last_error.data(); }
