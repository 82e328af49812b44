// The table of --trace: what the ranks hold after each step of the tree.
#pragma once

#include <map>

#include "distscan/context.hpp"
#include "ranks/team.hpp"
#include "tables/text_formatter.hpp"

namespace distscan::tool {

class trace {
 public:
  static constexpr std::size_t most_ranks = 64;
  static constexpr std::size_t most_values = 256;

  explicit trace(const number_style& style) : style_(style) { style_.mark = '.'; }

  /// As `observer::holds`.
  void record(step after, int stride, const void* value);

  /// Collective: takes this rank's results for the last row. Only rank 0 gets the table.
  std::string table(team& ranks, const char* results, std::size_t count) const;

 private:
  /// A step and its stride.
  using moment = std::pair<int, int>;
  using history = std::map<moment, std::string>;

  number_style style_;
  history held_;
};

}  // namespace distscan::tool
