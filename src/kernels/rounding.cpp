// Two facts carry every bound here.
//
// Splitting. For a power of two s and |x| <= s/2, x + 1.5 s lies in [s, 2s], where doubles are
// g = s 2^-52 apart. So h = (x + 1.5 s) - 1.5 s is the multiple of g nearest to x, and x - h is
// exact and at most g/2. A sum of earlier h may be added to the 1.5 s, if it and x come to at most
// s/2.
//
// Adding. Multiples of a power of two q add up exactly, in any order, while no partial sum is above
// 2^53 q. Otherwise each addition with a result of at most R errs by at most R 2^-53.
#include "kernels/rounding.hpp"

#include <algorithm>
#include <span>

namespace distscan::kernels {
namespace {

// A power of two s with 2 bound < s, and s <= 4 bound unless that is subnormal. A sum of magnitude
// up to `bound` stays far below s even with its terms rounded to s 2^-52, and with `bound` rounded
// too.
double scale_above(double bound) { return std::max(4 * power_below(bound), 0x1p-1021); }

// Strict, so that it holds of the true bound if it holds of the rounded one.
bool adds_exactly(double reach, double grain) { return reach < 0x1p53 * grain; }

// Removes from `carry` a multiple of s 2^-52, which leaves less than one such step.
double take(exact_sum& carry, double scale) {
  const double part = (carry.to_double() + 1.5 * scale) - 1.5 * scale;
  carry.add(-part);
  return part;
}

// Whether the nearest double can stand for `rest` beside any multiple of `grid`. It can if it
// equals `rest`. It also can if it is under 2^-55 steps. Beside a multiple that is not 0, rounding
// changes only at multiples of 2^-54 steps, so only its sign matters. Beside 0 it must round to the
// same float as `rest` does.
bool may_be_rounded(exact_sum rest, double grid) {
  const double rounded = rest.to_double();
  if (std::abs(rounded) < grid * 0x1p-55 && static_cast<float>(rounded) == rest.to_float())
    return true;
  rest.add(-rounded);
  return rest.to_double() == 0;
}

// A bin takes the terms of 32 exponents, which are below some T and are multiples of T 2^-84. They
// are split on the grid T 2^-41. The high parts of a tile come to at most 2^12 T, and the low parts
// of 2^11 doubles to at most T 2^-31, so both add up exactly. What is left of floats has fewer
// bits. No term is near overflow.
void add_in_bins(std::span<const double> terms, exact_sum& sum) {
  static_assert(tile_bytes / sizeof(double) <= 1 << 11);
  std::array<std::array<parts, 4>, 64> bins{};  // four of each, so that neighbours need not wait
  std::uint64_t used = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const std::uint64_t bin = std::bit_cast<std::uint64_t>(terms[i]) >> 57 & 63;
    const auto splitter = std::bit_cast<double>((32 * bin + 43) << 52 | 1ULL << 51);
    const double high = (terms[i] + splitter) - splitter;
    bins[bin][i % 4].high += high;
    bins[bin][i % 4].low += terms[i] - high;
    used |= 1ULL << bin;
  }
  for (; used != 0; used &= used - 1) {
    const auto& [a, b, c, d] = bins[std::countr_zero(used)];
    sum.add(a.high + b.high + c.high + d.high);
    sum.add(a.low + b.low + c.low + d.low);
  }
}

}  // namespace

// Each level's parts add up exactly, and leave at most half a step of each input to the next level.
// What three levels cannot finish is, in most data, a few small inputs. Those go to bins, whose
// speed does not depend on the range. If they are many, and span under 400 bits, one more pass
// first removes enough of them to pay.
void add_exactly(const tile& run, const magnitudes& size, exact_sum& sum, leftovers& room) {
  if (run.count < shortest_vector_run || run.residues != nullptr || !(size.mass < largest_bound)) {
    for (std::size_t i = 0; i < run.count; ++i) sum.add(exact_input::at(run, i));
    return;
  }
  splitters at{};
  int levels = 1;
  double reach = size.mass;
  for (; levels <= 3 && !adds_exactly(reach, size.grain); ++levels) {
    const double scale = scale_above(reach);
    at[levels - 1] = 1.5 * scale;
    reach = static_cast<double>(run.count) * 0x1p-53 * scale;
  }
  const auto [totals, left] = sum_parts(run, levels, at, room);
  for (int level = 0; level < std::min(levels, 3); ++level) sum.add(totals[level]);
  const tile rest{.in = reinterpret_cast<const std::byte*>(room.data()), .count = left, .ahead = 0};
  if (left >= 64 && rest.in != run.in && reach * 0x1p-400 < size.grain)
    return add_exactly(rest, measure(rest), sum, room);
  if (left > 0) add_in_bins({room.data(), left}, sum);
}

// The scale is chosen before the mass is known, so it leaves room, and the conditions are checked
// after.
std::optional<parts> measure_and_try_sum(const tile& run, const magnitudes& likely,
                                         magnitudes& size) {
  const double scale = scale_above(4 * likely.mass);
  const auto suits = [&](const magnitudes& found) {
    return 2 * found.mass < scale &&
           adds_exactly(static_cast<double>(run.count) * scale * 0x1p-53, found.grain);
  };
  if (run.in_type != dtype::float64 || !(scale < largest_bound) || !suits(likely)) {
    size = measure(run);
    return std::nullopt;
  }
  const measured_sum found = measure_and_sum(run, 1.5 * scale);
  size = found.size;
  return suits(size) ? std::optional(found.totals) : std::nullopt;
}

double bound_of(const tile& run, const magnitudes& size, const exact_sum& running,
                const exact_sum* restart) {
  return size.mass + std::abs(running.to_double()) +
         (run.restarts != nullptr ? std::abs(restart->to_double()) : 0);
}

scan_plan plan_scan(const tile& run, const magnitudes& size, int levels, const exact_sum& running,
                    const exact_sum* restart) {
  const bool is_segmented = run.restarts != nullptr;
  const auto count = static_cast<double>(run.count);
  scan_plan plan{{levels}, proof::exact, !is_segmented};
  split_scan& kernel = plan.kernel;

  // Every level but the last has parts on a grid g, which add up exactly. What they leave of the
  // carry is at most g, and of each input at most g/2, so no sum on the next level is above 2^12 g.
  // The last level therefore stays below `scale`, and is exact on multiples of half of `fine`.
  // Where a scale is subnormal nothing rounds at all, and its grid is 0.
  static_assert(largest_tile / 2 + 2 <= 1 << 12);
  double scale = scale_above(bound_of(run, size, running, restart));
  exact_sum start = running, again;
  if (is_segmented) again = *restart;
  const int last = levels - 1;
  double grid = 0;
  for (int level = 0; level < last; ++level, scale *= 0x1p-40) {
    kernel.at[level] = 1.5 * scale;
    kernel.running[level] = take(start, scale);
    if (is_segmented) kernel.restart[level] = take(again, scale);
    grid = scale * 0x1p-52;
  }

  // Inputs that two levels hold whole leave the third to the carry, however small the rest of that
  // is.
  if (levels == 3 && size.grain >= grid && may_be_rounded(start, grid)) {
    kernel.running[last] = start.to_double();
    plan.way = proof::constant;
    return plan;
  }

  kernel.running[last] = take(start, scale);
  if (is_segmented) kernel.restart[last] = take(again, scale);
  const double fine = scale * 0x1p-52;
  const double rest = start.to_double();
  const bool is_on_grid = size.grain >= fine;
  if (is_on_grid && rest == 0 && again.to_double() == 0) return plan;

  // Put half a step, with the rest's sign, in place of the rest. Each sum then stays between the
  // same two multiples of `fine`. From 2^54 steps up for double, and 2^25 for float, the points
  // where rounding changes are all such multiples, so the result is the same.
  const double smallest = std::abs(running.to_double()) - size.mass;
  const bool stays_large = smallest >= fine * (run.out_type == dtype::float64 ? 0x1p56 : 0x1p27);
  if (is_on_grid && stays_large && !is_segmented) {
    kernel.running[last] += std::copysign(fine / 2, rest);
    plan.way = proof::sticky;
    return plan;
  }

  // The margin covers the rest (under `fine`), the rounding of base ± margin and of adding that on
  // (`fine`/4 each), and the errors of at most `count` + 8 additions. Those are `fine`/4 each, or
  // 2^-53 of the mass where a single level sums the inputs apart from the carry.
  bool is_run_exact = is_on_grid;
  double errors = (count + 8) / 4 * fine;
  if (levels == 1 && !is_segmented) {
    kernel.base = std::exchange(kernel.running[0], 0);
    is_run_exact = adds_exactly(size.mass, size.grain);
    errors = (count + 8) * 0x1p-53 * size.mass;
  }
  kernel.margin = 2 * fine + (is_run_exact ? 0 : errors);
  // A third level is first added to the error of the other two. That rounds, and so does adding the
  // margin, each by at most 2^-53 of their sum.
  kernel.relative_margin = 0x1p-51;
  plan.way = proof::tested;
  plan.yields_total &= is_run_exact;
  return plan;
}

// The mass is a rounded sum of under 2^13 terms, so twice it is above the rest with half to spare.
// Adding a margin m to `low` errs by at most 2^-53 (|low| + m). The margin's second term covers the
// first part of that, and what was to spare covers the second, and any underflow.
column_margin margin_for_columns() { return {.of_mass = 2, .of_low = 0x1p-52}; }

}  // namespace distscan::kernels
