// Ranks that make different calls get one error, and can go on.
#include <cstdlib>
#include <deque>

#include "distscan/distscan.h"
#include "support/calls.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;
using distscan::errc;

// On many ranks, which share few cores here, this takes a fraction of the pairs.
void expect_errors_from_pairs(MPI_Comm comm, bool with_other_trees) {
  const int stride = size() > 5 ? 11 : 1;
  int turn = 0;
  for (const sample_call& odd : sample_calls()) {
    for (const sample_call& usual : sample_calls()) {
      if (&odd == &usual || (odd.tree != usual.tree) != with_other_trees || ++turn % stride != 0)
        continue;
      for (const int odd_rank : {0, size() / 2, size() - 1}) {
        SCOPED_TRACE(odd.name + " on rank " + std::to_string(odd_rank) + ", beside " + usual.name);
        const auto failure = expect_error(errc::invalid_argument,
                                          [&] { (rank() == odd_rank ? odd : usual).run(comm); });
        EXPECT_NE(std::string_view(failure.what()).find("the calls differ"),
                  std::string_view::npos);
        EXPECT_EQ(distscan::prefix(comm, 1).offset, rank());
      }
    }
  }
}

TEST(Signature, EverySampleIsRightByItself) {
  for (const sample_call& call : sample_calls()) EXPECT_TRUE(call.run(MPI_COMM_WORLD)) << call.name;
}

TEST(Signature, CallsThatDifferOnOneTreeAreAnError) {
  if (size() > 1) expect_errors_from_pairs(MPI_COMM_WORLD, false);
}

TEST(Signature, TheCheckFindsCallsOnOtherTreesThoughOneRankAsksForIt) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  if (is_last()) setenv("DISTSCAN_CHECK", "1", 1);
  for (const sample_call& call : sample_calls()) EXPECT_TRUE(call.run(comm)) << call.name;
  unsetenv("DISTSCAN_CHECK");
  if (size() > 1) expect_errors_from_pairs(comm, true);
  MPI_Comm_free(&comm);
}

// Calls on different trees that fail may leave a message unread. Here the channel makes one.
TEST(Signature, MessagesLeftByAnotherTreeAreNeverRead) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  distscan::detail::channel& link = distscan::detail::channel::of(comm);
  EXPECT_EQ(distscan::prefix(comm, 100).offset, 100 * rank());
  if (rank() == 0 && size() > 1) {
    link.send(1);  // the last message again
    link.flush();
  }
  EXPECT_EQ(distscan::prefix(comm, 1).offset, rank());
  MPI_Comm_free(&comm);
}

TEST(Signature, AClosingSweepDoesNotPassForAFirstOne) {
  if (size() != 2) GTEST_SKIP();
  std::vector<int> data{2};
  const distscan::multiplies times;
  const auto swept =
      distscan::sweep(MPI_COMM_WORLD, distscan::local_scan(MPI_COMM_WORLD, data, data, times));
  expect_error(errc::invalid_argument, [&] {
    rank() == 0 ? distscan::add_offset(MPI_COMM_WORLD, data, data, swept)
                : distscan::inclusive_scan(MPI_COMM_WORLD, data, data, times);
  });
}

TEST(Signature, ABadRadixOnOneRankFailsAll) {
  expect_error(errc::invalid_argument,
               [] { distscan::prefix({MPI_COMM_WORLD, {.radix = is_last() ? 1 : 0}}, 1); });
}

TEST(Signature, TheErrorNamesWhatDiffers) {
  if (size() != 2) GTEST_SKIP();
  const auto failure = expect_error(errc::invalid_argument, [] {
    rank() == 0 ? void(distscan::prefix(MPI_COMM_WORLD, 0))
                : void(distscan::prefix(MPI_COMM_WORLD, 2.5));
  });
  EXPECT_STREQ(failure.what(),
               "distscan: rank 1: the calls differ: the type is float64 here, but int64 on rank 0");
}

TEST(Signature, InitRangesAndTheLanguageMayDiffer) {
  const std::array<short, 2> in{1, 1};
  std::array<double, 2> out{};
  double total = 0;
  if (rank() % 2 == 0) {
    total =
        distscan::inclusive_scan(MPI_COMM_WORLD, std::deque<float>{1, 1}, out, distscan::plus(), 5);
  } else {
    distscan_inclusive_scan(in.data(), MPI_SHORT, out.data(), MPI_DOUBLE, 2, MPI_SUM, nullptr,
                            &total, MPI_COMM_WORLD);
  }
  EXPECT_EQ(total, 5 + 2 * size());
}

}  // namespace
