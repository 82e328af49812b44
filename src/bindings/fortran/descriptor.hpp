// The arguments of the Fortran module, as the compiler's own ISO_Fortran_binding.h describes them.
#pragma once

#include <ISO_Fortran_binding.h>

#include <algorithm>
#include <array>
#include <string>

#include "bindings/c/mpi_call.hpp"

namespace distscan::bindings {

using argument = const CFI_cdesc_t*;  // null if absent

// The standard has no code for the default logical, and gfortran's for C's bool is not C++.
#if defined(CFI_type_Logical)  // gfortran
#undef CFI_type_Bool
#define CFI_type_Bool (CFI_type_Logical + (1 << CFI_type_kind_shift))
inline constexpr CFI_type_t logical_type = CFI_type_Logical + (4 << CFI_type_kind_shift);
#elif defined(CFI_type_bfloat)  // flang
inline constexpr CFI_type_t logical_type = CFI_type_int_least32_t;
#else
inline constexpr CFI_type_t logical_type = CFI_type_other;
#endif

/// Several codes may be equal, and a compiler may use any of them.
inline MPI_Datatype type_of(argument array) {
  const auto is_among = [&](std::initializer_list<int> codes) {
    return std::ranges::contains(codes, array->type);
  };
  const std::size_t size = array->elem_len;
  if (is_among({CFI_type_int32_t, CFI_type_int64_t, CFI_type_int16_t, CFI_type_int8_t, CFI_type_int,
                CFI_type_long, CFI_type_long_long, CFI_type_short, CFI_type_signed_char}))
    return size == 4   ? MPI_INTEGER
           : size == 8 ? MPI_INTEGER8
           : size == 2 ? MPI_INTEGER2
                       : MPI_INTEGER1;
  if (is_among({CFI_type_double})) return MPI_DOUBLE_PRECISION;
  if (is_among({CFI_type_float})) return MPI_REAL;
  if (is_among({CFI_type_float_Complex})) return MPI_COMPLEX;
  if (is_among({CFI_type_double_Complex})) return MPI_DOUBLE_COMPLEX;
  if (is_among({CFI_type_Bool})) return MPI_C_BOOL;
  if (is_among({logical_type}) && logical_type != CFI_type_other) return MPI_LOGICAL;
#ifdef CFI_type_extended_double
  if (is_among({CFI_type_extended_double})) return MPI_LONG_DOUBLE;
  if (is_among({CFI_type_extended_double_Complex})) return MPI_C_LONG_DOUBLE_COMPLEX;
#endif
  if (is_among({CFI_type_long_double})) return MPI_LONG_DOUBLE;
  return is_among({CFI_type_long_double_Complex}) ? MPI_C_LONG_DOUBLE_COMPLEX : MPI_DATATYPE_NULL;
}

/// gfortran gives an empty section such as a(5:3) a negative extent.
inline std::int64_t extent_of(argument array, int axis) {
  return std::max<std::int64_t>(array->dim[axis].extent, 0);
}

inline std::int64_t count_of(argument array) {
  std::int64_t count = 1;
  for (int axis = 0; axis < array->rank; ++axis) count *= extent_of(array, axis);
  return count;
}

/// An argument as the library takes it: where it lies, or else in a copy.
class fortran_array {
 public:
  /// The elements side by side.
  mpi_buffer pack(argument array) {
    require(array->version == CFI_VERSION, "this distscan was built for another Fortran compiler",
            errc::unsupported);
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

  /// With strides, the last dimension first. Only a component of a derived type may need a copy.
  mpi_buffer view(argument array) {
    const auto size = static_cast<CFI_index_t>(array->elem_len);
    for (int axis = 0; axis < array->rank; ++axis) {
      if (array->version != CFI_VERSION || size == 0 || array->dim[axis].sm % size != 0)
        return pack(array);
      strides_[array->rank - 1 - axis] = array->dim[axis].sm / size;
    }
    return {array->base_addr, type_of(array), count_of(array),
            std::span(strides_).first(array->rank)};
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
  std::array<std::ptrdiff_t, CFI_MAX_RANK> strides_;
};

/// A scalar comes without a descriptor, but its procedure knows the type.
class scalar_argument {
 public:
  scalar_argument(void* value, CFI_type_t type, std::size_t size) {
    descriptor_ = new (room_.data()) CFI_cdesc_t;
    descriptor_->base_addr = value;
    descriptor_->elem_len = size;
    descriptor_->version = CFI_VERSION;
    descriptor_->type = type;
    descriptor_->rank = 0;
  }
  operator argument() const { return descriptor_; }

 private:
  using bytes = std::array<std::byte, sizeof(CFI_cdesc_t)>;  // the struct ends in an open array
  alignas(CFI_cdesc_t) bytes room_;
  CFI_cdesc_t* descriptor_;
};

}  // namespace distscan::bindings
