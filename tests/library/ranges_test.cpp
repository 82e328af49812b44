// Promise 3: any layout. Also `offsets`, and the steps one at a time.
#include <deque>
#include <list>
#include <ranges>

#include "distscan/distscan.hpp"
#include "support/forms.hpp"

namespace {

using namespace support;
using distscan::errc;

TEST(Ranges, NeedNotBeContiguous) {
  std::mt19937_64 random(size());
  for (int trial = 0; trial < 10; ++trial) {
    const auto data = make_data<float>("wide", 1 + random() % 9000, random);
    const scan_form form = random_form(data.size(), random);
    const cut own = random_cut(data.size(), random);
    const auto expected = own.of(rounded_scan<double>(data, form).out);

    const auto view = std::views::iota(own.first, own.last) |
                      std::views::transform([&](std::size_t i) { return data[i]; });
    std::deque<double> deque(own.count());
    run(form, own, 0, view, deque);
    EXPECT_TRUE(identical(deque, expected));

    std::list<double> list(data.begin() + own.first, data.begin() + own.last);
    run(form, own, 0, list, list);
    EXPECT_TRUE(identical(list, expected));
  }
}

TEST(Ranges, MayBeReversedViewsInAReverseScan) {
  std::vector data{1, 2, 3};
  const auto backwards = data | std::views::reverse;
  distscan::inclusive_scan(
      {MPI_COMM_WORLD, {.reverse = true}}, backwards, backwards, [](int a, int b) { return a + b; },
      0);
  const int later = 6 * (size() - 1 - rank());
  EXPECT_EQ(data, (std::vector{later + 1, later + 3, later + 6}));
}

TEST(Ranges, MayBeBitsOrArrays) {
  const std::vector<bool> flags{true, false, true};
  int places[3];
  EXPECT_EQ(distscan::exclusive_scan(MPI_COMM_WORLD, flags, places), 2 * size());
  EXPECT_EQ(places[2], 2 * rank() + 1);
}

TEST(Ranges, MayAllBeEmpty) {
  std::vector<double> none;
  EXPECT_EQ(distscan::inclusive_scan(MPI_COMM_WORLD, none, none, distscan::plus{}, 2.5), 2.5);
  EXPECT_EQ(distscan::segmented_exclusive_scan(MPI_COMM_WORLD, none, std::vector<char>(), none), 0);
}

TEST(Ranges, ABadOneOnOneRankFailsEveryRank) {
  std::vector<int> data(10);
  const std::span all(data);
  const auto expect_refusal = [&](std::span<int> bad_out, const std::string& cause) {
    const auto failure = expect_error(errc::invalid_argument, [&] {
      distscan::inclusive_scan(MPI_COMM_WORLD, all.first(4), is_last() ? bad_out : all.last(4));
    });
    EXPECT_EQ(failure.what(), "distscan: rank " + std::to_string(size() - 1) + ": " + cause);
  };
  expect_refusal(all.last(3), "the output must have 4 elements, not 3, since the input has 4");
  expect_refusal(all.subspan(1, 4), "the input and the output overlap, and are not the same range");

  const auto throwing = all | std::views::transform([](int value) {
                          return is_last() ? throw std::runtime_error("unreadable") : value;
                        });
  expect_error(errc::exception, [&] { distscan::inclusive_scan(MPI_COMM_WORLD, throwing, data); });
  expect_error(errc::invalid_argument, [&] {
    distscan::segmented_inclusive_scan(MPI_COMM_WORLD, data, std::vector<bool>(is_last() ? 9 : 10),
                                       data);
  });
}

// Large enough for streaming stores, which must not make the bits depend on the address.
TEST(Ranges, LargeOutputsAreRightAtAnyAlignment) {
  if (size() > 2) GTEST_SKIP();
  constexpr std::size_t count = (std::size_t{1} << 22) + 77;
  std::mt19937_64 random(1);
  const auto noise = make_data<float>("normal", count, random);
  const std::vector<std::int16_t> ones(count, 1);
  std::vector<float> first_time;
  for (const std::size_t skew : {0, 3}) {
    std::vector<float> memory(count + skew);
    const auto out = std::span(memory).last(count);
    for (const bool reverse : {false, true}) {
      distscan::exclusive_scan({MPI_COMM_WORLD, {.reverse = reverse}}, ones, out);
      std::size_t wrong = 0;
      for (std::size_t i = 0, at = rank() * count; i < count; ++i, ++at) {
        wrong += out[i] != static_cast<float>(reverse ? size() * count - 1 - at : at);
      }
      EXPECT_EQ(wrong, 0U);
    }
    std::copy(noise.begin(), noise.end(), out.begin());
    std::vector<float> sums(count + 5 * skew);
    distscan::inclusive_scan(MPI_COMM_WORLD, out, std::span(sums).last(count),
                             distscan::fast_plus{});
    if (first_time.empty()) first_time = sums;
    EXPECT_TRUE(identical(std::span(sums).last(count), first_time));
  }
}

template <class T>
void expect_regrouped_operators() {
  std::mt19937_64 random(size());
  for (int trial = 0; trial < 4; ++trial) {
    std::vector<T> data(1 + random() % 3000);  // values on which every grouping agrees
    for (std::size_t i = 0; i < data.size(); ++i)
      data[i] = T(i % 2 == 0 ? 2.0F : random() % 2 == 0 ? 0.5F : -0.5F);
    const scan_form form = random_form(data.size(), random);
    expect_scan(data, form, sequential_scan(data, form, T(0), std::plus<>()), random,
                distscan::fast_plus{});
    if constexpr (distscan::real_number<T>) {
      expect_scan(data, form, sequential_scan(data, form, T(1), std::multiplies<>()), random,
                  distscan::multiplies{});
      expect_scan(data, form, sequential_scan(data, form, T(1), std::ranges::min), random,
                  distscan::minimum{}, 1);
    }
  }
}

TEST(Ranges, OfEveryFloatType) {
  expect_regrouped_operators<float>();
  expect_regrouped_operators<double>();
  expect_regrouped_operators<long double>();
  expect_regrouped_operators<std::complex<double>>();
}

template <class T>
void expect_seamless_offsets() {
  std::mt19937_64 random(size());
  for (int trial = 0; trial < 20; ++trial) {
    const bool reverse = trial % 4 == 3;
    const auto data = make_data<double>("log-normal", random() % 100, random);
    const cut own = random_cut(data.size(), random);
    std::vector<T> out(own.count() + 1);
    const T total =
        distscan::offsets({MPI_COMM_WORLD, {.reverse = reverse}}, own.of(data), out, 0.1);

    auto expected = rounded_scan<double>(data, {!reverse, reverse}, 0.1);
    expected.out.push_back(reverse ? 0.1 : expected.total);
    for (std::size_t i = 0; i < out.size(); ++i) {
      const double right = expected.out[own.first + i];
      EXPECT_NEAR(static_cast<double>(out[i]), right,
                  (std::is_same_v<T, double> ? 0 : right * 1e-15));
    }
    std::vector<T> firsts(size() + 1, reverse ? 0.1 : total);
    MPI_Allgather(out.data(), sizeof(T), MPI_BYTE, firsts.data(), sizeof(T), MPI_BYTE,
                  MPI_COMM_WORLD);
    EXPECT_EQ(out.back(), firsts[rank() + 1]);
  }
}

TEST(Offsets, EachRanksLastEntryIsTheNextRanksFirst) {
  expect_seamless_offsets<double>();
  expect_seamless_offsets<long double>();
}

TEST(Offsets, WorkInPlaceAndCheckTheTotal) {
  std::vector<int> row_ptr{2, 0, 3, -1};
  EXPECT_EQ(distscan::offsets(MPI_COMM_WORLD, std::span(row_ptr).first(3), row_ptr), 5 * size());
  const int first = 5 * rank();
  EXPECT_EQ(row_ptr, (std::vector{first, first + 2, first + 2, first + 5}));

  const blocks<int> counts{{100}, {100}};
  std::vector<std::int8_t> narrow(counts.in.size() + 1);
  expect_error(errc::result_overflow,
               [&] { distscan::offsets(MPI_COMM_WORLD, counts.in, narrow); });
}

TEST(Offsets, ARangeThatThrowsLateLeavesNoRankWaiting) {
  int reads = 0;
  const auto flaky = std::views::single(1.0L) | std::views::transform([&](long double value) {
                       return is_last() && ++reads == std::min(size(), 2)
                                  ? throw std::runtime_error("late")
                                  : value;
                     });
  std::vector<long double> out(2);
  expect_error(errc::exception, [&] { distscan::offsets(MPI_COMM_WORLD, flaky, out); });
}

TEST(Steps, PassTheUnroundedCarry) {
  blocks<double> data{{1e100, 1}, {-1e100, 2}};
  const auto swept =
      distscan::sweep(MPI_COMM_WORLD, distscan::local_scan(MPI_COMM_WORLD, data.in, data.in), 10);
  EXPECT_EQ(swept.offset(), (std::vector{10.0, 1e100, 1e100, 11.0, 13.0}[data.own.first]));
  EXPECT_EQ(distscan::add_offset(MPI_COMM_WORLD, data.in, data.in, swept), 13);
  EXPECT_EQ(data.in, data.own.of(std::vector{1e100, 1e100, 11.0, 13.0}));
}

TEST(Steps, RunACustomOperatorAsWritten) {
  std::vector<int> data{1, 2, 3};
  const auto add = [](int a, int b) { return a + b; };
  const auto own = distscan::local_scan(MPI_COMM_WORLD, data, data, add);
  EXPECT_EQ(data, (std::vector{1, 3, 6}));
  EXPECT_EQ(
      distscan::add_offset(MPI_COMM_WORLD, data, data, distscan::sweep(MPI_COMM_WORLD, own, 0)),
      6 * size());
  EXPECT_EQ(data[1], 6 * rank() + 3);
}

TEST(Steps, AgreeOnAnOverflow) {
  blocks<std::int8_t> data{{100}, {100, -100, 0}};
  const auto own = distscan::local_scan(MPI_COMM_WORLD, data.in, data.in, distscan::plus{},
                                        distscan::scan_kind::exclusive);
  const auto swept = distscan::sweep(MPI_COMM_WORLD, own);
  const auto finish = [&] { distscan::add_offset(MPI_COMM_WORLD, data.in, data.in, swept); };
  EXPECT_EQ(expect_error(errc::result_overflow, finish).index(), 2);
}

}  // namespace
