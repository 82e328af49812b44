#include "arrays/staging.hpp"

#include <cmath>

namespace distscan::tool {
namespace {

/// Reverses the order of the dimensions.
template <class T>
void turn(const extents& shape, const T* from, T* to) {
  const std::size_t row_length = shape.back();
  const std::size_t rows = volume(shape) / row_length;
  for (std::size_t row = 0; row < rows; ++row) {
    std::size_t place = 0;
    for (std::size_t d = shape.size() - 1, rest = row; d-- > 0; rest /= shape[d]) {
      place = place * shape[d] + rest % shape[d];
    }
    for (std::size_t step = 0; step < row_length; ++step) to[place + step * rows] = *from++;
  }
}

}  // namespace

staged_copy::staged_copy(const job& current, const file& spool, std::uint64_t start,
                         array_layout layout, const extents& chunk, std::size_t files)
    : spool_(spool),
      start_(start),
      layout_(std::move(layout)),
      turns_(chunk.empty()),
      budget_(divide_up(current.block_size(), size_of(layout_.type))) {
  if (turns_) {
    // A transposed tile needs long runs in both orders.
    const extents source = reversed(layout_.shape);
    shares_ = {whole(source), fit_tile(source, budget_,
                                       reversed(fit_tile(layout_.shape, static_cast<std::uint64_t>(
                                                                            std::sqrt(budget_)))))};
    return;
  }
  // Tiles of many chunks are wide, so that the scan can read them in long runs. There must still be
  // enough of them for all ranks.
  const std::uint64_t most =
      std::max(budget_, std::min(16 * budget_, (std::uint64_t{16} << 20) / size_of(layout_.type)));
  budget_ =
      std::clamp(volume(layout_.shape) / divide_up(4 * current.ranks.size(), files), budget_, most);
  shares_ = {whole(layout_.shape), fit_tile(layout_.shape, budget_, chunk)};
}

void staged_copy::make(array_reader& source, std::uint64_t share) const {
  const box own = shares_[share];
  const tiling parts{own, fit_tile(own.count, budget_)};
  const std::size_t bytes = volume(parts.tile) * size_of(layout_.type);
  const auto values = std::make_unique_for_overwrite<char[]>(bytes),
             turned = std::make_unique_for_overwrite<char[]>(turns_ ? bytes : 0);
  const std::unique_ptr<tiled_copy> copy = open();
  for (std::uint64_t index = 0; index < parts.size(); ++index) {
    const box part = parts[index];
    source.read(part, values.get());
    if (!turns_) {
      copy->write(part, values.get());
      continue;
    }
    visit_type(layout_.type, [&]<class T>(std::type_identity<T>) {
      turn(part.count, reinterpret_cast<const T*>(values.get()),
           reinterpret_cast<T*>(turned.get()));
    });
    copy->write({reversed(part.start), reversed(part.count)}, turned.get());
  }
}

std::unique_ptr<tiled_copy> staged_copy::open() const {
  return std::make_unique<tiled_copy>(
      spool_, start_, layout_,
      turns_ ? fit_tile(layout_.shape, volume(layout_.shape)) : shares_.tile);
}

}  // namespace distscan::tool
