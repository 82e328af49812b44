// Scanning an array file along one axis.
//
// The array is cut across the axis into panels, which are independent. A panel is scanned in
// rounds along the axis: by all ranks together if there are few panels, and otherwise by one.
// Within a panel, a row is one step along the axis, each element of a row is in a lane of its own,
// and a slab is the rows that share their indices in the dimensions before the axis.
#include <fmt/ranges.h>

#include <cmath>
#include <cstring>

#include "conversion.hpp"
#include "scan_settings.hpp"

namespace distscan::tool {
namespace {

constexpr std::uint64_t most_printed_unasked = 1'000'000;
/// Enough for long reads and writes; few enough that the carries stay in cache.
constexpr std::uint64_t most_lanes = 4096;

/// As the user counts them, from 0.
std::size_t choose_axis(const job& run, const array_layout& layout) {
  const extents shape = layout.as_seen(layout.shape);
  const auto dimensions = static_cast<int>(shape.size());
  const std::string array =
      fmt::format("{}: the array has shape ({})", run.files.input().name(), fmt::join(shape, ", "));
  if (const std::optional<int> axis = run.asked.axis) {
    if (*axis < -dimensions || *axis >= dimensions)
      misuse("{}, so --axis must be from 0 to {}", array, dimensions - 1);
    return (*axis + dimensions) % dimensions;
  }
  if (std::ranges::count_if(shape, [](std::uint64_t length) { return length > 1; }) > 1) {
    misuse("{}; choose a dimension with --axis", array);
  }
  // The first dimension whose length is not 1, or else dimension 0.
  return std::ranges::max_element(shape, {}, [](std::uint64_t length) { return length != 1; }) -
         shape.begin();
}

std::optional<scalar> choose_missing(const request& asked, const array_reader& source) {
  const dtype type = source.layout.type;
  const std::optional<scalar> value =
      asked.missing ? parse_scalar(*asked.missing, type) : source.fill_value;
  if (asked.missing && !value) {
    misuse("--missing {} is not a value of type {}", excerpt(*asked.missing), name_of(type));
  }
  if (!value || !source.half || !std::isnormal(value->as<float>())) return value;
  const auto single = value->as<float>();  // to be rounded to float16, as the file's values were
  const float spacing = std::ldexp(1.0F, std::max(std::ilogb(single), -14) - 10);
  return scalar::of(single - std::remainder(single, spacing));
}

class array_scan {
 public:
  /// `axis` counts in storage order.
  array_scan(job& run, array_reader& source, const array_writer& target, std::size_t axis,
             const scan_settings& settings)
      : run_(run),
        source_(source),
        target_(target),
        axis_(axis),
        settings_(settings),
        length_(source.layout.shape[axis]),
        is_one_scan_(volume(target.layout.shape) == target.layout.shape[axis]) {
    const extents& shape = source.layout.shape;
    const std::uint64_t budget =
        divide_up(run.block_size(), std::max(size_of(settings.input), size_of(settings.output)));
    extents tile = fit_tile({shape.begin() + axis + 1, shape.end()}, std::min(most_lanes, budget));
    tile.insert(tile.begin(), shape.begin(), shape.begin() + axis + 1);
    tile = fit_tile(tile, budget);
    rows_per_block_ = tile[axis];
    in_.resize(volume(tile) * size_of(settings.input));
    // With room for the extra row of --offsets.
    out_.resize(volume(tile) / tile[axis] * (tile[axis] + 1) * size_of(settings.output));
    // A tile that spans the axis may hold several slabs, which are the segments of its scan.
    const std::uint64_t slabs = volume(std::span(tile).first(axis));
    heads_.resize(slabs > 1 ? slabs * length_ : 0);
    for (std::size_t row = 0; row < heads_.size(); row += length_) heads_[row] = 1;

    panels_ = {whole(shape), tile};
    panels_.area.count[axis] = panels_.tile[axis] = 1;
    const std::size_t ranks = run.ranks.size();
    const bool uneven = panels_.size() < 4 * ranks && panels_.size() % ranks != 0;
    sharers_ = slabs == 1 && uneven ? ranks : 1;
  }

  /// Returns the total, as text.
  std::string scan() {
    if (volume(target_.layout.shape) == 0)
      return settings_.total_text(settings_.open(MPI_COMM_SELF));
    const std::uint64_t at_once = run_.ranks.size() / sharers_;
    const std::uint64_t rounds =
        std::max<std::uint64_t>(divide_up(length_, rows_per_block_ * sharers_), 1);
    const std::uint64_t steps = divide_up(panels_.size(), at_once) * rounds;
    run_.report.start_trace(settings_.output, length_, rounds == 1, is_one_scan_);
    for (std::uint64_t step = 0; step < steps; ++step) {
      run_.report.advance("scanning", step, steps);
      const std::uint64_t panel = step / rounds * at_once + run_.ranks.rank() / sharers_;
      const std::uint64_t round = step % rounds;
      if (panel < panels_.size())
        scan_round(panels_[panel], run_.asked.reverse ? rounds - 1 - round : round, round == 0);
      // Ranks that work alone would otherwise learn of a failure only at the end.
      if (sharers_ == 1 && step % 64 == 0) run_.ranks.agree();
    }
    run_.ranks.agree();
    run_.report.advance("scanning", steps, steps);
    if (!is_one_scan_ || !stream_) return "one for each row or column";
    return settings_.total_text(*stream_);
  }

 private:
  std::uint64_t lanes(const box& part) const {
    return volume(std::span(part.count).subspan(axis_ + 1));
  }

  void scan_round(const box& panel, std::uint64_t round, bool is_first_round) {
    team& ranks = run_.ranks;
    const std::size_t place = ranks.rank() % sharers_;
    const std::uint64_t first = round * rows_per_block_ * sharers_;
    const std::uint64_t rows = std::min(rows_per_block_ * sharers_, length_ - first);
    box part = panel;
    part.start[axis_] = first + even_cut(rows, sharers_, place);
    part.count[axis_] = first + even_cut(rows, sharers_, place + 1) - part.start[axis_];

    ranks.attempt([&] { source_.read(part, in_.data()); });
    if (sharers_ > 1) ranks.agree();
    run_.report.spent(phase::read);
    ranks.attempt([&] {
      if (is_first_round) {
        const MPI_Comm comm = sharers_ > 1 ? MPI_Comm(ranks.comm()) : MPI_COMM_SELF;
        stream_ = settings_.open({comm, run_.report.watching()},
                                 {.lanes = lanes(part), .segmented = !heads_.empty()});
      }
      try {
        stream_->scan({.in = in_.data(),
                       .out = out_.data(),
                       .count = volume(part.count),
                       .heads = heads_.empty() ? nullptr : heads_.data()});
      } catch (const error& thrown) {
        fail("{}: {}{}", run_.files.input().name(), locate(panel, thrown.index()),
             settings_.explain(thrown));
      }
    });
    run_.report.end_trace(out_.data(), volume(part.count));

    if (run_.asked.offsets)
      make_offsets(part, is_first_round && place == (run_.asked.reverse ? sharers_ - 1 : 0));
    const auto write = [this, part] { target_.write(part, out_.data()); };
    sharers_ > 1 ? run_.write_in_turn(write) : ranks.attempt(write);
    run_.report.spent(phase::write);
  }

  /// Moves inclusive results aside for a row of the initial value, which one block gets to write.
  void make_offsets(box& part, bool takes_extra_row) {
    const bool reverse = run_.asked.reverse;
    if (!takes_extra_row) {
      part.start[axis_] += reverse ? 0 : 1;
      return;
    }
    if (!start_) start_ = settings_.start();
    const std::size_t size = size_of(settings_.output);
    const std::size_t row = lanes(part) * size;
    const std::size_t slab = part.count[axis_]++ * row;
    for (std::size_t index = volume(std::span(part.count).first(axis_)); index-- > 0;) {
      char* to = out_.data() + index * (slab + row);
      std::memmove(to + (reverse ? 0 : row), out_.data() + index * slab, slab);
      for (std::size_t lane = 0; lane < row; lane += size) {
        std::memcpy(to + (reverse ? slab : 0) + lane, start_->bytes.data(), size);
      }
    }
  }

  /// The coordinates of an element, from its index in the order of a panel's scan.
  std::string locate(box panel, std::int64_t index) const {
    if (index < 0) return {};
    panel.count[axis_] = length_;
    const std::uint64_t element = run_.asked.reverse ? volume(panel.count) - 1 - index : index;
    const extents place = tiling{panel, extents(panel.count.size(), 1)}[element].start;
    return fmt::format("at index [{}], ", fmt::join(source_.layout.as_seen(place), ", "));
  }

  job& run_;
  array_reader& source_;
  const array_writer& target_;
  const std::size_t axis_;
  const scan_settings& settings_;
  const std::uint64_t length_;
  const bool is_one_scan_;
  tiling panels_;
  std::uint64_t rows_per_block_;
  /// The ranks that scan one panel: all of them, or one.
  std::size_t sharers_;
  std::vector<char> in_, out_;
  std::vector<std::uint8_t> heads_;
  std::optional<dynamic_stream> stream_;
  std::optional<scalar> start_;
};

}  // namespace

summary scan_array(job& run) {
  const request& asked = run.asked;
  const std::string& name = run.files.input().name();
  std::unique_ptr<array_reader> source;
  run.ranks.together([&] {
    source = open_array(asked.input_format, run.files.input(), asked.input_type, asked.dataset);
  });
  run.files.check_input();
  const dtype input = source->layout.type;
  if (asked.input_type && asked.input_type->type != input) {
    misuse("{}: the file holds {}; choose the results' type with --out-dtype", name,
           name_of(input));
  }
  const std::uint64_t count = volume(source->layout.shape);
  if (count > most_printed_unasked && !asked.output_is_named) {
    misuse("{}: {} values are too many to print; name a file with -o, or insist with -o -", name,
           count);
  }
  const std::size_t axis = choose_axis(run, source->layout);
  const scan_settings settings(run, input,
                               asked.output_type.value_or(default_output_type(asked.op, input)),
                               choose_missing(asked, *source));

  // Only .npy can say that an array is in Fortran order.
  const bool transposing = source->layout.fortran_order && asked.output_format != format::npy;
  std::unique_ptr<temporary> staged;
  if (transposing || !source->chunk.empty()) {
    staged = run.files.scratch();
    source = restage(run, *source, staged->contents, transposing);
  }
  array_layout layout = source->layout;
  const std::size_t stored_axis = layout.fortran_order ? layout.shape.size() - 1 - axis : axis;
  layout.type = settings.output;
  layout.shape[stored_axis] += asked.offsets ? 1 : 0;

  // Text is written in order, which a scan along an axis or in reverse is not.
  const auto spool = asked.output_format == format::text ? run.files.scratch() : nullptr;
  const array_writer target =
      spool ? array_writer{spool->contents, 0, layout} : open_writer(run, layout);
  summary result{count, array_scan(run, *source, target, stored_axis, settings).scan()};
  if (spool) deliver(run, spool->contents, layout);
  return result;
}

}  // namespace distscan::tool
