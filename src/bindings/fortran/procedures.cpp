// The procedures of the Fortran module. Descriptors give each argument's type and size.
#include <ISO_Fortran_binding.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "bindings/c/mpi_call.hpp"
#include "distscan/distscan.h"
#include "distscan/error.hpp"

// Fortran's MPI_IN_PLACE is a variable, which MPI gives C no portable way to find. These are its
// homes in Open MPI, in MPICH's `mpi_f08`, and in MPICH's `mpi`, where it follows MPI_BOTTOM.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::weak]] DISTSCAN_EXPORT MPI_Fint mpi_fortran_in_place_, MPIR_F08_MPI_IN_PLACE,
    mpipriv1_[2];
// NOLINTEND(readability-identifier-naming)

namespace distscan::bindings {
namespace {

using argument = const CFI_cdesc_t*;  // null if absent

constexpr CFI_type_t c_bool_type = CFI_type_Logical + (1 << CFI_type_kind_shift);
constexpr CFI_type_t logical_type = CFI_type_Logical + (4 << CFI_type_kind_shift);

bool is_in_place(argument array) {
  if (array == nullptr || array->rank > 0) return false;
  const auto address = [](const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
  };
  const std::uintptr_t at = address(array->base_addr);
  return at == address(&mpi_fortran_in_place_) || at == address(&MPIR_F08_MPI_IN_PLACE) ||
         at == address(mpipriv1_) + sizeof(MPI_Fint);
}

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
    case c_bool_type: return MPI_C_BOOL;
    case logical_type: return MPI_LOGICAL;
    default: return MPI_DATATYPE_NULL;
  }
}

// gfortran gives an empty section such as a(5:3) a negative extent.
std::int64_t count_of(argument array) {
  std::int64_t count = 1;
  for (int axis = 0; axis < array->rank; ++axis) {
    count *= std::max<std::int64_t>(array->dim[axis].extent, 0);
  }
  return count;
}

bool may_be_assumed_size(argument array) {
  return array->rank > 0 && array->dim[array->rank - 1].extent == -1;
}

// An argument's elements side by side: where they lie, or in a copy if there are gaps.
class packed {
 public:
  mpi_buffer pack(argument array) {
    array_ = array;
    auto step = static_cast<CFI_index_t>(array->elem_len);
    bool has_gaps = false;
    for (int axis = 0; axis < array->rank; step *= array->dim[axis++].extent) {
      has_gaps |= array->dim[axis].extent > 1 && array->dim[axis].sm != step;
    }
    if (has_gaps && count_of(array) > 0) {
      copy_.reserve(count_of(array) * array->elem_len);
      for_each_element([&](char* element) { copy_.append(element, array->elem_len); });
    }
    return {copy_.empty() ? array->base_addr : copy_.data(), type_of(array), count_of(array)};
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

  argument array_ = nullptr;
  std::string copy_;
};

// `out` is `in` if the caller left it out.
void check_in_place(argument in, argument out, argument init, argument total) {
  if (is_in_place(out) || is_in_place(init) || is_in_place(total)) {
    throw error(errc::invalid_argument, "only the input may be MPI_IN_PLACE, and it needs out");
  }
  if (is_in_place(in) && may_be_assumed_size(out)) {
    throw error(
        errc::invalid_argument,
        "out may be an assumed-size array, which has no known length; pass it as in instead");
  }
}

// Whether handles can be converted. Before MPI_Init, the only ones are those of an MPI session.
// Open MPI aborts on its three predefined communicators, whose handles are 0, 1 and 2.
bool is_running(MPI_Fint comm) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return ended == 0 && (started != 0 || comm < 0 || comm > 2);
}

void serve_fortran(procedure what, const MPI_Fint* comm, argument in, argument out,
                   const MPI_Fint* op, argument init, argument total, int* ierr) noexcept {
  if (out == nullptr) out = in;
  const bool has_handles = is_running(*comm);
  mpi_call call{what,
                {},
                {},
                {},
                {},
                has_handles && op != nullptr ? MPI_Op_f2c(*op) : MPI_SUM,
                has_handles ? MPI_Comm_f2c(*comm) : MPI_COMM_WORLD};
  packed input, output, start, sum;
  try {
    check_in_place(in, out, init, total);
    call.out = output.pack(out);
    call.in = in == out || is_in_place(in) ? call.out : input.pack(in);
    if (what == procedure::offsets && is_in_place(in) && call.in.count > 0) --call.in.count;
    if (init != nullptr) call.init = start.pack(init);
    // The library takes one value for all columns, but here only a scalar means that.
    if (what == procedure::prefix && init != nullptr && init->rank > 0 &&
        call.init.count != call.in.count)
      throw error(errc::invalid_argument, "init has the wrong size");
    if (total != nullptr) call.total = sum.pack(total);
    if (total != nullptr && total->type != out->type)
      throw error(errc::invalid_argument, "total must have the type and kind of out");
  } catch (...) {
    call.flaw = std::current_exception();
  }

  const int code = serve(call);
  output.write_back();
  sum.write_back();
  if (ierr != nullptr) *ierr = code;
  if (ierr != nullptr || code == DISTSCAN_SUCCESS) return;
  std::fprintf(stderr, "%s\n", distscan_last_error());
  int started = 0;
  MPI_Initialized(&started);
  if (has_handles && started != 0) MPI_Abort(MPI_COMM_WORLD, code);
  std::exit(code);
}

// A scalar comes without a descriptor, but its procedure knows the type.
class scalar_argument {
 public:
  scalar_argument(void* value, CFI_type_t type) : descriptor_(new(room_.data()) CFI_cdesc_t) {
    descriptor_->base_addr = value;
    descriptor_->type = type;
    descriptor_->rank = 0;
  }
  operator argument() const { return descriptor_; }

 private:
  alignas(
      CFI_cdesc_t) std::array<std::byte, sizeof(CFI_cdesc_t)> room_;  // it ends in an open array
  CFI_cdesc_t* descriptor_;
};

// The types of the scalars, under the names that module.cmake gives them.
constexpr CFI_type_t int8_t_type = CFI_type_int8_t, int16_t_type = CFI_type_int16_t,
                     int32_t_type = CFI_type_int32_t, int64_t_type = CFI_type_int64_t,
                     float_type = CFI_type_float, double_type = CFI_type_double,
                     long_double_type = CFI_type_long_double,
                     float_complex_type = CFI_type_float_Complex,
                     double_complex_type = CFI_type_double_Complex,
                     long_double_complex_type = CFI_type_long_double_Complex;

}  // namespace

// Fortran wants a name for each specific interface. Handles of `mpi` and `mpi_f08` are one integer.
#define DISTSCAN_FORTRAN(name, input)                                                       \
  extern "C" DISTSCAN_EXPORT void name(const MPI_Fint* comm, input, argument out,           \
                                       const MPI_Fint* op, const void* /*keywords_follow*/, \
                                       argument init, argument total, int* ierr)
#define DISTSCAN_FORTRAN_ARRAY(what, handles, rank)                       \
  DISTSCAN_FORTRAN(distscan_##what##_##handles##_##rank, argument in) {   \
    serve_fortran(procedure::what, comm, in, out, op, init, total, ierr); \
  }
#define DISTSCAN_FORTRAN_SCALAR(what, handles, kind)                      \
  DISTSCAN_FORTRAN(distscan_##what##_##handles##_##kind, void* scalar) {  \
    const scalar_argument in(scalar, kind##_type);                        \
    serve_fortran(procedure::what, comm, in, out, op, init, total, ierr); \
  }

#include "procedures.inc"

extern "C" DISTSCAN_EXPORT void distscan_last_error_f(argument message) {
  auto* text = static_cast<char*>(message->base_addr);
  std::fill_n(text, message->elem_len, ' ');
  std::string_view(distscan_last_error()).copy(text, message->elem_len);
}

}  // namespace distscan::bindings
