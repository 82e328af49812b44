// MPI_MAXLOC and MPI_MINLOC. MPI's own are not associative once a value is NaN.
#include <bit>
#include <cmath>

#include "bindings/c/handles.hpp"
#include "bindings/c/object_operators.hpp"

namespace distscan::bindings {
namespace {

/// Whether `a` is more extreme than `b`. NaN is the most extreme of all.
template <bool Minimum, class T>
bool exceeds(T a, T b) {
  return !(Minimum ? a >= b : a <= b) && !std::isnan(b);
}

/// Each result is one of the pairs: the most extreme value, then the least index, then the
/// earliest. That is an order, so no cut of the array can change a result.
template <class Value, class Index, bool Minimum>
struct location final : object_operator {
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
    pair found;
    std::memcpy(&found.value, element, sizeof(Value));
    std::memcpy(&found.index, element + offsetof(pair, index), sizeof(Index));
    return found;
  }

  static void write(const pair best, void* array, std::size_t i) {
    char* element = static_cast<char*>(array) + i * sizeof(pair);
    std::memcpy(element, &best.value, sizeof(Value));
    std::memcpy(element + offsetof(pair, index), &best.index, sizeof(Index));
  }

  bool has_holes() const override { return false; }

  void load(const void* array, std::size_t first, std::size_t count, char* images) const override {
    for (std::size_t i = 0; i < count; ++i) write(read(array, first + i), images, i);
  }

  void store(const char* images, void* array, std::size_t first, std::size_t count) const override {
    for (std::size_t i = 0; i < count; ++i) write(read(images, i), array, first + i);
  }

  void apply(const char* earlier, char* later, std::size_t count) const override {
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

  void local_scan(const void* in, void* out, std::size_t count, bool exclusive,
                  char* total) const override {
    write((exclusive ? scan<true> : scan<false>)(in, out, count), total, 0);
  }

  // Step 1's results only get better, so the offset replaces some first ones and no others.
  void add_offset(void* out, std::size_t count, bool exclusive, const char* image) const override {
    const pair offset = read(image, 0);
    std::size_t end = exclusive ? 1 : 0;
    for (std::size_t step = std::bit_floor(count); step > 0; step /= 2) {
      if (end + step <= count && !beats(read(out, end + step - 1), offset)) end += step;
    }
    for (std::size_t i = 0; i < end; ++i) write(offset, out, i);
  }

  static mpi_objects objects() {
    static const auto* const instance = new location;  // it must outlive a scan that runs at exit
    constexpr std::uint32_t tag = 1000 * (Minimum ? 1 : 2) +
                                  20 * static_cast<int>(dtype_of<Value>) +
                                  static_cast<int>(dtype_of<Index>);
    return {{.size = sizeof(pair), .tag = tag, .op = instance}, sizeof(pair)};
  }
};

template <bool Minimum>
mpi_objects for_type(MPI_Datatype type) {
  if (type == MPI_DOUBLE_INT) return location<double, int, Minimum>::objects();
  if (type == MPI_FLOAT_INT) return location<float, int, Minimum>::objects();
  if (type == MPI_2INT) return location<int, int, Minimum>::objects();
  if (type == MPI_LONG_INT) return location<long, int, Minimum>::objects();
  if (type == MPI_SHORT_INT) return location<short, int, Minimum>::objects();
  if (type == MPI_LONG_DOUBLE_INT) return location<long double, int, Minimum>::objects();
  // The sizes of Fortran's types depend on how MPI was built.
  const auto half = dtype_of_handle(type == MPI_2INTEGER            ? MPI_INTEGER
                                    : type == MPI_2REAL             ? MPI_REAL
                                    : type == MPI_2DOUBLE_PRECISION ? MPI_DOUBLE_PRECISION
                                                                    : MPI_DATATYPE_NULL);
  if (half == dtype::int32) return location<int, int, Minimum>::objects();
  if (half == dtype::int64) return location<std::int64_t, std::int64_t, Minimum>::objects();
  if (half == dtype::float32) return location<float, float, Minimum>::objects();
  return half == dtype::float64 ? location<double, double, Minimum>::objects() : mpi_objects{};
}

}  // namespace

mpi_objects location_operator(MPI_Op op, MPI_Datatype type) {
  if (op == MPI_MINLOC) return for_type<true>(type);
  return op == MPI_MAXLOC ? for_type<false>(type) : mpi_objects{};
}

}  // namespace distscan::bindings
