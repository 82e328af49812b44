// The table of --trace: what the ranks hold after each step of the tree.
#pragma once

#include "distscan/context.hpp"
#include "formats/array.hpp"
#include "team.hpp"

namespace distscan::tool {

class trace {
 public:
  static constexpr std::size_t most_ranks = 64;
  static constexpr std::size_t most_values = 256;

  explicit trace(dtype type) : type_(type) {}

  /// As `observer::holds`.
  void record(step after, int stride, const void* value);

  /// Collective: the table, with this rank's results in its last row.
  std::string table(team& ranks, const char* results, std::size_t count) const;

 private:
  dtype type_;
  /// A line of step, stride and value for each event.
  std::string events_;
};

}  // namespace distscan::tool
