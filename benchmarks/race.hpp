// Times contenders side by side.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace bench {

inline constexpr std::size_t kibi = 1024;
inline constexpr std::size_t mebi = kibi * kibi;

struct contender {
  std::string name;
  std::function<void()> run;
};

struct race {
  std::string name;
  std::size_t count;  // elements per rank
  std::function<void()> ours;
  std::vector<contender> peers;     // the fastest is reported
  std::function<bool()> is_right;   // asked after a run of ours
  std::function<void()> floor{};    // what the memory alone would take
  std::function<void()> restore{};  // runs, untimed, before every call
};

int rank();
int size();

/// Whether the command line asks for this row. Making its data can take longer than timing it.
bool is_wanted(const std::string& name, std::size_t count);

/// Alternates the contenders, and prints the median time of the slowest rank as a CSV row.
void run(const race& contest);

void race_sums();
void race_kinds();
void race_forms();
void race_axes();
void race_prefix();
void race_bindings();
void compare_accuracy();

}  // namespace bench
