#include <list>

#include "distscan/distscan.hpp"
#include "support/affine.hpp"
#include "support/forms.hpp"

namespace {

using namespace support;
using distscan::errc;

// Neighbouring runs get the keys `make_key(0)` and `make_key(1)` in turn.
template <template <class...> class Range, class T, class... Rest>
void expect_runs(auto make_key, const std::vector<T>& data, auto solve, Rest... rest) {
  std::mt19937_64 random(size());
  for (int trial = 0; trial < 12; ++trial) {
    const scan_form form{trial % 2 == 0, trial % 3 == 0,
                         make_heads(data.size(), std::array{1, 3, 500, 9000}[trial / 3], random)};
    SCOPED_TRACE(describe(form));
    const cut own = random_cut(data.size(), random);
    Range<decltype(make_key(0))> keys;
    for (std::size_t i = 0, run = 0; i < own.last; ++i) {
      run += form.heads[i] != 0 ? 1 : 0;
      if (i >= own.first) keys.push_back(make_key(run % 2));
    }
    const answer<T> right = solve(form);
    std::vector<T> block = own.of(data);
    const distscan::context where(MPI_COMM_WORLD, {.reverse = form.reverse});
    const T total = form.exclusive
                        ? distscan::exclusive_scan_by_key(where, keys, block, block, rest...)
                        : distscan::inclusive_scan_by_key(where, keys, block, block, rest...);
    EXPECT_TRUE(identical(block, own.of(right.out)));
    EXPECT_TRUE(identical(std::array{total}, std::vector{right.total}));
  }
}

TEST(ByKey, RunsOfEqualKeysSpanRanks) {
  std::mt19937_64 random(1);
  const auto data = make_data<double>("rain", 6000, random);
  const auto rounded = [&](const scan_form& form) { return rounded_scan<double>(data, form); };
  expect_runs<std::vector>([](std::size_t run) { return std::int64_t(run) << 40; }, data, rounded);
  expect_runs<std::list>([](std::size_t run) { return std::array{7, int(run)}; }, data, rounded);
#if DISTSCAN_WITH_BOOST_MPI
  expect_runs<std::vector>([](std::size_t run) { return std::string(run, 'x'); }, data, rounded);
#endif
  const auto maps = make_maps(3000, random);
  expect_runs<std::vector>(
      [](std::size_t run) { return run == 0; }, maps,
      [&](const scan_form& form) { return sequential_scan(maps, form, affine(3, 4), then()); },
      then(), affine(3, 4));
}

TEST(ByKey, FloatKeysCompareAsNumbers) {
  const blocks<float> keys{{0.0F}, {}, {-0.0F, 0.0F, NAN}, {NAN, NAN}};
  std::vector<int> data(keys.in.size(), 1);
  distscan::inclusive_scan_by_key(MPI_COMM_WORLD, keys.in, data, data);
  EXPECT_EQ(data, keys.own.of(std::vector{1, 2, 3, 1, 1, 1}));
}

TEST(ByKey, TypesChosenAtRunTimeMeetTheTemplates) {
  using namespace distscan;
  const std::array<short, 3> keys{5, 5, 5};
  std::array<int, 3> data{1, 1, 1};
  if (rank() % 2 == 1) {
    inclusive_scan_by_key(MPI_COMM_WORLD, keys, data, data);
  } else {
    const elements array = elements::at(data.data(), dtype::int32, 3);
    dynamic_scan(MPI_COMM_WORLD,
                 {number_arithmetic{operation::plus, dtype::int32},
                  shapes::keys{scan_kind::inclusive, dtype::int16}},
                 {.in = array, .out = array, .heads = elements::at(keys.data(), dtype::int16, 3)});
  }
  EXPECT_EQ(data.back(), 3 * rank() + 3);
}

TEST(ByKey, BadKeysOnOneRankFailAll) {
  std::vector<int> data(3), other(3);
  expect_error(errc::invalid_argument, [&] {
    distscan::inclusive_scan_by_key(MPI_COMM_WORLD, std::vector<int>(is_last() ? 2 : 3), data,
                                    data);
  });
  expect_error(errc::invalid_argument, [&] {
    distscan::inclusive_scan_by_key(MPI_COMM_WORLD, is_last() ? data : other, data, data);
  });
  if (size() == 1) return;
  const auto failure = expect_error(errc::invalid_argument, [&] {
    is_last() ? distscan::inclusive_scan_by_key(MPI_COMM_WORLD, std::vector<float>(3), data, data)
              : distscan::inclusive_scan_by_key(MPI_COMM_WORLD, other, data, data);
  });
  EXPECT_NE(std::string_view(failure.what()).find("the type of the keys is float32"),
            std::string_view::npos);
}

}  // namespace
