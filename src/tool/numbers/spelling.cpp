#include "numbers/spelling.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <cstring>
#include <limits>
#include <span>

#include "tables/cells.hpp"

namespace distscan::tool {
namespace {

using namespace std::string_view_literals;

// Where a sign has a single byte too, that is Windows-1252's, in which spreadsheets often save.
constexpr std::array spaces{" "sv, "\u00a0"sv, "\u202f"sv, "\u2009"sv, "\xa0"sv};
constexpr std::array apostrophes{"'"sv, "\u2019"sv, "\x92"sv};
constexpr std::array minuses{"-"sv, "\u2212"sv};
constexpr std::array currencies{"$"sv, "\u00a3"sv, "\u00a5"sv, "\x80"sv, "\xa3"sv, "\xa5"sv};

enum class side : std::uint8_t { front, back };

constexpr bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }

std::string_view end_of(std::string_view text, side at, std::size_t size) {
  size = std::min(size, text.size());
  return text.substr(at == side::front ? 0 : text.size() - size, size);
}

/// Removes `size` bytes from one side of `text`, and returns them.
std::string_view cut(std::string_view& text, side at, std::size_t size) {
  const std::string_view part = end_of(text, at, size);
  at == side::front ? text.remove_prefix(size) : text.remove_suffix(size);
  return part;
}

/// Removes the first of `options` that `text` has on that side, and returns it, or nothing.
std::string_view take(std::string_view& text, side at, std::span<const std::string_view> options) {
  for (const std::string_view option : options) {
    if (end_of(text, at, option.size()) == option) return cut(text, at, option.size());
  }
  return {};
}

bool take(std::string_view& text, side at, char wanted) {
  return !take(text, at, std::array{std::string_view(&wanted, 1)}).empty();
}

std::string_view take_currency(std::string_view& text, side at) {
  // Unicode's currency symbols, among them the euro and the rupee.
  const std::string_view symbol = end_of(text, at, 3);
  if (symbol.size() == 3 && symbol >= "\u20a0" && symbol <= "\u20c0") return cut(text, at, 3);
  for (const std::size_t letters : {2, 1}) {  // as in US$ and R$
    const std::string_view name = end_of(text, at, letters + 1);
    if (name.size() > letters && name.back() == '$' &&
        std::all_of(name.begin(), name.end() - 1, is_capital)) {
      return cut(text, at, letters + 1);
    }
  }
  return take(text, at, currencies);
}

std::string_view take_digits(std::string_view& text) {
  return cut(text, side::front, std::ranges::find_if_not(text, is_digit) - text.begin());
}

std::string_view take_separator(std::string_view& text, char mark) {
  if (text.empty() || text[0] == mark) return {};
  if (text[0] == '.' || text[0] == ',') return cut(text, side::front, 1);
  const std::string_view space = take(text, side::front, spaces);
  return space.empty() ? take(text, side::front, apostrophes) : space;
}

bool is_among(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return boost::iequals(text, word); });
}

/// Whether `text`, after a number, makes it a day or an hour.
bool ends_a_date(std::string_view text) {
  take(text, side::front, '-');
  return is_among(text, {"st", "nd", "rd", "th", "am", "pm", "jan", "feb", "mar", "apr", "may",
                         "jun", "jul", "aug", "sep", "oct", "nov", "dec"});
}

}  // namespace

bool spelling::read(std::string_view text, char mark) {
  bare.clear();
  places = 0;
  currency = 0;
  of_mark = evidence::none;
  is_truth = has_mark = has_brackets = has_spaces = false;
  if (text.empty()) return false;
  if (!is_digit(text[0]) && is_among(text, {"true", "false"})) {
    bare += text.size() == 4 ? '1' : '0';
    is_truth = true;
    return true;
  }

  // At most one sign, or else a pair of brackets, and one currency sign, in any order.
  int signs = 0, open = 0;
  for (const side at : {side::front, side::back}) {
    while (!text.empty() && !is_digit(end_of(text, at, 1)[0])) {
      if (const std::string_view sign = take_currency(text, at); !sign.empty()) {
        if (currency != 0) return false;
        std::memcpy(&currency, sign.data(), sign.size());
      } else if (at == side::back && take(text, at, ')')) {
        --open;
      } else if (at == side::front && take(text, at, '(')) {
        ++open, ++signs;
        has_brackets = true;
        bare += '-';
      } else if (at == side::front && !take(text, at, minuses).empty()) {
        ++signs;
        bare += '-';
      } else if (at == side::front && take(text, at, '+')) {
        ++signs;
      } else if (take(text, at, spaces).empty()) {
        break;
      }
    }
  }
  if (signs > 1 || open != 0 || text.empty()) return false;
  if (is_digit(text[0]) || text[0] == mark) return read_digits(text, mark);
  places = -1;
  bare += text;
  return is_among(text, {"inf", "infinity", "nan", "nan(ind)", "nan(snan)"});
}

bool spelling::read_digits(std::string_view text, char mark) {
  const std::string_view first = take_digits(text);
  bare += first;
  const bool may_lead = !first.empty() && first.size() <= 3 && first[0] != '0';

  // Thousands come in threes, or in India in twos before the last three.
  std::string_view separator, group;
  int groups = 0;
  for (std::size_t middle = 0;; ++groups) {
    const std::string_view next = take_separator(text, mark);
    if (next.empty()) break;
    if (groups == 1) middle = separator == "," && group.size() == 2 ? 2 : 3;
    if (!may_lead || (groups > 0 && (next != separator || group.size() != middle))) return false;
    separator = next;
    bare += group = take_digits(text);
  }
  if (groups > 0 && group.size() != 3) return false;
  has_spaces = separator == " ";

  has_mark = take(text, side::front, mark);
  if (has_mark) {
    const std::string_view fraction = take_digits(text);
    if (fraction.empty() && (first.empty() || mark == ',')) return false;
    places = static_cast<int>(fraction.size());
    bare.append(".").append(fraction);
  }
  const bool has_other_mark = separator == "." || separator == ",";
  const bool is_doubtful =
      has_mark ? groups == 0 && may_lead && places == 3 && text.empty() : groups == 1;
  if (has_mark || has_other_mark) of_mark = is_doubtful ? evidence::doubt : evidence::proof;
  if (text.empty()) return true;

  // Fortran writes its exponent with a D.
  if (groups > 0 || !"eEdD"sv.contains(cut(text, side::front, 1))) return false;
  bare += take(text, side::front, '+') || take(text, side::front, minuses).empty() ? "e" : "e-";
  places = -1;
  const std::string_view exponent = take_digits(text);
  bare += exponent;
  return !exponent.empty() && text.empty();
}

bool is_number_with_unit(std::string_view text) {
  const std::size_t first = text.find_first_of("0123456789");
  if (first == std::string_view::npos) return false;
  const std::size_t end = text.find_last_of("0123456789") + 1;
  spelling number;
  if (!number.read(text.substr(first, end - first))) return false;
  std::string_view before = text.substr(0, first), after = text.substr(end);
  take(after, side::front, spaces);
  if (after.contains(' ') || ends_a_date(after)) return false;

  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  if (std::ranges::none_of(before, is_letter)) return before.size() <= 4;
  // A few letters make a label such as Q1, unless they look like a currency.
  take(before, side::front, minuses);
  take(before, side::back, minuses);
  const bool is_apart = !take(before, side::back, spaces).empty();
  take(before, side::back, '.');
  if (before.size() > 3) return false;
  return number.places == 2 || is_among(before, {"Rs", "Rp", "RM", "kr", "Fr", "Ksh", "Tk"}) ||
         (is_apart && std::ranges::all_of(before, is_capital));
}

int significant_places(std::string_view bare) {
  const std::size_t point = bare.find('.');
  return point == std::string_view::npos ? 0 : static_cast<int>(bare.find_last_not_of('0') - point);
}

std::optional<std::int64_t> scale_decimal(std::string_view bare, int scale) {
  if (significant_places(bare) > scale) return std::nullopt;
  const bool is_negative = take(bare, side::front, '-');
  const std::string_view whole = take_digits(bare);
  take(bare, side::front, '.');
  std::int64_t size = 0;
  for (std::size_t at = 0; at < whole.size() + scale; ++at) {
    const std::size_t place = at - whole.size();
    const char digit = at < whole.size() ? whole[at] : place < bare.size() ? bare[place] : '0';
    if (__builtin_mul_overflow(size, 10, &size) ||
        __builtin_add_overflow(size, digit - '0', &size)) {
      return std::nullopt;
    }
  }
  if (size == std::numeric_limits<std::int64_t>::max()) return std::nullopt;
  return is_negative ? -size : size;
}

}  // namespace distscan::tool
