#include "distscan/distscan.h"

#include <complex>
#include <cstring>
#include <thread>

#include "support/affine.hpp"
#include "support/data.hpp"
#include "support/oracle.hpp"
#include "support/ranks.hpp"

namespace {

using namespace support;

// Expects the same code on this rank as on all, and a message that contains `cause`.
void expect_code(int code, int expected, const char* cause) {
  EXPECT_EQ(code, expected);
  EXPECT_NE(std::strstr(distscan_last_error(), cause), nullptr) << distscan_last_error();
}

template <class T>
void expect_sums_of(std::initializer_list<MPI_Datatype> types) {
  for (MPI_Datatype type : types) {
    const std::array<T, 2> in{T(1), T(2)};
    std::array<T, 3> out{};
    const T init = T(4);
    T total{};
    EXPECT_EQ(distscan_offsets(in.data(), type, out.data(), type, 2, MPI_SUM, &init, &total,
                               MPI_COMM_WORLD),
              0);
    EXPECT_EQ(out, (std::array{T(4 + 3 * rank()), T(5 + 3 * rank()), T(7 + 3 * rank())}));
    EXPECT_EQ(total, T(4 + 3 * size()));
    if constexpr (std::is_integral_v<T>) {  // which shows that the sign is read rightly
      const T all_ones = static_cast<T>(-1);
      const T zero = 0;
      distscan_inclusive_scan(&all_ones, type, out.data(), type, 1, MPI_MIN, &zero, &total,
                              MPI_COMM_WORLD);
      EXPECT_EQ(total, std::min(all_ones, zero));
    }
  }
}

TEST(C, EveryPredefinedNumericType) {
  expect_sums_of<char>({MPI_CHAR});
  expect_sums_of<std::int8_t>({MPI_SIGNED_CHAR, MPI_INT8_T});
  expect_sums_of<std::int16_t>({MPI_SHORT, MPI_INT16_T});
  expect_sums_of<std::int32_t>({MPI_INT, MPI_INT32_T});
  expect_sums_of<std::int64_t>(
      {MPI_LONG, MPI_LONG_LONG, MPI_INT64_T, MPI_AINT, MPI_OFFSET, MPI_COUNT});
  expect_sums_of<std::uint8_t>({MPI_UNSIGNED_CHAR, MPI_UINT8_T, MPI_BYTE});
  expect_sums_of<std::uint16_t>({MPI_UNSIGNED_SHORT, MPI_UINT16_T});
  expect_sums_of<std::uint32_t>({MPI_UNSIGNED, MPI_UINT32_T});
  expect_sums_of<std::uint64_t>({MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UINT64_T});
  expect_sums_of<float>({MPI_FLOAT});
  expect_sums_of<double>({MPI_DOUBLE});
  expect_sums_of<long double>({MPI_LONG_DOUBLE});
  expect_sums_of<std::complex<float>>({MPI_C_FLOAT_COMPLEX, MPI_CXX_FLOAT_COMPLEX});
  expect_sums_of<std::complex<double>>({MPI_C_DOUBLE_COMPLEX});
  expect_sums_of<std::complex<long double>>({MPI_C_LONG_DOUBLE_COMPLEX});
}

#ifdef MPI_INTEGER8
TEST(C, EveryNumericTypeOfFortran) {
  expect_sums_of<std::int8_t>({MPI_INTEGER1});
  expect_sums_of<std::int16_t>({MPI_INTEGER2});
  expect_sums_of<std::int32_t>({MPI_INTEGER, MPI_INTEGER4});
  expect_sums_of<std::int64_t>({MPI_INTEGER8});
  MPI_Datatype selected = MPI_DATATYPE_NULL;
  MPI_Type_create_f90_real(12, 100, &selected);
  expect_sums_of<float>({MPI_REAL, MPI_REAL4});
  expect_sums_of<double>({MPI_DOUBLE_PRECISION, MPI_REAL8, selected});
  expect_sums_of<std::complex<float>>({MPI_COMPLEX, MPI_COMPLEX8});
  expect_sums_of<std::complex<double>>({MPI_DOUBLE_COMPLEX, MPI_COMPLEX16});
}

TEST(C, LogicalsAreCountedButHoldNoSums) {
  std::array<int, 2> truths{-1, 1}, counts{};
  EXPECT_EQ(distscan_inclusive_scan(truths.data(), MPI_LOGICAL, counts.data(), MPI_INT, 2, MPI_SUM,
                                    nullptr, nullptr, MPI_COMM_WORLD),
            0);
  EXPECT_EQ(counts[1], 2 * rank() + 2);
  for (MPI_Op op : {MPI_SUM, MPI_PROD, MPI_MAX, MPI_BXOR}) {
    expect_code(distscan_inclusive_scan(MPI_IN_PLACE, MPI_LOGICAL, truths.data(), MPI_LOGICAL, 2,
                                        op, nullptr, nullptr, MPI_COMM_WORLD),
                DISTSCAN_ERR_UNSUPPORTED, "a logical output needs MPI_LAND");
  }
}
#endif

TEST(C, FloatSumsAreCorrectlyRoundedAtAnyAddress) {
  std::mt19937_64 random(size());
  const auto data = make_data<double>("wide", 9000, random);
  const cut own = random_cut(data.size(), random);
  std::vector<char> bytes(8 * own.count() + 2);
  std::memcpy(&bytes[1], data.data() + own.first, 8 * own.count());
  EXPECT_EQ(distscan_exclusive_scan(MPI_IN_PLACE, MPI_DATATYPE_NULL, &bytes[1], MPI_DOUBLE,
                                    own.count(), MPI_SUM, nullptr, nullptr, MPI_COMM_WORLD),
            0);
  std::vector<double> out(own.count());
  std::copy_n(&bytes[1], 8 * own.count(), reinterpret_cast<char*>(out.data()));
  EXPECT_TRUE(identical(out, own.of(rounded_scan<double>(data, {.exclusive = true}).out)));
}

TEST(C, OverflowIsACodeAndWideningAvoidsIt) {
  blocks<int> data{{2147483647}, {1}};
  std::vector<std::int64_t> wide(data.in.size());
  EXPECT_EQ(distscan_inclusive_scan(data.in.data(), MPI_INT, wide.data(), MPI_INT64_T,
                                    std::ssize(wide), MPI_SUM, nullptr, nullptr, MPI_COMM_WORLD),
            0);
  EXPECT_EQ(wide, data.own.of(std::vector<std::int64_t>{2147483647, 2147483648}));
  expect_code(distscan_exclusive_scan(MPI_IN_PLACE, MPI_INT, data.in.data(), MPI_INT,
                                      std::ssize(wide), MPI_SUM, nullptr, nullptr, MPI_COMM_WORLD),
              DISTSCAN_ERR_RESULT_OVERFLOW, "the total does not fit int32");
  std::thread([] { EXPECT_STREQ(distscan_last_error(), ""); }).join();
}

TEST(C, AnOverflowBlamesTheTotalAndGivesAdviceForC) {
  if (size() < 2) GTEST_SKIP();
  const int own = rank() >= size() - 2 ? 2147483647 : 0;
  const std::string last = "distscan: rank " + std::to_string(size() - 1) + ": the total ";
  int offset = 0;
  distscan_exclusive_scan(&own, MPI_INT, &offset, MPI_INT, 1, MPI_SUM, nullptr, nullptr,
                          MPI_COMM_WORLD);
  EXPECT_EQ(
      distscan_last_error(),
      last + "does not fit int32; use a wider output type, or the option `fast` to let it wrap");
  distscan_prefix(&own, MPI_INT, &offset, MPI_INT, 1, MPI_SUM, nullptr, nullptr, MPI_COMM_WORLD);
  EXPECT_EQ(distscan_last_error(), last +
                                       "at index 0 does not fit int32; use a wider output type, or "
                                       "the option `fast` to let it wrap");
}

TEST(C, LogicalOperatorsTakeAnyNonzeroAsTrue) {
  const blocks<int> data{{2, 4}, {0, 256}};
  std::vector<int> out(data.in.size());
  for (const auto& [op, expected] : {std::pair<MPI_Op, std::vector<int>>{MPI_LAND, {1, 1, 1, 0}},
                                     {MPI_LOR, {0, 1, 1, 1}},
                                     {MPI_LXOR, {0, 1, 0, 0}}}) {
    distscan_exclusive_scan(data.in.data(), MPI_INT, out.data(), MPI_INT, std::ssize(out), op,
                            nullptr, nullptr, MPI_COMM_WORLD);
    EXPECT_EQ(out, data.own.of(expected));
  }
}

TEST(C, PrefixHasAnInitForEachColumn) {
  for (const int count : {1, 9000, 20000 * size()}) {
    std::vector<int> values(count, 2);
    std::vector<long> running(count);
    std::iota(running.begin(), running.end(), 0);
    std::vector<long> offsets(count);
    EXPECT_EQ(distscan_prefix(values.data(), MPI_INT, offsets.data(), MPI_LONG, count, MPI_SUM,
                              running.data(), running.data(), MPI_COMM_WORLD),
              0);
    EXPECT_EQ(offsets.back(), count - 1 + 2 * rank());
    EXPECT_EQ(running.back(), count - 1 + 2 * size());
    EXPECT_EQ(distscan_prefix(MPI_IN_PLACE, MPI_INT, values.data(), MPI_INT, count, MPI_SUM,
                              nullptr, nullptr, MPI_COMM_WORLD),
              0);
    EXPECT_EQ(values, std::vector(count, 2 * rank()));
  }
  std::array<int, 3> shifted{};
  EXPECT_EQ(distscan_prefix(MPI_IN_PLACE, MPI_INT, &shifted[1], MPI_INT, 2, MPI_SUM, shifted.data(),
                            nullptr, MPI_COMM_WORLD),
            DISTSCAN_ERR_INVALID_ARGUMENT);
}

// An affine map with holes before, between and after its two fields.
struct padded {
  std::uint32_t front = 1, scale = 0, middle = 2, shift = 0, back = 3;

  padded(const affine& map) : scale(map.scale), shift(map.shift) {}
  affine map() const { return {scale, shift}; }
  bool operator==(const padded&) const = default;
};

// The parameter is where within a `padded` the buffer's address points, which moves the bounds.
class UserOperator : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    origin = GetParam();
    const std::array<MPI_Aint, 2> fields{4 - origin, 12 - origin};
    MPI_Datatype bare = MPI_DATATYPE_NULL;
    MPI_Type_create_hindexed_block(2, 1, fields.data(), MPI_UINT32_T, &bare);
    MPI_Type_create_resized(bare, -origin, sizeof(padded), &type);
    MPI_Type_commit(&type);
    MPI_Type_free(&bare);
    MPI_Op_create(compose, 0, &op);
  }

  void TearDown() override {
    MPI_Op_free(&op);
    MPI_Type_free(&type);
  }

  static void compose(void* earlier, void* later, int* count, MPI_Datatype* given) {  // NOLINT
    EXPECT_EQ(*given, type);
    const auto field = [](void* array, int i, int offset) -> std::uint32_t& {
      return *reinterpret_cast<std::uint32_t*>(static_cast<char*>(array) + i * sizeof(padded) +
                                               (offset - origin));
    };
    for (int i = 0; i < *count; ++i) {
      const affine both = then{}({field(earlier, i, 4), field(earlier, i, 12)},
                                 {field(later, i, 4), field(later, i, 12)});
      field(later, i, 4) = both.scale;
      field(later, i, 8) = 99;  // a hole, which must not reach the caller
      field(later, i, 12) = both.shift;
    }
  }

  static char* address(padded* array) {
    return array != nullptr ? reinterpret_cast<char*>(array) + origin : nullptr;
  }
  static std::vector<padded> pad(const std::vector<affine>& maps) {
    return {maps.begin(), maps.end()};
  }

  static inline int origin = 0;
  static inline MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op op = MPI_OP_NULL;
};

TEST_P(UserOperator, ScansInOrderAndLeavesHolesAlone) {
  std::mt19937_64 random(size());
  for (int trial = 0; trial < 24; ++trial) {
    const auto function =
        std::array{distscan_inclusive_scan, distscan_exclusive_scan, distscan_offsets}[trial % 3];
    const bool has_init = trial % 2 == 0;
    const auto maps = make_maps(1 + random() % (trial < 12 ? 9 : 3000), random);
    cut own = random_cut(maps.size(), random);
    auto expected =
        sequential_scan(maps, {trial % 3 != 0}, has_init ? affine(3, 4) : affine(1, 0), then{});
    expected.out.push_back(expected.total);
    const affine untouched(7, 7);
    if (!has_init && trial % 3 != 0) expected.out[0] = untouched;

    auto in = pad(own.of(maps));
    const auto count = std::ssize(in);
    if (trial % 3 == 2) ++own.last;
    std::vector<padded> out(own.count(), untouched);
    padded init = affine(3, 4 + rank());
    padded total = untouched;
    EXPECT_EQ(function(address(in.data()), type, address(out.data()), type, count, op,
                       has_init ? address(&init) : nullptr, address(&total), MPI_COMM_WORLD),
              0);
    EXPECT_TRUE(identical(out, pad(own.of(expected.out)))) << "trial " << trial;
    EXPECT_EQ(total, expected.total);
  }
}

TEST_P(UserOperator, RefusesBuffersThatOverlap) {
  std::vector<padded> maps(4, affine(1, 1));
  expect_code(distscan_inclusive_scan(address(maps.data()), type, address(&maps[is_last() ? 1 : 2]),
                                      type, 2, op, nullptr, nullptr, MPI_COMM_WORLD),
              DISTSCAN_ERR_INVALID_ARGUMENT, "overlap");
}

TEST_P(UserOperator, WorksOnEachColumn) {
  std::mt19937_64 random(size());
  for (const int count : {3, 4000}) {
    const auto maps = make_maps(size() * count, random);
    auto columns =
        pad(cut{std::size_t(rank() * count), std::size_t((rank() + 1) * count)}.of(maps));
    auto inits = pad(make_maps(count, random));
    auto totals = columns;
    EXPECT_EQ(distscan_prefix(MPI_IN_PLACE, type, address(columns.data()), type, count, op,
                              address(inits.data()), address(totals.data()), MPI_COMM_WORLD),
              0);
    int wrong = 0;
    for (int i = 0; i < count; ++i) {
      affine sum = inits[i].map();
      for (int r = 0; r < size(); sum = then{}(sum, maps[r++ * count + i]))
        wrong += r == rank() && columns[i] != sum;
      wrong += totals[i] != sum;
    }
    EXPECT_EQ(wrong, 0);
  }
}

INSTANTIATE_TEST_SUITE_P(C, UserOperator, testing::Values(0, 8));

TEST(C, WhatIsWrongOnOneRankIsACodeOnAll) {
  std::array<double, 4> data{};
  const auto scan = [&](void* out, MPI_Datatype out_type, std::int64_t count, MPI_Op op) {
    if (!is_last()) out = &data[2], out_type = MPI_DOUBLE, count = 2, op = MPI_SUM;
    return distscan_inclusive_scan(data.data(), MPI_DOUBLE, out, out_type, count, op, nullptr,
                                   nullptr, MPI_COMM_WORLD);
  };
  expect_code(scan(&data[2], MPI_LONG, 2, MPI_SUM), DISTSCAN_ERR_UNSUPPORTED,
              "floats cannot go into an integer");
  expect_code(scan(&data[2], MPI_DOUBLE, 2, MPI_BOR), DISTSCAN_ERR_UNSUPPORTED,
              "bitwise operators need integers");
  expect_code(scan(&data[2], MPI_DOUBLE, 2, MPI_MAXLOC), DISTSCAN_ERR_UNSUPPORTED,
              "cannot scan this datatype");
  expect_code(scan(&data[2], MPI_DOUBLE, 2, MPI_REPLACE), DISTSCAN_ERR_UNSUPPORTED,
              "cannot scan this datatype");
  expect_code(scan(&data[2], MPI_2INT, 2, MPI_SUM), DISTSCAN_ERR_UNSUPPORTED, "predefined numeric");
  expect_code(scan(&data[2], MPI_DOUBLE, -1, MPI_SUM), DISTSCAN_ERR_INVALID_ARGUMENT,
              "count is negative");
  expect_code(scan(nullptr, MPI_DOUBLE, 2, MPI_SUM), DISTSCAN_ERR_INVALID_ARGUMENT,
              "the output is NULL");
  expect_code(scan(&data[1], MPI_DOUBLE, 2, MPI_SUM), DISTSCAN_ERR_INVALID_ARGUMENT, "overlap");
  expect_code(scan(data.data(), MPI_FLOAT, 2, MPI_SUM), DISTSCAN_ERR_INVALID_ARGUMENT,
              "types of one size");
  for (int value = 0; value < 4; ++value) {  // the other ranks' carries mean nothing to the last
    int offset = 0;
    expect_code(
        distscan_inclusive_scan(&value, MPI_INT, &offset, MPI_INT, 1,
                                is_last() ? MPI_NO_OP : MPI_SUM, &value, nullptr, MPI_COMM_WORLD),
        DISTSCAN_ERR_UNSUPPORTED, "cannot scan this datatype");
  }
  expect_code(distscan_prefix(nullptr, MPI_INT, nullptr, MPI_INT, 0, MPI_SUM, nullptr, nullptr,
                              MPI_COMM_NULL),
              DISTSCAN_ERR_INVALID_ARGUMENT, "MPI_COMM_NULL");
}

}  // namespace
