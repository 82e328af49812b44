// The fast paths for numbers, against the standard library.
#include "numbers/numbers.hpp"

#include <gtest/gtest.h>

#include <random>

namespace distscan::tool {
namespace {

template <class T, class... Format>
void expect_standard_text(T value, Format... format) {
  std::array<char, longest_number<T>> ours{}, standard{};
  const std::string_view text(ours.data(), print_number(ours.data(), value));
  const char* end = std::to_chars(standard.begin(), standard.end(), value, format...).ptr;
  EXPECT_EQ(text, std::string_view(standard.cbegin(), end));
}

TEST(numbers, IntegersOfEveryLengthPrintAndReadBack) {
  std::mt19937_64 random;
  std::vector<std::uint64_t> values{UINT64_MAX, std::uint64_t{1} << 63};
  for (const std::uint64_t power : powers_of_ten)
    values.insert(values.end(), {power - 1, power, -power});
  for (int trial = 0; trial < 6400; ++trial) values.push_back(random() >> trial % 64);
  for (const std::uint64_t value : values) {
    const auto as_signed = static_cast<std::int64_t>(value);
    expect_standard_text(value);
    expect_standard_text(as_signed);
    const std::string digits = std::to_string(as_signed), padded = digits + ",1234567";
    if (digits.size() > 16) continue;
    std::int64_t read = 0;
    EXPECT_EQ(read_plain_integer(padded.data(), read), padded.data() + digits.size());
    EXPECT_EQ(read, as_signed);
  }
}

TEST(numbers, DecimalsOfEveryLengthAndScalePrintAndReadBack) {
  std::mt19937_64 random;
  for (int trial = 0; trial < 40000; ++trial) {
    const int scale = trial % (most_places + 1);
    const std::int64_t value = (static_cast<std::int64_t>(random()) >> (1 + random() % 63)) / 10 *
                               (trial % 3 == 0 ? 10 : 1);
    std::string full = fmt::format("{:0{}}", std::abs(value), scale + 1);
    if (scale > 0) full.insert(full.end() - scale, '.');
    if (value < 0) full.insert(full.begin(), '-');
    const std::size_t last = scale > 0 ? full.find_last_not_of('0') : full.size();
    const std::string shortest = full.substr(0, full[last] == '.' ? last : last + 1);
    for (const int places : {scale, 0}) {
      const std::string& expected = places == scale ? full : shortest;
      std::array<char, longest_number<double>> text{};
      ASSERT_EQ(std::string_view(text.data(), print_decimal(text.data(), value, scale, places)),
                expected);
      const std::string padded = expected + "\n1234567.1234567890";
      std::int64_t read = 0;
      int found = 0;
      const bool is_read =
          read_plain_decimal(padded.data(), '.', scale, read, found) == &padded[expected.size()];
      ASSERT_TRUE(is_read ? read == value : full.size() > 16) << expected;
    }
    ASSERT_EQ(decimal_to_double(value, scale), std::strtod(full.c_str(), nullptr)) << full;
  }
}

template <class T>
void check_every_exponent() {
  std::mt19937_64 random;
  for (int exponent = 0; exponent < std::numeric_limits<T>::digits; ++exponent) {
    const T power = std::ldexp(T{1}, exponent);
    std::uniform_real_distribution<T> within(power, std::nextafter(2 * power, power));
    for (int trial = 0; trial < 200; ++trial) {
      const T value = within(random);
      const auto scale = static_cast<T>(powers_of_ten[trial % 8]);
      const T eighths = std::floor(value) + T(trial % 8) / 8;  // among them, ties
      for (const T each : {value, -power, std::round(value * scale) / scale, eighths}) {
        if (each < 2 * power) expect_standard_text(each, std::chars_format::fixed);
      }
    }
  }
}

TEST(numbers, TheLongestLongDoubleHasRoom) {
  std::array<char, 200> text{};
  const long double part = -std::numeric_limits<long double>::min() * 4 / 3;
  EXPECT_LE(print_number(text.data(), part) - text.data(), longest_number<long double>);
  EXPECT_LE(print_number(text.data(), std::complex(part, part)) - text.data(),
            longest_number<std::complex<long double>>);
}

TEST(numbers, FloatsPrintInTheShortestForm) {
  check_every_exponent<float>();
  check_every_exponent<double>();
}

}  // namespace
}  // namespace distscan::tool
