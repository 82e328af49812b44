#include <cstring>

#include "distscan/distscan.h"
#include "support/ranks.hpp"

namespace {

using namespace support;
using numbers = std::vector<int>;

int scan(numbers& data, const distscan_options& options, MPI_Op op = MPI_SUM,
         int* total = nullptr) {
  return distscan_inclusive_scan_with(MPI_IN_PLACE, MPI_INT, data.data(), MPI_INT, std::ssize(data),
                                      op, nullptr, total, MPI_COMM_WORLD, &options);
}

TEST(COptions, ReverseSumsThatWrap) {
  distscan_options options = DISTSCAN_OPTIONS_INIT;
  options.reverse = options.fast = 1;
  numbers data{INT32_MIN, INT32_MIN, 1};
  EXPECT_EQ(scan(data, options), 0);
  EXPECT_EQ(data, (numbers{size() - rank(), INT32_MIN + size() - rank(), size() - rank()}));
}

TEST(COptions, HeadsAndKeysSpanEmptyRanks) {
  const blocks<int> heads{{0, 256}, {}, {0, 0, 1}}, keys{{4, 5}, {}, {5, 5, 4}};
  for (const bool by_key : {false, true}) {
    distscan_options options = DISTSCAN_OPTIONS_INIT;
    (by_key ? options.keys : options.heads) = (by_key ? keys : heads).in.data();
    (by_key ? options.key_type : options.head_type) = MPI_INT;
    numbers data(heads.in.size(), 1);
    EXPECT_EQ(scan(data, options), 0) << distscan_last_error();
    EXPECT_EQ(data, heads.own.of(numbers{1, 1, 2, 3, 1}));
  }
}

TEST(COptions, AnAxisWithStrides) {
  const std::array<std::int64_t, 2> extents{2, 3}, backward{-4, 1};
  distscan_options options = DISTSCAN_OPTIONS_INIT;
  options.dimensions = 2;
  options.extents = extents.data();
  options.in_strides = backward.data();
  const std::array<short, 8> in{10, 20, 30, -1, 1, 2, 3, -1};
  numbers out(6), totals(3), reduced(3);
  EXPECT_EQ(distscan_exclusive_scan_with(&in[4], MPI_SHORT, out.data(), MPI_INT, 6, MPI_SUM,
                                         nullptr, totals.data(), MPI_COMM_WORLD, &options),
            0);
  const int r = rank();
  EXPECT_EQ(out, (numbers{11 * r, 22 * r, 33 * r, 11 * r + 1, 22 * r + 2, 33 * r + 3}));
  EXPECT_EQ(distscan_reduce(&in[4], MPI_SHORT, reduced.data(), MPI_INT, 6, MPI_SUM, nullptr,
                            MPI_COMM_WORLD, &options),
            0);
  EXPECT_EQ(reduced, (numbers{11 * size(), 22 * size(), 33 * size()}));
  EXPECT_EQ(totals, reduced);
}

TEST(COptions, AReductionIsCorrectlyRounded) {
  const std::array in{1e100, 1.0, -1e100};
  double total = 0;
  EXPECT_EQ(distscan_reduce(in.data(), MPI_DOUBLE, &total, MPI_DOUBLE, 3, MPI_SUM, nullptr,
                            MPI_COMM_WORLD, nullptr),
            0);
  EXPECT_EQ(total, size());
}

TEST(COptions, AStreamGoesOnAlongAnAxis) {
  const std::array<std::int64_t, 2> extents{2, 1};
  distscan_stream running{nullptr};
  distscan_options options = DISTSCAN_OPTIONS_INIT;
  options.dimensions = 2;
  options.axis = 1;
  options.extents = extents.data();
  options.stream = &running;
  for (const int round : {0, 1, 2}) {
    numbers data{1, 10}, totals(2);
    EXPECT_EQ(scan(data, options, MPI_SUM, totals.data()), 0);
    EXPECT_EQ(data[1], 10 * (round * size() + rank() + 1));
    EXPECT_EQ(totals[0], (round + 1) * size());
  }
  distscan_stream_free(&running);
  EXPECT_EQ(running.state, nullptr);
}

template <class T>
void expect_inclusive(MPI_Datatype type, MPI_Op op, auto value, auto result) {
  distscan_options options = DISTSCAN_OPTIONS_INIT;
  options.inclusive = 1;
  for (const int count : {1, 5000}) {
    for (const bool in_place : {false, true}) {
      std::vector<T> in(count, value(rank())), out = in, totals(count);
      EXPECT_EQ(distscan_prefix_with(in_place ? MPI_IN_PLACE : in.data(), type, out.data(), type,
                                     count, op, nullptr, totals.data(), MPI_COMM_WORLD, &options),
                0);
      EXPECT_TRUE(out == std::vector<T>(count, result(rank())) &&
                  totals == std::vector<T>(count, result(size() - 1)));
    }
  }
}

TEST(COptions, AnInclusivePrefixStandsInForMpiScan) {
  expect_inclusive<int>(
      MPI_INT, MPI_SUM, [](int r) { return r; }, [](int r) { return r * (r + 1) / 2; });
  expect_inclusive<double>(
      MPI_DOUBLE, MPI_SUM, [](int /*r*/) { return 0.1; }, [](int r) { return 0.1 * (r + 1); });
  using pair = std::array<int, 2>;
  expect_inclusive<pair>(
      MPI_2INT, MPI_MAXLOC, [](int r) { return pair{r % 3, r}; },
      [](int r) { return pair{std::min(r, 2), std::min(r, 2)}; });
}

TEST(COptions, OtherVersionsOfTheStruct) {
  struct {
    distscan_options known = DISTSCAN_OPTIONS_INIT;
    std::int64_t newer = 0;
  } later;
  later.known.size = sizeof later;
  numbers data{1};
  EXPECT_EQ(scan(data, later.known), 0);
  later.newer = is_last() ? 1 : 0;
  EXPECT_EQ(scan(data, later.known), DISTSCAN_ERR_UNSUPPORTED);
  EXPECT_EQ(scan(data, distscan_options{}), DISTSCAN_ERR_INVALID_ARGUMENT);
}

TEST(COptions, BadOnesOnOneRankFailAll) {
  const std::int64_t extent = 3;
  numbers data{1, 2};
  const auto expect_refusal = [&](const char* cause, auto spoil, MPI_Op op = MPI_SUM) {
    distscan_options options = DISTSCAN_OPTIONS_INIT;
    if (is_last()) spoil(options);
    EXPECT_NE(scan(data, options, op), 0);
    EXPECT_NE(std::strstr(distscan_last_error(), cause), nullptr) << distscan_last_error();
  };
  expect_refusal("product of the extents",
                 [&](auto& options) { options.dimensions = 1, options.extents = &extent; });
  expect_refusal("numeric datatypes", [&](auto& options) { options.keys = &extent; });
  expect_refusal("needs heads", [](auto& options) { options.head_type = MPI_CHAR; });
  expect_refusal("cannot be combined",
                 [](auto& options) { options.head_type = options.key_type = MPI_INT; });
  expect_refusal("only a prefix", [](auto& options) { options.inclusive = 1; });
  expect_refusal("only MPI_SUM", [](auto& options) { options.fast = 1; }, MPI_MAX);
}

}  // namespace
