// A block and a message that are too long for 32-bit counts.
#include "distscan/distscan.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;

TEST(Huge, ABlockOfOverTwoToThe32Elements) {
  const std::size_t count = rank() == 0 ? (std::size_t{1} << 32) + 1 : 1;
  std::vector<std::uint8_t> data(count);
  if (rank() == 0) data.front() = data.back() = 1;
  EXPECT_EQ(distscan::inclusive_scan(MPI_COMM_WORLD, data, data), 2);
  EXPECT_EQ(data.back(), 2);
  EXPECT_EQ(std::count(data.begin(), data.end(), 1), count - 1);

  std::fill(data.begin(), data.end(), 0);
  data.front() = data.back() = 200;
  const auto scan = [&] { distscan::inclusive_scan(MPI_COMM_WORLD, data, data); };
  EXPECT_EQ(expect_error(distscan::errc::result_overflow, scan).index(), std::int64_t{1} << 32);
}

TEST(Huge, VectorsOfOverTwoGibibytes) {
  const std::size_t count = (std::size_t{1} << 28) + 5;
  std::vector<std::int64_t> offsets(count, 1);
  std::vector<std::int64_t> totals(count);
  distscan::prefix_each(MPI_COMM_WORLD, std::vector(offsets), offsets, totals);
  EXPECT_EQ(std::count(offsets.begin(), offsets.end(), rank()), count);
  EXPECT_EQ(std::count(totals.begin(), totals.end(), size()), count);
}

}  // namespace
