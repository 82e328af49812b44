#include "arrays/conventions.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <memory>

#include "failure.hpp"

namespace distscan::tool {
namespace {

using wide = std::complex<long double>;

/// Nothing if the attribute is absent. `count` is how many numbers it must have, or 0 for any.
std::optional<attribute> numbers_of(const array_description& array, const char* name,
                                    std::size_t count) {
  std::optional<attribute> found = array.find_attribute(name);
  if (!found) return found;
  if (const std::optional<scalar> spelled = parse_scalar(found->text, dtype::long_double)) {
    found->numbers = {spelled->as<long double>()};
  }
  // Remarks such as "N/A" or "0 to 100" mark no cell, and netCDF's readers ignore them too.
  const bool has_digits = found->text.find_first_of("0123456789") != std::string::npos;
  if (found->numbers.empty() && !found->text.empty() &&
      (boost::starts_with(name, "valid") || (boost::equals(name, "missing_value") && !has_digits)))
    return std::nullopt;
  if (found->numbers.empty() || (count > 0 && found->numbers.size() != count)) {
    fail("{}: the {} attribute is not {}", array.name, name,
         count == 2   ? "two numbers"
         : count == 1 ? "one number"
                      : "a number");
  }
  return found;
}

/// The types are those that netCDF4-python gives.
std::optional<conventions::packing> packing_of(const array_description& array) {
  const std::optional<attribute> scale = numbers_of(array, "scale_factor", 1),
                                 offset = numbers_of(array, "add_offset", 1);
  if (!scale && !offset) return std::nullopt;
  const auto is_single = [](const std::optional<attribute>& given) {
    return !given || given->type == dtype::float32;
  };
  const bool fits_single = size_of(array.stored) < 4 || array.stored == dtype::float32;
  const conventions::packing packed{
      fits_single && is_single(scale) && is_single(offset) ? dtype::float32 : dtype::float64,
      scale ? static_cast<double>(scale->numbers[0].real()) : 1,
      offset ? static_cast<double>(offset->numbers[0].real()) : 0};
  if (packed.scale == 1 && packed.offset == 0) return std::nullopt;  // so that integers stay exact
  if (array.stored > dtype::float64)
    fail("{}: packed {} values are not supported", array.name, name_of(array.stored));
  return packed;
}

}  // namespace

bool is_time(const std::string& units) { return boost::icontains(units, " since "); }

attribute read_numbers(dtype type, std::size_t count, const std::function<bool(void*)>& read) {
  attribute found{type, {}, {}};
  visit_type(type, [&]<class T>(std::type_identity<T>) {
    const auto values = std::make_unique<T[]>(count);
    if (count > 0 && read(values.get()))
      std::transform(values.get(), values.get() + count, std::back_inserter(found.numbers),
                     [](T value) { return wide(value); });
  });
  return found;
}

std::optional<long double> default_fill(dtype type) {
  switch (type) {
    case dtype::int8: return -127;
    case dtype::int16: return -32767;
    case dtype::int32: return -2147483647;
    case dtype::int64: return -9223372036854775806;
    case dtype::uint8: return 255;
    case dtype::uint16: return 65535;
    case dtype::uint32: return 4294967295U;
    case dtype::uint64: return 18446744073709551614U;
    case dtype::float32:
    case dtype::float64: return 0xfp119;
    default: return std::nullopt;
  }
}

conventions::conventions(const array_description& array)
    : type(array.stored), is_half(array.is_half) {
  if (!array.find_attribute) return;
  const std::optional<attribute> sign = array.find_attribute("_Unsigned");
  was_signed = sign && boost::iequals(sign->text, "true") && is_signed_integer(type);
  if (was_signed) type = integer_type(false, size_of(type));
  packed = packing_of(array);

  const auto add_missing = [&](wide number) {
    if (const std::optional<scalar> value = as_stored(number)) missing.push_back(*value);
  };
  const std::optional<attribute> fill = numbers_of(array, "_FillValue", 1);
  if (fill) add_missing(fill->numbers[0]);
  for (const wide number : numbers_of(array, "missing_value", 0).value_or(attribute{}).numbers)
    add_missing(number);
  // The default is ordinary data among unsigned values, and among bytes that were never filled.
  const bool has_default =
      array.is_netcdf && !fill && !was_signed && (size_of(type) > 1 || array.is_prefilled);
  if (has_default && default_fill(type)) add_missing(*default_fill(type));

  if (const auto bound = numbers_of(array, "valid_min", 1)) least = as_stored(bound->numbers[0]);
  if (const auto bound = numbers_of(array, "valid_max", 1)) greatest = as_stored(bound->numbers[0]);
  if (const auto range = numbers_of(array, "valid_range", 2);
      range && as_stored(range->numbers[0]) && as_stored(range->numbers[1])) {
    least = as_stored(range->numbers[0]);
    greatest = as_stored(range->numbers[1]);
  }
  visit_type(type, [&]<class T>(std::type_identity<T>) {  // Some bounds exclude nothing.
    if constexpr (std::integral<T>) {
      if (least && least->as<T>() == std::numeric_limits<T>::min()) least.reset();
      if (greatest && greatest->as<T>() == std::numeric_limits<T>::max()) greatest.reset();
    }
  });
  if (array.storage_fill && array.storage_fill->numbers[0] != wide{})
    doubtful = as_stored(array.storage_fill->numbers[0]);
}

std::optional<scalar> conventions::as_stored(wide number) const {
  return visit_type(type, [&]<class T>(std::type_identity<T>) -> std::optional<scalar> {
    long double real = number.real();
    if constexpr (complex_number<T>) {
      return scalar::of(static_cast<T>(number));
    } else if constexpr (std::integral<T>) {
      using limits = std::numeric_limits<T>;
      if (was_signed && real < 0 && real >= -std::ldexp(1.0L, limits::digits - 1))
        real += std::ldexp(1.0L, limits::digits);
      if (real != std::trunc(real) || real < limits::min() || real > limits::max())
        return std::nullopt;
      return scalar::of(static_cast<T>(real));
    } else {
      if (is_half && std::isnormal(real))
        real -= std::remainder(real, std::ldexp(1.0L, std::max(std::ilogb(real), -14) - 10));
      const auto value = static_cast<T>(real);
      return std::isinf(value) == std::isinf(real) ? std::optional(scalar::of(value))
                                                   : std::nullopt;
    }
  });
}

}  // namespace distscan::tool
