#include "numbers/scalar.hpp"

#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <utility>

namespace distscan::tool {
namespace {

// Each `take` reads a number from the front of `text`, moves `text` past it, and returns whether
// `value` could hold it.

template <real_number T>
bool take(const char*& text, T& value) {
  char* end = nullptr;
  errno = 0;
  value = std::is_same_v<T, float>    ? std::strtof(text, &end)
          : std::is_same_v<T, double> ? std::strtod(text, &end)
                                      : std::strtold(text, &end);
  return std::exchange(text, end) != end && !(errno == ERANGE && std::isinf(value));
}

/// An integer may be spelled as a float, as in `-99.0` or `1e6`.
template <std::integral T>
bool take(const char*& text, T& value) {
  static_assert(std::numeric_limits<long double>::digits >= 64, "it must hold every integer");
  long double wide = 0;
  const bool fits = take(text, wide) && wide == std::trunc(wide) &&
                    wide >= std::numeric_limits<T>::min() && wide <= std::numeric_limits<T>::max();
  if (fits) value = static_cast<T>(wide);
  return fits;
}

/// As Python spells them: `1`, `2j` or `1+2j`.
template <real_number T>
bool take(const char*& text, std::complex<T>& value) {
  T first = 0, second = 0;
  if (!take(text, first)) return false;
  if (*text == '+' || *text == '-') {
    if (!take(text, second) || *text != 'j') return false;
    ++text;
  } else if (*text == 'j') {
    std::swap(first, second);
    ++text;
  }
  value = {first, second};
  return true;
}

}  // namespace

std::optional<scalar> parse_scalar(const std::string& text, dtype type) {
  return visit_type(type, [&]<class T>(std::type_identity<T>) -> std::optional<scalar> {
    const char* rest = text.c_str();
    T value{};
    if (!take(rest, value) || *rest != '\0') return std::nullopt;
    return scalar::of(value);
  });
}

}  // namespace distscan::tool
