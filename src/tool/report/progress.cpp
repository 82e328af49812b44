#include "report/progress.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace distscan::tool {

progress::progress(std::FILE* sink, bool is_terminal)
    : sink_(sink), is_terminal_(is_terminal), next_update_(is_terminal ? 1 : 10) {}

void progress::update(std::string_view task, double fraction, double seconds) {
  if (seconds < next_update_) return;
  const auto percent = static_cast<int>(100 * fraction);
  const std::string state = fmt::format("{:3}% after {:.0f} s", percent, seconds);
  const std::string text = is_terminal_ ? fmt::format("\rdistscan: {} [{:<33}] {}\x1b[K", task,
                                                      std::string(percent / 3, '#'), state)
                                        : fmt::format("distscan: {}, {}\n", task, state);
  std::fputs(text.c_str(), sink_);
  bar_is_shown_ = is_terminal_;
  next_update_ = seconds + (is_terminal_ ? 0.2 : std::min(seconds, 300.0));
}

void progress::clear() {
  if (bar_is_shown_) std::fputs("\r\x1b[K", sink_);
  bar_is_shown_ = false;
}

}  // namespace distscan::tool
