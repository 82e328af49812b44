// One input for each bound in rounding.cpp, built so that a weaker bound gets it wrong on every
// target. mutants.cmake checks that it does. With a carry of 1, the high parts are multiples of
// 2^-50, and the fine grid is 2^-90.
#include "kernels/rounding.hpp"
#include "support/oracle.hpp"
#include "support/targets.hpp"

namespace {

using namespace distscan;
using namespace support;
using terms = std::vector<double>;

// The tile may be declined, but its total and any results must be right.
void expect_right(const terms& carry, const terms& tile) {
  terms whole = carry;
  whole.insert(whole.end(), tile.begin(), tile.end());
  terms expected = rounded_scan<double>(whole).out;
  expected.erase(expected.begin(), expected.begin() + std::ssize(carry));
  on_every_target([&] {
    terms out(tile.size());
    const kernels::tile run{reinterpret_cast<const std::byte*>(tile.data()),
                            reinterpret_cast<std::byte*>(out.data()), tile.size()};
    kernels::exact_sum running;
    for (const double term : carry) running.add(term);
    if (succeeded(kernels::try_exact_scan(run, running, nullptr))) {
      EXPECT_TRUE(identical(out, expected));
    }
    kernels::exact_sum lost;
    ASSERT_TRUE(kernels::try_exact_reduce(run, lost));
    for (const double term : tile) lost.add(-term);
    EXPECT_TRUE(identical(std::array{lost.to_double()}, terms{0}));
  });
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
TEST(Bound, exact_sums) { expect_right({}, {1, 0x3p-54}); }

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

}  // namespace
