#include "arrays/axis_scan.hpp"

#include <fmt/ranges.h>

#include <cstring>

#include "arrays/gaps.hpp"
#include "tables/text_formatter.hpp"

namespace distscan::tool {
namespace {

/// Enough for long reads and writes; few enough that the carries stay in cache. A short axis needs
/// no carries between blocks, and takes as many as fill a block.
constexpr std::uint64_t most_lanes = 4096;

class axis_scan {
 public:
  axis_scan(job& current, array_reader& source, decoder& meaning, const axis_target& target,
            std::size_t axis, const scan_settings& settings)
      : job_(current),
        source_(source),
        meaning_(meaning),
        target_(target),
        axis_(axis),
        settings_(settings),
        length_(source.layout.shape[axis]),
        is_one_scan_(volume(target.results.layout.shape) == target.results.layout.shape[axis]) {
    const extents& shape = source.layout.shape;
    const std::uint64_t budget = divide_up(
        current.block_size(), std::max(size_of(settings.input), size_of(settings.output)));
    extents tile = fit_tile(
        {shape.begin() + axis + 1, shape.end()},
        std::min(std::max(most_lanes, budget / std::max<std::uint64_t>(length_, 1)), budget));
    tile.insert(tile.begin(), shape.begin(), shape.begin() + axis + 1);
    tile = fit_tile(tile, budget);
    rows_per_block_ = tile[axis];
    in_.resize(volume(tile) * meaning.stored_size());
    // With room for the extra row of --offsets.
    out_.resize(volume(tile) / tile[axis] * (tile[axis] + 1) * size_of(settings.output));

    panels_ = {whole(shape), tile};
    panels_.area.count[axis] = panels_.tile[axis] = 1;
    const std::size_t ranks = current.ranks.size();
    const bool uneven = panels_.size() < 4 * ranks && panels_.size() % ranks != 0;
    sharers_ = slabs({{}, tile}) == 1 && uneven ? ranks : 1;
  }

  /// Returns the total, as text.
  std::string scan() {
    if (volume(target_.results.layout.shape) == 0)
      return to_text({settings_.output}, settings_.start().bytes.data());
    const std::uint64_t at_once = job_.ranks.size() / sharers_;
    const std::uint64_t rounds =
        std::max<std::uint64_t>(divide_up(length_, rows_per_block_ * sharers_), 1);
    const std::uint64_t steps = divide_up(panels_.size(), at_once) * rounds;
    job_.report.start_trace({settings_.output}, length_, rounds == 1, is_one_scan_);
    for (std::uint64_t step = 0; step < steps; ++step) {
      job_.report.advance("scanning", step, steps);
      const std::uint64_t panel = step / rounds * at_once + job_.ranks.rank() / sharers_;
      const std::uint64_t round = step % rounds;
      if (panel < panels_.size())
        scan_round(panels_[panel], job_.asked.reverse ? rounds - 1 - round : round, round == 0);
      // Ranks that work alone would otherwise learn of a failure only at the end.
      if (sharers_ == 1 && step % 64 == 0) job_.ranks.agree();
    }
    job_.ranks.agree();
    job_.report.advance("scanning", steps, steps);
    if (!is_one_scan_ || !stream_) return "one for each row or column";
    return to_text({settings_.output}, settings_.total(*stream_).bytes.data());
  }

 private:
  std::uint64_t columns(const box& part) const {
    return volume(std::span(part.count).subspan(axis_ + 1));
  }

  std::uint64_t slabs(const box& part) const { return volume(std::span(part.count).first(axis_)); }

  bool has_whole_lines() const {
    return sharers_ == 1 && rows_per_block_ >= length_ && !is_one_scan_;
  }

  void scan_round(const box& panel, std::uint64_t round, bool is_first_round) {
    team& ranks = job_.ranks;
    const std::size_t place = ranks.rank() % sharers_;
    const std::uint64_t first = round * rows_per_block_ * sharers_;
    const std::uint64_t rows = std::min(rows_per_block_ * sharers_, length_ - first);
    box part = panel;
    part.start[axis_] = first + even_cut(rows, sharers_, place);
    part.count[axis_] = first + even_cut(rows, sharers_, place + 1) - part.start[axis_];

    const char* numbers = nullptr;
    ranks.attempt([&] {
      source_.read(part, in_.data());
      numbers = meaning_.decode(in_.data(), volume(part.count), states_);
    });
    if (sharers_ > 1) ranks.agree();
    job_.report.spent(phase::read);
    ranks.attempt([&] {
      const dynamic_stream::block block{.in = numbers,
                                        .out = out_.data(),
                                        .count = volume(part.count),
                                        .skipped = as_flags(states_)};
      try {
        if (has_whole_lines())
          return settings_.scan_lines(job_.report.watching(), {slabs(part), length_, columns(part)},
                                      block);
        if (is_first_round) {
          const MPI_Comm comm = sharers_ > 1 ? MPI_Comm(ranks.comm()) : MPI_COMM_SELF;
          stream_ = settings_.open({comm, job_.report.watching()}, {.lanes = columns(part)});
        }
        stream_->scan(block);
      } catch (const error& thrown) {
        fail("{}: {}{}", job_.files.input().name(), locate(panel, thrown.index()),
             settings_.explain(thrown));
      }
    });
    job_.report.end_trace(out_.data(), volume(part.count));

    ranks.attempt([&] { show_gaps(volume(part.count)); });
    if (job_.asked.offsets)
      make_offsets(part, is_first_round && place == (job_.asked.reverse ? sharers_ - 1 : 0));
    const auto write = [this, part] {
      target_.results.write(part, out_.data());
      if (target_.states) target_.states->write(part, shown_states_.data());
    };
    sharers_ > 1 ? job_.write_in_turn(write) : ranks.attempt(write);
    job_.report.spent(phase::write);
  }

  void show_gaps(std::size_t count) {
    const array_layout& layout = target_.results.layout;
    if (target_.states) {
      shown_states_.assign(out_.size() / size_of(layout.type), 0);
      std::ranges::transform(states_, shown_states_.begin(),
                             [](cell_state state) { return static_cast<char>(state); });
    } else if (layout.marker) {
      if (target_.may_round) check_not_rounded(job_.files.input().name(), out_.data(), count);
      check_unlike_marker(out_.data(), count, states_);
      mark_gaps(out_.data(), layout.type, states_, *layout.marker);
    } else if (std::ranges::count(states_, cell_state::gap) > 0) {
      throw failure("", needs_nan);
    }
  }

  /// A result that equals an integer marker would be taken for a gap.
  void check_unlike_marker(const char* results, std::size_t count,
                           std::span<const cell_state> states) const {
    const array_layout& layout = target_.results.layout;
    if (!layout.marker || !is_integer(layout.type) ||
        !holds_marker(results, layout.type, count, states, *layout.marker))
      return;
    fail(
        "{}: a result equals {}, which marks missing cells in the output; choose another "
        "--out-dtype, or pass --carry-over-gaps",
        job_.files.input().name(), to_text({layout.type}, layout.marker->bytes.data()));
  }

  /// Moves inclusive results aside for a row of the initial value, which one block gets to write.
  void make_offsets(box& part, bool takes_extra_row) {
    if (!takes_extra_row) {
      part.start[axis_] += job_.asked.reverse ? 0 : 1;
      return;
    }
    if (!start_) start_ = settings_.start();
    job_.ranks.attempt([&] { check_unlike_marker(start_->bytes.data(), 1, {}); });
    insert_rows(out_.data(), part, *start_, size_of(settings_.output));
    if (!shown_states_.empty()) insert_rows(shown_states_.data(), part, scalar::of(false), 1);
    ++part.count[axis_];
  }

  /// Gives each slab one more row, where its scan starts.
  void insert_rows(char* cells, const box& part, const scalar& value, std::size_t size) const {
    const bool reverse = job_.asked.reverse;
    const std::size_t row = columns(part) * size;
    const std::size_t slab = part.count[axis_] * row;
    for (std::size_t index = slabs(part); index-- > 0;) {
      char* to = cells + index * (slab + row);
      std::memmove(to + (reverse ? 0 : row), cells + index * slab, slab);
      for (std::size_t column = 0; column < row; column += size) {
        std::memcpy(to + (reverse ? slab : 0) + column, value.bytes.data(), size);
      }
    }
  }

  /// The coordinates of an element, from the index that the library gives it in a panel.
  std::string locate(const box& panel, std::int64_t index) const {
    if (index < 0) return {};
    const std::uint64_t lines = volume(panel.count);
    const std::uint64_t element =
        job_.asked.reverse && !has_whole_lines() ? lines * length_ - 1 - index : index;
    extents place = tiling{panel, extents(panel.count.size(), 1)}[element % lines].start;
    place[axis_] = element / lines;
    return fmt::format("at index [{}], ", fmt::join(source_.layout.as_seen(place), ", "));
  }

  job& job_;
  array_reader& source_;
  decoder& meaning_;
  const axis_target& target_;
  const std::size_t axis_;
  const scan_settings& settings_;
  const std::uint64_t length_;
  const bool is_one_scan_;
  tiling panels_;
  std::uint64_t rows_per_block_;
  /// The ranks that scan one panel: all of them, or one.
  std::size_t sharers_;
  std::vector<char> in_, out_;
  /// The second is for a write that is postponed until after the next block has been read.
  std::vector<cell_state> states_;
  std::vector<char> shown_states_;
  std::optional<dynamic_stream> stream_;
  std::optional<scalar> start_;
};

}  // namespace

std::string scan_axis(job& current, array_reader& source, decoder& meaning,
                      const axis_target& target, std::size_t axis, const scan_settings& settings) {
  return axis_scan(current, source, meaning, target, axis, settings).scan();
}

}  // namespace distscan::tool
