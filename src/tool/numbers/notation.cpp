#include "numbers/notation.hpp"

#include "numbers/numbers.hpp"

namespace distscan::tool {

dtype notation::type() const {
  if (kind == family::floating) return declared.value_or(dtype::float64);
  return declared == dtype::uint64 ? dtype::uint64 : dtype::int64;
}

std::optional<scalar> notation::value_of(const std::string& text) const {
  if (kind != family::decimal) return parse_scalar(text, type());
  if (!parse_scalar(text, dtype::float64)) return std::nullopt;          // such as 1,000
  const std::optional<scalar> whole = parse_scalar(text, dtype::int64);  // which may be 1e3
  spelling number;
  if (!number.read(whole ? std::to_string(whole->as<std::int64_t>()) : text, '.') ||
      number.places < 0)
    return std::nullopt;
  const std::optional<std::int64_t> scaled = scale_decimal(number.bare, scale);
  return scaled ? std::optional(scalar::of(*scaled)) : std::nullopt;
}

void notation::admit_fractions(bool are_plain) {
  if (declared) return;
  kind = std::max(kind, are_plain && may_be_exact ? family::decimal : family::floating);
}

void notation::admit(const spelling& number, std::uint64_t place) {
  if (number.currency != 0) currency = number.currency;
  const bool is_usual = number.has_mark && number.is_bare() && trusts_mark();
  if (!mark_is_proven && !is_usual) {
    mark_is_proven = number.of_mark == spelling::evidence::proof;
    if (number.of_mark == spelling::evidence::doubt && doubtful == nowhere) doubtful = place;
  }
  if (!number.is_whole()) admit_fractions(number.places >= 0 && number.places <= most_places);
  if (kind == family::decimal) {
    scale = std::max(scale, significant_places(number.bare));
    if (!scale_decimal(number.bare, scale)) kind = family::floating;
  }
  if (kind != family::floating || !trusts_mark()) {
    places = places == unknown || places == number.places ? std::max(number.places, 0) : mixed;
  }
}

}  // namespace distscan::tool
