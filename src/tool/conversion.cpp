#include "conversion.hpp"

#include <cmath>

#include "appender.hpp"
#include "formats/hdf5.hpp"
#include "formats/raw.hpp"
#include "formats/text_formatter.hpp"

namespace distscan::tool {
namespace {

/// Reverses the order of the dimensions.
template <class T>
void transpose(const extents& shape, const T* from, T* to) {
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

/// Each rank takes whole chunks, so each is unpacked once.
void copy(job& run, array_reader& source, const array_writer& target, bool transposing) {
  const extents& shape = source.layout.shape;
  const std::size_t size = size_of(source.layout.type);
  const std::uint64_t budget = divide_up(run.block_size(), size);
  // A transposed tile needs long runs in both orders.
  const extents unit =
      transposing ? reversed(fit_tile(reversed(shape), std::sqrt(budget))) : source.chunk;
  const tiling shares{whole(shape), fit_tile(shape, budget, unit)};
  std::vector<char> values(budget * size), turned(transposing ? values.size() : 0);
  for (std::uint64_t first = 0; first < shares.size(); first += run.ranks.size()) {
    run.report.advance("converting", first, shares.size());
    run.ranks.together([&] {
      if (first + run.ranks.rank() >= shares.size()) return;
      const box share = shares[first + run.ranks.rank()];
      const tiling parts{share, fit_tile(share.count, budget)};
      for (std::uint64_t index = 0; index < parts.size(); ++index) {
        const box part = parts[index];
        source.read(part, values.data());
        if (!transposing) {
          target.write(part, values.data());
          continue;
        }
        visit_type(source.layout.type, [&]<class T>(std::type_identity<T>) {
          transpose(part.count, reinterpret_cast<const T*>(values.data()),
                    reinterpret_cast<T*>(turned.data()));
        });
        target.write({reversed(part.start), reversed(part.count)}, turned.data());
      }
    });
  }
}

void print(job& run, const file& spool, const array_layout& layout) {
  const std::size_t size = size_of(layout.type);
  const std::uint64_t count = volume(layout.shape);
  const std::uint64_t per_line = count > std::ranges::max(layout.shape) ? layout.shape.back() : 1;
  const std::uint64_t block = divide_up(run.block_size(), std::max<std::size_t>(size, 8));
  text_formatter formatter(layout.type, delimiter_for(run.asked.output, blanks));
  std::vector<char> values(block * size);
  appender output(run, run.files.output());
  for (std::uint64_t done = 0; done < count; done += block * run.ranks.size()) {
    run.report.advance("printing", done, count);
    const std::uint64_t first = std::min(done + block * run.ranks.rank(), count);
    const std::uint64_t mine = std::min(block, count - first);
    run.ranks.together([&] { spool.read(first * size, values.data(), mine * size); });
    output.append(formatter.array(values.data(), mine, first, per_line));
  }
  run.ranks.agree();
  run.report.advance("printing", count, count);
}

}  // namespace

array_writer open_writer(job& run, array_layout layout) {
  if (!run.asked.dataset.empty()) layout.name = run.asked.dataset;
  const file& output = run.files.output();
  const std::uint64_t header_size = run.ranks.led([&] {
    if (run.asked.output_format == format::hdf5)
      check_hdf5_replaceable(run.files.target(), layout.name);
    return write_header(run.asked.output_format, output, layout);
  });
  return {output, header_size, std::move(layout)};
}

std::unique_ptr<array_reader> restage(job& run, array_reader& source, const file& spool,
                                      bool transposing) {
  array_layout layout = source.layout;
  if (transposing) layout = {layout.type, reversed(layout.shape), false, layout.name};
  copy(run, source, {spool, 0, layout}, transposing);
  run.files.publish(spool);
  return open_raw(spool, {layout.type}, layout);
}

void deliver(job& run, const file& spool, const array_layout& layout) {
  run.files.publish(spool);
  if (run.asked.output_format == format::text) {
    print(run, spool, layout);
  } else {
    copy(run, *open_raw(spool, {layout.type}, layout), open_writer(run, layout), false);
  }
}

}  // namespace distscan::tool
