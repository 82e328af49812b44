// One file of a series, and whether it fits with the first.
#pragma once

#include "arrays/decoder.hpp"
#include "files/input_file.hpp"

namespace distscan::tool {

struct open_member {
  open_member(const request& asked, const input_file& input, const array_hints& hints);

  file contents;
  std::unique_ptr<array_reader> reader;
  decoder meaning;
};

/// What all ranks know of a file, though only one has looked at it.
struct member_summary {
  std::uint64_t length = 0;  // along the axis
  dtype stored = dtype::float64, type = dtype::float64;
  bool fortran_order = false, may_have_gaps = false;
  std::optional<scalar> marker;
  std::array<std::uint64_t, 32> chunk{};  // zeros if it need not be read in whole chunks
  /// The first and the last coordinate on the axis.
  std::optional<std::array<double, 2>> span;
};

/// What every file must have in common with the first.
class series_pattern {
 public:
  series_pattern(const request& asked, const open_member& first, bool has_others);

  /// Fails, and names both files, if they disagree.
  member_summary admit(const open_member& next) const;

  /// Fails unless the coordinates along the axis go one way from file to file.
  void check_order(std::span<const member_summary> members,
                   std::span<const input_file> inputs) const;

  std::size_t axis;  // as the user counts

 private:
  /// Each thing that is compared, with its value as text and in the form that must be equal.
  struct trait {
    std::string what, shown, compared = shown;
  };

  std::vector<trait> traits_of(const open_member& member, member_summary& summary) const;

  std::string first_name_, axis_name_;
  std::vector<trait> traits_;  // none if there is only one file
  bool is_time_ = false;
};

}  // namespace distscan::tool
