// What the library sends, seen through MPI's profiling interface.
#include "distscan/distscan.hpp"
#include "support/data.hpp"
#include "support/ranks.hpp"

namespace {

struct traffic {
  std::vector<int> destinations;
  std::size_t bytes_sent = 0;
};

thread_local traffic* watched = nullptr;

template <class Work>
traffic watch(Work work) {
  distscan::prefix(MPI_COMM_WORLD, 1);  // the first call on a communicator sets it up
  traffic seen;
  seen.destinations.reserve(1000);
  watched = &seen;
  work();
  watched = nullptr;
  return seen;
}

}  // namespace

int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request* request) {
  if (watched != nullptr) watched->destinations.push_back(to), watched->bytes_sent += count;
  return PMPI_Isend(data, count, type, to, tag, comm, request);
}

namespace {

using namespace support;

TEST(Traffic, ADefaultScanSendsTheSweepsMessagesAndNoMore) {
  if (size() != 8) GTEST_SKIP();
  // Up to the parent, and then down to the children, farthest first. 3 and 7 meet at the root.
  const std::vector<std::vector<int>> sweeps{{1}, {3, 0}, {3}, {7, 1, 2},
                                             {5}, {7, 4}, {7}, {3, 5, 6}};
  std::vector<int> data(5000, 3);
  EXPECT_EQ(watch([&] { distscan::inclusive_scan(MPI_COMM_WORLD, data, data); }).destinations,
            sweeps[rank()]);
}

TEST(Traffic, LongVectorsCostAFewLengths) {
  constexpr std::size_t length = 100000;
  std::mt19937_64 random(rank());
  const std::size_t lengths = std::has_single_bit(static_cast<unsigned>(size())) ? 3 : 5;
  const auto expect_at_most = [&](auto values, std::size_t bytes_per_column) {
    auto totals = values;
    const auto seen = watch([&] { distscan::prefix_each(MPI_COMM_WORLD, values, values, totals); });
    EXPECT_LE(seen.bytes_sent, lengths * length * bytes_per_column);
  };
  expect_at_most(std::vector<std::int64_t>(length, 1000), 8);
  expect_at_most(make_data<double>("normal", length, random), 17);
}

TEST(Traffic, AReverseVectorSendsInitOnce) {
  std::vector<std::int64_t> values(100000, 1), totals = values;
  const auto seen = watch([&] {
    distscan::prefix_each({MPI_COMM_WORLD, {.reverse = true}}, values, values, totals,
                          distscan::plus(), 7);
  });
  const std::size_t lengths = std::has_single_bit(static_cast<unsigned>(size())) ? 3 : 5;
  EXPECT_LE(seen.bytes_sent, (lengths + (rank() == 0 ? 1 : 0)) * values.size() * 8);
  EXPECT_EQ(values.back(), 6 + size() - rank());
}

}  // namespace
