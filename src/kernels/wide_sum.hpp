// A fixed-point number wide enough for any sum of finite doubles.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace distscan::kernels {

__extension__ using int128 = __int128;
__extension__ using uint128 = unsigned __int128;

/// The value is the sum of `digits[i] * 2^(64 (i - 1) - 1074)`, and each digit has its own sign.
/// All the digits below one come to less than a unit of it, so the highest nonzero digit of any
/// tail gives that tail's sign. Adding and rounding therefore take constant time, whatever the
/// exponents.
struct wide_sum {
  /// One that is always 0 and saves `round` a branch, 2,098 bits for a double, and 78 for the
  /// count.
  static constexpr int digit_count = 35;

  std::array<std::int64_t, digit_count> digits{};
  std::uint64_t nonzero = 0;  // one bit for each digit

  wide_sum() = default;

  // Not `= default`, so that copying an empty std::optional of this copies nothing.
  wide_sum(const wide_sum& other) : digits(other.digits), nonzero(other.nonzero) {}
  wide_sum& operator=(const wide_sum& other) {  // NOLINT(*-self-assignment)
    digits = other.digits;
    nonzero = other.nonzero;
    return *this;
  }

  [[gnu::always_inline]] void add(double finite) {
    const auto [index, value] = place(finite);
    add_at(index, value);
  }

  void add(const wide_sum& other) {
    for (std::uint64_t left = other.nonzero; left != 0; left &= left - 1) {
      const auto index = static_cast<unsigned>(std::countr_zero(left));
      add_at(index, other.digits[index]);
    }
  }

  /// All that rounding needs to know.
  struct leading_digits {
    std::int64_t first;
    std::int64_t second;
    std::int64_t next_nonzero;  // or 0
    int top;                    // the index of `first`
  };

  [[gnu::always_inline]] leading_digits leading() const {
    const int top = highest_bit(nonzero | 2);
    const std::uint64_t tail = nonzero & ((1ULL << (top - 1)) - 1);
    return {digits[top], digits[top - 1], digits[highest_bit(tail | 1)], top};
  }

  /// Rounds to nearest-even. A float goes by way of an odd double, which cannot mislead it.
  template <class T>
  [[gnu::always_inline]] static T round(const leading_digits& value) {
    const auto [first, second, tail, top] = value;
    const std::int64_t sign = first >> 63;

    // The top two digits give the magnitude rounded down, in 63 to 128 bits: a negative tail
    // borrows one, and so does a negative number with no tail, since ~(x - 1) is -x.
    const std::int64_t borrow = (tail >> 63) | (sign & -std::int64_t{tail == 0});
    const uint128 pair = (static_cast<uint128>(first) << 64) + second + borrow;
    const auto high = static_cast<std::uint64_t>(pair >> 64) ^ sign;
    const auto low = static_cast<std::uint64_t>(pair) ^ sign;

    // Keep the leading 61 to 63 bits, or 51 to 53, and set the last if anything follows.
    const int drop = highest_bit(high | 1);
    const std::uint64_t leading = high << (63 - drop) | low >> 1 >> drop;
    constexpr int spare = std::is_same_v<T, float> ? 11 : 1;
    const bool sticky = (tail | low << (63 - drop) | leading << (64 - spare)) != 0;
    const auto kept = static_cast<std::int64_t>(leading >> spare | std::uint64_t{sticky});

    // Only the conversion rounds: a result small enough to be subnormal has under 53 bits.
    const int exponent = 64 * (top - 2) + drop + 1 + spare - 1074;
    return static_cast<T>(static_cast<double>((kept ^ sign) - sign) * power(exponent >> 1) *
                          power(exponent - (exponent >> 1)));
  }

 private:
  struct placed {
    unsigned index;
    int128 value;  // in units of that digit
  };

  [[gnu::always_inline]] static placed place(double finite) {
    const auto bits = std::bit_cast<std::uint64_t>(finite);
    const auto exponent = static_cast<unsigned>(bits >> 52 & 0x7ff);
    const unsigned is_normal = exponent != 0;
    const unsigned position = exponent - is_normal;
    const auto size =
        static_cast<std::int64_t>((bits & ((1ULL << 52) - 1)) | std::uint64_t{is_normal} << 52);
    const std::int64_t sign = static_cast<std::int64_t>(bits) >> 63;
    const std::int64_t value = (size ^ sign) - sign;
    const unsigned shift = position % 64;
    const std::int64_t high = value >> 1 >> (63 - shift);
    return {position / 64 + 1, int128{high} << 64 | static_cast<std::uint64_t>(value) << shift};
  }

  // Two digits always change or nearly so, and a third seldom does.
  [[gnu::always_inline]] void add_at(unsigned index, int128 value) {
    std::uint64_t present = nonzero;
    const auto settle = [&](int128 sum) {
      const auto digit = static_cast<std::int64_t>(sum);
      digits[index] = digit;
      present = (present & ~(1ULL << index)) | std::uint64_t{digit != 0} << index;
      ++index;
      return static_cast<std::int64_t>(sum >> 64) - (digit >> 63);
    };
    std::int64_t carry = settle(value + digits[index]);
    do {
      carry = settle(int128{carry} + digits[index]);
    } while (carry != 0);
    nonzero = present;
  }

  static int highest_bit(std::uint64_t bits) { return 63 - std::countl_zero(bits); }

  static double power(int exponent) {
    return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
  }
};

}  // namespace distscan::kernels
