// MPI_MAXLOC and MPI_MINLOC. MPI's own are not associative once a value is NaN.
#include <bit>
#include <cmath>

#include "bindings/c/handles.hpp"
#include "bindings/c/image_operator.hpp"
#include "kernels/tile.hpp"

namespace distscan::bindings {
namespace {

using kernels::load;
using kernels::store;

/// Whether `a` is more extreme than `b`. NaN is the most extreme of all.
template <bool Minimum, class T>
bool exceeds(T a, T b) {
  return !(Minimum ? a >= b : a <= b) && !std::isnan(b);
}

/// Each result is one of the pairs: the most extreme value, then the least index, then the
/// earliest. That is an order, so no cut of the array can change a result.
template <class Value, class Index, bool Minimum>
struct location {
  struct pair {
    Value value;
    Index index;
  };

  static bool beats(const pair& later, const pair& earlier) {
    if (Minimum ? later.value > earlier.value : later.value < earlier.value) [[likely]]
      return false;
    if (std::isnan(earlier.value) && !std::isnan(later.value)) return false;
    return exceeds<Minimum>(later.value, earlier.value) ||
           exceeds<true>(later.index, earlier.index);
  }

  // These two leave the padding alone, which the last element of an array may lack.
  static pair read(const void* array, std::size_t i) {
    const char* element = static_cast<const char*>(array) + i * sizeof(pair);
    return {load<Value>(element), load<Index>(element + offsetof(pair, index))};
  }

  static void write(const pair& best, void* array, std::size_t i) {
    char* element = static_cast<char*>(array) + i * sizeof(pair);
    store(best.value, element);
    store(best.index, element + offsetof(pair, index));
  }

  static void apply(const layout& /*type*/, MPI_Op /*op*/, const char* earlier, char* later,
                    std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      if (!beats(read(later, i), read(earlier, i))) write(read(earlier, i), later, i);
    }
  }

  template <bool Exclusive>
  static pair scan(const void* in, void* out, std::size_t count) {
    pair best = read(in, 0);
    if (!Exclusive) write(best, out, 0);
    for (std::size_t i = 1; i < count; ++i) {
      const pair next = read(in, i);
      if (Exclusive) write(best, out, i);
      if (beats(next, best)) [[unlikely]]
        best = next;
      if (!Exclusive) write(best, out, i);
    }
    return best;
  }

  static std::string local_scan(const layout& /*type*/, MPI_Op /*op*/, const image_block& block) {
    std::string total(sizeof(pair), '\0');
    write((block.exclusive ? scan<true> : scan<false>)(block.in, block.out, block.count),
          total.data(), 0);
    return total;
  }

  // Step 1's results only get better, so the offset replaces some first ones and no others.
  static void add_offset(const layout& /*type*/, MPI_Op /*op*/, const image_block& block,
                         const std::string& image) {
    const pair offset = read(image.data(), 0);
    void* const out = block.out;
    std::size_t end = block.exclusive ? 1 : 0;
    for (std::size_t step = std::bit_floor(block.count); step > 0; step /= 2) {
      if (end + step <= block.count && !beats(read(out, end + step - 1), offset)) end += step;
    }
    for (std::size_t i = 0; i < end; ++i) write(offset, out, i);
  }

  static constexpr image_operator table{apply, local_scan, add_offset};
};

template <bool Minimum>
const image_operator* for_type(MPI_Datatype type) {
  if (type == MPI_DOUBLE_INT) return &location<double, int, Minimum>::table;
  if (type == MPI_FLOAT_INT) return &location<float, int, Minimum>::table;
  if (type == MPI_2INT) return &location<int, int, Minimum>::table;
  if (type == MPI_LONG_INT) return &location<long, int, Minimum>::table;
  if (type == MPI_SHORT_INT) return &location<short, int, Minimum>::table;
  if (type == MPI_LONG_DOUBLE_INT) return &location<long double, int, Minimum>::table;
  // The sizes of Fortran's types depend on how MPI was built.
  const auto half = dtype_of_handle(type == MPI_2INTEGER            ? MPI_INTEGER
                                    : type == MPI_2REAL             ? MPI_REAL
                                    : type == MPI_2DOUBLE_PRECISION ? MPI_DOUBLE_PRECISION
                                                                    : MPI_DATATYPE_NULL);
  if (half == dtype::int32) return &location<int, int, Minimum>::table;
  if (half == dtype::int64) return &location<std::int64_t, std::int64_t, Minimum>::table;
  if (half == dtype::float32) return &location<float, float, Minimum>::table;
  return half == dtype::float64 ? &location<double, double, Minimum>::table : nullptr;
}

}  // namespace

const image_operator* location_operator(MPI_Op op, MPI_Datatype type) {
  if (op == MPI_MINLOC) return for_type<true>(type);
  return op == MPI_MAXLOC ? for_type<false>(type) : nullptr;
}

}  // namespace distscan::bindings
