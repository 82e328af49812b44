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

  /// It is not kept open, since a series may have thousands.
  file open() const;

  const std::string& path() const { return path_; }
  const std::string& name() const { return name_; }

  /// As it was at the start.
  std::uint64_t size() const { return stamp_.size; }

  /// Fails unless all that this rank has read so far is from one state of the file.
  void check_unchanged() const;

 private:
  void compare_copies(team& ranks, const std::vector<file_stamp>& stamps) const;

  std::string path_, name_;
  bool is_own_;
  file_stamp stamp_;
};

}  // namespace distscan::tool
