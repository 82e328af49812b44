// The procedures of the Fortran module. Descriptors give each argument's type and size.
#include <ISO_Fortran_binding.h>

#include <cstdio>

#include "bindings/request.hpp"
#include "distscan/distscan.h"

namespace distscan::bindings {
namespace {

using argument = const CFI_cdesc_t*;  // null if absent

MPI_Datatype type_of(argument array) {
  switch (array->type) {
    case CFI_type_int8_t: return MPI_INTEGER1;
    case CFI_type_int16_t: return MPI_INTEGER2;
    case CFI_type_int32_t: return MPI_INTEGER;
    case CFI_type_int64_t: return MPI_INTEGER8;
    case CFI_type_float: return MPI_REAL;
    case CFI_type_double: return MPI_DOUBLE_PRECISION;
    case CFI_type_long_double: return MPI_LONG_DOUBLE;
    case CFI_type_float_Complex: return MPI_COMPLEX;
    case CFI_type_double_Complex: return MPI_DOUBLE_COMPLEX;
    case CFI_type_long_double_Complex: return MPI_C_LONG_DOUBLE_COMPLEX;
    case CFI_type_Logical + (1 << CFI_type_kind_shift): return MPI_C_BOOL;
    case CFI_type_Logical + (4 << CFI_type_kind_shift): return MPI_LOGICAL;
    default: return MPI_DATATYPE_NULL;
  }
}

// Negative for an assumed-size array.
std::int64_t count_of(argument array) {
  std::int64_t count = 1;
  for (int axis = 0; axis < array->rank; ++axis) {
    if (array->dim[axis].extent < 0)
      return axis == array->rank - 1 && array->dim[axis].extent == -1 ? -1 : 0;
    count *= array->dim[axis].extent;
  }
  return count;
}

// An argument's elements side by side: where they lie, or in a copy if there are gaps.
class packed {
 public:
  explicit packed(argument array) : array_(array) {
    if (array == nullptr || count_of(array) <= 0) return;
    auto step = static_cast<CFI_index_t>(array->elem_len);
    bool has_gaps = false;
    for (int axis = 0; axis < array->rank; step *= array->dim[axis++].extent) {
      has_gaps |= array->dim[axis].extent > 1 && array->dim[axis].sm != step;
    }
    if (has_gaps) for_each_element([&](char* element) { copy_.append(element, array->elem_len); });
  }

  void* data() {
    return !copy_.empty() ? copy_.data() : array_ != nullptr ? array_->base_addr : nullptr;
  }

  void write_back() const {
    if (copy_.empty()) return;
    std::size_t done = 0;
    for_each_element([&](char* element) { done += copy_.copy(element, array_->elem_len, done); });
  }

 private:
  template <class Visit>
  void for_each_element(const Visit& visit) const {
    walk(static_cast<char*>(array_->base_addr), array_->rank - 1, visit);
  }

  template <class Visit>
  void walk(char* first, int axis, const Visit& visit) const {
    if (axis < 0) return visit(first);
    for (CFI_index_t i = 0; i < array_->dim[axis].extent; ++i)
      walk(first + i * array_->dim[axis].sm, axis - 1, visit);
  }

  argument array_;
  std::string copy_;
};

const char* flaw_of(procedure what, argument in, argument out, argument init, argument total) {
  const std::int64_t count = count_of(in);
  const std::int64_t lanes = what == procedure::prefix ? count : 1;
  if (count < 0) return "an assumed-size array has no known length";
  if (what == procedure::offsets) {
    if (count_of(out) != count + 1) return "out must have one more element than in";
  } else if (count_of(out) != count) {
    return "out must have as many elements as in";
  }
  if (init != nullptr && init->rank > 0 && count_of(init) != lanes)
    return "init has the wrong size";
  if (total != nullptr && count_of(total) != lanes) return "total has the wrong size";
  if (total != nullptr && total->type != out->type)
    return "total must have the type and kind of out";
  return nullptr;
}

void serve_fortran(procedure what, const MPI_Fint* comm, argument in, argument out,
                   const MPI_Fint* op, argument init, argument total, int* ierr) noexcept {
  packed input(out != nullptr ? in : nullptr);
  if (out == nullptr) out = in;
  packed output(out);
  packed start(init);
  packed sum(total);
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  const bool is_running = started != 0 && ended == 0;  // or else handles cannot be converted
  request call{what,
               (out == in ? output : input).data(),
               type_of(in),
               output.data(),
               type_of(out),
               count_of(in),
               is_running && op != nullptr ? MPI_Op_f2c(*op) : MPI_SUM,
               start.data(),
               sum.data(),
               is_running ? MPI_Comm_f2c(*comm) : MPI_COMM_NULL};
  if (init != nullptr) call.init_type = type_of(init);
  if (init != nullptr && init->rank == 0) call.init_per_lane = false;
  if (const char* flaw = flaw_of(what, in, out, init, total))
    call.failure = detail::fault{errc::invalid_argument, flaw};

  const int code = serve(call);
  output.write_back();
  sum.write_back();
  if (ierr != nullptr) *ierr = code;
  if (ierr != nullptr || code == DISTSCAN_SUCCESS) return;
  std::fprintf(stderr, "%s\n", distscan_last_error());
  if (is_running) MPI_Abort(MPI_COMM_WORLD, code);
  std::exit(code);
}

}  // namespace

// Handles of `mpi` and of `mpi_f08` are both one integer, but Fortran wants a name for each.
#define DISTSCAN_FORTRAN(what, suffix)                                                    \
  extern "C" DISTSCAN_EXPORT void distscan_##what##suffix(                                \
      const MPI_Fint* comm, argument in, argument out, const MPI_Fint* op, argument init, \
      argument total, int* ierr) {                                                        \
    serve_fortran(procedure::what, comm, in, out, op, init, total, ierr);                 \
  }

DISTSCAN_FORTRAN(inclusive_scan, _f)
DISTSCAN_FORTRAN(inclusive_scan, _f08)
DISTSCAN_FORTRAN(exclusive_scan, _f)
DISTSCAN_FORTRAN(exclusive_scan, _f08)
DISTSCAN_FORTRAN(offsets, _f)
DISTSCAN_FORTRAN(offsets, _f08)
DISTSCAN_FORTRAN(prefix, _f)
DISTSCAN_FORTRAN(prefix, _f08)

extern "C" DISTSCAN_EXPORT void distscan_last_error_f(argument message) {
  auto* text = static_cast<char*>(message->base_addr);
  std::fill_n(text, message->elem_len, ' ');
  std::string_view(distscan_last_error()).copy(text, message->elem_len);
}

}  // namespace distscan::bindings
