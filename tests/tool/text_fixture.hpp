// Tests of text, as lists of examples.
#pragma once

#include <bit>
#include <iterator>
#include <sstream>

#include "harness.hpp"

namespace distscan::tool {

struct example {
  std::string input, options, expected;
};

class text : public tool_test {
 protected:
  /// Tiny blocks put a cut at nearly every byte.
  void expect_results(const std::vector<example>& examples) {
    for (const auto& [input, options, expected] : examples) {
      EXPECT_EQ(scan(input, options), expected) << input;
      EXPECT_EQ(scan(input, options + " --block-size 2"), expected) << input;
    }
  }

  /// Expects the doubles nearest to some sums, in an array.
  void expect_sums(const std::vector<example>& examples) {
    for (const auto& [input, options, expected] : examples) {
      std::istringstream words(expected);
      const std::vector<double> sums{std::istream_iterator<double>(words), {}};
      EXPECT_EQ(sums_of(input, options), sums) << input;
      EXPECT_EQ(sums_of(input, options + " --block-size 2"), sums) << input;
    }
  }

  /// Nothing if the tool refuses.
  std::optional<std::vector<double>> sums_of(const std::string& input, const std::string& options) {
    const std::string array = scan(input, options, "csv", "npy");
    if (status != 0) return std::nullopt;
    std::vector<double> sums((array.size() - 128) / 8);
    for (std::size_t index = 0; index < sums.size(); ++index) {
      std::int64_t bits = 0;
      std::memcpy(&bits, &array[128 + 8 * index], 8);
      sums[index] =
          array.find("<i8") < 128 ? static_cast<double>(bits) : std::bit_cast<double>(bits);
    }
    return sums;
  }

  void expect_errors(const std::vector<example>& examples) {
    for (const auto& [input, options, cause] : examples) {
      EXPECT_THAT(scan(input, options + " --block-size 5"),
                  testing::AllOf(testing::StartsWith("error: "), HasSubstr(cause)))
          << input;
    }
  }
};

}  // namespace distscan::tool
