#include <deque>

#include "distscan/distscan.hpp"
#include "support/affine.hpp"
#include "support/grids.hpp"

namespace {

using namespace support;
using distscan::default_init, distscan::errc;
using std::int32_t, std::int64_t;

// More ranks take longer, and cut each grid in more ways.
int trials(int on_one_rank) { return std::max(on_one_rank / size(), on_one_rank / 8); }

// Each line has a kind of data of its own, or all have one.
template <class In, class Out, class Init>
void expect_rounded(Init init, long double init_value) {
  std::vector<std::string_view> kinds(ordinary_kinds.begin(), ordinary_kinds.end());
  kinds.insert(kinds.end(), simulation_kinds.begin(), simulation_kinds.end());
  kinds.insert(kinds.end(), hostile_kinds.begin(), hostile_kinds.end());
  std::mt19937_64 random(size());
  for (int trial = 0; trial < trials(60); ++trial) {
    const std::string_view usual = kinds[random() % kinds.size()];
    SCOPED_TRACE(usual);
    const auto draw = [&](std::size_t count) {
      return make_data<In>(
          trial % 3 == 0 && random() % 9 == 0 ? kinds[random() % kinds.size()] : usual, count,
          random);
    };
    expect_along(
        random_grid(random), random, draw,
        [&](const auto& line, const auto& form) {
          return rounded_scan<Out>(line, form, init_value);
        },
        distscan::plus(), init);
  }
}

TEST(Along, FloatsAreCorrectlyRounded) {
  expect_rounded<double, double>(default_init(), 0);
  expect_rounded<float, float>(default_init(), 0);
  expect_rounded<float, double>(0.1L, 0.1L);
  expect_rounded<double, float>(-1e-30, -1e-30);
}

TEST(Along, InputsAreNotRoundedFirst) {
  std::mt19937_64 random(size());
  const auto draw = [&](std::size_t count) {
    std::vector<int64_t> line(count);
    for (int64_t& value : line) value = static_cast<int64_t>(random()) >> random() % 32;
    return line;
  };
  for (int trial = 0; trial < trials(16); ++trial)
    expect_along(
        random_grid(random), random, draw,
        [](const auto& line, const auto& form) { return rounded_scan<double>(line, form); },
        distscan::plus(), 0);
}

TEST(Along, AComplexSumIsTwoRealOnes) {
  using complex = std::complex<double>;
  std::mt19937_64 random(size());
  const auto draw = [&](std::size_t count) {
    std::vector<complex> line;
    for (const double real : make_data<double>("rain", count, random))
      line.emplace_back(real, -3 * real);
    return line;
  };
  const auto solve = [](const std::vector<complex>& line, const scan_form& form) {
    using pair = std::array<exact_number, 2>;
    std::vector<pair> parts;
    parts.reserve(line.size());
    for (const complex value : line) parts.push_back({value.real(), value.imag()});
    return sequential_scan(
        parts, form, pair{1, 0.1},
        [](const pair& a, const pair& b) { return pair{a[0] + b[0], a[1] + b[1]}; },
        [](const pair& sum) {
          return complex(sum[0].rounded<double>(), sum[1].rounded<double>());
        });
  };
  for (int trial = 0; trial < trials(16); ++trial)
    expect_along(random_grid(random), random, draw, solve, distscan::plus(), complex(1, 0.1));
}

// The values are from `least` to `most`. If `cancels`, each is followed by its negative.
template <class In, class Out, class Op>
void expect_plain(Op op, auto by_hand, int64_t least, int64_t most, Out init,
                  bool cancels = false) {
  std::mt19937_64 random(size());
  const auto draw = [&](std::size_t count) {
    std::vector<In> line(count);
    for (std::size_t i = 0; i < count; ++i) {
      line[i] = static_cast<In>(least + static_cast<int64_t>(random() % (most - least + 1)));
      if (cancels && i % 2 == 1) line[i] = static_cast<In>(In{} - line[i - 1]);
    }
    return line;
  };
  const auto solve = [&](const auto& line, const auto& form) {
    return sequential_scan(line, form, init,
                           [&](Out a, Out b) { return static_cast<Out>(by_hand(a, b)); });
  };
  for (int trial = 0; trial < trials(32); ++trial)
    expect_along(random_grid(random), random, draw, solve, op, init);
}

TEST(Along, IntegerSums) {
  const distscan::plus plus;
  expect_plain<int64_t, int64_t>(plus, plus, -1000, 1000, 7);
  expect_plain<int32_t, int64_t>(plus, plus, INT32_MIN, INT32_MAX, -7);
  expect_plain<std::uint8_t, std::uint32_t>(plus, plus, 0, 255, 1);
  // These are too large for a bound to prove.
  expect_plain<int64_t, int64_t>(plus, plus, 0, INT64_MAX / 3, 7, true);
  expect_plain<int32_t, int32_t>(plus, plus, 0, INT32_MAX / 3, 7, true);
  expect_plain<std::int8_t, std::int8_t>(plus, plus, 0, 60, 7, true);
}

TEST(Along, TheOtherOperators) {
  using namespace distscan;
  expect_plain<std::uint16_t, std::uint16_t>(fast_plus(), std::plus<>(), 0, 65535, 3);
  expect_plain<float, double>(fast_plus(), std::plus<>(), -99, 99, 0.5);
  expect_plain<float, std::complex<float>>(fast_plus(), std::plus<>(), -99, 99, {1, 2});
  expect_plain<long double, long double>(plus(), std::plus<>(), -99, 99, 1);
  expect_plain<float, float>(minimum(), std::ranges::min, -999, 999, 5);
  expect_plain<int32_t, int32_t>(maximum(), std::ranges::max, -999, 999, -5);
  expect_plain<int64_t, int64_t>(bit_xor(), std::bit_xor<>(), 0, 1 << 30, 1);
  expect_plain<int32_t, int32_t>(multiplies(), std::multiplies<>(), 1, 1, -3, true);
  expect_plain<double, double>(multiplies(), std::multiplies<>(), 1, 1, 0.1, true);
}

TEST(Along, CustomOperators) {
  std::mt19937_64 random(size());
  for (int trial = 0; trial < trials(32); ++trial) {
    expect_along(
        random_grid(random), random, [&](std::size_t count) { return make_maps(count, random); },
        [](const auto& line, const auto& form) {
          return sequential_scan(line, form, affine(3, 4), then());
        },
        then(), affine(3, 4 + rank()));
  }
}

TEST(Along, ManyLinesGoInPieces) {
  std::mt19937_64 random(size());
  const auto draw = [&](std::size_t count) {
    std::vector<int32_t> line(count);
    for (int32_t& value : line) value = static_cast<int32_t>(random() % 1000);
    return line;
  };
  const auto into = [](auto zero) {
    return [=](const auto& line, const auto& form) {
      return sequential_scan(line, form, zero, std::plus<>());
    };
  };
  for (int trial = 0; trial < trials(8); ++trial) {
    expect_along({{131, 3, 130}, 1, random}, random, draw, into(0.0), distscan::plus(), 0);
    if (size() > 3) continue;
    expect_along({{2, 250, 201}, 0, random}, random, draw, into(0), distscan::plus(), 0);
    expect_along({{3000, 2, 3}, 1, random}, random, draw, into(0.0), distscan::plus(), 0);
  }
}

// Such outputs take streaming stores. The value at each index is its row's number.
TEST(Along, LargeOutputs) {
  if (size() > 2) GTEST_SKIP();
  for (const sizes& extents : {sizes{1, 1001, 2101},
                               {1, 700001, 3},
                               {41, 27, 1999},
                               {57001, 37, 1},
                               {57001, 39, 1},
                               {21001, 101, 1},
                               {2101, 1001, 1}}) {
    const std::size_t length = extents[1], inner = extents[2];
    const std::vector<int64_t> in(extents[0] * length * inner, 1);
    std::vector<int64_t> out(in.size() + 2, -1);
    const bool reverse = inner % 2 == 1 && length % 4 == 1;
    distscan::exclusive_scan_along({MPI_COMM_WORLD, {.reverse = reverse}}, {extents, 1}, in,
                                   std::span(out).subspan(1, in.size()));
    std::size_t wrong = out.front() != -1 || out.back() != -1 ? 1 : 0;
    for (std::size_t i = 0; i < in.size(); ++i) {
      const std::size_t row = rank() * length + i / inner % length;
      wrong += std::cmp_not_equal(out[i + 1], reverse ? size() * length - 1 - row : row) ? 1 : 0;
    }
    EXPECT_EQ(wrong, 0U) << testing::PrintToString(extents);
  }
}

TEST(Along, RangesNeedNotBeContiguous) {
  std::deque<short> data(600, 1);
  std::deque<short> totals(200);
  distscan::exclusive_scan_along(MPI_COMM_WORLD, {{10, 3, 20}, 1}, data, data, distscan::plus(), 5,
                                 totals);
  for (std::size_t i = 0; i < data.size(); ++i) EXPECT_EQ(data[i], 5 + 3 * rank() + i / 20 % 3);
  EXPECT_EQ(totals, std::deque<short>(200, 5 + 3 * size()));
}

TEST(Along, ComponentsOfOneFieldMayInterleave) {
  std::vector<double> field{1, 0, 2, 0, 3, 0, 4, 0};
  distscan::inclusive_scan_along(MPI_COMM_SELF, {{2, 2}, 0, {4, 2}, 0, {4, 2}, 1}, field, field);
  EXPECT_EQ(field, (std::vector<double>{1, 1, 2, 2, 3, 4, 4, 6}));
}

// Every line of ones overflows at the end, and one line earlier.
template <class T>
void expect_first_overflow(std::size_t length, std::size_t width, std::size_t inner) {
  std::mt19937_64 random(length + size());
  for (int trial = 0; trial < 6; ++trial) {
    const bool reverse = trial % 2 == 1, exclusive = trial % 3 == 0;
    const std::size_t line = random() % width, place = random() % (length - 2);
    const cut_grid grid({width / inner, length, inner}, 1, random);
    std::vector<T> in(grid.in_size), out(grid.out_size);
    grid.for_each([&](auto of_line, auto row, auto at, auto /*out*/) {
      const std::size_t step = reverse ? length - 1 - row : row;
      in[at] = step + 1 == length || (of_line == line && step == place) ? 2 : 0;
    });
    const distscan::context where(MPI_COMM_WORLD, {.reverse = reverse});
    const T init = std::numeric_limits<T>::max() - 1;
    const auto failure = expect_error(errc::result_overflow, [&] {
      exclusive
          ? distscan::exclusive_scan_along(where, grid.block, in, out, distscan::plus(), init)
          : distscan::inclusive_scan_along(where, grid.block, in, out, distscan::plus(), init);
    });
    const std::size_t step = place + (exclusive ? 1 : 0);
    EXPECT_EQ(failure.index(), (reverse ? length - 1 - step : step) * width + line);
  }
}

TEST(Along, AnOverflowIsAnErrorThatNamesTheFirstResult) {
  for (const auto& [length, width, inner] :
       {std::array{30, 45, 45}, {30, 45, 1}, {4, 45, 3}, {9000, 2, 2}, {9000, 2, 1}}) {
    expect_first_overflow<int64_t>(length, width, inner);
    expect_first_overflow<std::uint32_t>(length, width, inner);
    expect_first_overflow<std::int16_t>(length, width, inner);
  }
}

TEST(Along, ATotalOrAnInputThatDoesNotFitIsAnError) {
  const std::vector<int64_t> in{0, 0, 0, is_last() ? 1000 : 0};
  std::vector<std::int8_t> out(4), totals(2);
  const distscan::grid block{{2, 2}, 0};
  EXPECT_EQ(expect_error(errc::input_overflow,
                         [&] { distscan::inclusive_scan_along(MPI_COMM_WORLD, block, in, out); })
                .index(),
            4 * size() - 1);
  EXPECT_EQ(expect_error(errc::input_overflow,
                         [&] { distscan::reduce_along(MPI_COMM_WORLD, block, in, totals); })
                .index(),
            4 * size() - 1);
  out = {0, 0, 0, static_cast<std::int8_t>(is_last() ? 100 : 0)};
  const auto reduces = [&] {
    distscan::reduce_along(MPI_COMM_WORLD, block, out, totals, distscan::plus(), 100);
  };
  const auto scans = [&] {
    distscan::exclusive_scan_along(MPI_COMM_WORLD, block, out, out, distscan::plus(), 100);
  };
  for (const auto& failure :
       {expect_error(errc::result_overflow, reduces), expect_error(errc::result_overflow, scans)})
    EXPECT_NE(std::string_view(failure.what()).find("the total at index 1"),
              std::string_view::npos);
}

TEST(Along, OnlyATotalOfAReductionMustFit) {
  const std::vector<int32_t> in{INT32_MAX, INT32_MAX, -INT32_MAX, -INT32_MAX, 1};
  std::vector<int32_t> total(1);
  distscan::reduce_along(MPI_COMM_WORLD, {{5}}, in, total);
  EXPECT_EQ(total[0], size());
}

TEST(Along, ABadGridOnOneRankFailsAll) {
  const std::vector<std::pair<distscan::grid, std::string_view>> cases{
      {{{2, 6}, 2}, "the axis is 2"},
      {{{}, 0}, "0 extents"},
      {{{3, 6}, 0}, "must have 18 elements"},
      {{{2, 6}, 0, {6}}, "one stride for each"},
      {{{2, 6}, 0, {7, 1}}, "reach beyond"},
      {{{2, 6}, 0, {6, 1}, 1}, "reach beyond"},
      {{{2, 6}, 0, {3, 1}}, "strides that overlap"},
      {{{2, 6}, 0, {6, 1}, 0, {1, 2}}, "the input and the output overlap"},
      {{{2, 6}, 0, {}, 0, {}, 1}, "out_first"},
      {{{SIZE_MAX, 6}, 0}, "over 2^56"}};
  std::vector<double> data(12);
  for (const auto& each : cases) {
    const auto failure = expect_error(errc::invalid_argument, [&] {
      distscan::inclusive_scan_along(MPI_COMM_WORLD,
                                     is_last() ? each.first : distscan::grid{{2, 6}}, data, data);
    });
    EXPECT_NE(std::string_view(failure.what()).find(each.second), std::string_view::npos)
        << failure.what();
  }
  expect_error(errc::invalid_argument, [&] {
    distscan::reduce_along(MPI_COMM_WORLD, {{2, 6}}, data, std::vector<double>(is_last() ? 0 : 6));
  });
}

TEST(Along, ExtentsThatDisagreeAreAnError) {
  if (size() == 1) GTEST_SKIP();
  std::vector<double> data(24);
  for (const distscan::grid& odd :
       {distscan::grid{{4, 2, 3}, 0}, {{2, 4, 3}, 0}, {{3, 2, 4}, 1}, {{2, 12}, 0}}) {
    expect_error(errc::invalid_argument, [&] {
      distscan::inclusive_scan_along(MPI_COMM_WORLD, is_last() ? odd : distscan::grid{{2, 3, 4}, 0},
                                     data, data);
    });
  }
}

}  // namespace
