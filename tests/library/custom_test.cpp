// Promises 4 and 5: any associative operator, and no rank left waiting when it throws.
#include "distscan/distscan.hpp"
#include "support/affine.hpp"
#include "support/forms.hpp"

namespace {

using namespace support;
using distscan::errc;

TEST(Custom, OperandsStayInOrderAndInitIsAppliedOnce) {
  std::mt19937_64 random(size());
  const auto may_throw = [](affine a, affine b) { return then{}(a, b); };
  for (int trial = 0; trial < 60; ++trial) {
    const auto data = make_maps(1 + random() % (trial < 4        ? 200000
                                                : trial % 2 == 0 ? 20
                                                                 : 3000),
                                random);
    const scan_form form = random_form(data.size(), random);
    const auto expected = sequential_scan(data, form, affine(3, 5), then{});
    const affine init(3, 5 + rank());
    expect_scan(data, form, expected, random, then{}, init);
    expect_scan(data, form, expected, random, may_throw, init);
  }
}

TEST(Custom, AStreamContinuesFromItsLastRoundUntilOneFails) {
  distscan::stream<affine, then> running(MPI_COMM_WORLD, {}, affine(1, 7));
  std::vector<affine> out{{0, 0}};
  const std::vector<affine> in{{1, 1}};
  running.inclusive_scan(in, out);
  EXPECT_EQ(running.exclusive_scan(in, out), affine(1, 7 + 2 * size()));
  EXPECT_EQ(out[0], affine(1, 7 + size() + rank()));
  expect_error(errc::invalid_argument,
               [&] { running.inclusive_scan(in, std::span(out).first(0)); });
  expect_error(errc::invalid_argument, [&] { running.inclusive_scan(in, out); });
}

TEST(Custom, AStreamsInitMustFit) {
  const auto either = [](std::uint8_t a, std::uint8_t b) -> std::uint8_t { return a | b; };
  distscan::stream<std::uint8_t, decltype(either)> running(MPI_COMM_WORLD, either,
                                                           rank() == 0 ? 256 : 0);
  std::vector<std::uint8_t> data(1);
  expect_error(errc::init_overflow, [&] { running.inclusive_scan(data, data); });
}

// Throws at each call in turn on each of a few ranks, so that every stage is met.
template <class Scan>
void expect_no_rank_waits(Scan scan) {
  for (const int culprit : {0, size() / 2, size() - 1}) {
    for (int fuse = 0, anyone_threw = 1; anyone_threw != 0; ++fuse) {
      int calls = 0;
      const auto add = [&](int a, int b) {
        return rank() == culprit && calls++ == fuse ? throw std::runtime_error("boom") : a + b;
      };
      const auto failure = error_from([&] { scan(add); });
      if (failure) {
        EXPECT_EQ(failure->what(), "distscan: rank " + std::to_string(culprit) + ": boom");
      }
      std::array threw{int{calls > fuse}, int{failure.has_value()}};  // the operator, and the scan
      MPI_Allreduce(MPI_IN_PLACE, threw.data(), 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
      EXPECT_EQ(threw[0], threw[1]);
      anyone_threw = threw[0];
      if (fuse > 20) fuse += fuse / 2;
    }
  }
}

TEST(Custom, ARankThatReturnsHasRightResults) {
  for (const int radix : {2, 4}) {
    expect_no_rank_waits([&](auto add) {
      std::vector data{1, 1, 1};
      EXPECT_EQ(distscan::inclusive_scan({MPI_COMM_WORLD, {.radix = radix}}, data, data, add, 0),
                3 * size());
      EXPECT_EQ(data, (std::vector{3 * rank() + 1, 3 * rank() + 2, 3 * rank() + 3}));
    });
  }
  expect_no_rank_waits([&](auto add) {
    std::vector data{1, 1, 1};
    distscan::segmented_inclusive_scan(MPI_COMM_WORLD, data, std::array{0, 1, 0}, data, add, 0);
    EXPECT_EQ(data, (std::vector{rank() == 0 ? 1 : 3, 1, 2}));
  });
  for (const std::size_t length : {2, 20000}) {
    expect_no_rank_waits([&](auto add) {
      std::vector offsets(length, 1);
      std::vector totals(length, 0);
      distscan::prefix_each(MPI_COMM_WORLD, offsets, offsets, totals, add, 0);
      EXPECT_EQ(offsets, std::vector(length, rank()));
      EXPECT_EQ(totals, std::vector(length, size()));
    });
  }
}

TEST(Custom, AThrowBeforeTheDownSweepReachesEveryRank) {
  // The last rank's first calls are in step 1 and in the up-sweep, of which it is the root.
  for (const int fuse : {0, 1}) {
    int calls = 0;
    const auto add = [&](int a, int b) { return is_last() && calls++ == fuse ? throw 42 : a + b; };
    std::vector data{1, 1};
    const auto scan = [&] { distscan::inclusive_scan(MPI_COMM_WORLD, data, data, add, 0); };
    EXPECT_EQ(expect_error(errc::exception, scan).rank(), size() - 1);
  }
}

#if DISTSCAN_WITH_BOOST_MPI
TEST(Custom, SerializedValuesMayHaveAnyLength) {
  std::mt19937_64 random(size());
  for (int trial = 0; trial < 12; ++trial) {
    std::vector<std::string> words(1 + random() % 30);
    for (auto& word : words)
      word.assign(random() % (trial % 2 == 0 ? 3 : 9000), static_cast<char>('a' + random() % 26));
    const scan_form form = random_form(words.size(), random);
    const std::string init = ">";
    expect_scan(words, form, sequential_scan(words, form, init, std::plus<>()), random,
                std::plus<>(), init);
  }
}

// Has no default constructor, and fails to travel when told to.
struct fragile {
  explicit fragile(int value) : values{value} {}

  void serialize(auto& archive, unsigned /*version*/) {
    if (fuse-- == 0) throw std::runtime_error("cannot travel");
    archive & values;
  }

  static inline int fuse = -1;
  std::vector<int> values;
};

TEST(Custom, AFailureToSerializeLeavesNoRankWaiting) {
  const auto add = [](const fragile& a, const fragile& b) {
    return fragile(a.values[0] + b.values[0]);
  };
  for (int fuse = 0; fuse < 12; ++fuse) {
    fragile::fuse = rank() == (size() - 1) / 2 ? fuse : -1;
    const auto failure = error_from([&] {
      std::vector data{fragile(1)};
      distscan::segmented_exclusive_scan(MPI_COMM_WORLD, data, std::array{0}, data, add,
                                         fragile(5));
      EXPECT_EQ(data[0].values[0], 5 + rank());
    });
    EXPECT_TRUE(!failure || failure->code() == errc::exception);
  }
}
#endif

}  // namespace
