// Single values whose type is known only at run time, such as those of --init and --missing.
#pragma once

#include <cstring>
#include <optional>
#include <string>

#include "distscan/dtype.hpp"

namespace distscan::tool {

/// One value of any `dtype`.
struct scalar {
  alignas(long double) std::array<char, sizeof(std::complex<long double>)> bytes{};

  template <number T>
  static scalar of(T value) {
    scalar result;
    std::memcpy(result.bytes.data(), &value, sizeof value);
    return result;
  }

  template <number T>
  T as() const {
    T value;
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }
};

/// Nothing unless `text` is a number that `type` holds. Floats may round it, but not to infinity.
std::optional<scalar> parse_scalar(const std::string& text, dtype type);

}  // namespace distscan::tool
