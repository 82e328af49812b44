// What is known about the numbers of a column. It starts as a guess, and only ever widens.
#pragma once

#include <limits>

#include "distscan/dtype.hpp"
#include "numbers/scalar.hpp"
#include "numbers/spelling.hpp"

namespace distscan::tool {

constexpr std::uint64_t nowhere = std::numeric_limits<std::uint64_t>::max();

struct notation {
  /// Decimals are read as int64, times 10^`scale`.
  enum class family : std::uint8_t { whole, decimal, floating };
  static constexpr int unknown = -1, mixed = -2;

  family kind = family::whole;
  /// As --dtype gives it.
  std::optional<dtype> declared = std::nullopt;
  /// Whether the operator and the options let fractions be exact.
  bool may_be_exact = true;
  int scale = 0;
  /// The count of decimals that every number has.
  int places = unknown;

  char mark = '.';
  bool mark_is_given = false;
  bool mark_is_proven = false;
  /// Programs write lists, comma-separated and blank-separated text, and mean a decimal point.
  bool point_is_usual = false;
  std::uint64_t currency = 0;

  /// Where in the file there is a number like 1,234, and an integer that does not fit.
  std::uint64_t doubtful = nowhere, too_large = nowhere;
  /// These two are noted only where they change the output.
  bool has_gaps = false, has_commas = false;

  bool operator==(const notation&) const = default;

  /// The type that the numbers are read as.
  dtype type() const;

  /// A number from the command line as one of the column's, if it can be one.
  std::optional<scalar> value_of(const std::string& text) const;

  /// Whether a bare number with the mark in it needs no look at its digits.
  bool trusts_mark() const { return mark_is_proven || (point_is_usual && doubtful == nowhere); }

  /// Widens this to hold a number, which starts at `place` in the file.
  void admit(const spelling& number, std::uint64_t place);

  /// Widens this to hold fractions, if the type is not declared.
  void admit_fractions(bool are_plain);
};

}  // namespace distscan::tool
