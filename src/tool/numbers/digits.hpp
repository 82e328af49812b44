// Decimal digits, eight at a time in one word. A loop over single digits ends at a point that the
// processor cannot predict, which costs more than all the arithmetic.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace distscan::tool {

inline constexpr auto powers_of_ten = [] {
  std::array<std::uint64_t, 20> powers{1};
  for (std::size_t index = 1; index < powers.size(); ++index)
    powers[index] = 10 * powers[index - 1];
  return powers;
}();

inline std::uint64_t load_word(const char* at) {
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return word;
}

constexpr std::uint64_t in_each_byte(char c) {
  return 0x0101010101010101U * static_cast<unsigned char>(c);
}

/// The top bit of each byte that is no digit. Carries spoil only what follows a byte outside ASCII.
inline std::uint64_t mark_non_digits(std::uint64_t word) {
  word ^= in_each_byte('0');
  return ((word + in_each_byte(0x76)) | word) & in_each_byte('\x80');
}

/// The value of the first `count` bytes of `word`, which are from 1 to 8 digits.
inline std::uint64_t value_of_digits(std::uint64_t word, int count) {
  word = (word & in_each_byte(0x0f)) << (64 - 8 * count);
  word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
  return (word * 10'000 + (word >> 32)) & 0xffffffff;
}

/// Appends up to 8 digits from `at` to `value`, and returns how many. It loads 8 bytes.
inline int read_digits(const char* at, std::uint64_t& value) {
  const std::uint64_t word = load_word(at);
  const int count = std::countr_zero(mark_non_digits(word)) / 8;
  if (count > 0) value = value * powers_of_ten[count] + value_of_digits(word, count);
  return count;
}

/// The text of 0000 to 9999.
inline constexpr auto four_digits = [] {
  std::array<std::uint32_t, 10'000> texts{};
  for (std::uint32_t n = 0; n < texts.size(); ++n) {
    texts[n] = 0x30303030 + (n / 1000 | n / 100 % 10 << 8 | n / 10 % 10 << 16 | n % 10 << 24);
  }
  return texts;
}();

inline int count_digits(std::uint64_t value) {
  const int at_least = std::bit_width(value | 1) * 1233 >> 12;  // 1233 / 4096 is log10(2)
  return at_least + ((value | 1) >= powers_of_ten[at_least] ? 1 : 0);
}

/// Writes a value of up to `count` digits, with zeros in front, and returns their end. It may store
/// 7 bytes past that.
[[gnu::always_inline]] inline char* print_digits(char* out, std::uint64_t value, int count) {
  const auto put = [&](std::uint32_t part, int digits) {
    const std::uint64_t low = four_digits[part % 10'000];
    const std::uint64_t text = (four_digits[part / 10'000] | low << 32) >> (64 - 8 * digits);
    std::memcpy(out, &text, sizeof text);
    out += digits;
  };
  for (const int rest : {16, 8}) {
    if (count <= rest) continue;
    put(value / powers_of_ten[rest], count - rest);
    value %= powers_of_ten[rest];
    count = rest;
  }
  put(value, count);
  return out;
}

}  // namespace distscan::tool
