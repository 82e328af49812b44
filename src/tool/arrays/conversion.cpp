#include "arrays/conversion.hpp"

#include <cmath>

#include "arrays/raw.hpp"
#include "arrays/tiled_copy.hpp"
#include "ranks/appender.hpp"
#include "tables/text_formatter.hpp"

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

/// Each rank reads whole tiles, in parts of up to `budget` elements, and calls `write(part,
/// values)`.
void copy(job& current, array_reader& source, const extents& tile, std::uint64_t budget,
          auto write) {
  const tiling shares{whole(source.layout.shape), tile};
  std::vector<char> values(std::min(budget, volume(tile)) * size_of(source.layout.type));
  for (std::uint64_t first = 0; first < shares.size(); first += current.ranks.size()) {
    current.report.advance("converting", first, shares.size());
    current.ranks.together([&] {
      if (first + current.ranks.rank() >= shares.size()) return;
      const box share = shares[first + current.ranks.rank()];
      const tiling parts{share, fit_tile(share.count, budget)};
      for (std::uint64_t index = 0; index < parts.size(); ++index) {
        source.read(parts[index], values.data());
        write(parts[index], values.data());
      }
    });
  }
}

std::uint64_t elements_in_block(const job& current, dtype type) {
  return divide_up(current.block_size(), size_of(type));
}

}  // namespace

array_writer open_writer(job& current, array_layout layout) {
  if (!current.asked.array.dataset.empty()) layout.name = current.asked.array.dataset;
  const format& kind = *current.asked.output_format;
  const file& output = current.files.output();
  const std::uint64_t header_size = current.ranks.led([&] {
    if (kind.check_replaceable != nullptr) kind.check_replaceable(current.files.target(), layout);
    return kind.write_header(output, layout);
  });
  return {output, header_size, std::move(layout)};
}

// Tiles of many chunks are wide, so that the scan can read them in long runs. There must still be
// enough of them for all ranks.
std::unique_ptr<array_reader> unchunk(job& current, array_reader& source, const file& spool) {
  const array_layout& layout = source.layout;
  const std::uint64_t block = elements_in_block(current, layout.type);
  const std::uint64_t most =
      std::max(block, std::min(16 * block, (std::uint64_t{16} << 20) / size_of(layout.type)));
  const std::uint64_t budget =
      std::clamp(volume(layout.shape) / (4 * current.ranks.size()), block, most);
  const extents tile = fit_tile(layout.shape, budget, source.chunk);
  auto copied = std::make_unique<tiled_copy>(spool, layout, tile);
  copy(current, source, tile, budget,
       [&](const box& part, const char* values) { copied->write(part, values); });
  current.files.publish(spool);
  return copied;
}

std::unique_ptr<array_reader> transpose(job& current, array_reader& source, const file& spool) {
  const extents& shape = source.layout.shape;
  const dtype type = source.layout.type;
  const std::uint64_t budget = elements_in_block(current, type);
  const array_writer target{spool, 0, {type, reversed(shape), false, source.layout.name}};
  // A transposed tile needs long runs in both orders.
  const extents tile =
      fit_tile(shape, budget, reversed(fit_tile(reversed(shape), std::sqrt(budget))));
  std::vector<char> turned(budget * size_of(type));
  copy(current, source, tile, budget, [&](const box& part, const char* values) {
    visit_type(type, [&]<class T>(std::type_identity<T>) {
      turn(part.count, reinterpret_cast<const T*>(values), reinterpret_cast<T*>(turned.data()));
    });
    target.write({reversed(part.start), reversed(part.count)}, turned.data());
  });
  current.files.publish(spool);
  return open_raw(spool, {type}, target.layout);
}

void deliver(job& current, const file& spool, const array_layout& layout) {
  current.files.publish(spool);
  const array_writer target = open_writer(current, layout);
  const std::uint64_t budget = elements_in_block(current, layout.type);
  copy(current, *open_raw(spool, {layout.type}, layout), fit_tile(layout.shape, budget), budget,
       [&](const box& part, const char* values) { target.write(part, values); });
}

void print(job& current, const file& spool, const file* states, const array_layout& layout) {
  current.files.publish(spool);
  if (states != nullptr) current.files.publish(*states);
  const std::size_t size = size_of(layout.type);
  const std::uint64_t count = volume(layout.shape);
  const std::uint64_t per_line = count > std::ranges::max(layout.shape) ? layout.shape.back() : 1;
  const std::uint64_t block = divide_up(current.block_size(), std::max<std::size_t>(size, 8));
  text_formatter formatter(delimiter_for(current.asked.output, blanks));
  std::vector<char> values(block * size);
  std::vector<cell_state> of_values(states != nullptr ? block : 0);
  appender output(current, current.files.output());
  for (std::uint64_t done = 0; done < count; done += block * current.ranks.size()) {
    current.report.advance("printing", done, count);
    const std::uint64_t first = std::min(done + block * current.ranks.rank(), count);
    const std::uint64_t mine = std::min(block, count - first);
    current.ranks.together([&] {
      spool.read(first * size, values.data(), mine * size);
      if (states != nullptr) states->read(first, of_values.data(), mine);
    });
    output.append(
        formatter.array({{layout.type}, values.data()}, of_values, mine, first, per_line));
  }
  current.ranks.agree();
  current.report.advance("printing", count, count);
}

}  // namespace distscan::tool
