#include "report/reporter.hpp"

#include "ranks/launcher.hpp"

namespace distscan::tool {

using seconds = std::chrono::duration<double>;

reporter::reporter(team& ranks, const request& asked)
    : ranks_(ranks), asked_(asked), progress_(stderr, errors_reach_terminal()) {}

options reporter::watching() {
  return {.reverse = asked_.reverse, .observer = asked_.trace || asked_.stats ? this : nullptr};
}

void reporter::advance(std::string_view task, std::uint64_t done, std::uint64_t all) {
  if (!ranks_.leads() || asked_.quiet) return;
  if (done >= all) return progress_.clear();
  progress_.update(task, static_cast<double>(done) / static_cast<double>(all),
                   seconds(clock::now() - start_).count());
}

void reporter::print(const std::string& text) {
  progress_.clear();
  if (ranks_.leads()) std::fputs(text.c_str(), stderr);
}

void reporter::note(std::string_view text) {
  if (!asked_.quiet) print(fmt::format("distscan: note: {}\n", text));
}

void reporter::spent(phase on) {
  const clock::time_point now = clock::now();
  seconds_[static_cast<int>(on)] += seconds(now - std::exchange(last_, now)).count();
}

void reporter::holds(step after, int stride, const void* value) {
  if (trace_) trace_->record(after, stride, value);
}

void reporter::finished(step which) {
  spent(which == step::local_scan ? phase::local_scan
        : which == step::add_back ? phase::add_back
                                  : phase::tree);
}

void reporter::start_trace(const number_style& style, std::uint64_t count, bool is_one_round,
                           bool is_one_scan) {
  trace_.reset();
  if (!asked_.trace) return;
  if (!is_one_scan) {
    trace_text_ = "distscan: note: too much to trace: each group, row or column has its own scan\n";
  } else if (!is_one_round || count > trace::most_values || ranks_.size() > trace::most_ranks) {
    trace_text_ = fmt::format(
        "distscan: note: too much to trace: the limits are {} values, {} ranks and one round\n",
        trace::most_values, trace::most_ranks);
  } else {
    trace_.emplace(style);
  }
}

void reporter::end_trace(const char* results, std::size_t count) {
  if (trace_) trace_text_ = trace_->table(ranks_, results, count);
  trace_.reset();
}

void reporter::summarise(std::uint64_t count, std::uint64_t bytes, const std::string& total) {
  spent(phase::write);
  print(trace_text_);
  if (!asked_.stats) return;
  const auto all = ranks_.share(seconds_);
  std::string text = fmt::format("{:<11} {}\n{:<11} {}\n{:<11} {}\n", "ranks", ranks_.size(),
                                 "count", count, "total", total);
  const auto add_time = [&](const char* label, double time) {
    const double rate = time > 0 ? 1e-6 / time : 0;
    text += fmt::format("{:<11} {:.6f} s {:10.1f} M values/s {:10.1f} MB/s\n", label, time,
                        static_cast<double>(count) * rate, static_cast<double>(bytes) * rate);
  };
  constexpr std::array labels{"read", "local scan", "tree", "add back", "write"};
  for (std::size_t index = 0; index < labels.size(); ++index) {
    add_time(labels[index],
             std::ranges::max(all, {}, [&](const auto& times) { return times[index]; })[index]);
  }
  add_time("all", seconds(last_ - start_).count());
  print(text);
}

}  // namespace distscan::tool
