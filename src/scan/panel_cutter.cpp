#include "scan/panel_cutter.hpp"

namespace distscan::detail {
namespace {

constexpr std::size_t cached_bytes = std::size_t{1} << 20;

}  // namespace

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
    return lines.along.*side.index * static_cast<std::ptrdiff_t>(size_of(side.array->type));
  };
  if (source.array != nullptr) {
    is_ready_ &= is_ready(*source.array, block.op, output, true);
    direct_.in_pitch = pitch_of(source);
    direct_.prefetches =
        direct_.rows > 1 && direct_.rows * block.extent * size_of(output) > cached_bytes;
  }
  if (target.array != nullptr) {
    is_ready_ &= target.array->data != nullptr && stored_type(output) == output;
    direct_.out_pitch = pitch_of(target);
    // Streaming stores pay only for whole cache lines, so what is written must come in long runs.
    const auto row = static_cast<std::size_t>(std::abs(lines.along.out));
    const std::size_t run = lines.across().out == 1 ? lines.run_length() : 0;
    const bool has_long_runs =
        run * size_of(output) >= 1024 ||
        (run > 0 && lines.along.out == static_cast<std::ptrdiff_t>(run) &&
         run * lines.length * size_of(output) >= 1024) ||
        (row == 1 && (lines.length * size_of(output) >= 1024 ||
                      lines.across().out == static_cast<std::ptrdiff_t>(lines.length)));
    streams_ = source.array != nullptr && has_large_output(block, lines) && has_long_runs;
  }
  // A panel of a few elements takes longer to set up than to copy, above all if it is converted.
  const std::size_t few = !is_ready_ ? 256 : is_exact(arithmetic_for(block.op, output)) ? 64 : 16;
  joins_runs_ = lines.may_join_runs() && !streams_ && lines.run_length() * direct_.rows <= few;
}

void panel_cutter::gather(line_range run, const places& start, const visitor& work) const {
  const kernels::borrowed<buffers> room;
  const std::size_t capacity =
      tile_cutter::tile_length(block_.op, direct_.in_type, direct_.out_type, true);
  // A panel has whole vectors both ways, and takes memory in pieces that are as long as they can
  // be.
  const std::size_t tallest = lines_.runs_along()
                                  ? capacity / std::min<std::size_t>(run.count, 8)
                                  : std::max<std::size_t>(capacity / run.count / 4 * 4, 4);
  const bool is_joined = run.count > lines_.run_length();
  const std::size_t height = is_joined ? direct_.rows : std::min(direct_.rows, tallest);
  const std::size_t most = capacity / std::max<std::size_t>(height, 1);
  const std::size_t unit = is_joined ? lines_.run_length() : 8;
  const std::size_t width = most >= run.count ? most : most / unit * unit;
  const bool reads_in_place = source_.array == nullptr || (is_ready_ && has_rows(source_, run));
  const bool shares_buffer = size_of(direct_.in_type) == size_of(direct_.out_type);

  for (std::size_t row = 0; row < direct_.rows; row += height) {
    for (std::size_t column = 0; column < run.count; column += width) {
      const places corner = start + lines_.along * row + lines_.step_to(column);
      const panel_place place{row, corner.line, lines_.across().line};
      panel part = direct_;
      part.rows = std::min(height, direct_.rows - row);
      part.width = std::min(width, run.count - column);
      part.first_column = run.first + column;
      if (!reads_in_place) {
        copy(source_, corner, part, room->in.data(), false);
        part.in = room->in.data();
        part.in_pitch = static_cast<std::ptrdiff_t>(part.width * size_of(part.in_type));
        part.prefetches = false;
      } else if (source_.array != nullptr) {
        part.in = source_.array->element(corner.*source_.index);
      }
      if (target_.array != nullptr) {
        part.out = (shares_buffer ? room->in : room->out).data();
        part.out_pitch = static_cast<std::ptrdiff_t>(part.width * size_of(part.out_type));
      }
      is_ready_ ? work(part, place) : convert(part, place, corner, *room, work);
      if (target_.array != nullptr && *target_.array) deliver(corner, part, *room);
    }
  }
}

// Has `work` done on a panel in the buffers, as one tile of the types that kernels take.
void panel_cutter::convert(panel part, panel_place place, const places& corner, buffers& room,
                           const visitor& work) const {
  scan_buffers gathered;
  gathered.in = elements::at(part.in, part.in_type, part.rows * part.width);
  gathered.out = elements::at(part.out, part.out_type, gathered.in.count);
  if (skips_) {
    gathered.skips_nan = block_.buffers.skips_nan;
    gathered.missing = block_.buffers.missing;
    if (const elements mask = elements::at(block_.buffers.skipped, dtype::uint8)) {
      copy({&mask, source_.index}, corner, part, room.skipped.data(), false);
      gathered.skipped = reinterpret_cast<const std::uint8_t*>(room.skipped.data());
    }
  }
  const block_view flat({number_arithmetic{block_.op, part.out_type}, shapes::flat{}}, gathered);
  const access wanted = part.in == nullptr    ? access::write
                        : part.out == nullptr ? access::read
                                              : access::read_write;
  tile_cutter(flat, wanted).for_each([&](const tile& whole, const tile_place& read) {
    part.in = whole.in, part.in_type = whole.in_type, part.residues = whole.residues;
    part.out = whole.out, part.out_type = whole.out_type;
    if (part.in != nullptr)
      part.in_pitch = static_cast<std::ptrdiff_t>(part.width * size_of(whole.in_type));
    if (part.out != nullptr)
      part.out_pitch = static_cast<std::ptrdiff_t>(part.width * size_of(whole.out_type));
    if (wanted != access::write && read.fitting < whole.count)
      place.unfit = {read.fitting / part.width, read.fitting % part.width};
    work(part, place);
  });
}

void panel_cutter::deliver(const places& corner, const panel& part, buffers& room) const {
  if (!streams_) return copy(target_, corner, part, part.out, true);
  const std::size_t bytes = size_of(part.out_type);
  const auto step = static_cast<std::ptrdiff_t>(bytes);
  const kernels::lattice theirs = lattice_of(target_, corner);
  if (theirs.across == step)
    return kernels::stream_rows(part.out, theirs.start, theirs.down, part.rows, part.width * bytes);
  // Each line is contiguous, so the panel is first transposed in the other buffer.
  std::byte* const lines = (part.out == room.in.data() ? room.out : room.in).data();
  const std::size_t lowest = theirs.down < 0 ? part.rows - 1 : 0;
  kernels::copy_lattice(
      {part.out, part.out_pitch, step},
      {lines + lowest * bytes, theirs.down, static_cast<std::ptrdiff_t>(part.rows * bytes)},
      part.rows, part.width, bytes);
  kernels::stream_rows(lines, theirs.at(lowest, 0), theirs.across, part.width, part.rows * bytes);
}

kernels::lattice panel_cutter::lattice_of(placed_array side, const places& corner) const {
  const auto bytes = static_cast<std::ptrdiff_t>(size_of(side.array->type));
  return {side.array->element(corner.*side.index), lines_.along.*side.index * bytes,
          lines_.across().*side.index * bytes};
}

// Between an array and a buffer that holds a panel of this size, row after row.
void panel_cutter::copy(placed_array side, const places& corner, const panel& size,
                        std::byte* buffer, bool writes) const {
  const elements& array = *side.array;
  const auto bytes = static_cast<std::ptrdiff_t>(size_of(array.type));
  const kernels::lattice ours{buffer, static_cast<std::ptrdiff_t>(size.width) * bytes, bytes};
  const auto transfer = [&](kernels::lattice own, kernels::lattice theirs, std::size_t columns) {
    kernels::copy_lattice(writes ? own : theirs, writes ? theirs : own, size.rows, columns, bytes);
  };
  const std::size_t run = lines_.run_length();
  if (array.data != nullptr) {
    const kernels::lattice theirs = lattice_of(side, corner);
    if (size.width <= run) return transfer(ours, theirs, size.width);
    // The lines that have one place in their runs are evenly spaced.
    for (std::size_t column = 0; column < run; ++column) {
      transfer({ours.at(0, column), ours.down, static_cast<std::ptrdiff_t>(run) * bytes},
               {theirs.at(0, column), theirs.down, lines_.beyond().*side.index * bytes},
               size.width / run);
    }
    return;
  }
  const std::size_t together = lines_.across().*side.index == 1 ? std::min(size.width, run) : 1;
  for (std::size_t row = 0; row < size.rows; ++row) {
    for (std::size_t column = 0; column < size.width; column += together) {
      const places at = corner + lines_.along * row + lines_.step_to(column);
      array.copy(array.cursor, at.*side.index, together, ours.at(row, column), writes);
    }
  }
}

}  // namespace distscan::detail
