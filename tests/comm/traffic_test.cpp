// What the library sends and allocates, seen through MPI's profiling interface and operator new.
#include <atomic>
#include <cstdlib>

#include "distscan/distscan.hpp"
#include "support/data.hpp"
#include "support/ranks.hpp"

namespace {

struct traffic {
  std::vector<int> destinations;
  std::size_t bytes_sent = 0;
  std::size_t bytes_allocated = 0;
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

[[gnu::noinline]] void* operator new(std::size_t size) {
  if (watched != nullptr) watched->bytes_allocated += size;
  return std::malloc(size);
}
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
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
  const auto expect_at_most = [&](auto values, std::size_t bytes_per_lane) {
    auto totals = values;
    const auto seen = watch([&] { distscan::prefix_each(MPI_COMM_WORLD, values, values, totals); });
    EXPECT_LE(seen.bytes_sent, lengths * length * bytes_per_lane);
  };
  expect_at_most(std::vector<std::int64_t>(length, 1000), 8);
  expect_at_most(make_data<double>("normal", length, random), 17);
}

TEST(Traffic, PrefixAllocatesNothing) {
  const auto calls = [] {
    distscan::prefix(MPI_COMM_WORLD, rank());
    distscan::prefix(MPI_COMM_WORLD, std::ldexp(1.1, 70 * rank()));
    distscan::prefix(
        MPI_COMM_WORLD, rank(), [](int a, int b) { return a ^ b; }, 0);
  };
  calls();
  EXPECT_EQ(watch(calls).bytes_allocated, 0U);
}

TEST(Traffic, AnArrayScanNeedsNoCopyOfTheBlock) {
  std::mt19937_64 random(rank());
  auto data = make_data<double>("all exponents", 100000, random);
  EXPECT_LT(watch([&] {
              distscan::exclusive_scan({MPI_COMM_WORLD, {.reverse = true}}, data, data);
            }).bytes_allocated,
            8000U);
}

}  // namespace
