#include "report/trace.hpp"

#include <fmt/ranges.h>

#include <boost/mpi/collectives/gather.hpp>
#include <boost/serialization/map.hpp>

namespace distscan::tool {

void trace::record(step after, int stride, const void* value) {
  // The down-sweep's strides fall, so their negatives sort in the order of the steps.
  const moment when{static_cast<int>(after), after == step::down_sweep ? -stride : stride};
  held_[when] = value != nullptr ? to_text(style_, value) : "_";
}

std::string trace::table(team& ranks, const char* results, std::size_t count) const {
  std::vector<std::string> mine(count);
  for (std::size_t index = 0; index < count; ++index)
    mine[index] = to_text(style_, results + index * size_of(style_.type));
  std::vector<std::string> blocks;
  std::vector<history> histories;
  boost::mpi::gather(ranks.comm(), fmt::to_string(fmt::join(mine, ", ")), blocks, 0);
  boost::mpi::gather(ranks.comm(), held_, histories, 0);
  if (!ranks.leads()) return {};

  std::map<moment, std::map<std::size_t, std::string>> changes;
  for (std::size_t rank = 0; rank < histories.size(); ++rank) {
    for (const auto& [when, value] : histories[rank]) changes[when][rank] = value;
  }
  std::string text;
  const auto add_row = [&](const std::string& label, const std::vector<std::string>& values) {
    text += fmt::format("{:<20} [{}]\n", label, fmt::join(values, ", "));
  };
  std::vector<std::string> held(ranks.size(), "_");
  for (const auto& [when, values] : changes) {
    for (const auto& [rank, value] : values) held[rank] = value;
    switch (static_cast<step>(when.first)) {
      case step::local_scan: add_row("local scan", held); break;
      case step::up_sweep: add_row(fmt::format("up-sweep, step {}", when.second), held); break;
      case step::root_reset: add_row("root set to " + values.begin()->second, held); break;
      case step::down_sweep: add_row(fmt::format("down-sweep, step {}", -when.second), held); break;
      case step::add_back: break;
    }
  }
  std::erase(blocks, "");
  add_row("add back", blocks);
  return text;
}

}  // namespace distscan::tool
