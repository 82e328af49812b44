// The right result is unique, so each tile may find it in its own way. This file chooses the way,
// and rounding.cpp has the bounds.
#include "kernels/exact_scan.hpp"

#include <span>

#include "kernels/borrowed.hpp"
#include "kernels/flags.hpp"
#include "kernels/plain.hpp"
#include "kernels/rounding.hpp"
#include "kernels/special.hpp"
#include "kernels/stripes.hpp"

namespace distscan::kernels {
namespace {

struct buffers {
  // Saved from a scan in place, or made finite.
  alignas(64) std::array<std::byte, tile_bytes> input;
  alignas(64) std::array<double, largest_tile> specials;
  alignas(64) leftovers rest;
  stripe_buffers stripes;
  magnitudes last_summed;  // the next tile is probably like that one
};

bool suits_vectors(const tile& run) {
  return run.count >= shortest_vector_run && run.residues == nullptr;
}

magnitudes size_of_tile(const tile& run) {
  if (run.note == nullptr) return measure(run);
  if (run.note->size.grain == 0) run.note->size = measure(run);
  return run.note->size;
}

// The same tile with its input elsewhere. It still prefetches the next tile of the block.
tile reading(tile run, const void* copy) {
  run.ahead += address(run.in) - address(copy);
  run.in = static_cast<const std::byte*>(copy);
  return run;
}

// Splits a tile into its finite inputs, with 0 for the others, and the others, with 0 for those.
std::pair<tile, tile> separated(const tile& run, buffers& room) {
  separate_specials(run, room.input.data(), room.specials.data());
  tile finite = reading(run, room.input.data());
  finite.note = nullptr;
  finite.streaming = false;
  tile specials = finite;
  specials.in = specials.out = reinterpret_cast<std::byte*>(room.specials.data());
  specials.in_type = specials.out_type = dtype::float64;
  specials.ahead = 0;
  return {finite, specials};
}

// Whether `sum` is NaN, or an infinity that nothing in the run can change.
bool is_settled(const exact_sum& sum, tile run) {
  if (sum.is_finite()) return false;
  double plain_sum = sum.to_double();
  if (std::isnan(plain_sum)) return true;
  run.out_type = dtype::float64;
  vector_kernels(operation::fast_plus, dtype::float64).reduce(run, &plain_sum);
  return !std::isnan(plain_sum);
}

// Leaves the note without a total if that needs more doubles than it has.
void note_total(exact_sum total, tile_note& note) {
  std::array<double, 8> parts{};
  for (double& part : parts) {
    part = total.to_double();
    if (part == 0) return void(note.total = parts);
    total.add(-part);
  }
}

bool has_noted_total(const tile& run) {
  return run.note != nullptr && run.restarts == nullptr && !std::isnan(run.note->total[0]);
}

template <class Out>
void walk_as(const tile whole, exact_sum& running, const exact_sum* restart) {
  // Wide sums are rounded in a loop of their own. One loop for both would be so long a chain of
  // waits that the processor could not overlap its turns.
  struct unrounded {
    wide_sum::leading_digits digits;
    std::size_t index;
  };
  std::array<unrounded, 64> pending;
  for (std::size_t first = 0; first < whole.count; first += pending.size()) {
    std::size_t waiting = 0;
    for (std::size_t i = first; i < std::min(first + pending.size(), whole.count); ++i) {
      if (whole.restarts != nullptr && whole.restarts[i] != 0) running = *restart;
      const std::size_t index = whole.index_of(i);
      const exact_input next = exact_input::at(whole, index);
      if (!whole.exclusive) running.add(next);
      if (running.wide() != nullptr) {
        pending[waiting++] = {running.wide()->leading(), index};
      } else {
        store(
            std::is_same_v<Out, float> ? running.to_float() : static_cast<Out>(running.to_double()),
            whole.out, index);
      }
      if (whole.exclusive) running.add(next);
    }
    for (const auto& [digits, index] : std::span(pending).first(waiting))
      store(wide_sum::round<Out>(digits), whole.out, index);
  }
}

void walk_each(const tile& run, exact_sum& running, const exact_sum* restart) {
  (run.out_type == dtype::float32 ? walk_as<float> : walk_as<double>)(run, running, restart);
}

/// Scans one tile.
class tile_scan {
 public:
  /// Unless it `needs_total`, the scan may leave `running` anywhere.
  tile_scan(const exact_sum* restart, bool needs_total, scan_record* record)
      : restart_(restart), needs_total_(needs_total), record_(record) {}

  void scan(const tile& run, exact_sum& running) {
    const bool is_segmented = run.restarts != nullptr;
    if (!is_segmented && is_settled(running, run)) {
      count(&scan_record::filled, run);
      return fill(running.to_double(), run);
    }
    const magnitudes size = size_of_tile(run);
    if (std::isfinite(size.mass) && running.is_finite() && (!is_segmented || restart_->is_finite()))
      return scan_finite(run, size, running);
    scan_with_specials(run, running);
  }

 private:
  // A sum is that of its infinities and NaN if it has any. A plain scan finds those.
  void scan_with_specials(const tile& run, exact_sum& running) {
    count(&scan_record::overlaid, run);
    const auto special_of = [](const exact_sum& sum) {
      return sum.is_finite() ? 0 : sum.to_double();
    };
    const auto [finite, specials] = separated(run, *room_);
    double special = special_of(running);
    const double special_restart = run.restarts != nullptr ? special_of(*restart_) : 0;
    const exact_sum zero;
    if (special_restart != 0) restart_ = &zero;
    if (special != 0) running = zero;
    if (special == 0 || run.restarts != nullptr) scan_finite(finite, measure(finite), running);
    vector_kernels(operation::fast_plus, dtype::float64).scan(specials, &special, &special_restart);
    overlay_specials(room_->specials.data(), run);
    running.add(special);
  }

  // Most data needs no more than the fewest levels. Where one result cannot be proved right, the
  // tile is scanned again with another level, and the third marks the results that are still in
  // doubt. Short segments have many results that are tiny beside the tile's largest, so they skip
  // that one.
  void scan_finite(tile run, const magnitudes& size, exact_sum& running) {
    if (!(bound_of(run, size, running, restart_) < largest_bound)) return walk(run, running);
    doubts marks;
    const int most_levels = run.restarts != nullptr ? 2 : 3;
    for (int levels = run.out_type == dtype::float32 ? 1 : 2; levels <= most_levels; ++levels) {
      scan_plan plan = plan_scan(run, size, levels, running, restart_);
      const bool needs_input = plan.way == proof::tested ||
                               (needs_total_ && !plan.yields_total && !has_noted_total(run));
      if (run.in == run.out && needs_input)
        run = reading(run,
                      std::memcpy(room_->input.data(), run.in, run.count * size_of(run.in_type)));
      if (levels == 3) plan.kernel.marks = &(marks = {});
      const auto before = plan.kernel.running;
      if (!scan_parts(run, plan.kernel)) continue;

      if (record_ != nullptr)
        record_->by_vectors[levels - 1][static_cast<int>(plan.way)] += run.count;
      if (!needs_total_) return;
      if (!plan.yields_total) return advance(run, size, running);
      for (int level = 0; level < levels; ++level)
        running.add(plan.kernel.running[level] - before[level]);
      return;
    }

    const exact_sum start = running;
    const std::size_t done = run.restarts != nullptr ? redo_in_stripes(run, size, running)
                                                     : redo(run, size, marks, running);
    if (has_noted_total(run)) return advance(run, size, running = start);
    if (needs_total_) advance(run.slice(done, run.count - done), size, running);
  }

  // Results are in doubt where they lie near a tie, or are tiny beside the tile's largest. Stripes
  // take about a twelfth of the time for each element that a walk does. These three functions
  // return the position to which they have advanced `running`.
  std::size_t redo(const tile& run, const magnitudes& size, const doubts& marks,
                   exact_sum& running) {
    const std::size_t first = marks.next(0), length = marks.end() - first;
    if (12 * marks.count() < length + 256) return walk_doubts(run, size, marks, running);
    advance(run.slice(0, first), size, running);
    const std::size_t whole_rows = std::min((length + 31) / 32 * 32, run.count - first);
    return first + redo_in_stripes(run.slice(first, whole_rows), size, running);
  }

  std::size_t redo_in_stripes(const tile& run, const magnitudes& size, exact_sum& running) {
    count(&scan_record::in_stripes, run);
    return walk_doubts(run, size, scan_in_stripes(run, running, restart_, room_->stripes), running);
  }

  std::size_t walk_doubts(const tile& run, const magnitudes& size, const doubts& marks,
                          exact_sum& running) {
    std::size_t done = 0;
    for (std::size_t first = marks.next(0); first < run.count; first = marks.next(done)) {
      advance(run.slice(done, first - done), size, running);
      done = marks.end_of_cluster(first);
      walk(run.slice(first, done - first), running);
    }
    return done;
  }

  // The exact carry after a run depends on its last segment alone. `size` may be that of a longer
  // run.
  void advance(const tile& run, const magnitudes& size, exact_sum& running) {
    if (has_noted_total(run)) {
      for (const double part : run.note->total) {
        if (part != 0) running.add(part);
      }
      return;
    }
    const std::size_t past_head =
        run.restarts != nullptr ? past_last_set(run.restarts, run.count) : 0;
    if (past_head > 0) running = *restart_;
    const std::size_t first = past_head > 0 ? past_head - 1 : 0;
    add_exactly(run.slice(first, run.count - first), size, running, room_->rest);
  }

  void walk(const tile& run, exact_sum& running) {
    count(&scan_record::one_by_one, run);
    walk_each(run, running, restart_);
  }

  void count(std::size_t scan_record::* way, const tile& run) {
    if (record_ != nullptr) record_->*way += run.count;
  }

  const exact_sum* restart_;
  bool needs_total_;
  scan_record* record_;
  borrowed<buffers> room_;
};

void scan_tile(const tile& run, exact_sum& running, const exact_sum* restart, bool needs_total,
               scan_record* record) {
  if (suits_vectors(run)) return tile_scan(restart, needs_total, record).scan(run, running);
  walk_each(run, running, restart);
}

/// A segment of this length repays a plan of its own, and the kernels without heads.
constexpr std::size_t long_segment = 400;

}  // namespace

void exact_reduce(const tile& run, exact_sum& sum) {
  const borrowed<buffers> room;
  if (!suits_vectors(run)) return add_exactly(run, {}, sum, room->rest);
  if (is_settled(sum, run)) return;
  magnitudes size;
  const std::optional<parts> quick = measure_and_try_sum(run, room->last_summed, size);
  room->last_summed = size;
  if (run.note != nullptr) run.note->size = size;
  if (quick) {
    sum.add(quick->high);
    sum.add(quick->low);
    if (run.note != nullptr) run.note->total = {quick->high, quick->low};
    return;
  }
  if (!std::isfinite(size.mass)) {
    double special = 0;
    vector_kernels(operation::fast_plus, dtype::float64)
        .reduce(separated(run, *room).second, &special);
    sum.add(special);
  }
  if (!sum.is_finite()) return;
  exact_sum total;
  add_exactly(run, size, total, room->rest);
  sum.add(total);
  if (run.note != nullptr) note_total(total, *run.note);
}

void exact_scan(const tile& run, exact_sum& running, const exact_sum* restart,
                scan_record* record) {
  if (run.restarts == nullptr) return scan_tile(run, running, restart, true, record);
  std::array<std::size_t, largest_tile / long_segment> heads;  // from the last on
  std::size_t count = 0;
  for (std::size_t end = run.count; (end = past_last_set(run.restarts, end)) > 0;
       heads[count++] = --end) {
    if ((count + 1) * long_segment > run.count)
      return scan_tile(run, running, restart, true, record);
  }
  for (std::size_t first = 0;; running = *restart, first = heads[--count]) {
    tile segment = run.slice(first, (count > 0 ? heads[count - 1] : run.count) - first);
    segment.restarts = nullptr;
    scan_tile(segment, running, nullptr, count == 0, record);
    if (count == 0) return;
  }
}

}  // namespace distscan::kernels
