// Showing in an array of results which cells were missing.
#pragma once

#include "numbers/cell_state.hpp"
#include "numbers/scalar.hpp"
#include "request.hpp"

namespace distscan::tool {

/// An array of integers that can declare no marker shows gaps as NaN, and so becomes float64, as in
/// pandas. Fails if the options rule that out.
void check_may_become_floats(const request& asked, const std::string& input_name, dtype output);

/// Fails if results that are float64 only for the sake of NaN may be rounded integers.
void check_not_rounded(const std::string& input_name, const char* results, std::size_t count);

/// NaN, in a type that is not an integer.
scalar not_a_number(dtype type);

/// Whether a result that is no gap equals `marker`. `states` may be empty.
bool holds_marker(const char* results, dtype type, std::size_t count,
                  std::span<const cell_state> states, const scalar& marker);

/// Puts `marker` in the place of each gap.
void mark_gaps(char* results, dtype type, std::span<const cell_state> states, const scalar& marker);

}  // namespace distscan::tool
