#include "scan/panel_cutter.hpp"

namespace distscan::detail {

panel_cutter::panel_cutter(const block_view& block, const line_layout& lines, placed_array source,
                           placed_array target)
    : block_(block),
      lines_(lines),
      source_(source),
      target_(target),
      skips_(source.array == &block.in && block.skips()),
      is_ready_(!skips_) {
  const dtype output = block.out.type;
  const placed_array either = source.array != nullptr ? source : target;
  direct_.rows = either.index == &places::line ? 1 : lines.length;
  direct_.in_type = source.array != nullptr ? source.array->type : output;
  direct_.out_type = output;
  direct_.exclusive = block.exclusive;
  const auto pitch_of = [&](placed_array side) {
    has_rows_ &= lines.across().*side.index == 1;
    return lines.along.*side.index * static_cast<std::ptrdiff_t>(size_of(side.array->type));
  };
  if (source.array != nullptr) {
    is_ready_ &= is_ready(*source.array, block.op, output, true);
    direct_.in_pitch = pitch_of(source);
  }
  if (target.array != nullptr) {
    is_ready_ &= target.array->data != nullptr && stored_type(output) == output;
    direct_.out_pitch = pitch_of(target);
  }
}

void panel_cutter::gather(line_range run, const places& start, const visitor& work) const {
  const kernels::borrowed<buffers> room;
  const dtype input = direct_.in_type, output = direct_.out_type;
  const std::size_t capacity = tile_cutter::tile_length(block_.op, input, output, true);
  // A panel has whole vectors both ways, and reads memory in pieces that are as long as they can
  // be.
  const std::size_t height =
      std::min(direct_.rows, lines_.runs_along() ? capacity / 16
                                                 : std::max<std::size_t>(capacity / run.count, 4));
  const std::size_t most = capacity / std::max<std::size_t>(height, 1);
  const std::size_t width = most >= run.count ? most : most / 16 * 16;

  scan_buffers gathered;
  gathered.in = elements::at(room->in.data(), input);
  gathered.out =
      elements::at((size_of(input) == size_of(output) ? room->in : room->out).data(), output);
  const elements mask = elements::at(block_.buffers.skipped, dtype::uint8);
  if (skips_) {
    gathered.skips_nan = block_.buffers.skips_nan;
    gathered.missing = block_.buffers.missing;
    if (mask) gathered.skipped = reinterpret_cast<const std::uint8_t*>(room->skipped.data());
  }
  block_view flat({number_arithmetic{block_.op, output}, shapes::flat{}}, gathered);
  const access wanted = source_.array == nullptr   ? access::write
                        : target_.array == nullptr ? access::read
                                                   : access::read_write;

  for (std::size_t row = 0; row < direct_.rows; row += height) {
    for (std::size_t column = 0; column < run.count; column += width) {
      const places corner = start + lines_.along * row + lines_.across() * column;
      panel part = direct_;
      part.rows = std::min(height, direct_.rows - row);
      part.width = std::min(width, run.count - column);
      part.first_column = run.first + column;
      flat.count = part.rows * part.width;
      if (source_.array != nullptr) copy(source_, corner, part, room->in.data(), false);
      if (gathered.skipped != nullptr)
        copy({&mask, source_.index}, corner, part, room->skipped.data(), false);
      tile_cutter(flat, wanted).for_each([&](const tile& whole, const tile_place& read) {
        part.in = whole.in, part.in_type = whole.in_type, part.residues = whole.residues;
        part.out = whole.out, part.out_type = whole.out_type;
        part.in_pitch = static_cast<std::ptrdiff_t>(part.width * size_of(whole.in_type));
        part.out_pitch = static_cast<std::ptrdiff_t>(part.width * size_of(whole.out_type));
        panel_place place{row, corner.line, lines_.across().line};
        if (wanted != access::write && read.fitting < whole.count)
          place.unfit = {read.fitting / part.width, read.fitting % part.width};
        work(part, place);
      });
      if (target_.array != nullptr && *target_.array)
        copy(target_, corner, part, gathered.out.element(0), true);
    }
  }
}

// Between an array and a buffer that holds a panel of this size, row after row.
void panel_cutter::copy(placed_array side, const places& corner, const panel& size,
                        std::byte* buffer, bool writes) const {
  const elements& array = *side.array;
  const auto bytes = static_cast<std::ptrdiff_t>(size_of(array.type));
  const std::ptrdiff_t down = lines_.along.*side.index, across = lines_.across().*side.index;
  const kernels::lattice ours{buffer, static_cast<std::ptrdiff_t>(size.width) * bytes, bytes};
  if (array.data != nullptr) {
    const kernels::lattice theirs{array.element(corner.*side.index), down * bytes, across * bytes};
    return kernels::copy_lattice(writes ? ours : theirs, writes ? theirs : ours, size.rows,
                                 size.width, bytes);
  }
  const std::size_t together = across == 1 ? size.width : 1;
  for (std::size_t row = 0; row < size.rows; ++row) {
    for (std::size_t column = 0; column < size.width; column += together) {
      const places at = corner + lines_.along * row + lines_.across() * column;
      array.copy(array.cursor, at.*side.index, together, ours.at(row, column), writes);
    }
  }
}

}  // namespace distscan::detail
