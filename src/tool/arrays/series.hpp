// The inputs as one array, joined along the axis. Each file keeps its own type, packing and
// markers. One is open at a time.
#pragma once

#include "arrays/series_member.hpp"
#include "arrays/staging.hpp"

namespace distscan::tool {

/// Decoded elements, which last until the next read.
struct numbers_read {
  const char* values = nullptr;
  dtype type = dtype::float64;
};

class series {
 public:
  /// Collective. Fails unless the files fit together.
  explicit series(job& current);

  /// Collective. Makes the temporary copy that some files need before they can be read.
  void stage();

  /// `part` lies within one file. Sets `states`, or empties it if all cells are present.
  numbers_read read(box part, std::vector<cell_state>& states);

  /// The index of the file that has this place on the axis.
  std::size_t file_at(std::uint64_t row) const;

  /// Its type holds the numbers of every file.
  array_layout layout;
  std::size_t axis = 0;  // in storage order
  /// Where each file starts on the axis, and where the last one ends.
  std::vector<std::uint64_t> starts{0};
  bool may_have_gaps = false;
  /// The marker that all files have for gaps, if their numbers have its type.
  std::optional<scalar> marker;

 private:
  void join(const member_summary& next);
  open_member& open(std::size_t index);
  std::optional<staged_copy> copy_of(std::size_t index, std::uint64_t start) const;

  job& job_;
  std::vector<member_summary> members_;
  std::vector<std::uint64_t> spool_starts_;
  std::unique_ptr<temporary> spool_;
  std::optional<open_member> open_;
  std::size_t open_index_ = 0;
  std::unique_ptr<array_reader> open_copy_;
  std::vector<char> stored_;
};

}  // namespace distscan::tool
