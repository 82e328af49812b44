// Promise 1, on random cuts.
#include "distscan/distscan.hpp"
#include "support/forms.hpp"
#include "support/targets.hpp"

namespace {

using namespace support;

template <class In, class Out>
void expect_correct_rounding() {
  std::mt19937_64 random(size());
  std::vector kinds(hostile_kinds.begin(), hostile_kinds.end());
  kinds.insert(kinds.end(), ordinary_kinds.begin(), ordinary_kinds.end());
  // The rank counts share the simulations' kinds among them.
  for (std::size_t i = size() % 3; i < simulation_kinds.size(); i += 3)
    kinds.push_back(simulation_kinds[i]);
  for (const std::string_view kind : kinds) {
    for (const std::size_t longest : {60, 40000 / (2 + size())}) {
      SCOPED_TRACE(kind);
      const auto data = make_data<In>(kind, 1 + random() % longest, random);
      const scan_form form = random_form(data.size(), random);
      const double init = std::array{0.0, 0.0, 0.1, -1e30}[random() % 4];
      const auto expected = rounded_scan<Out>(data, form, init);
      on_every_target([&] { expect_scan(data, form, expected, random, distscan::plus{}, init); });
    }
  }
}

TEST(Exact, Double) { expect_correct_rounding<double, double>(); }
TEST(Exact, Float) { expect_correct_rounding<float, float>(); }
TEST(Exact, FloatIntoDouble) { expect_correct_rounding<float, double>(); }
TEST(Exact, DoubleIntoFloat) { expect_correct_rounding<double, float>(); }

// Step 1 starts within a tile, at the block's last head, and step 3 must still meet its notes.
TEST(Exact, ASegmentMaySpanManyTiles) {
  std::mt19937_64 random(size());
  for (const std::string_view kind : {"normal", "rain", "long tails", "wave"}) {
    const auto data = make_data<double>(kind, 50000, random);
    const scan_form form{random() % 2 == 0, random() % 2 == 0,
                         make_heads(data.size(), 15000, random)};
    expect_scan(data, form, rounded_scan<double>(data, form), random);
  }
}

template <class In, class Out>
void expect_complex_rounding() {
  std::mt19937_64 random(size());
  for (const std::string_view kind : hostile_kinds) {
    const auto real = make_data<In>(kind, 1 + random() % 3000, random);
    const auto imaginary = make_data<In>("normal", real.size(), random);
    const scan_form form = random_form(real.size(), random);
    const auto reals = rounded_scan<Out>(real, form, 1);
    const auto imaginaries = rounded_scan<Out>(imaginary, form, -2);
    std::vector<std::complex<In>> data;
    answer<std::complex<Out>> expected{{}, {reals.total, imaginaries.total}};
    for (std::size_t i = 0; i < real.size(); ++i) {
      data.emplace_back(real[i], imaginary[i]);
      expected.out.emplace_back(reals.out[i], imaginaries.out[i]);
    }
    expect_scan(data, form, expected, random, distscan::plus{}, std::complex<float>(1, -2));
  }
}

TEST(Exact, ComplexIsTwoSums) {
  expect_complex_rounding<float, float>();
  expect_complex_rounding<float, double>();
  expect_complex_rounding<double, float>();
  expect_complex_rounding<double, double>();
}

TEST(Exact, InputsAreNotRoundedOnTheWayIn) {
  std::mt19937_64 random(size());
  for (const int shift : {0, 9, 10, 11, 38}) {
    std::vector<std::int64_t> integers(3000);
    for (auto& value : integers) value = static_cast<std::int64_t>(random()) >> shift;
    const scan_form form = random_form(integers.size(), random);
    expect_scan(integers, form, rounded_scan<double>(integers, form), random);
    expect_scan(integers, form, rounded_scan<float>(integers, form, integers[0]), random,
                distscan::plus{}, integers[0]);
    std::vector<long double> thirds(integers.begin(), integers.end());
    for (auto& value : thirds) value /= 3;
    expect_scan(thirds, form, rounded_scan<double>(thirds, form), random);
  }
}

TEST(Exact, ALongDoubleOutsideTheRangeOfDoubleIsRefused) {
  for (const long double stray : {1e-4000L, 1e4000L}) {
    const blocks<long double> data{{1}, {2, stray}};
    std::vector<double> out(data.in.size());
    const auto scan = [&] { distscan::inclusive_scan(MPI_COMM_WORLD, data.in, out); };
    EXPECT_EQ(expect_error(distscan::errc::input_overflow, scan).index(), 2);
  }
}

TEST(Exact, ALongDoubleIsTakenWhileItsLastBitIsADouble) {
  const std::array in{0x1p-1011L + 0x1p-1074L, -0x1p-1011L};
  std::array<double, 2> out{};
  EXPECT_EQ(distscan::inclusive_scan(MPI_COMM_WORLD, in, out), size() * 0x1p-1074);
}

// On Arm it is the sum of three doubles.
TEST(Exact, EveryBitOfALongDoubleInitCounts) {
  std::vector<double> terms;
  if (rank() == 0) terms = {-0.1, -static_cast<double>(0.1L - 0.1)};
  const double total =
      distscan::inclusive_scan(MPI_COMM_WORLD, terms, terms, distscan::plus{}, 0.1L);
  EXPECT_EQ(total, static_cast<double>(0.1L - 0.1 - static_cast<double>(0.1L - 0.1)));
}

TEST(Exact, AStreamCarriesEveryBit) {
  std::mt19937_64 random(size());
  for (const std::string_view kind : hostile_kinds) {
    const auto data = make_data<double>(kind, 2000, random);
    const auto expected = rounded_scan<float>(data, {}, 0.1);
    distscan::stream<float> running(MPI_COMM_WORLD, {}, 0.1);
    for (std::size_t first = 0; first < data.size(); first += 400) {
      cut own = random_cut(400, random);
      own = {own.first + first, own.last + first};
      std::vector<float> out(own.count());
      const float total = running.inclusive_scan(own.of(data), out);
      EXPECT_TRUE(identical(out, own.of(expected.out))) << kind;
      EXPECT_TRUE(same_bits(total, expected.out[first + 399])) << kind;
    }
  }
}

}  // namespace
