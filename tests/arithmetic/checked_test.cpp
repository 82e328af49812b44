// Promise 2: right, or an error at the first index that does not fit, and never a false alarm.
#include "distscan/distscan.hpp"
#include "support/forms.hpp"
#include "support/targets.hpp"

namespace {

using namespace support;
using distscan::errc;

template <class T>
bool fits(const big& value) {
  return std::numeric_limits<T>::min() <= value && value <= std::numeric_limits<T>::max();
}

// A walk that keeps inside Out's range and often touches its ends, with a step too far in some.
template <class In, class Out>
std::vector<In> walk_near_limits(std::mt19937_64& random, bool reverse) {
  std::vector<In> data(1 + random() % (random() % 2 == 0 ? 40 : 6000));
  const int shift = static_cast<int>(random() % (8 * sizeof(In)));
  big sum = 0;
  for (In& value : data) {
    big step = static_cast<In>(random()) >> shift;
    if (random() % 900 == 0)
      step =
          (random() % 2 == 0 ? std::numeric_limits<Out>::max() : std::numeric_limits<Out>::min()) -
          sum;
    if (!fits<In>(step) || !fits<Out>(step) || !fits<Out>(sum + step)) step = 0;
    value = static_cast<In>(step);
    sum += step;
  }
  if (random() % 2 == 0)
    data[random() % data.size()] = static_cast<In>(random()) >> random() % (8 * sizeof(In));
  if (reverse) std::reverse(data.begin(), data.end());
  return data;
}

// Returns whether the right outcome is an error.
template <class Out, class In, class Op>
bool expect_right_or_error(const std::vector<In>& data, const scan_form& form, Op op, int init,
                           std::mt19937_64& random) {
  const auto exact = sequential_scan(data, form, big(init), op);
  std::int64_t index = -1;
  for (std::size_t step = 0; step < data.size() && index < 0; ++step) {
    const std::size_t i = form.reverse ? data.size() - 1 - step : step;
    if (!fits<Out>(data[i]) || !fits<Out>(exact.out[i])) index = static_cast<std::int64_t>(i);
  }
  if (index < 0 && fits<Out>(exact.total)) {
    answer<Out> expected{{}, static_cast<Out>(exact.total)};
    for (const big& value : exact.out) expected.out.push_back(static_cast<Out>(value));
    expect_scan(data, form, expected, random, op, init);
    return false;
  }
  const cut own = random_cut(data.size(), random);
  std::vector<Out> out(own.count());
  const errc code =
      index >= 0 && !fits<Out>(data[index]) ? errc::input_overflow : errc::result_overflow;
  const auto failure = expect_error(code, [&] { run(form, own, 0, own.of(data), out, op, init); });
  EXPECT_EQ(failure.index(), index) << describe(form);
  if (index >= 0) {
    EXPECT_EQ(failure.rank() == rank(),
              std::cmp_less_equal(own.first, index) && std::cmp_less(index, own.last));
  }
  return true;
}

template <class In, class Out>
void expect_checked_sums() {
  SCOPED_TRACE(std::string(name_of(distscan::dtype_of<In>)) + " into " +
               std::string(name_of(distscan::dtype_of<Out>)));
  std::mt19937_64 random(size());
  int trials = 0;
  int errors = 0;
  on_every_target([&] {
    for (int i = 0; i < 8; ++i, ++trials) {
      scan_form form = random_form(0, random);
      const auto data = walk_near_limits<In, Out>(random, form.reverse);
      form.heads = random_form(data.size(), random).heads;
      errors += expect_right_or_error<Out>(data, form, std::plus<>(), i % 3 == 0, random);
    }
  });
  EXPECT_LT(errors, trials);
}

TEST(Integers, SumsAreRightOrAnError) {
  expect_checked_sums<std::int8_t, std::int8_t>();
  expect_checked_sums<std::uint16_t, std::uint16_t>();
  expect_checked_sums<std::int32_t, std::int32_t>();
  expect_checked_sums<std::uint32_t, std::uint32_t>();
  expect_checked_sums<std::int64_t, std::int64_t>();
  expect_checked_sums<std::uint64_t, std::uint64_t>();
}

TEST(Integers, ConvertedSumsAreRightOrAnError) {
  expect_checked_sums<std::int8_t, std::int64_t>();
  expect_checked_sums<std::int8_t, std::uint64_t>();
  expect_checked_sums<std::uint16_t, std::int64_t>();
  expect_checked_sums<std::int32_t, std::int64_t>();
  expect_checked_sums<std::uint32_t, std::int64_t>();
  expect_checked_sums<std::int32_t, std::uint64_t>();
  expect_checked_sums<std::uint64_t, std::int64_t>();
  expect_checked_sums<std::int64_t, std::int32_t>();
  expect_checked_sums<std::int64_t, std::uint8_t>();
}

TEST(Integers, SumsThatAreProvenSafeInEveryForm) {
  std::mt19937_64 random(size());
  on_every_target([&] {
    for (const scan_form& form :
         {scan_form{false, true}, {true, true}, {false, false}, {true, false}}) {
      std::vector<int> data(1 + random() % 40000);
      for (int& value : data) value = static_cast<int>(random() % 100) - 40;
      expect_scan(data, form, sequential_scan(data, form, 7, std::plus<>()), random,
                  distscan::plus{}, 7);
      expect_scan(data, form, sequential_scan(data, form, -7L, std::plus<>()), random,
                  distscan::plus{}, -7);
    }
  });
}

TEST(Integers, ProductsAreRightOrAnError) {
  std::mt19937_64 random(size());
  int errors = 0;
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<int> data(1 + random() % 120);
    for (int& value : data) value = random() % 80 == 0 ? 0 : std::array{-1, 1, -2, 3}[random() % 4];
    const scan_form form = random_form(data.size(), random);
    errors += expect_right_or_error<std::int64_t>(data, form, std::multiplies<>(), 1, random);
    errors += expect_right_or_error<std::int16_t>(data, form, std::multiplies<>(), -1, random);
  }
  EXPECT_GT(errors, 0);
  EXPECT_LT(errors, 80);
}

TEST(Integers, AZeroCancelsALaterBlocksHugeProduct) {
  blocks<std::int64_t> data{{0}, {1LL << 62, 1LL << 62, 1LL << 62, 1LL << 62}, {5}};
  EXPECT_EQ(distscan::inclusive_scan(MPI_COMM_WORLD, data.in, data.in, distscan::multiplies{}), 0);
  EXPECT_EQ(data.in, std::vector<std::int64_t>(data.in.size()));
}

TEST(Integers, InitAndInputsMustFitWhateverTheOperator) {
  const blocks<int> data{{1}, {2, 300}};
  std::vector<std::uint8_t> out(data.in.size());
  const auto add = [](std::uint8_t a, std::uint8_t b) -> std::uint8_t { return a + b; };
  expect_error(errc::init_overflow,
               [&] { distscan::inclusive_scan(MPI_COMM_WORLD, out, out, distscan::plus{}, -1); });
  expect_error(errc::init_overflow,
               [&] { distscan::inclusive_scan(MPI_COMM_WORLD, out, out, add, 256); });
  expect_error(errc::input_overflow, [&] {
    distscan::inclusive_scan(MPI_COMM_WORLD, data.in, out, distscan::minimum{});
  });
  expect_error(errc::input_overflow,
               [&] { distscan::inclusive_scan(MPI_COMM_WORLD, data.in, out, add, 0); });
}

template <class T>
void expect_plain_operators() {
  std::mt19937_64 random(size());
  using limits = std::numeric_limits<T>;
  const auto expect = [&](auto op, T identity, auto plain) {
    std::vector<T> data(1 + random() % 5000);
    for (auto&& value : data)
      value = std::is_same_v<T, bool> ? random() % 2 : static_cast<T>(random());
    const scan_form form = random_form(data.size(), random);
    const auto narrowed = [plain](T a, T b) { return static_cast<T>(plain(a, b)); };
    expect_scan(data, form, sequential_scan(data, form, identity, narrowed), random, op);
  };
  expect(distscan::minimum{}, limits::max(), std::ranges::min);
  expect(distscan::maximum{}, limits::min(), std::ranges::max);
  expect(std::bit_and<T>(), static_cast<T>(-1), std::bit_and<>());
  expect(distscan::bit_or{}, 0, std::bit_or<>());
  expect(distscan::bit_xor{}, 0, std::bit_xor<>());
  if (!std::is_same_v<T, bool>) expect(distscan::fast_plus{}, 0, std::plus<std::uint64_t>());
}

TEST(Integers, ExtremesBitsAndWrappingSums) {
  expect_plain_operators<bool>();
  expect_plain_operators<std::int8_t>();
  expect_plain_operators<std::uint16_t>();
  expect_plain_operators<int>();
  expect_plain_operators<long long>();
}

}  // namespace
