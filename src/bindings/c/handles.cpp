#include "bindings/c/handles.hpp"

#include <algorithm>
#include <initializer_list>

namespace distscan::bindings {
namespace {

enum class family : std::uint8_t { none, boolean, signed_integer, unsigned_integer, real, complex };

template <class Handle>
bool is_among(Handle handle, std::initializer_list<Handle> handles) {
  return std::find(handles.begin(), handles.end(), handle) != handles.end();
}

// These types are optional, and Open MPI declares them only if it was built with Fortran.
family family_of_optional([[maybe_unused]] MPI_Datatype type) {
#ifdef MPI_INTEGER8
  if (is_among(type, {MPI_INTEGER8, MPI_INTEGER4, MPI_INTEGER2, MPI_INTEGER1})) {
    return family::signed_integer;
  }
#endif
#ifdef MPI_REAL8
  if (is_among(type, {MPI_REAL4, MPI_REAL8})) return family::real;
  if (is_among(type, {MPI_COMPLEX8, MPI_COMPLEX16})) return family::complex;
#endif
  return family::none;
}

int combiner_of(MPI_Datatype type) {
  int combiner = 0;
#if MPI_VERSION >= 4  // the older function aborts on a type that was made with large counts
  MPI_Count unused = 0;
  MPI_Type_get_envelope_c(type, &unused, &unused, &unused, &unused, &combiner);
#else
  int unused = 0;
  MPI_Type_get_envelope(type, &unused, &unused, &unused, &combiner);
#endif
  return combiner;
}

family family_of(MPI_Datatype type) {
  if (is_among(type, {MPI_INT, MPI_INT64_T, MPI_LONG, MPI_INT32_T, MPI_LONG_LONG, MPI_INTEGER,
                      MPI_SHORT, MPI_INT16_T, MPI_INT8_T, MPI_SIGNED_CHAR, MPI_AINT, MPI_OFFSET,
                      MPI_COUNT, MPI_LOGICAL})) {
    return family::signed_integer;
  }
  if (is_among(type, {MPI_DOUBLE, MPI_FLOAT, MPI_REAL, MPI_DOUBLE_PRECISION})) return family::real;
  if (const family kind = family_of_optional(type); kind != family::none) return kind;
  if (is_among(type, {MPI_UNSIGNED, MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UNSIGNED_SHORT,
                      MPI_UNSIGNED_CHAR, MPI_UINT64_T, MPI_UINT32_T, MPI_UINT16_T, MPI_UINT8_T,
                      MPI_BYTE})) {
    return family::unsigned_integer;
  }
  if (is_among(type,
               {MPI_C_DOUBLE_COMPLEX, MPI_C_FLOAT_COMPLEX, MPI_C_COMPLEX, MPI_CXX_DOUBLE_COMPLEX,
                MPI_CXX_FLOAT_COMPLEX, MPI_COMPLEX, MPI_DOUBLE_COMPLEX})) {
    return family::complex;
  }
  if (is_among(type, {MPI_C_BOOL, MPI_CXX_BOOL})) return family::boolean;
  if (type == MPI_CHAR)
    return std::is_signed_v<char> ? family::signed_integer : family::unsigned_integer;

  const int combiner = combiner_of(type);
  if (combiner == MPI_COMBINER_F90_INTEGER) return family::signed_integer;
  if (combiner == MPI_COMBINER_F90_REAL) return family::real;
  return combiner == MPI_COMBINER_F90_COMPLEX ? family::complex : family::none;
}

}  // namespace

std::optional<dtype> dtype_of_handle(MPI_Datatype type) {
  if (type == MPI_DATATYPE_NULL) return std::nullopt;  // as are the types that this MPI lacks
  if (type == MPI_LONG_DOUBLE) return dtype::long_double;
  if (is_among(type, {MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX})) {
    return dtype::complex_long_double;
  }
  const family kind = family_of(type);
  int size = 0;
  MPI_Type_size(type, &size);
  // Fortran's types have size 0 in an Open MPI that was built without Fortran.
  if (kind == family::none || size <= 0 || size > (kind == family::complex ? 16 : 8)) {
    return std::nullopt;
  }
  if (kind == family::boolean) return dtype::boolean;
  if (kind == family::real) return size == 4 ? dtype::float32 : dtype::float64;
  if (kind == family::complex) return size == 8 ? dtype::complex64 : dtype::complex128;
  return integer_type(kind == family::signed_integer, size);
}

std::optional<predefined_operator> operator_of_handle(MPI_Op op) {
  if (op == MPI_SUM) return {{operation::plus, false}};
  if (op == MPI_PROD) return {{operation::multiplies, false}};
  if (op == MPI_MIN) return {{operation::minimum, false}};
  if (op == MPI_MAX) return {{operation::maximum, false}};
  if (op == MPI_BAND || op == MPI_LAND) return {{operation::bit_and, op == MPI_LAND}};
  if (op == MPI_BOR || op == MPI_LOR) return {{operation::bit_or, op == MPI_LOR}};
  if (op == MPI_BXOR || op == MPI_LXOR) return {{operation::bit_xor, op == MPI_LXOR}};
  return std::nullopt;
}

bool holds_truth_values(MPI_Datatype type) {
  return is_among(type, {MPI_LOGICAL, MPI_C_BOOL, MPI_CXX_BOOL});
}

bool is_user_operator(MPI_Op op) {
  return !operator_of_handle(op) &&
         !is_among(op, {MPI_OP_NULL, MPI_REPLACE, MPI_NO_OP, MPI_MAXLOC, MPI_MINLOC});
}

}  // namespace distscan::bindings
