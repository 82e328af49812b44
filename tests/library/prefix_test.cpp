#include <ranges>

#include "distscan/distscan.hpp"
#include "support/affine.hpp"
#include "support/data.hpp"
#include "support/oracle.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;
using distscan::errc;

TEST(Prefix, WidensIntegerSums) {
  const auto [offset, total] = distscan::prefix(MPI_COMM_WORLD, 2000000000);
  static_assert(std::is_same_v<decltype(total), const std::int64_t>);
  EXPECT_EQ(offset, 2000000000LL * rank());
  EXPECT_EQ(total, 2000000000LL * size());
  EXPECT_EQ(distscan::prefix(MPI_COMM_WORLD, true).total, size());
}

TEST(Prefix, KeepsThePromises) {
  std::mt19937_64 random(size());
  const auto data = make_data<double>("cancellation", size(), random);
  const auto maps = make_maps(size(), random);
  for (const bool reverse : {false, true}) {
    const distscan::context where(MPI_COMM_WORLD, {.reverse = reverse});
    const auto sums = distscan::prefix(where, data[rank()], distscan::plus{}, 0.1);
    const auto expected = rounded_scan<double>(data, {true, reverse}, 0.1);
    EXPECT_EQ(sums.offset, expected.out[rank()]);
    EXPECT_EQ(sums.total, expected.total);
    EXPECT_EQ(distscan::prefix(where, maps[rank()], then{}, affine(3, 4)).offset,
              sequential_scan(maps, {true, reverse}, affine(3, 4), then{}).out[rank()]);
  }
  expect_error(errc::result_overflow,
               [] { distscan::prefix(MPI_COMM_WORLD, ~0ULL, distscan::plus{}, size()); });
}

// `draw(count)` makes one column's values, and `solve(values, form)` its answer.
template <class T, class Draw, class Solve, class... Rest>
void expect_columns(Draw draw, Solve solve, const Rest&... rest) {
  int variant = 0;
  for (const std::size_t length : {0, 1, 7, 100, 171, 513, 1025, 9000}) {
    const bool reverse = ++variant % 3 == 0;
    decltype(draw(0)) values;
    std::vector<T> right_offsets;
    std::vector<T> right_totals;
    for (std::size_t i = 0; i < length; ++i) {
      const auto column = draw(size());
      const answer<T> right = solve(column, scan_form{true, reverse});
      values.push_back(column[rank()]);
      right_offsets.push_back(right.out[rank()]);
      right_totals.push_back(right.total);
    }
    std::vector<T> offsets(right_totals.rbegin(), right_totals.rend());
    std::vector<T> totals = offsets;
    const auto* in = &values;
    if constexpr (std::is_same_v<decltype(values), std::vector<T>>) {
      if (variant % 4 < 2) in = &((variant % 2 == 0 ? offsets : totals) = values);
    }
    distscan::prefix_each({MPI_COMM_WORLD, {.reverse = reverse}}, *in, offsets, totals, rest...);
    EXPECT_TRUE(identical(offsets, right_offsets));
    EXPECT_TRUE(identical(totals, right_totals));
  }
}

template <class In, class T>
void expect_integer_columns(int bound, T init) {
  std::mt19937_64 random(size());
  const auto draw = [&](int count) {  // the signs alternate, so that the sums stay small
    std::vector<In> column(count);
    for (int i = 0; i < count; ++i)
      column[i] = static_cast<In>(i % 2 == 0 ? random() % bound : -column[i - 1]);
    return column;
  };
  const auto solving = [&](auto op) {
    return [=](const auto& column, const scan_form& form) {
      return sequential_scan(column, form, init, op);
    };
  };
  expect_columns<T>(draw, solving(std::plus<T>()), distscan::plus{}, rank() == 0 ? init : T{});
  expect_columns<T>(draw, solving(std::ranges::max), distscan::maximum{}, init);
}

TEST(PrefixEach, Integers) {
  expect_integer_columns<std::int64_t, std::int64_t>(1000, 0);
  expect_integer_columns<int, std::int64_t>(1 << 30, 9);
  expect_integer_columns<int, int>(1 << 30, -9);  // too large for the bound to prove
  expect_integer_columns<std::int8_t, std::int8_t>(3, 1);
}

TEST(PrefixEach, FloatsAreCorrectlyRounded) {
  std::mt19937_64 random(size());
  for (const std::string_view kind :
       {"normal", "wide", "ties", "near-ties", "cancellation", "overflowing", "not finite"}) {
    const auto draw = [&](int count) { return make_data<double>(kind, count, random); };
    expect_columns<double>(draw, [](const auto& column, const auto& form) {
      return rounded_scan<double>(column, form);
    });
  }
  expect_columns<float>(
      [&](int count) { return make_data<float>("uniform", count, random); },
      [](const auto& column, const auto& form) { return rounded_scan<float>(column, form, 0.1); },
      distscan::plus{}, 0.1);
}

TEST(PrefixEach, AZeroIsPositive) {
  const std::vector<float> values(300, -0.0F), zeros(300, 0.0F);
  std::vector<float> offsets(300), totals(300);
  distscan::prefix_each(MPI_COMM_WORLD, values, offsets, totals);
  EXPECT_TRUE(identical(offsets, zeros));
  EXPECT_TRUE(identical(totals, zeros));
}

TEST(PrefixEach, CustomOperators) {
  std::mt19937_64 random(size());
  expect_columns<affine>([&](int count) { return make_maps(count, random); },
                         [](const auto& column, const auto& form) {
                           return sequential_scan(column, form, affine(3, 4), then{});
                         },
                         then{}, affine(3, 4 + rank()));
#if DISTSCAN_WITH_BOOST_MPI
  const auto draw = [&](int count) {
    std::vector<std::string> column(count);
    for (auto& word : column) word = std::to_string(random() % 100);
    return column;
  };
  expect_columns<std::string>(
      draw,
      [](const auto& column, const auto& form) {
        return sequential_scan(column, form, std::string(">"), std::plus<>());
      },
      std::plus<>(), ">");
#endif
}

TEST(PrefixEach, AnOverflowThatOnlyOneRankSeesFailsAll) {
  if (size() < 3) GTEST_SKIP();
  for (const std::size_t length : {3, 30000}) {
    std::vector<int> values(length);
    values[2] = rank() < 2 ? 2000000000 : rank() == 2 ? -2000000000 : 0;
    std::vector<int> totals(length);
    const auto failure = expect_error(errc::result_overflow, [&] {
      distscan::prefix_each(MPI_COMM_WORLD, values, values, totals);
    });
    EXPECT_EQ(failure.index(), 2);
    EXPECT_EQ(failure.rank(), 2);
  }
}

TEST(PrefixEach, OnlyRankZeroNeedsAnInit) {
  for (const bool reverse : {false, true}) {
    const distscan::context where(MPI_COMM_WORLD, {.reverse = reverse});
    const std::vector<long> values(3, 1);
    std::vector<long> offsets(3);
    std::vector<long> totals(3);
    rank() == 0 ? distscan::prefix_each(where, values, offsets, totals, distscan::plus{}, 100)
                : distscan::prefix_each(where, values, offsets, totals);
    EXPECT_EQ(offsets[2], 100 + (reverse ? size() - 1 - rank() : rank()));
    EXPECT_EQ(totals[2], 100 + size());
  }
}

// Enough columns to go in two pieces.
std::size_t many_columns() { return 16384 * size() + 1500; }

// The last piece has a column that narrow carries cannot hold.
template <class T>
void expect_pieces(T large) {
  const auto value = [&](std::size_t column, int of_rank) {
    return column + 1 < many_columns() ? T(column % 1000 + of_rank)
           : of_rank == 0              ? large
           : of_rank == 1              ? -large
                                       : T(1);
  };
  std::vector<T> values(many_columns());
  std::vector<T> right_offsets(many_columns());
  std::vector<T> right_totals(many_columns());
  for (std::size_t column = 0; column < values.size(); ++column) {
    values[column] = value(column, rank());
    T sum = 0;
    for (int other = 0; other < size(); sum += value(column, other++)) {
      if (other == rank()) right_offsets[column] = sum + 100;
    }
    right_totals[column] = sum + 100;
  }
  std::vector<T> offsets(many_columns());
  std::vector<T> totals(many_columns(), 100);  // init may lie in an output
  distscan::prefix_each(MPI_COMM_WORLD, values, offsets, totals, distscan::plus{}, totals.front());
  EXPECT_TRUE(identical(offsets, right_offsets));
  EXPECT_TRUE(identical(totals, right_totals));
}

TEST(PrefixEach, LongVectorsGoInPieces) {
  expect_pieces<std::int64_t>(1LL << 62);
  expect_pieces<double>(1e300);

  std::vector<std::int64_t> values(many_columns());
  values.back() = is_last() ? 1LL << 40 : 0;
  std::vector<int> offsets(many_columns());
  std::vector<int> totals(many_columns());
  const auto scan = [&] { distscan::prefix_each(MPI_COMM_WORLD, values, offsets, totals); };
  EXPECT_EQ(expect_error(errc::input_overflow, scan).index(), many_columns() - 1);
}

TEST(PrefixEach, AnOutputThatThrowsInTheFirstPieceLeavesNoRankWaiting) {
  std::vector<long> values(many_columns());
  std::vector<long> totals(many_columns());
  long sink = 0;
  auto offsets = std::views::transform(values, [&](long /*value*/) -> long& {
    if (is_last()) throw std::runtime_error("full");
    return sink;
  });
  const auto scan = [&] { distscan::prefix_each(MPI_COMM_WORLD, values, offsets, totals); };
  EXPECT_EQ(expect_error(errc::exception, scan).rank(), size() - 1);
}

TEST(PrefixEach, DifferentLengthsAreAnError) {
  if (size() == 1) GTEST_SKIP();
  for (const auto& [usual, odd] : {std::pair{3, 0},
                                   {3, 9000},
                                   {9000, 3},
                                   {9000, 9001},
                                   {16384 * size(), 16384 * size() + 1}}) {
    for (const bool reverse : {false, true}) {
      std::vector<long> values(rank() == size() / 2 ? odd : usual);
      std::vector<long> totals = values;
      expect_error(errc::invalid_argument, [&] {
        distscan::prefix_each({MPI_COMM_WORLD, {.reverse = reverse}}, values, values, totals);
      });
    }
  }
}

}  // namespace
