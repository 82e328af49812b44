// Two facts carry every bound here.
//
// Splitting. For a power of two s and |x| <= s/2, x + 1.5 s lies in [s, 2s], where doubles are
// g = s 2^-52 apart. So h = (x + 1.5 s) - 1.5 s is the multiple of g nearest to x, and x - h is
// exact and at most g/2.
//
// Adding. Multiples of a power of two q add up exactly, in any order, while no partial sum is above
// 2^53 q. Otherwise each addition with a result of at most R errs by at most R 2^-53.
#include "kernels/rounding.hpp"

#include <algorithm>

#include "kernels/flags.hpp"
#include "kernels/split.hpp"

namespace distscan::kernels {
namespace {

// Keeps 2s finite, and the finest grid used below, s 2^-92, at or above the least subnormal.
constexpr double largest_bound = 0x1p1019;
constexpr double least_scale = 0x1p-982;

// A power of two s with 2 bound < s, and s <= 4 bound unless that is tiny. A sum of magnitude up to
// `bound` stays far below s even with its terms rounded to s 2^-52, and with `bound` rounded too.
double scale_above(double bound) { return std::max(4 * power_below(bound), least_scale); }

double high_part(double x, double scale) { return (x + 1.5 * scale) - 1.5 * scale; }

// Strict, so that it holds of the true bound if it holds of the rounded one.
bool adds_exactly(double reach, double grain) { return reach < 0x1p53 * grain; }

magnitudes magnitudes_of(const tile& run) {
  if (run.note == nullptr) return measure(run);
  if (run.note->grain == 0) *run.note = measure(run);
  return *run.note;
}

// `size` is of a finite tile.
void add_exactly(const tile& run, const magnitudes& size, exact_sum& sum) {
  const auto count = static_cast<double>(run.count);
  double reach = size.mass;
  std::array<double, 2> splitters{};
  int levels = 1;
  for (; !adds_exactly(reach, size.grain) || !(reach < largest_bound); ++levels) {
    if (levels == 3 || !(reach < largest_bound)) {  // too wide for three doubles
      return sum.add_all(run.count, [&run](std::size_t i) -> double {
        return run.in_type == dtype::float32 ? load<float>(run.in, i) : load<double>(run.in, i);
      });
    }
    const double scale = scale_above(reach);
    splitters[levels - 1] = 1.5 * scale;
    reach = count * scale * 0x1p-53;
  }
  const auto totals = sum_parts(run, levels, splitters);
  for (int level = 0; level < levels; ++level) sum.add(totals[level]);
}

// A carry as a multiple of the high grid, a multiple of the fine grid, and a rest that is less than
// a step of the fine grid. The high part is 0 without splitting.
struct cut_carry {
  parts kept{};
  double rest = 0;
};

cut_carry cut(exact_sum carry, double high_scale, double fine_scale) {
  const auto take = [&carry](double scale) {
    const double part = high_part(carry.to_double(), scale);
    carry.add(-part);
    return part;
  };
  const double high = high_scale > 0 ? take(high_scale) : 0;
  const double low = take(fine_scale);
  return {{high, low}, carry.to_double()};
}

// The exact carry after a tile, which depends on the tile's last segment alone.
void advance(const tile& run, const magnitudes& size, exact_sum& carry, const exact_sum* restart) {
  const std::size_t past_head =
      run.restarts != nullptr ? past_last_set(run.restarts, run.count) : 0;
  if (past_head == 0) return add_exactly(run, size, carry);
  carry = *restart;
  add_exactly(run.slice(past_head - 1, run.count - past_head + 1), size, carry);
}

}  // namespace

bool try_exact_reduce(const tile& run, exact_sum& sum) {
  const magnitudes size = magnitudes_of(run);
  if (std::isfinite(size.mass)) add_exactly(run, size, sum);
  return std::isfinite(size.mass);
}

scan_path try_exact_scan(const tile& run, exact_sum& running, const exact_sum* restart) {
  const bool is_segmented = run.restarts != nullptr;
  const magnitudes size = magnitudes_of(run);
  const auto count = static_cast<double>(run.count);
  const double local = size.mass;
  const double carried = std::abs(running.to_double());
  const double bound = local + carried + (is_segmented ? std::abs(restart->to_double()) : 0);
  // On some targets Highway's conversion to float saturates instead of overflowing.
  const bool is_double = run.out_type == dtype::float64;
  if (!(bound < (is_double ? largest_bound : 0x1p127))) return scan_path::out_of_range;

  // Float results need no splitting if the inputs add up exactly in double: from 0, or in segments
  // from the carry. No sum is then above `scale`. With splitting, the high parts, on the grid g,
  // add up exactly. What is left of the carry is at most g, and the low parts are at most g/2 each,
  // so no low sum is above 2^12 g. Either way the last scan stays below `fine_scale`, and so is
  // exact on multiples of half of `fine`.
  static_assert(largest_tile / 2 + 2 <= 1 << 12);
  const double scale = scale_above(bound);
  const bool is_split = is_double || !adds_exactly(is_segmented ? 2 * scale : local, size.grain);
  const double fine_scale = is_split ? scale * 0x1p-40 : scale;
  const double fine = fine_scale * 0x1p-52;
  const double high_scale = is_split ? scale : 0;
  const cut_carry start = cut(running, high_scale, fine_scale);
  const cut_carry again = is_segmented ? cut(*restart, high_scale, fine_scale) : cut_carry{};
  split_scan plan{1.5 * high_scale, start.kept, again.kept, 0, 0};

  // Put half a step, with the rest's sign, in place of the rest. Each sum then stays between the
  // same two multiples of `fine`. From 2^54 steps up for double, and 2^25 for float, the points
  // where rounding changes are all such multiples, so the result is the same.
  const bool is_on_grid = size.grain >= fine;
  const bool stays_large = carried - local >= fine * (is_double ? 0x1p56 : 0x1p27);
  scan_path path = scan_path::tested;
  bool is_run_exact = is_on_grid;
  if (is_on_grid && start.rest == 0 && again.rest == 0) {
    path = scan_path::exact;
  } else if (is_on_grid && stays_large && !is_segmented) {
    path = scan_path::sticky;
    plan.running.low += std::copysign(fine / 2, start.rest);
  } else {
    // The margin covers the rest (under `fine`), the rounding of base ± margin and of adding that
    // on (`fine`/4 each), and the errors of at most `count` + 2 additions (`fine`/4 each).
    if (!is_split && !is_segmented) {
      plan.base = std::exchange(plan.running.low, 0);
      is_run_exact = true;
    }
    plan.margin = fine * (2 + (is_run_exact ? 0 : count / 4));
  }

  // An exact scan yields the tile's total. Otherwise the input is needed again, if only to be put
  // back after a failed test.
  const bool yields_total = is_run_exact && !is_segmented;
  alignas(64) std::array<std::byte, tile_bytes> saved;
  const std::size_t bytes = run.count * size_of(run.in_type);
  tile source = run;
  if (run.in == run.out && (path == scan_path::tested || !yields_total)) {
    source.in = static_cast<std::byte*>(std::memcpy(saved.data(), run.in, bytes));
    source.ahead += address(run.in) - address(source.in);
  }
  const parts before = plan.running;
  if (!scan_parts(source, plan)) {
    if (run.in == run.out) std::memcpy(run.out, saved.data(), bytes);
    return scan_path::ambiguous;
  }
  if (yields_total) {
    running.add(plan.running.high - before.high);
    running.add(plan.running.low - before.low);
  } else {
    advance(source, size, running, restart);
  }
  return path;
}

}  // namespace distscan::kernels
