// The three steps for scans side by side: lines along an axis, columns, and `prefix_each`, whose
// lines have one element on each rank. The lines go in pieces, which bounds the scratch memory.
#include "distscan/detail/driver.hpp"
#include "scan/column_accumulator.hpp"
#include "scan/forms.hpp"

namespace distscan::detail {
namespace {

/// What a stream keeps. Its envelope counts the rows so far.
template <class Cell>
struct kept_columns {
  std::vector<Cell> totals;
  bool has_started = false;
  std::optional<std::size_t> overflowed{};  // the first column whose total has wrapped
};

/// Cells in the channel's memory, which start as the identity unless they are bytes.
template <class Cell>
struct scratch_cells {
  scratch_cells() = default;
  scratch_cells(const scratch_cells&) = delete;
  ~scratch_cells() { std::destroy(all.begin(), all.end()); }

  template <class Kind>
  void take(const tree& ranks, std::size_t count, const Kind& kind) {
    const std::span room = scratch_for<Cell>(ranks, channel::area::vectors, count);
    if constexpr (!holds_elements<Kind>) {
      for (Cell& each : room) new (&each) Cell(kind.blank());
    }
    all = room;
  }

  std::span<Cell> all;
};

class column_scan {
 public:
  column_scan(const tree& ranks, const block_view& block)
      : ranks_(ranks),
        block_(block),
        lines_(block),
        totals_(block.buffers.total),
        scans_(block.has_output && !(block.is_vector && block.exclusive)) {
    totals_.type = block.out.type;
  }

  template <class Kind>
  void run(Kind& kind, scan_state* state) {
    using kept = kept_columns<typename Kind::cell>;
    const auto make_start = [&] {
      envelope<kept> start;
      start.carry.emplace().totals.assign(kind.cells_for(block_.extent), kind.blank());
      return start;
    };
    envelope<kept>* const earlier =
        state != nullptr ? &resume<kept>(ranks_, *state, make_start) : nullptr;
    kept none;
    kept& own = earlier != nullptr ? *earlier->carry : none;
    if (own.overflowed && lines_.length > 0)
      unfit_.note({0, *own.overflowed}, errc::result_overflow);
    must_agree_ = state != nullptr;

    // One `init` for all is read before anything is written, since it may lie in an output.
    auto start = kind.single.identity();
    const elements& init = block_.buffers.init;
    if (ranks_.rank() == 0 && init && init.count == 1)
      attempt(failure_, [&] { start = kind.single.seed(init); });
    scan_all(kind, start, own);
    if (scans_ && has_large_output(block_, lines_)) kernels::flush_streaming_stores();
    ranks_.link().trim();
    ranks_.finished(step::add_back);

    finish(earlier != nullptr ? earlier->count : 0, own.overflowed);
    if (state == nullptr) return;
    own.has_started = true;
    earlier->count += swept_.rows;
    state->has_failed = false;
  }

 private:
  // A kind that `may_lose` hands the pieces that it cannot prove to one that cannot lose.
  template <class Kind, class Kept>
  void scan_all(Kind& kind, const Kind::carry& start, Kept& kept) {
    const line_range all{0, block_.extent};
    if constexpr (std::is_same_v<Kind, element_columns<checked>>) {
      return scan_pieces(kind, all, start, kept, [&](line_range piece) {
        single_columns<checked> full(kind.single, block_);
        kept_columns<single_columns<checked>::cell> none;
        scan_pieces(full, piece, start, none);
      });
    }
    if (std::is_same_v<typename Kind::cell, kernels::bundle> && block_.is_vector && !scans_ &&
        ranks_.size() == 2) {
      two_term_columns pairs(block_);
      kept_columns<char> none;
      return scan_pieces(pairs, all, pairs.single.identity(), none,
                         [&](line_range piece) { scan_pieces(kind, piece, start, kept); });
    }
    scan_pieces(kind, all, start, kept);
  }

  // An empty range is one piece, whose sweep compares the calls.
  template <class Kind, class Kept>
  void scan_pieces(Kind& kind, line_range range, const Kind::carry& start, Kept& kept,
                   auto... otherwise) {
    const std::size_t length = kind.piece_length(ranks_.size()), end = range.first + range.count;
    do {
      const line_range piece{range.first, std::min(length, end - range.first)};
      outcome_of_piece done = scan_piece(kind, piece, start, kept);
      if (done == needs_one_order) done = scan_piece(kind, piece, start, kept);
      if (done == needs_full_carries) {
        (otherwise(piece), ...);
      }
    } while ((range.first += length) < end);
  }

  /// Unless a piece is finished, the input is as it was.
  enum outcome_of_piece : std::uint8_t { finished, needs_one_order, needs_full_carries };

  template <class Kind, class Kept>
  outcome_of_piece scan_piece(Kind& kind, line_range piece, const Kind::carry& start, Kept& kept) {
    using cell = Kind::cell;
    const column_accumulator accumulator(kind, block_, lines_, unfit_);
    const bool is_swept = !scans_ || !ranks_.is_alone();
    scratch_cells<cell> scratch;
    column_vectors<cell> vectors;
    attempt(failure_, [&] {
      panel_cutter::reserve();
      place(kind, piece, kept, is_swept, scratch, vectors);
      if (ranks_.rank() == 0 && !kept.has_started) begin(kind, accumulator, piece, start, vectors);
      if (is_swept) sum_up(kind, accumulator, piece, vectors);  // 1. sum our own lines
    });

    bool proven = false;
    if (is_swept) {
      swept_ = sweep_columns(ranks_, kind, vectors, failure_);  // 2. up-sweep and down-sweep
      if (!adopt_order()) return needs_one_order;
      proven = !block_.streamed && kind.is_proven(swept_.largest, ranks_.size() + 1);
      if (requires { requires Kind::may_lose; } && !proven && !scans_) return needs_full_carries;
      must_agree_ |= !proven || (swept_.were_halved && !holds_elements<Kind>);
    } else {
      swept_.rows = lines_.length;
    }

    attempt(failure_, [&] {
      if (scans_) accumulator.scan(piece, vectors.offsets, proven);  // 3. scan from the offsets
      if (block_.is_vector && !scans_ && !lies_in(vectors.offsets, block_.out, piece))
        unfit_.note(accumulator.write(piece, vectors.offsets, block_.out), errc::result_overflow);
      const std::span<cell> totals = is_swept ? vectors.totals : vectors.offsets;
      const bool checks_totals =
          std::is_same_v<Kind, single_columns<checked>> && !block_.forgives_totals;
      if ((totals_ || checks_totals) && !lies_in(totals, totals_, piece))
        unfit_total_ = std::min(unfit_total_, accumulator.write(piece, totals, totals_));
      if (block_.streamed && is_swept) std::ranges::move(totals, vectors.offsets.begin());
    });
    return finished;
  }

  // A stream's own totals serve as its offsets. Elements of a `prefix_each` are swept in the
  // caller's arrays, if that leaves the values and `init` as they are.
  template <class Kind, class Kept, class Cell>
  void place(const Kind& kind, line_range piece, Kept& kept, bool has_totals,
             scratch_cells<Cell>& scratch, column_vectors<Cell>& vectors) const {
    const std::size_t count = kind.cells_for(piece.count);
    scratch.take(ranks_, (has_totals ? count : 0) + (block_.streamed ? 0 : count), kind);
    if (has_totals) vectors.totals = scratch.all.first(count);
    vectors.offsets = block_.streamed
                          ? std::span(kept.totals).subspan(kind.cells_for(piece.first), count)
                          : scratch.all.last(count);
    if constexpr (holds_elements<Kind>) {
      const auto prefer = [&](std::span<char>& cells, const elements& array) {
        if (block_.is_vector && array.data != nullptr && stored_type(array.type) == array.type &&
            block_.in.data != nullptr && array.data != block_.in.data &&
            array.data != block_.buffers.init.data)
          cells = {reinterpret_cast<char*>(array.element(piece.first)), count};
      };
      if (has_totals) prefer(vectors.totals, totals_);
      if (!scans_) prefer(vectors.offsets, block_.out);
    }
    vectors.values = vectors.totals;
  }

  template <class Cell>
  static bool lies_in(std::span<Cell> cells, const elements& array, line_range piece) {
    return array.data != nullptr && static_cast<void*>(cells.data()) == array.element(piece.first);
  }

  // Sets the offsets to `init`.
  template <class Kind, class Cell>
  void begin(const Kind& kind, const column_accumulator<Kind>& accumulator, line_range piece,
             const Kind::carry& start, column_vectors<Cell>& vectors) const {
    const elements& init = block_.buffers.init;
    if (init || holds_elements<Kind>) kind.fill(vectors.offsets, start);
    if (init) kind.bound(start, vectors.largest);
    if (init && init.count > 1) accumulator.add_init(init, piece, vectors.offsets, vectors.largest);
    // On floats even the identity has an effect: it settles the bits of a NaN and of a zero.
    vectors.has_init =
        init || (holds_elements<Kind> && block_.is_vector && !is_integer(block_.out.type));
  }

  template <class Kind, class Cell>
  void sum_up(const Kind& kind, const column_accumulator<Kind>& accumulator, line_range piece,
              column_vectors<Cell>& vectors) const {
    vectors.rows = lines_.length;
    if constexpr (holds_elements<Kind>) {
      const elements& in = block_.in;
      if (block_.is_vector && ranks_.size() > 1 && in.type == block_.out.type &&
          is_ready(in, block_.op, in.type, false)) {
        vectors.values = {reinterpret_cast<char*>(in.element(piece.first)), vectors.totals.size()};
        const tile values{in.element(piece.first), nullptr, piece.count, in.type, in.type};
        if constexpr (std::is_same_v<Kind, two_term_columns>)
          vectors.has_init = ranks_.rank() == 0 && kind.has_negative_zero(values);
        return kind.bound(values, vectors.largest);
      }
      kind.fill(vectors.totals, kind.single.identity());
    }
    accumulator.reduce(piece, vectors.totals, vectors.largest);
    if (unfit_.at) raise_bound(vectors.largest, of_magnitude, unbounded);
    if (lines_.order != line_order::either)
      raise_bound(vectors.largest, lines_.order == line_order::c ? of_c_order : of_fortran_order,
                  1);
  }

  // Each rank visits its lines in the order that suits its strides. Returns false if the ranks turn
  // out to differ in that, and has them all take C order.
  bool adopt_order() {
    const bool has_c = swept_.largest[of_c_order] > 0,
               has_fortran = swept_.largest[of_fortran_order] > 0;
    if (has_fortran) lines_ = line_layout(block_, has_c ? line_order::c : line_order::fortran);
    return !has_c || !has_fortran;
  }

  // Throws the first failure. A total that does not fit comes after all results. One that is
  // forgiven is an error only once someone asks for it, or it becomes a result of the next round.
  void finish(std::uint64_t earlier_rows, std::optional<std::size_t>& overflowed) {
    const std::uint64_t width = block_.extent, all_rows = earlier_rows + swept_.rows;
    const auto [own_row, line] = unfit_.at;
    const std::uint64_t row = earlier_rows + swept_.rows_before + own_row;
    // A stream's index counts in the order of the scan.
    const bool mirrors_line = block_.reverse && block_.streamed;
    if (unfit_.at) {
      attempt(failure_, [&] {
        if (row == all_rows && !block_.forgives_totals) throw total_misfit(line);
        const bool mirrors_row = block_.reverse && !block_.streamed && row < all_rows;
        const std::uint64_t index = (block_.is_vector ? 0
                                     : mirrors_row    ? all_rows - 1 - row
                                                      : row) *
                                        width +
                                    (mirrors_line ? width - 1 - line : line);
        throw misfit(unfit_.code, block_.op, block_.out.type, static_cast<std::int64_t>(index));
      });
    }
    try {
      if (must_agree_) ranks_.agree(failure_);
      if (failure_) ranks_.raise(*failure_);
    } catch (const error& thrown) {
      const auto index = static_cast<std::uint64_t>(thrown.index());
      if (!block_.forgives_totals || thrown.index() < 0 || index < all_rows * width) throw;
      overflowed = mirrors_line ? width - 1 - index % width : index % width;
    }
    if (overflowed && totals_) unfit_total_ = {0, *overflowed};
    if (unfit_total_) total_misfit(unfit_total_.column).raise();
  }

  fault total_misfit(std::size_t line) const {
    fault overflow = misfit(errc::result_overflow, block_.op, block_.out.type,
                            static_cast<std::int64_t>(line), ranks_.last_rank());
    overflow.is_total = true;
    return overflow;
  }

  const tree& ranks_;
  const block_view& block_;
  line_layout lines_;
  elements totals_;
  bool scans_;  // there is a step 3 that reads the input
  swept_columns swept_;
  outcome failure_;  // of this rank, which the next sweep makes known to all
  first_misfit unfit_;
  spot unfit_total_;  // all ranks find the same
  bool must_agree_ = false;
};

}  // namespace

void scan_columns(const tree& ranks, const block_view& block, scan_state* state) {
  with_columns(block, [&](auto&& kind) { column_scan(ranks, block).run(kind, state); });
}

void write_column_totals(const block_view& block, const scan_state& state) {
  if (!block.buffers.total) return;
  // A round advances the columns where they lie.
  if (state.has_failed)
    fault{errc::invalid_argument, "an earlier round of this stream failed"}.raise();
  with_columns(block, [&]<class Kind>(Kind&& kind) {
    using kept = kept_columns<typename Kind::cell>;
    auto* const earlier = static_cast<envelope<kept>*>(state.total.get());
    kept fresh;
    kept& own = earlier != nullptr ? *earlier->carry : fresh;
    if (earlier == nullptr) {
      own.totals.assign(kind.cells_for(block.extent), kind.blank());
      const auto start = seed(kind.single, block.buffers.init);
      if (start.failure) start.failure->raise();
      kind.fill(own.totals, *start.carry);
    }
    const line_layout lines(block);
    first_misfit unused;
    const column_accumulator accumulator(kind, block, lines, unused);
    if (accumulator.write({0, block.extent}, own.totals, block.buffers.total) || own.overflowed)
      misfit(errc::result_overflow, block.op, block.out.type).raise();
  });
}

}  // namespace distscan::detail
