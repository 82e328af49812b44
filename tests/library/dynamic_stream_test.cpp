#include "distscan/dynamic_stream.hpp"

#include <cstring>
#include <ranges>

#include "support/forms.hpp"

namespace {

using namespace support;
using distscan::dtype;
using distscan::dynamic_stream;
using distscan::errc;

// Feeds rows to a stream in rounds, and checks each lane or group against a scan of its own.
void expect_rounds(std::size_t lanes, std::size_t group_count, std::mt19937_64& random) {
  constexpr std::size_t rounds = 3;
  const std::size_t round_rows = 1 + random() % (1 + 3000 / lanes);
  const std::size_t rows = rounds * round_rows;
  scan_form form = random_form(rows, random);
  if (group_count > 0) form.heads.clear();
  SCOPED_TRACE(describe(form) + ", lanes " + std::to_string(lanes));
  const auto data =
      make_data<double>(random() % 2 == 0 ? "normal" : "all exponents", rows * lanes, random);
  const double init = 0.1;

  std::vector<std::uint32_t> owners(data.size());
  std::vector<std::vector<double>> apart(std::max(lanes, group_count));
  for (std::size_t i = 0; i < data.size(); ++i) {
    owners[i] = group_count > 0 ? random() % group_count : i % lanes;
    apart[owners[i]].push_back(data[i]);
  }
  std::vector<answer<double>> answers;
  std::vector<double> right_totals;
  right_totals.reserve(apart.size());
  for (const auto& lane : apart)
    right_totals.push_back(answers.emplace_back(rounded_scan<double>(lane, form, init)).total);
  std::vector<double> right(data.size());
  std::vector<std::size_t> seen(apart.size());
  for (std::size_t i = 0; i < data.size(); ++i)
    right[i] = answers[owners[i]].out[seen[owners[i]]++];

  dynamic_stream running({MPI_COMM_WORLD, {.reverse = form.reverse}},
                         {.exclusive = form.exclusive,
                          .init = &init,
                          .lanes = lanes,
                          .segmented = !form.heads.empty(),
                          .grouped = group_count > 0});
  for (std::size_t round = 0; round < rounds; ++round) {
    const cut own = random_cut(round_rows, random);
    const std::size_t row = (form.reverse ? rounds - 1 - round : round) * round_rows + own.first;
    const cut elements{row * lanes, (row + own.count()) * lanes};
    std::vector<double> block = elements.of(data);
    running.scan({block.data(), block.data(), block.size(),
                  form.heads.empty() ? nullptr : form.heads.data() + row,
                  owners.data() + elements.first, group_count});
    EXPECT_TRUE(identical(block, elements.of(right)));
  }
  std::vector<double> totals(apart.size());
  running.total(totals.data());
  EXPECT_TRUE(identical(totals, right_totals));
}

TEST(DynamicStream, ScansEachLaneOnItsOwn) {
  std::mt19937_64 random(size());
  for (int trial = 0; trial < 32; ++trial)
    expect_rounds(std::array{1, 2, 7, 2500}[trial % 4], 0, random);
}

TEST(DynamicStream, ScansEachGroupOnItsOwn) {
  std::mt19937_64 random(size());
  for (int trial = 0; trial < 9; ++trial)
    expect_rounds(1, std::array{1, 10, 2000}[trial % 3], random);
}

TEST(DynamicStream, NewGroupsStartFromInit) {
  const int init = 100;
  dynamic_stream running(
      MPI_COMM_WORLD,
      {.input = dtype::int32, .output = dtype::int32, .init = &init, .grouped = true});
  for (std::uint32_t group = 0; group < 3; ++group) {
    int value = 1;
    running.scan({&value, &value, 1, nullptr, &group, group + 1});
    EXPECT_EQ(value, 101 + rank());
  }
  int value = 1;
  const std::uint32_t stray = is_last() ? 3 : 0;
  expect_error(errc::invalid_argument,
               [&] { running.scan({&value, &value, 1, nullptr, &stray, 3}); });
}

TEST(DynamicStream, SkippedValuesAreTheIdentity) {
  const std::int64_t fill = -9999;  // it would not fit the output
  const blocks<std::int64_t> data{{fill, 7}, {fill}, {3, fill}};
  dynamic_stream least(MPI_COMM_WORLD, {dtype::int64, dtype::uint8, distscan::operation::minimum,
                                        false, nullptr, false, &fill});
  std::vector<std::uint8_t> out(data.in.size());
  least.scan({data.in.data(), out.data(), out.size()});
  EXPECT_EQ(out, data.own.of(std::vector<std::uint8_t>{255, 7, 7, 3, 3}));

  blocks<double> gaps{{1, NAN}, {2}};
  dynamic_stream sum(MPI_COMM_WORLD, {.skip_nan = true});
  sum.scan({gaps.in.data(), gaps.in.data(), gaps.in.size()});
  EXPECT_EQ(gaps.in, gaps.own.of(std::vector{1.0, 1.0, 3.0}));
}

TEST(DynamicStream, AnOverflowInALaneCountsFromTheFirstRound) {
  dynamic_stream running(MPI_COMM_WORLD, {.input = dtype::int8, .output = dtype::int8, .lanes = 2});
  const std::array<std::int8_t, 2> row{1, 100};
  std::array<std::int8_t, 2> out{};
  const auto round = [&] { running.scan({row.data(), out.data(), is_last() ? 2U : 0U}); };
  round();
  EXPECT_EQ(expect_error(errc::result_overflow, round).index(), 3);
  expect_error(errc::invalid_argument, [&] { running.total(out.data()); });
}

TEST(DynamicStream, ALanesTotalNeedNotFitUntilItIsUsed) {
  dynamic_stream running(
      MPI_COMM_WORLD,
      {.input = dtype::int32, .output = dtype::int32, .exclusive = true, .lanes = 2});
  std::array<int, 4> rows{1, INT32_MAX, 1, 1};
  running.scan({rows.data(), rows.data(), rank() == 0 ? 4U : 0U});
  EXPECT_EQ(rows[3], rank() == 0 ? INT32_MAX : 1);
  running.scan({});
  expect_error(errc::result_overflow, [&] { running.total(rows.data()); });
  EXPECT_EQ(expect_error(errc::result_overflow,
                         [&] { running.scan({rows.data(), rows.data(), is_last() ? 2U : 0U}); })
                .index(),
            5);
}

TEST(DynamicStream, AnInputMustFitForEveryPairOfIntegerTypes) {
  const auto integer_types =
      std::views::iota(1, 9) | std::views::transform([](int i) { return static_cast<dtype>(i); });
  const auto limit = [](dtype type, bool upper) {
    const std::size_t bits = 8 * size_of(type) - (is_signed_integer(type) ? 1 : 0);
    return upper ? (big(1) << bits) - 1 : is_signed_integer(type) ? -(big(1) << bits) : big(0);
  };
  const auto holds = [&](dtype type, const big& value) {
    return limit(type, false) <= value && value <= limit(type, true);
  };
  for (const dtype input : integer_types) {
    for (const dtype output : integer_types) {
      for (const big& value : {limit(output, false) - 1, limit(output, false), limit(output, true),
                               limit(output, true) + 1}) {
        if (!holds(input, value)) continue;
        const auto bits = static_cast<std::uint64_t>(value < 0 ? value + (big(1) << 64) : value);
        std::uint64_t out = 0;
        dynamic_stream peak(MPI_COMM_SELF, {input, output, distscan::operation::maximum});
        const auto failure = error_from([&] { peak.scan({&bits, &out, 1}); });
        EXPECT_EQ(failure.has_value(), !holds(output, value))
            << value << " into " << name_of(output);
        EXPECT_TRUE(failure || std::memcmp(&bits, &out, size_of(output)) == 0);
      }
    }
  }
}

TEST(DynamicStream, RefusesPairingsWithNoMeaning) {
  expect_error(errc::unsupported, [] { dynamic_stream(MPI_COMM_WORLD, {.output = dtype::int64}); });
}

TEST(DynamicStream, AMaskOnAnyRankSkipsElements) {
  const std::array<std::int8_t, 3> in{2, -100, 3};
  const std::array<std::uint8_t, 3> skipped{0, 7, 0};
  const std::array<std::int8_t, 3> unmasked{2, 100, 3};
  std::array<std::uint32_t, 3> out{};
  distscan::dynamic_stream least(MPI_COMM_WORLD, {distscan::dtype::int8, distscan::dtype::uint32,
                                                  distscan::operation::minimum});
  if (rank() % 2 == 0) {
    least.scan({.in = in.data(), .out = out.data(), .count = 3, .skipped = skipped.data()});
  } else {
    least.scan({unmasked.data(), out.data(), 3});
  }
  EXPECT_EQ(out, (std::array<std::uint32_t, 3>{2, 2, 2}));
}

}  // namespace
