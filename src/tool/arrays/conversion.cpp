#include "arrays/conversion.hpp"

#include <boost/serialization/vector.hpp>

#include "arrays/raw.hpp"
#include "ranks/appender.hpp"
#include "tables/text_formatter.hpp"

namespace distscan::tool {

array_writer open_writer(job& current, array_layout layout, std::size_t axis) {
  if (!current.asked.array.dataset.empty()) layout.name = current.asked.array.dataset;
  const format& kind = *current.asked.output_format;
  const file& output = current.files.output();
  std::vector<stretch> stretches = current.ranks.led([&] {
    if (kind.check_replaceable != nullptr) kind.check_replaceable(current.files.target(), layout);
    return kind.write_header(output, layout, {current.asked, current.files.inputs(), axis});
  });
  std::optional<scalar> reserved;
  if (kind.has_default_fill && !layout.marker && is_integer(layout.type) &&
      size_of(layout.type) > 1)
    reserved = conventions({.stored = layout.type}).as_stored(*default_fill(layout.type));
  return {output, std::move(stretches), std::move(layout), reserved};
}

void deliver(job& current, const file& spool, const array_layout& layout) {
  current.files.publish(spool);
  const array_writer target = open_writer(current, layout);
  const std::size_t size = size_of(layout.type);
  const tiling parts{whole(layout.shape),
                     fit_tile(layout.shape, divide_up(current.block_size(), size))};
  const std::unique_ptr<array_reader> source = open_raw(spool, {layout.type}, layout);
  std::vector<char> values(volume(parts.tile) * size);
  for (std::uint64_t first = 0; first < parts.size(); first += current.ranks.size()) {
    current.report.advance("converting", first, parts.size());
    current.ranks.together([&] {
      const std::uint64_t own = first + current.ranks.rank();
      if (own >= parts.size()) return;
      source->read(parts[own], values.data());
      target.write(parts[own], values.data());
    });
  }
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
