// Operators from MPI_Op_create. They see only copies of the elements, a batch at a time.
#include <algorithm>

#include "bindings/c/layout.hpp"
#include "bindings/c/object_operators.hpp"

namespace distscan::bindings {
namespace {

class created_operator final : public object_operator {
 public:
  created_operator(MPI_Op op, MPI_Datatype datatype, MPI_Comm comm)
      : type(datatype, comm),
        op_(op),
        width_(type.width()),
        batch_(1 + 8192 / width_),
        room_(std::make_unique_for_overwrite<char[]>(2 * batch_ * width_)) {}

  bool has_holes() const override { return !type.is_dense(); }

  void load(const void* array, std::size_t first, std::size_t count, char* images) const override {
    type.load(array, first, count, images);
  }
  void store(const char* images, void* array, std::size_t first, std::size_t count) const override {
    type.store(images, array, first, count);
  }
  void apply(const char* earlier, char* later, std::size_t count) const override {
    type.apply(op_, earlier, later, count);
  }

  void local_scan(const void* in, void* out, std::size_t count, bool exclusive,
                  char* total) const override {
    char* const sums = room_.get();  // the sum so far, then the batch
    char* const batch = sums + width_;
    for (std::size_t first = 0; first < count; first += batch_) {
      const std::size_t length = std::min(batch_, count - first);
      const std::size_t skip = first == 0 ? 1 : 0;  // nothing comes before the first element
      load(in, first, length, batch);
      for (std::size_t i = skip; i < length; ++i) apply(sums + i * width_, batch + i * width_, 1);
      exclusive ? store(sums + skip * width_, out, first + skip, length - skip)
                : store(batch, out, first, length);
      std::copy_n(sums + length * width_, width_, sums);
    }
    std::copy_n(sums, width_, total);
  }

  void add_offset(void* out, std::size_t count, bool exclusive, const char* offset) const override {
    char* const offsets = room_.get();
    char* const batch = offsets + batch_ * width_;
    for (std::size_t i = 0; i < std::min(batch_, count); ++i)
      std::copy_n(offset, width_, offsets + i * width_);
    if (exclusive) store(offset, out, 0, 1);
    for (std::size_t first = exclusive ? 1 : 0; first < count; first += batch_) {
      const std::size_t length = std::min(batch_, count - first);
      load(out, first, length, batch);
      apply(offsets, batch, length);
      store(batch, out, first, length);
    }
  }

  const layout type;

 private:
  MPI_Op op_;
  std::size_t width_, batch_;
  std::unique_ptr<char[]> room_;
};

}  // namespace

mpi_objects user_operator(MPI_Op op, MPI_Datatype type, MPI_Comm comm) {
#ifdef OPEN_MPI
  // Its MPI_Reduce_local crashes in a program that has only a session.
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0)
    throw error(errc::unsupported,
                "Open MPI can apply an operator from MPI_Op_create only after MPI_Init");
#endif
  auto made = std::make_unique<created_operator>(op, type, comm);
  const object_arithmetic arithmetic{.size = made->type.width(), .tag = 1, .op = made.get()};
  return {arithmetic, static_cast<std::size_t>(std::abs(made->type.extent())), std::move(made)};
}

}  // namespace distscan::bindings
