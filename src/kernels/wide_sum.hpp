// A fixed-point number wide enough for any sum of finite doubles.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace distscan::kernels {

__extension__ using int128 = __int128;
__extension__ using uint128 = unsigned __int128;

/// The value is the sum of `digits[i] * 2^(64 i - 1074)`, and each digit has its own sign. All the
/// digits below one come to less than a unit of it, so the highest nonzero digit of any tail gives
/// that tail's sign. Adding and rounding therefore take constant time, whatever the exponents.
struct wide_sum {
  /// 2,098 bits for one double, and more than 64 for the count.
  static constexpr int digit_count = 35;

  std::array<std::int64_t, digit_count> digits{};
  std::uint64_t nonzero = 0;  // one bit for each digit

  void add(double finite) {
    const auto bits = std::bit_cast<std::uint64_t>(finite);
    const auto exponent = static_cast<unsigned>(bits >> 52 & 0x7ff);
    const unsigned is_normal = exponent != 0;
    const unsigned position = exponent - is_normal;
    const auto size =
        static_cast<std::int64_t>((bits & ((1ULL << 52) - 1)) | std::uint64_t{is_normal} << 52);
    const std::int64_t sign = static_cast<std::int64_t>(bits) >> 63;
    add_at(position / 64, int128{(size ^ sign) - sign} << position % 64);
  }

  void add(const wide_sum& other) {
    for (std::uint64_t left = other.nonzero; left != 0; left &= left - 1) {
      const auto index = static_cast<unsigned>(std::countr_zero(left));
      add_at(index, other.digits[index]);
    }
  }

  /// Rounds to nearest-even; or to odd, which a later rounding to float cannot be misled by.
  double round(bool to_odd) const {
    if (nonzero == 0) return 0;
    const int top = static_cast<int>(std::bit_width(nonzero)) - 1;
    if (top == 0) return scale(digits[0], 0, to_odd);

    // The top two digits make a number of 63 to 128 bits. A tail below them only breaks ties.
    const std::int64_t sign = digits[top] >> 63;
    const uint128 pair =
        (static_cast<uint128>(digits[top]) << 64) + static_cast<uint128>(digits[top - 1]);
    uint128 size = (pair ^ static_cast<uint128>(sign)) - static_cast<uint128>(sign);
    const std::uint64_t tail = nonzero & ((1ULL << (top - 1)) - 1);
    if (tail != 0) size -= static_cast<unsigned>((digits[std::bit_width(tail) - 1] ^ sign) < 0);

    const int drop = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size >> 64))) + 1;
    const bool sticky = tail != 0 || size << (128 - drop) != 0;
    const auto kept = static_cast<std::int64_t>(size >> drop) | std::int64_t{sticky};
    return scale((kept ^ sign) - sign, 64 * (top - 1) + drop, to_odd);
  }

 private:
  void add_at(unsigned index, int128 value) {
    const unsigned second = index + 1;
    do {  // the second digit is always visited, which is cheaper than a wrong guess
      value += digits[index];
      const auto digit = static_cast<std::int64_t>(value);
      digits[index] = digit;
      nonzero = (nonzero & ~(1ULL << index)) | std::uint64_t{digit != 0} << index;
      value = (value - digit) >> 64;
    } while (++index == second || value != 0);
  }

  // value * 2^(position - 1074). The conversion rounds. The two multiplications are exact or
  // overflow: a result small enough to be subnormal has position 0 and fewer than 53 bits.
  static double scale(std::int64_t value, int position, bool to_odd) {
    if (to_odd && position > 0)
      value = (value & ~0x3ffLL) | std::int64_t{(value & 0x3ff) != 0} << 10;
    const auto power = [](int exponent) {
      return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
    };
    const int half = position / 2;
    return static_cast<double>(value) * power(half - 537) * power(position - half - 537);
  }
};

}  // namespace distscan::kernels
