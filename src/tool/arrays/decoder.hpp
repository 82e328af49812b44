// From the stored values of an array to the numbers that they stand for.
#pragma once

#include "arrays/conventions.hpp"
#include "numbers/cell_state.hpp"
#include "request.hpp"

namespace distscan::tool {

class decoder {
 public:
  decoder(conventions meaning, const request& asked, std::string input_name);

  /// The type of the numbers.
  dtype type() const { return meaning_.packed ? meaning_.packed->unpacked : meaning_.type; }

  /// Whether the file has a way to mark cells that must stay missing.
  bool may_have_gaps() const { return meaning_.marks_missing() && of_missing_ == cell_state::gap; }

  /// The file's own marker for them, if the numbers have its type.
  std::optional<scalar> marker() const;

  /// Returns the numbers, and sets `states`, which it leaves empty if all cells are present.
  const char* decode(const char* stored, std::size_t count, std::vector<cell_state>& states);

 private:
  template <class T>
  void find_states(const T* stored, std::size_t count, std::vector<cell_state>& states) const;

  conventions meaning_;
  std::string input_name_;
  cell_state of_missing_;
  std::vector<scalar> skipped_;
  std::vector<char> unpacked_;
};

}  // namespace distscan::tool
