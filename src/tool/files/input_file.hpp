// An input that is the same on every host, from the start of the job to its end.
#pragma once

#include "files/file.hpp"
#include "ranks/team.hpp"

namespace distscan::tool {

/// Files that agree in these are taken to be one file.
struct file_stamp {
  std::uint64_t size = 0;
  /// In nanoseconds. A program can set the time of the last write, but not that of the last change.
  std::uint64_t written = 0, changed = 0;

  auto operator<=>(const file_stamp&) const = default;
};

/// Copies standard input, or another stream, to its end. Fails if it is a file that changes
/// meanwhile.
void copy_stream(const file& source, const file& copy);

class input_file {
 public:
  /// Collective. Fails if the ranks find different bytes at `path`. `is_own` says that the job has
  /// made the file itself, and that there is nothing to check.
  input_file(team& ranks, const std::string& path, const std::string& name, bool is_own);

  const file& contents() const { return contents_; }

  /// As it was at the start.
  std::uint64_t size() const { return stamp_.size; }

  /// Collective. Fails unless all that the ranks have read so far is from one state of the file.
  void check_unchanged() const;

 private:
  void compare_copies(const std::vector<file_stamp>& stamps) const;

  team& ranks_;
  bool is_own_;
  file_stamp stamp_;
  file contents_;
};

}  // namespace distscan::tool
