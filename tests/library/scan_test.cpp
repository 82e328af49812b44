// Small inputs that other scans get wrong, with their right answers written out.
#include <cfenv>
#include <limits>

#include "distscan/distscan.hpp"
#include "support/oracle.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;
using distscan::errc;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class In, class Out = In, class... Rest>
void expect_inclusive(const blocks<In>& data,
                      const std::vector<std::type_identity_t<Out>>& expected, Rest... rest) {
  std::vector<Out> out(data.in.size());
  const Out total = distscan::inclusive_scan(MPI_COMM_WORLD, data.in, out, rest...);
  EXPECT_TRUE(identical(out, data.own.of(expected)));
  EXPECT_TRUE(same_bits(total, expected.back()));
}

template <class T, class... Rest>
void expect_exclusive_in_place(blocks<T> data, const std::vector<T>& expected, Rest... rest) {
  distscan::exclusive_scan(MPI_COMM_WORLD, data.in, data.in, rest...);
  EXPECT_TRUE(identical(data.in, data.own.of(expected)));
}

TEST(Cases, FloatDoesNotStall) {
  expect_inclusive<float>({{16777216, 1, 1, 1, 1}},
                          {16777216, 16777216, 16777218, 16777220, 16777220});
}

TEST(Cases, ACdfDoesNotDecreaseOrDependOnTheCut) {
  expect_inclusive<double>({{0}, {.1}, {.2}, {.3}, {0}}, {0, .1, .30000000000000004, .6, .6});
  expect_inclusive<double>({{.1}, {.2, .3}}, {.1, .30000000000000004, .6});
}

TEST(Cases, Cancellation) { expect_inclusive<double>({{1e100, 1}, {-1e100}}, {1e100, 1e100, 1}); }

TEST(Cases, ATinyEarlyTermBreaksATie) {
  expect_inclusive<double>({{1, 0x1p-110}, {0x1p-53}}, {1, 1, 1 + 0x1p-52});
  expect_inclusive<float>({{1, 0x1p-24F, 0x1p-80F}}, {1, 1, 1 + 0x1p-23F});
}

TEST(Cases, AnExactZeroIsPositive) {
  expect_inclusive<double>({{-0.0, -1}, {1, -0.0}}, {0, -1, 0, 0});
}

TEST(Cases, InfinitiesComeAndGoOnlyAsTheyShould) {
  expect_inclusive<double>({{-1e308}, {1e308, 1e308}}, {-1e308, 0, 1e308});
  expect_inclusive<double>({{1.7e308, 1.7e308}, {1}}, {1.7e308, inf, inf});
  expect_inclusive<double>({{1.7e308, 1.7e308}, {-1.7e308}}, {1.7e308, inf, 1.7e308});
  expect_inclusive<double>({{inf}, {10}}, {inf, inf});
  expect_inclusive<double>({{inf}, {-inf, 1}}, {inf, not_a_number, not_a_number});
}

TEST(Cases, TheCallersRoundingModeAndTrapsChangeNothing) {
  for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    std::fesetround(mode);
    std::feclearexcept(FE_ALL_EXCEPT);  // on x87, one that an earlier test left would trap at once
    feenableexcept(FE_OVERFLOW | FE_INVALID);
    const int traps = fegetexcept();  // none on most Arm processors
    expect_inclusive<double>({{1, 0x1p-60}, {-0x1p-59}, {-1, 0x1p-60}}, {1, 1, 1, -0x1p-60, 0});
    expect_inclusive<double>({{1.7e308, 1.7e308}, {-1.7e308}}, {1.7e308, inf, 1.7e308});
    EXPECT_EQ(fedisableexcept(FE_ALL_EXCEPT), traps);
    EXPECT_EQ(std::fegetround(), mode);
    std::fesetround(FE_TONEAREST);
  }
}

TEST(Cases, NoFlagIsLeftRaised) {
  std::vector<double> data(5000);
  data[2500] = 1.7e308;
  data[2501] = 1.7e308;
  std::feclearexcept(FE_ALL_EXCEPT);
  distscan::inclusive_scan(MPI_COMM_WORLD, data, data);
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT), 0);
}

TEST(Cases, AProductWithinABlockOverflowsOnlyWhereALoopWould) {
  expect_inclusive<double>({{0, 1, 1e200, 1e200}}, {0, 0, 0, 0}, distscan::multiplies{});
  expect_inclusive<double>({{0x1p-900, 1, 0x1p600, 0x1p600}},
                           {0x1p-900, 0x1p-900, 0x1p-300, 0x1p300}, distscan::multiplies{});
}

TEST(Cases, ExtremesKeepNanAndTheSignOfZero) {
  expect_inclusive<double>({{1, 3}, {-not_a_number}, {5}}, {1, 3, not_a_number, not_a_number},
                           distscan::maximum{});
  expect_inclusive<double>({{0.0}, {-0.0}, {0.0}}, {0.0, -0.0, -0.0}, distscan::minimum{});
  expect_inclusive<double>({{-inf}, {-0.0}, {0.0}}, {-inf, -0.0, 0.0}, distscan::maximum{});
}

TEST(Cases, ExclusiveIsNotBySubtraction) { expect_exclusive_in_place<double>({{1, 1e17}}, {0, 1}); }

TEST(Cases, OverflowIsAnErrorThatNamesTheIndex) {
  for (blocks<int> data : {blocks<int>{{2147483647}, {1}}, blocks<int>{{2147483647, 1, -5}, {0}}}) {
    const auto failure = expect_error(
        errc::result_overflow, [&] { distscan::inclusive_scan(MPI_COMM_WORLD, data.in, data.in); });
    EXPECT_EQ(failure.index(), 1);
    EXPECT_EQ(failure.what(), "distscan: rank " + std::to_string(failure.rank()) +
                                  ": the result at index 1 does not fit int32; use a wider output "
                                  "type, or fast_plus to let it wrap");
  }
  expect_inclusive<int, std::int64_t>({{2147483647}, {1}}, {2147483647, 2147483648});
  expect_inclusive<int>({{2147483647}, {1}}, {2147483647, -2147483648}, distscan::fast_plus{});
}

TEST(Cases, NoFalseAlarm) { expect_inclusive<std::int8_t>({{-100}, {100, 100}}, {-100, 0, 100}); }

TEST(Cases, UnsignedIsNotComparedAsSigned) {
  expect_inclusive<std::uint64_t>({{0}, {~0ULL}}, {0, 0}, distscan::minimum{});
}

TEST(Cases, EmptyBlocks) { expect_inclusive<int>({{}, {1, 2}, {}, {3}}, {1, 3, 6}); }

TEST(Cases, ZeroIsNotTakenForTheIdentity) {
  expect_inclusive<int>({{5, 4}, {3, 7}}, {5, 4, 3, 3}, distscan::minimum{});
  expect_exclusive_in_place<int>({{3, 4}, {1, 2}}, {0, 3, 4, 4}, distscan::maximum{}, 0);
}

TEST(Cases, OnlyRankZerosInitCounts) {
  expect_inclusive<int>({{1, 2}, {3, 4}}, {101, 103, 106, 110}, std::plus<>(),
                        rank() == 0 ? 100 : 1L << 40);
}

TEST(Cases, ExclusiveInPlace) { expect_exclusive_in_place<int>({{3, 1}, {4, 1}}, {0, 3, 4, 8}); }

TEST(Cases, OperatorStateIsKept) {
  const int modulus = 7 * std::min(size(), 1);
  expect_inclusive<int>(
      {{5}, {4}, {6}}, {5, 2, 1}, [modulus](int a, int b) { return (a + b) % modulus; }, 0);
}

#if DISTSCAN_WITH_BOOST_MPI
TEST(Cases, OperandsAreNotSwapped) {
  expect_inclusive<std::string>({{"a"}, {"b"}, {"c"}}, {"a", "ab", "abc"}, std::plus<>(), "");
}
#endif

TEST(Cases, ASegmentHeadIsNotLost) {
  blocks<int> data{{1}, {1}, {1}, {1}, {1}};
  const auto heads = data.own.of(std::vector{true, false, false, false, true});
  EXPECT_EQ(distscan::segmented_inclusive_scan(MPI_COMM_WORLD, data.in, heads, data.in), 1);
  EXPECT_EQ(data.in, data.own.of(std::vector{1, 2, 3, 4, 1}));
}

TEST(Cases, ASegmentsUnusedSumMayOverflow) {
  blocks<std::int8_t> data{{100}, {100}, {100}};
  const auto heads = data.own.of(std::vector{1, 0, 1});
  EXPECT_EQ(distscan::segmented_exclusive_scan(MPI_COMM_WORLD, data.in, heads, data.in), 100);
  EXPECT_EQ(data.in, data.own.of(std::vector<std::int8_t>{0, 100, 0}));
}

}  // namespace
