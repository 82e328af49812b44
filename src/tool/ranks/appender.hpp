// Writing pieces whose sizes only their own ranks know.
#pragma once

#include "distscan/prefix.hpp"
#include "job.hpp"

namespace distscan::tool {

/// Fills a file from its start. Each call is collective, and adds all ranks' bytes in rank order.
class appender {
 public:
  struct piece {
    std::uint64_t offset = 0, size = 0;
  };

  appender(job& current, const file& target) : job_(current), target_(target) {}

  /// Returns where this rank's bytes go. They must last until the next `team::agree` or
  /// `team::share`.
  piece append(std::string_view bytes) {
    const auto [before, all] = prefix(job_.ranks.comm(), bytes.size());
    const std::uint64_t offset = std::exchange(end_, end_ + all) + before;
    job_.write_in_turn(
        [&target = target_, offset, bytes] { target.write(offset, bytes.data(), bytes.size()); });
    return {offset, bytes.size()};
  }

  /// Leaves room for bytes that another has written.
  void skip(std::uint64_t count) { end_ += count; }

  /// Returns once all ranks have written.
  void append_now(std::string_view bytes) {
    append(bytes);
    job_.ranks.agree();
  }

 private:
  job& job_;
  const file& target_;
  std::uint64_t end_ = 0;
};

}  // namespace distscan::tool
