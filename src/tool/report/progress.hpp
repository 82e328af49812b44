// Showing how far a long job has come.
#pragma once

#include <cstdio>
#include <string_view>

namespace distscan::tool {

/// Draws a bar on a terminal, and otherwise writes a line now and then. A short job shows nothing.
class progress {
 public:
  progress(std::FILE* sink, bool is_terminal);
  progress(const progress&) = delete;
  ~progress() { clear(); }

  /// `fraction` of `task` is done, `seconds` into the job.
  void update(std::string_view task, double fraction, double seconds);

  /// Takes the bar away, to make room for other text.
  void clear();

 private:
  std::FILE* sink_;
  bool is_terminal_;
  bool bar_is_shown_ = false;
  double next_update_;
};

}  // namespace distscan::tool
