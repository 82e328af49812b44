// Numbers as people write them: 1,250.50, -$2.00, 12,50 €, (2.00) and true.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace distscan::tool {

struct spelling {
  /// What a number says about the decimal mark. In 1,234 it may mark decimals or thousands.
  enum class evidence : std::uint8_t { none, doubt, proof };

  /// The number as a program writes it.
  std::string bare;
  /// The count of decimals, or -1 for a number with an exponent, an infinity or NaN.
  int places = 0;
  /// The bytes of the currency sign, or 0.
  std::uint64_t currency = 0;
  evidence of_mark = evidence::none;
  bool is_truth = false;
  bool has_mark = false;
  bool has_brackets = false;
  bool has_spaces = false;  // between its thousands

  bool is_whole() const { return places == 0 && !has_mark; }
  bool is_bare() const { return currency == 0 && !has_brackets; }

  /// Returns whether `text` is a number, if `mark` is the decimal mark.
  bool read(std::string_view text, char mark);

  /// The same, with a point or else a comma as the mark.
  bool read(std::string_view text) { return read(text, '.') || read(text, ','); }

 private:
  bool read_digits(std::string_view text, char mark);
};

/// Whether text that is no number has one in it, with a unit, as do `12 kg`, `5%` and `CHF 5`.
bool is_number_with_unit(std::string_view text);

/// The count of a bare decimal's places, without the zeros at its end.
int significant_places(std::string_view bare);

/// A bare decimal times 10^`scale`, if that is a whole number strictly inside the range of int64.
std::optional<std::int64_t> scale_decimal(std::string_view bare, int scale);

}  // namespace distscan::tool
