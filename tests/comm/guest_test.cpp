// Promise 6: the library leaves the caller's MPI as it found it.
#include <thread>

#include "distscan/distscan.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;
using distscan::errc;

// DISTSCAN_STRESS=1 in the environment runs the full counts.
int repeats(int quick, int full) {
  return std::getenv("DISTSCAN_STRESS") != nullptr ? full : quick;
}

TEST(Guest, AWildcardReceiveMeetsNoneOfOurMessages) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  int received = 0;
  MPI_Request pending = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &pending);
  EXPECT_EQ(distscan::prefix(comm, 1).offset, rank());
  const int sent = 42;
  MPI_Send(&sent, 1, MPI_INT, rank(), 0, comm);
  MPI_Wait(&pending, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, sent);
  MPI_Comm_free(&comm);
}

TEST(Guest, TheCallersHandlerAndAttributesAreLeftAlone) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  int copies = 0;
  int key = MPI_KEYVAL_INVALID;
  const auto count_copy = [](MPI_Comm, int, void* counter, void*, void*, int* keep) {
    *keep = 0;
    return ++*static_cast<int*>(counter), MPI_SUCCESS;
  };
  MPI_Comm_create_keyval(count_copy, MPI_COMM_NULL_DELETE_FN, &key, &copies);
  MPI_Comm_set_attr(comm, key, nullptr);
  distscan::prefix(comm, 1);
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(comm, &handler);
  EXPECT_EQ(handler, MPI_ERRORS_ARE_FATAL);
  EXPECT_EQ(copies, 0);
  MPI_Errhandler_free(&handler);
  MPI_Comm_free(&comm);
  MPI_Comm_free_keyval(&key);
}

TEST(Guest, ScansBackToBackDoNotMix) {
  std::mt19937_64 own(rank());
  int wrong = 0;
  for (int i = 0, count = repeats(1000, 100000); i < count; ++i) {
    if (own() % 200 == 0) std::this_thread::sleep_for(std::chrono::microseconds(own() % 300));
    const bool reverse = i % 3 == 0;
    const auto [offset, total] = distscan::prefix({MPI_COMM_WORLD, {reverse, 2 + i % 7}}, i);
    wrong += offset != std::int64_t{i} * (reverse ? size() - 1 - rank() : rank()) ||
             total != std::int64_t{i} * size();
  }
  EXPECT_EQ(wrong, 0);
}

// Handles are reused, and MPICH runs out of contexts after about 2,000 that are not freed.
TEST(Guest, OurCommunicatorGoesWithTheCallers) {
  for (int i = 0, count = repeats(30, 10000); i < count; ++i) {
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank() % (1 + i % 3), -rank(), &part);
    EXPECT_EQ(distscan::prefix(part, 1).offset, rank(part));
    MPI_Comm_free(&part);
  }
}

TEST(Guest, ThreadsMayScanOnSeparateCommunicators) {
  std::array<MPI_Comm, 3> comms{};
  for (MPI_Comm& comm : comms) MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  std::array<int, 3> wrong{};
  std::vector<std::jthread> threads;
  threads.reserve(comms.size());
  for (int t = 0; t < 3; ++t) {
    threads.emplace_back([&, t] {
      for (int i = 0, count = repeats(20, 1000); i < count; ++i) {
        std::vector<double> data(100, t + i);
        wrong[t] +=
            distscan::inclusive_scan(comms[t], data, data) != 100.0 * (t + i) * size(comms[t]);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(wrong, (std::array{0, 0, 0}));
  for (MPI_Comm& comm : comms) MPI_Comm_free(&comm);
}

TEST(Guest, RefusesWhatCannotBeScannedOn) {
  expect_error(errc::invalid_argument, [] { distscan::prefix(MPI_COMM_NULL, 1); });
  expect_error(errc::invalid_argument, [] { distscan::prefix({MPI_COMM_WORLD, {.radix = 1}}, 1); });
  if (size() == 1) return;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm between = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank() % 2, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank() % 2, 0, &between);
  expect_error(errc::invalid_argument, [&] { distscan::prefix(between, 1); });
  MPI_Comm_free(&between);
  MPI_Comm_free(&half);
}

}  // namespace
