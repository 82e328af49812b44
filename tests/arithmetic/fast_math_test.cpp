// Built and linked with -ffast-math, which makes the whole process flush subnormals.
#include "distscan/scan.hpp"
#include "support/ranks.hpp"

namespace {

bool flushes_subnormals() {
  const volatile double least = 5e-324;
  return std::bit_cast<std::uint64_t>(least + least) == 0;
}

TEST(FastMath, SubnormalsAndCancellationSurvive) {
  ASSERT_TRUE(flushes_subnormals());
  for (const std::size_t count : {2, 5000}) {
    std::vector<double> data(count, 5e-324);
    const double total = distscan::inclusive_scan(MPI_COMM_WORLD, data, data);
    EXPECT_EQ(std::bit_cast<std::uint64_t>(data[1]), count * support::rank() + 2);
    EXPECT_EQ(std::bit_cast<std::uint64_t>(total), count * support::size());
  }
  support::blocks<double> data{{1e100, 1}, {-1e100}};
  EXPECT_EQ(distscan::inclusive_scan(MPI_COMM_WORLD, data.in, data.in), 1);
  EXPECT_TRUE(flushes_subnormals());
}

}  // namespace
