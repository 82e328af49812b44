// One input for each bound in rounding.cpp, built so that a weaker bound gets it wrong on every
// target. mutants.cmake checks that it does. With a carry of 1, the high parts are multiples of
// 2^-50, and the fine grid is 2^-90.
#include <random>

#include "kernels/exact_columns.hpp"
#include "kernels/rounding.hpp"
#include "support/oracle.hpp"
#include "support/targets.hpp"

namespace {

using namespace distscan;
using namespace support;
using terms = std::vector<double>;

kernels::tile tile_of(const terms& in) {
  return {reinterpret_cast<const std::byte*>(in.data()), nullptr, in.size()};
}

void expect_total(kernels::exact_sum sum, const terms& tile) {
  for (const double term : tile) sum.add(-term);
  EXPECT_TRUE(identical(std::array{sum.to_double()}, terms{0}));
}

void expect_right_total(terms tile) {
  tile.resize(std::max(tile.size(), kernels::shortest_vector_run));
  on_every_target([&] {
    kernels::exact_sum sum;
    kernels::leftovers room;
    kernels::add_exactly(tile_of(tile), kernels::measure(tile_of(tile)), sum, room);
    expect_total(sum, tile);
  });
}

// The kernel may doubt its results, but otherwise they must be right.
template <class Out = double>
void expect_right(const terms& carry, const terms& tile, int levels = 2) {
  terms whole = carry;
  whole.insert(whole.end(), tile.begin(), tile.end());
  auto expected = rounded_scan<Out>(whole).out;
  expected.erase(expected.begin(), expected.begin() + std::ssize(carry));
  on_every_target([&] {
    std::vector<Out> out(tile.size());
    kernels::tile run = tile_of(tile);
    run.out = reinterpret_cast<std::byte*>(out.data());
    run.out_type = dtype_of<Out>;
    kernels::exact_sum running;
    for (const double term : carry) running.add(term);
    kernels::doubts marks{};
    auto plan = kernels::plan_scan(run, kernels::measure(run), levels, running, nullptr);
    plan.kernel.marks = &marks;
    if (kernels::scan_parts(run, plan.kernel)) {
      EXPECT_TRUE(identical(out, expected));
    }
  });
}

// The sum may be declined, but otherwise it must be right.
void expect_right_guess(const terms& tile) {
  on_every_target([&] {
    kernels::magnitudes size;
    if (const auto found =
            kernels::measure_and_try_sum(tile_of(tile), {.mass = 1, .grain = 1}, size)) {
      kernels::exact_sum sum;
      sum.add(found->high);
      sum.add(found->low);
      expect_total(sum, tile);
    }
  });
}

// The first two terms take up the passes with vectors, so the rest go to the bins.
terms for_bins() {
  std::mt19937_64 random(1);
  terms tile{1, 0x1p-200};
  while (tile.size() < 2048)
    tile.push_back(
        std::ldexp(static_cast<double>(random() >> 11), -600 + static_cast<int>(random() % 100)));
  return tile;
}

// The last sum is a tie but for a bit at 2^-102, which a low sum of 2^-46 cannot hold.
terms tie_and_crumb() {
  terms tile(40, 0x3p-53);
  tile.push_back(0x1p-53 + 0x1p-102);
  return tile;
}

// On a finer grid the first two high parts would round to 1, before the third term breaks the tie.
TEST(Bound, scale) { expect_right({}, {1, 0x1p-53, 0x1p-60}); }

// The sum needs 55 bits.
TEST(Bound, exact_sums) { expect_right_total({1, 0x3p-54}); }

TEST(Bound, low_sums) { expect_right({1}, tie_and_crumb()); }
TEST(Bound, grid) { expect_right({1}, tie_and_crumb()); }

// Only the carry's last bit breaks the tie.
TEST(Bound, sticky) { expect_right({1, 0x1p-200}, {0x1p-53}); }

// Only the carry's last bit is left.
TEST(Bound, stays_large) { expect_right({1, 0x1p-200}, {-1}); }

// The fine grid is 2^-89 here, and the result's last place is half of that. The carry's rest, 3/8
// of a step, moves the result by one place.
TEST(Bound, margin_for_rest) { expect_right({1, 0x3p-92}, {-1 + 0x3p-39}); }

// The low sum grows by nearly 2^-51 for each element, and in the second half of the tile loses
// every crumb of 15 * 2^-98. There is one in 16 elements, so every vector width loses the same 3.6
// steps of the fine grid. The last sum is half a step above a tie.
TEST(Bound, margin_for_sums) {
  terms tile(2048, 0x1p-51);
  for (std::size_t i = 0; i < tile.size(); i += 16) tile[i] = 0x1p-52 + 0xfp-98;
  tile.back() = 0x1p-53 - 0x7p-90;
  expect_right({1}, tile);
}

// One level loses every crumb beside the first term, 14 steps of its grid in all. The last sum is 7
// steps above a tie of floats.
TEST(Bound, margin_for_floats) {
  terms tile(2048);
  for (std::size_t i = 16; i < tile.size(); i += 16) tile[i] = 0xep-57;
  tile.front() = 1;
  tile.back() = 0x1p-24 - 0x7p-50;
  expect_right<float>({}, tile, 1);
}

// The error of the first two levels is a tie, beside which the third is lost.
TEST(Bound, relative_margin) { expect_right({1}, {0x1p-53, 0x1p-120, 0x1p-200}, 3); }

// Sums on the third level would lose the term that breaks the tie.
TEST(Bound, constant_level) { expect_right({1}, {0x1p-100, 0x1p-200, -0x1p-100, 0x1p-53}, 3); }

// One step of the second grid is left. The rest of the carry is half its last place, and a little
// more.
TEST(Bound, rounded_rest) { expect_right({1, 0x1p-89, 0x1p-142, 0x1p-300}, {-1}, 3); }

// Only the carry's rest is left, and its nearest double is a tie of floats.
TEST(Bound, rest_as_float) {
  expect_right<float>({0x1p80, 0x1p-100, 0x1p-124, 0x1p-300}, {-0x1p80}, 3);
}

TEST(Bound, guessed_mass) { expect_right_guess({0x1p60, 1}); }
TEST(Bound, guessed_grain) { expect_right_guess({0x1p-60, 0x1p-200}); }

TEST(Bound, high_bins) { expect_right_total(for_bins()); }
TEST(Bound, low_bins) { expect_right_total(for_bins()); }

// The last result of a column, whose levels are given, is left to its margin.
void expect_right_column(const terms& levels) {
  on_every_target([&] {
    kernels::bundle sums{{levels[0]}, {levels[1]}, {}, {}};
    for (const double part : std::span(levels).subspan(2)) sums.deep.push_back({part});
    double result = 0;
    kernels::round_columns({.out = reinterpret_cast<std::byte*>(&result), .rows = 1, .width = 1},
                           &sums);
    EXPECT_TRUE(identical(std::array{result}, terms{rounded_scan<double>(levels).total}));
  });
}

// The rest takes the sum past a tie.
TEST(Bound, column_mass) { expect_right_column({1, 0x1p-53 - 0x1p-70, 0x1.8p-70}); }

// The rest decides a tie, and is too small to change `low`.
TEST(Bound, column_low) { expect_right_column({1, 0x1p-53, 0x1p-200}); }

}  // namespace
