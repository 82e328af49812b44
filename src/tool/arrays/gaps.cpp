#include "arrays/gaps.hpp"

#include <cmath>

namespace distscan::tool {

void check_may_become_floats(const request& asked, const std::string& input_name, dtype output) {
  if (!asked.output_type && asked.op < operation::bit_and) return;
  fail("{}: an array of {} cannot show the empty cells; pass --carry-over-gaps, or write text",
       input_name, name_of(output));
}

void check_not_rounded(const std::string& input_name, const char* results, std::size_t count) {
  const auto* values = reinterpret_cast<const double*>(results);
  if (std::any_of(values, values + count,
                  [](double value) { return std::abs(value) >= 0x1p53 && std::isfinite(value); })) {
    fail(
        "{}: the output needs a float64 array, which would round these integers; write text, or "
        "pass --out-dtype float64",
        input_name);
  }
}

scalar not_a_number(dtype type) { return *parse_scalar("nan", type); }

bool holds_marker(const char* results, dtype type, std::size_t count,
                  std::span<const cell_state> states, const scalar& marker) {
  return visit_type(type, [&]<class T>(std::type_identity<T>) {
    const T mark = marker.as<T>();
    const T* values = reinterpret_cast<const T*>(results);
    for (std::size_t index = 0; index < count; ++index) {
      if (values[index] == mark && (states.empty() || states[index] != cell_state::gap))
        return true;
    }
    return false;
  });
}

void mark_gaps(char* results, dtype type, std::span<const cell_state> states,
               const scalar& marker) {
  visit_type(type, [&]<class T>(std::type_identity<T>) {
    const T mark = marker.as<T>();
    T* __restrict values = reinterpret_cast<T*>(results);
    for (std::size_t index = 0; index < states.size(); ++index) {
      values[index] = states[index] == cell_state::gap ? mark : values[index];
    }
  });
}

}  // namespace distscan::tool
