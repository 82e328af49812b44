// MPI_MAXLOC and MPI_MINLOC, against a plain loop.
#include "distscan/distscan.h"
#include "support/oracle.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;

template <class Value, class Index = int>
struct located {
  Value value;
  Index index;

  bool operator==(const located& other) const {
    return same_bits<double>(value, other.value) && index == other.index;
  }
};

TEST(Location, NanPropagatesOnAnyCut) {
  blocks<located<double>> data{{{9, 0}, {1, 1}}, {{NAN, 2}, {2, 3}}};
  EXPECT_EQ(
      distscan_inclusive_scan(MPI_IN_PLACE, MPI_DOUBLE_INT, data.in.data(), MPI_DOUBLE_INT,
                              std::ssize(data.in), MPI_MAXLOC, nullptr, nullptr, MPI_COMM_WORLD),
      0);
  EXPECT_EQ(data.in, data.own.of<located<double>>({{9, 0}, {9, 0}, {NAN, 2}, {NAN, 2}}));
}

TEST(Location, TheFirstExclusiveResultIsLeftAlone) {
  const located<double> own{static_cast<double>(rank() % 3), rank()};
  for (const auto function : {distscan_exclusive_scan, distscan_prefix}) {
    located<double> before{-1, -1}, best{};
    EXPECT_EQ(function(&own, MPI_DOUBLE_INT, &before, MPI_DOUBLE_INT, 1, MPI_MAXLOC, nullptr, &best,
                       MPI_COMM_WORLD),
              0);
    EXPECT_EQ(before.index, std::min(rank() - 1, 2));
    EXPECT_EQ(best.index, std::min(size() - 1, 2));
  }
}

template <class Value, class Index = int>
void expect_locations(MPI_Datatype type) {
  using pair = located<Value, Index>;
  std::mt19937_64 random(size());
  for (int trial = 0; trial < 16; ++trial) {
    const bool is_minimum = trial % 2 == 0, is_exclusive = trial % 4 < 2;
    std::vector<pair> data(1 + random() % 300);
    for (pair& each : data) {
      each = {static_cast<Value>(static_cast<int>(random() % 40) - 20),
              static_cast<Index>(random() % 9)};
      if (trial >= 8 && random() % 100 == 0) each.value = std::numeric_limits<Value>::quiet_NaN();
    }
    const auto rank_of = [&](const pair& each) {
      const double value = is_minimum ? each.value : -each.value;
      return std::pair(std::isnan(value) ? -1000 : value, each.index);
    };
    const pair init{Value{3}, Index{4}};
    const auto expected = sequential_scan(data, {is_exclusive}, init, [&](pair a, pair b) {
      return rank_of(b) < rank_of(a) ? b : a;
    });
    const cut own = random_cut(data.size(), random);
    std::vector<pair> values = own.of(data);
    pair total{};
    EXPECT_EQ((is_exclusive ? distscan_exclusive_scan : distscan_inclusive_scan)(
                  MPI_IN_PLACE, type, values.data(), type, std::ssize(values),
                  is_minimum ? MPI_MINLOC : MPI_MAXLOC, &init, &total, MPI_COMM_WORLD),
              0);
    EXPECT_TRUE(values == own.of(expected.out) && total == expected.total) << "trial " << trial;
  }
}

TEST(Location, EveryPairTypeMatchesALoop) {
  expect_locations<short>(MPI_SHORT_INT);
  expect_locations<int>(MPI_2INT);
  expect_locations<long>(MPI_LONG_INT);
  expect_locations<float>(MPI_FLOAT_INT);
  expect_locations<double>(MPI_DOUBLE_INT);
  expect_locations<long double>(MPI_LONG_DOUBLE_INT);
#ifdef MPI_INTEGER8
  expect_locations<int>(MPI_2INTEGER);
  expect_locations<float, float>(MPI_2REAL);
  expect_locations<double, double>(MPI_2DOUBLE_PRECISION);
#endif
}

}  // namespace
