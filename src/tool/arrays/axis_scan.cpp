#include "arrays/axis_scan.hpp"

#include <fmt/ranges.h>

#include <cstring>

#include "arrays/gaps.hpp"
#include "tables/text_formatter.hpp"

namespace distscan::tool {
namespace {

/// The most lines whose carries a rank keeps at once. Most take 24 bytes, and none much over 300.
constexpr std::uint64_t most_kept_lines = 1 << 17;

/// Some places on the axis.
struct rows {
  std::uint64_t first, count;
};

class axis_scan {
 public:
  axis_scan(job& current, series& source, const axis_target& target, const scan_settings& settings)
      : job_(current),
        source_(source),
        target_(target),
        axis_(source.axis),
        settings_(settings),
        length_(source.layout.shape[axis_]),
        is_one_scan_(volume(target.results.layout.shape) == target.results.layout.shape[axis_]) {
    extents shape = source.layout.shape;
    shape[axis_] = 1;
    for (std::size_t file = 1; file < source.starts.size(); ++file)
      shape[axis_] = std::max(shape[axis_], source.starts[file] - source.starts[file - 1]);
    const std::uint64_t budget = divide_up(
        current.block_size(), std::max(size_of(settings.input), size_of(settings.output)));
    // Wide blocks make long reads and writes, and eight rows repay the loading of the carries.
    const std::uint64_t widest = std::max(budget / std::min<std::uint64_t>(shape[axis_], 8),
                                          std::min<std::uint64_t>(budget, 4096));
    extents tile =
        fit_tile({shape.begin() + axis_ + 1, shape.end()}, std::min(widest, most_kept_lines));
    tile.insert(tile.begin(), shape.begin(), shape.begin() + axis_ + 1);
    tile = fit_tile(tile, std::min(budget, most_kept_lines * shape[axis_]));
    rows_per_block_ = tile[axis_];
    // With room for the extra row of --offsets.
    out_.resize(volume(tile) / tile[axis_] * (tile[axis_] + 1) * size_of(settings.output));

    panels_ = {whole(shape), tile};
    panels_.area.count[axis_] = panels_.tile[axis_] = 1;
    const std::size_t ranks = current.ranks.size();
    const bool uneven = panels_.size() < 4 * ranks && panels_.size() % ranks != 0;
    sharers_ = slabs({{}, tile}) == 1 && uneven ? ranks : 1;
    for_each_round([&](rows /*each*/) { ++rounds_; });
  }

  /// Returns the total, as text. A rank takes a batch of panels through each round together, so
  /// that it opens each file once for all of them.
  std::string scan() {
    if (volume(target_.results.layout.shape) == 0)
      return to_text({settings_.output}, settings_.start().bytes.data());
    const std::uint64_t at_once = job_.ranks.size() / sharers_;
    const std::uint64_t turns = divide_up(panels_.size(), at_once), steps = turns * rounds_;
    const std::uint64_t batch =
        rounds_ == 1 ? 1
                     : std::clamp<std::uint64_t>(most_kept_lines / volume(panels_.tile), 1, 1024);
    job_.report.start_trace({settings_.output}, length_, rounds_ == 1, is_one_scan_);
    std::vector<scan_state> carries;
    for (std::uint64_t first_turn = 0, step = 0; first_turn < turns; first_turn += batch) {
      carries.assign(std::min(batch, turns - first_turn), {});
      bool is_first_round = true;
      for_each_round([&](rows round) {
        for (std::uint64_t turn = 0; turn < carries.size(); ++turn, ++step) {
          job_.report.advance("scanning", step, steps);
          const std::uint64_t panel = (first_turn + turn) * at_once + job_.ranks.rank() / sharers_;
          if (panel < panels_.size())
            scan_round(panels_[panel], round, is_first_round, carries[turn]);
          // Ranks that work alone would otherwise learn of a failure only at the end.
          if (sharers_ == 1 && step % 256 == 0) job_.ranks.agree();
        }
        is_first_round = false;
      });
    }
    job_.ranks.agree();
    job_.report.advance("scanning", steps, steps);
    if (!is_one_scan_) return "one for each row or column";
    return to_text({settings_.output}, settings_.total(carries[0]).bytes.data());
  }

 private:
  std::uint64_t columns(const box& part) const {
    return volume(std::span(part.count).subspan(axis_ + 1));
  }
  std::uint64_t slabs(const box& part) const { return volume(std::span(part.count).first(axis_)); }

  /// In the order of the scan. An empty axis has one round, for the row that --offsets adds.
  void for_each_round(auto visit) const {
    if (length_ == 0) return visit(rows{0, 0});
    const std::uint64_t most = rows_per_block_ * sharers_;
    for (std::uint64_t done = 0; done < length_;) {
      const std::uint64_t row = job_.asked.reverse ? length_ - 1 - done : done;
      const std::size_t file = source_.file_at(row);
      const std::uint64_t first = row - (row - source_.starts[file]) % most;
      const rows round{first, std::min(most, source_.starts[file + 1] - first)};
      visit(round);
      done += round.count;
    }
  }

  bool is_streamed() const { return rounds_ > 1 || is_one_scan_; }

  void scan_round(const box& panel, rows round, bool is_first_round, scan_state& carries) {
    team& ranks = job_.ranks;
    const std::size_t place = ranks.rank() % sharers_;
    box part = panel;
    part.start[axis_] = round.first + even_cut(round.count, sharers_, place);
    part.count[axis_] =
        round.first + even_cut(round.count, sharers_, place + 1) - part.start[axis_];

    numbers_read numbers;
    ranks.attempt([&] { numbers = source_.read(part, states_); });
    if (sharers_ > 1) ranks.agree();
    job_.report.spent(phase::read);
    ranks.attempt([&] {
      try {
        settings_.scan(
            {sharers_ > 1 ? MPI_Comm(ranks.comm()) : MPI_COMM_SELF, job_.report.watching()},
            settings_.along({slabs(part), part.count[axis_], columns(part)}, is_streamed()),
            {elements::at(numbers.values, numbers.type, volume(part.count)), out_.data(), states_},
            is_streamed() ? &carries : nullptr);
      } catch (const error& thrown) {
        fail("{}{}", locate(panel, thrown.index()), settings_.explain(thrown));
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
    } else if (std::ranges::contains(states_, cell_state::gap)) {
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

  /// The file and the coordinates of an element, from the index that the library gives it in a
  /// panel.
  std::string locate(const box& panel, std::int64_t index) const {
    if (index < 0) return job_.files.input().name() + ": ";
    const std::uint64_t lines = volume(panel.count);
    const std::uint64_t element =
        job_.asked.reverse && is_streamed() ? lines * length_ - 1 - index : index;
    const std::size_t file = source_.file_at(element / lines);
    extents place = tiling{panel, extents(panel.count.size(), 1)}[element % lines].start;
    place[axis_] = element / lines - source_.starts[file];
    return fmt::format("{}: at index [{}], ", job_.files.inputs()[file].name(),
                       fmt::join(source_.layout.as_seen(place), ", "));
  }

  job& job_;
  series& source_;
  const axis_target& target_;
  const std::size_t axis_;
  const scan_settings& settings_;
  const std::uint64_t length_;
  const bool is_one_scan_;
  tiling panels_;
  std::uint64_t rows_per_block_;
  /// The ranks that scan one panel: all of them, or one.
  std::size_t sharers_;
  std::uint64_t rounds_ = 0;
  std::vector<char> out_;
  /// The second is for a write that is postponed until after the next block has been read.
  std::vector<cell_state> states_;
  std::vector<char> shown_states_;
  std::optional<scalar> start_;
};

}  // namespace

std::string scan_axis(job& current, series& source, const axis_target& target,
                      const scan_settings& settings) {
  return axis_scan(current, source, target, settings).scan();
}

}  // namespace distscan::tool
