// What the stored numbers of an array mean, by netCDF's attribute conventions. Any format that has
// attributes can use this.
#pragma once

#include <complex>
#include <functional>
#include <vector>

#include "numbers/scalar.hpp"

namespace distscan::tool {

struct attribute {
  dtype type = dtype::float64;
  std::vector<std::complex<long double>> numbers;  // which hold any value of any type
  std::string text;
};

/// `read` fills a buffer with `count` values of `type`, and returns whether it could.
attribute read_numbers(dtype type, std::size_t count, const std::function<bool(void*)>& read);

/// Whether these are units such as "days since 1850-01-01".
bool is_time(const std::string& units);

/// What a format knows about an array besides its values.
struct array_description {
  /// Stands for the array in messages.
  std::string name{};
  dtype stored = dtype::float64;
  bool is_half = false;  // float16, read as float32
  std::function<std::optional<attribute>(const char*)> find_attribute = nullptr;
  /// Whether netCDF's default fill value marks unwritten cells.
  bool is_netcdf = false;
  /// What the storage puts in unwritten cells, if the writer has set that.
  std::optional<attribute> storage_fill = std::nullopt;
  bool is_prefilled = storage_fill.has_value();
};

/// What netCDF puts in the unwritten cells of a variable that has no `_FillValue`.
std::optional<long double> default_fill(dtype type);

/// All values are of `type`, and are compared with the stored ones before those are unpacked.
struct conventions {
  explicit conventions(const array_description& array);

  /// Nothing if no stored value can equal `number`. Floats round it as the file's were rounded.
  std::optional<scalar> as_stored(std::complex<long double> number) const;

  bool marks_missing() const { return !missing.empty() || least || greatest; }

  /// The stored type, or the unsigned one of its size.
  dtype type;
  bool is_half;
  bool was_signed = false;  // the file holds these unsigned values in a signed type

  std::vector<scalar> missing;
  std::optional<scalar> least, greatest;
  /// A value that may stand for an unwritten cell, or may be data.
  std::optional<scalar> doubtful;

  /// The value is the stored one times `scale`, plus `offset`, worked out in `unpacked`.
  struct packing {
    dtype unpacked;
    double scale, offset;
  };
  std::optional<packing> packed;
};

}  // namespace distscan::tool
