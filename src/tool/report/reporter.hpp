// All that a job says on standard error besides its failure: progress, notes, --trace and --stats.
#pragma once

#include <chrono>

#include "report/progress.hpp"
#include "report/trace.hpp"
#include "request.hpp"

namespace distscan::tool {

enum class phase : std::uint8_t { read, local_scan, tree, add_back, write };

class reporter final : public observer {
 public:
  reporter(team& ranks, const request& asked);

  /// The options for a stream that this reporter watches.
  options watching();

  /// Shows progress, and takes it away once `done` reaches `all`.
  void advance(std::string_view task, std::uint64_t done, std::uint64_t all);
  void note(std::string_view text);

  /// Charges the time since the last call to a phase.
  void spent(phase on);

  /// Under --trace, records the next round if it is a whole scan that is small enough, and
  /// otherwise says why not.
  void start_trace(const number_style& style, std::uint64_t count, bool is_one_round,
                   bool is_one_scan);

  /// Collective: takes this rank's results of a round.
  void end_trace(const char* results, std::size_t count);

  /// Collective: prints the trace and the statistics of a job that has succeeded.
  void summarise(std::uint64_t count, std::uint64_t bytes, const std::string& total);

 private:
  using clock = std::chrono::steady_clock;

  void holds(step after, int stride, const void* value) override;
  void finished(step which) override;
  void print(const std::string& text);

  team& ranks_;
  const request& asked_;
  progress progress_;
  std::optional<trace> trace_;
  std::string trace_text_;
  clock::time_point start_ = clock::now(), last_ = start_;
  std::array<double, 5> seconds_{};
};

}  // namespace distscan::tool
