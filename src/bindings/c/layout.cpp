#include "bindings/c/layout.hpp"

#include <algorithm>
#include <cstring>
#include <string>

namespace distscan::bindings {

layout::layout(MPI_Datatype type, MPI_Comm comm) : type_(type) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  MPI_Aint first = 0;
  MPI_Aint span = 0;
  int size = 0;
  MPI_Type_get_extent(type, &lower, &extent);
  MPI_Type_get_true_extent(type, &first, &span);
  MPI_Type_size(type, &size);
  extent_ = extent;
  if (first >= 0 && first + span <= extent && extent <= span + 256) {
    width_ = extent;  // an array of images is an array of the type
  } else {
    constexpr MPI_Aint alignment = alignof(std::max_align_t);
    start_ = first & -alignment;
    width_ = (first + span - start_ + alignment - 1) & -alignment;
  }
  width_ = std::max<std::size_t>(width_, 1);
  if (size == span) {
    pieces_.push_back({first, static_cast<std::size_t>(size)});
  } else {
    find_pieces(comm);
  }
}

// Packs an image of all ones, and sees where they land when unpacked.
void layout::find_pieces(MPI_Comm comm) {
  int room = 0;
  MPI_Pack_size(1, type_, comm, &room);
  std::string packed(room, '\0');
  std::string image(width_, '\xff');
  int position = 0;
  MPI_Pack(image.data() - start_, 1, type_, packed.data(), room, &position, comm);
  image.assign(width_, '\0');
  position = 0;
  MPI_Unpack(packed.data(), room, &position, image.data() - start_, 1, type_, comm);
  for (std::size_t end = 0, begin = 0; (begin = image.find_first_not_of('\0', end)) < width_;) {
    end = std::min(image.find('\0', begin), width_);
    pieces_.push_back({start_ + static_cast<std::ptrdiff_t>(begin), end - begin});
  }
}

void layout::load(const void* array, std::size_t first, std::size_t count, char* images) const {
  if (is_dense()) {
    std::copy_n(static_cast<const char*>(array) + first * width_, count * width_, images);
    return;
  }
  for (std::size_t i = 0; i < count; ++i, images += width_) {
    const char* element =
        static_cast<const char*>(array) + static_cast<std::ptrdiff_t>(first + i) * extent_;
    for (const auto [start, length] : pieces_)
      std::memcpy(images + (start - start_), element + start, length);
  }
}

void layout::store(const char* images, void* array, std::size_t first, std::size_t count) const {
  if (is_dense()) {
    std::copy_n(images, count * width_, static_cast<char*>(array) + first * width_);
    return;
  }
  for (std::size_t i = 0; i < count; ++i, images += width_) {
    char* element = static_cast<char*>(array) + static_cast<std::ptrdiff_t>(first + i) * extent_;
    for (const auto [start, length] : pieces_)
      std::memcpy(element + start, images + (start - start_), length);
  }
}

void layout::apply(MPI_Op op, const char* earlier, char* later, std::size_t count) const {
  const std::size_t batch = static_cast<std::ptrdiff_t>(width_) == extent_ ? 1 << 20 : 1;
  for (std::size_t done = 0; done < count; done += batch) {
    const std::ptrdiff_t at = static_cast<std::ptrdiff_t>(done * width_) - start_;
    MPI_Reduce_local(earlier + at, later + at, static_cast<int>(std::min(batch, count - done)),
                     type_, op);
  }
}

}  // namespace distscan::bindings
