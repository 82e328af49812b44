// No cut of the array turns a float product into infinity, zero or NaN.
#include <numeric>

#include "distscan/distscan.hpp"
#include "support/forms.hpp"

namespace {

using namespace support;
using distscan::multiplies;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// A power of two times a power of i: every grouping multiplies these exactly.
struct power {
  template <class T>
  explicit power(const T& value)
      : exponent(std::ilogb(std::abs(std::real(value) + std::imag(value)))),
        turns(std::real(value) > 0   ? 0
              : std::imag(value) > 0 ? 1
              : std::real(value) < 0 ? 2
                                     : 3) {}

  friend power operator*(power a, const power& b) {
    a.exponent += b.exponent;
    a.turns += b.turns;
    return a;
  }

  template <class T>
  T as() const {
    const auto size = std::ldexp(decltype(std::real(T{}))(turns % 4 < 2 ? 1 : -1), exponent);
    if constexpr (distscan::complex_number<T>) return turns % 2 == 0 ? T(size, 0) : T(0, size);
    return size;
  }

  int exponent;
  int turns;
};

// The exponent of the product wanders far outside the type's range, and comes back.
template <class T>
std::vector<T> wandering_factors(std::size_t count, std::mt19937_64& random) {
  const int range = std::numeric_limits<decltype(std::real(T{}))>::max_exponent;
  const int step = std::array{4, range / 8, range - 1}[random() % 3];
  std::vector<T> factors(count);
  power factor(1);
  int reached = 0, goal = 0;
  for (T& value : factors) {
    if (random() % 100 == 0) goal = (static_cast<int>(random() % 13) - 6) * range / 2;
    factor.exponent = static_cast<int>(random() % step) * (reached < goal ? 1 : -1);
    factor.turns = static_cast<int>(random() % 4) * (distscan::complex_number<T> ? 1 : 2);
    reached += factor.exponent;
    value = factor.as<T>();
  }
  return factors;
}

template <class T>
void expect_products_on_any_cut() {
  std::mt19937_64 random(size());
  for (int trial = 0; trial < 12; ++trial) {
    const auto data = wandering_factors<T>(1 + random() % 6000, random);
    const scan_form form = random_form(data.size(), random);
    const auto expected = sequential_scan(data, form, power(1), std::multiplies<>(),
                                          [](const power& product) { return product.as<T>(); });
    const cut own = random_cut(data.size(), random);
    std::vector<T> values = own.of(data);
    EXPECT_EQ(run(form, own, 0, values, values, multiplies{}), expected.total);
    EXPECT_TRUE(values == own.of(expected.out)) << describe(form) << ", trial " << trial;
  }
}

TEST(Product, OnlyEachResultIsBroughtIntoRange) {
  expect_products_on_any_cut<float>();
  expect_products_on_any_cut<double>();
  expect_products_on_any_cut<long double>();
  expect_products_on_any_cut<std::complex<float>>();
  expect_products_on_any_cut<std::complex<double>>();
  expect_products_on_any_cut<std::complex<long double>>();
}

TEST(Product, AZeroIsNotLostToALaterBlockThatOverflows) {
  std::vector<double> values(440);
  std::iota(values.begin(), values.end(), 440 * rank());
  EXPECT_EQ(distscan::inclusive_scan(MPI_COMM_WORLD, values, values, multiplies{}), 0);
  EXPECT_EQ(values, std::vector<double>(440, 0));
}

TEST(Product, ZerosInfinitiesAndSubnormalsAreExact) {
  const auto scan = [](blocks<double> data, const std::vector<double>& expected) {
    distscan::inclusive_scan(MPI_COMM_WORLD, data.in, data.in, multiplies{});
    EXPECT_TRUE(identical(data.in, data.own.of(expected)));
  };
  scan({{0x1p900}, {0x1p900, -0.0}, {0x1p900}}, {0x1p900, infinity, -0.0, -0.0});
  scan({{0x1p-900}, {0x1p-900, infinity}, {0x1p-900, -0x1p-900}},
       {0x1p-900, 0, infinity, infinity, -infinity});
  scan({{0x3p-1074, 0.5}, {0.5, 0x1p1000}}, {0x3p-1074, 0x2p-1074, 0x1p-1074, 0x3p-76});
  blocks<double> lost{{infinity}, {0, 1}};
  EXPECT_TRUE(std::isnan(distscan::inclusive_scan(MPI_COMM_WORLD, lost.in, lost.in, multiplies{})));
}

TEST(Product, PrefixesStreamsAndLanesCarryTheExponent) {
  const double own = rank() < size() / 2 ? 0x1p1000 : rank() < size() / 2 * 2 ? 0x1p-1000 : 1;
  EXPECT_EQ(distscan::prefix(MPI_COMM_WORLD, own, multiplies{}, 3).total, 3);
  for (const std::size_t length : {2, 20000}) {
    std::vector<double> values(length, own), totals(length);
    distscan::prefix_each(MPI_COMM_WORLD, values, values, totals, multiplies{}, 3);
    EXPECT_EQ(totals, std::vector<double>(length, 3));
  }
  distscan::stream<double, multiplies> rounds(MPI_COMM_WORLD);
  distscan::dynamic_stream lanes(MPI_COMM_WORLD,
                                 {.op = distscan::operation::multiplies, .lanes = 2});
  std::array<double, 2> totals{};
  for (const double factor : {0x1p900, 0x1p900, 0x1p-900, 0x1p-900}) {
    const std::array in{factor, 1 / factor};
    lanes.scan({in.data(), totals.data(), 2});
    lanes.total(totals.data());
    std::array<double, 1> out{};
    EXPECT_EQ(rounds.inclusive_scan(std::array{factor}, out), totals[0]);
  }
  EXPECT_EQ(totals, (std::array<double, 2>{1, 1}));
}

}  // namespace
