// The run-time entry, as a binding uses it.
#include "distscan/dynamic_scan.hpp"

#include "support/ranks.hpp"

namespace {

using namespace support;
using namespace distscan;

constexpr number_arithmetic int_sum{operation::plus, dtype::int32};

TEST(DynamicScan, OneRanksFlawFailsAll) {
  int value = 1;
  scan_buffers buffers{elements::at(&value, dtype::int32), elements::at(&value, dtype::int32)};
  if (is_last())
    buffers.flaw = std::make_exception_ptr(error(errc::unsupported, "text is no number"));
  // That rank need not know the type.
  const scan_spec spec{is_last() ? number_arithmetic{} : int_sum, shapes::flat{}};
  const error failure =
      expect_error(errc::unsupported, [&] { dynamic_scan(MPI_COMM_WORLD, spec, buffers); });
  EXPECT_EQ(failure.what(), "distscan: rank " + std::to_string(size() - 1) + ": text is no number");
}

TEST(DynamicScan, AValueThatDoesNotFitNamesItsRank) {
  const std::int64_t value = is_last() ? std::int64_t{1} << 40 : 1;
  int offset = 0;
  const error failure = expect_error(errc::input_overflow, [&] {
    dynamic_scan(MPI_COMM_WORLD, {int_sum, shapes::rank_value{}},
                 {elements::at(&value, dtype::int64), elements::at(&offset, dtype::int32)});
  });
  EXPECT_EQ(failure.index(), size() - 1);
}

TEST(DynamicScan, AStreamKeepsItsArithmeticAndGrowsItsGroups) {
  int value = 1;
  const int init = 10;
  const std::uint32_t group = 0;
  const elements array = elements::at(&value, dtype::int32);
  scan_buffers buffers{
      .in = array, .out = array, .init = elements::at(&init, dtype::int32), .groups = &group};
  scan_state state;
  dynamic_scan(MPI_COMM_WORLD, {int_sum, shapes::groups{.count = 1}}, buffers, &state);

  std::array<int, 2> totals{};
  buffers.total = elements::at(totals.data(), dtype::int32, 2);
  stream_total({int_sum, shapes::groups{.count = 2}}, buffers, state);
  EXPECT_EQ(totals, (std::array{10 + size(), 10}));

  const scan_spec other{number_arithmetic{operation::maximum, dtype::int32},
                        shapes::groups{.count = 2}};
  expect_error(errc::invalid_argument, [&] { stream_total(other, buffers, state); });
  expect_error(errc::invalid_argument,
               [&] { dynamic_scan(MPI_COMM_WORLD, other, buffers, &state); });
}

TEST(DynamicScan, AnOutputThatThrowsInOffsetsLeavesNobodyWaiting) {
  const auto refuse = [](void*, std::size_t, std::size_t, void*, bool) {
    throw std::runtime_error("no room");
  };
  long double last = 0;
  elements out = elements::at(&last, dtype::long_double);
  if (is_last()) out = {.type = dtype::long_double, .count = 1, .cursor = &last, .copy = refuse};
  expect_error(errc::exception, [&] {
    dynamic_scan(MPI_COMM_WORLD,
                 {number_arithmetic{operation::plus, dtype::long_double}, shapes::offsets{}},
                 {{dtype::int32}, out});
  });
}

TEST(DynamicScan, RefusesWhatHasNoMeaning) {
  int value = 1;
  const elements array = elements::at(&value, dtype::int32);
  const auto expect_refusal = [&](errc code, const scan_spec& spec, const scan_buffers& buffers) {
    expect_error(code, [&] { dynamic_scan(MPI_COMM_WORLD, spec, buffers); });
  };
  expect_refusal(errc::invalid_argument, {int_sum, shapes::columns{.width = 0}}, {array, array});
  expect_refusal(errc::invalid_argument, {int_sum, shapes::segments{}}, {array, array});
  expect_refusal(errc::invalid_argument, {int_sum, shapes::rank_vector{2}}, {array, array});
  expect_refusal(errc::invalid_argument, {number_arithmetic{}, shapes::flat{}}, {array, array});
  expect_refusal(errc::unsupported, {int_sum, shapes::rank_value{}},
                 {.in = array, .out = array, .skips_nan = true});
  const elements strided{.type = dtype::int32, .stride = 8, .data = &value, .count = 1};
  expect_refusal(errc::invalid_argument, {int_sum, shapes::flat{}}, {strided, strided});
  const elements unreadable{.type = dtype::int32, .count = 1, .cursor = &value};
  expect_refusal(errc::invalid_argument, {int_sum, shapes::flat{}}, {unreadable, array});
  std::array<std::uint32_t, 3> shared{};
  const elements later = elements::at(&shared[1], dtype::int32, 2);
  expect_refusal(errc::invalid_argument, {int_sum, shapes::groups{.count = 1}},
                 {.in = later, .out = later, .groups = shared.data()});
  expect_refusal(errc::unsupported, {object_arithmetic{4}, shapes::flat{}}, {array, array});
}

}  // namespace
