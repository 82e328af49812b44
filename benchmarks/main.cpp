// bench [--quick] [PATTERN], or bench --accuracy
//
// Prints SET,NAME,COUNT,OURS,PEER,PEER_NAME,FLOOR for each row whose "NAME COUNT" matches PATTERN.
// Times are in seconds.
#include <hwy/targets.h>

#include <algorithm>
#include <cstdio>
#include <regex>

#include "race.hpp"

namespace bench {
namespace {

// Short samples, and so many turns, keep a change in the machine from falling on one contender.
constexpr double sample_seconds = 0.001;

std::regex pattern("");
std::size_t largest = 64 * mebi;

#ifdef HELD_TO_AVX2
constexpr const char* set = "avx2";
#else
constexpr const char* set = "library";
#endif

double slowest(double seconds) {
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

// Each call starts from a barrier. Back to back, calls would overlap wherever a rank need not wait.
double time_per_call(const race& contest, const std::function<void()>& work, int calls) {
  double seconds = 0;
  for (int done = 0; done < calls; ++done) {
    if (contest.restore) contest.restore();
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    work();
    seconds += slowest(MPI_Wtime() - start);
  }
  return seconds / calls;
}

}  // namespace

int rank() {
  int value = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &value);
  return value;
}

int size() {
  int value = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &value);
  return value;
}

bool is_wanted(const std::string& name, std::size_t count) {
  return count <= largest && std::regex_search(name + " " + std::to_string(count), pattern);
}

void run(const race& contest) {
  std::vector<contender> field = contest.peers;
  field.push_back({"ours", contest.ours});
  if (contest.floor) field.push_back({"floor", contest.floor});
  std::vector<int> calls;
  for (const contender& next : field) {
    time_per_call(contest, next.run, 1);
    calls.push_back(1 + static_cast<int>(sample_seconds / time_per_call(contest, next.run, 1)));
  }
  const int samples = std::ranges::min(calls) > 1 ? 45 : 9;
  std::vector<std::vector<double>> times(field.size());
  for (int sample = 0; sample < samples; ++sample) {
    for (std::size_t i = 0; i < field.size(); ++i)
      times[i].push_back(time_per_call(contest, field[i].run, calls[i]));
  }
  std::vector<double> medians;
  for (auto& series : times) {
    std::sort(series.begin(), series.end());
    medians.push_back(series[samples / 2]);
  }

  time_per_call(contest, contest.ours, 1);
  if (!contest.is_right()) {
    std::fprintf(stderr, "wrong output from %s at %zu\n", contest.name.c_str(), contest.count);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  if (rank() != 0) return;
  const std::size_t ours = contest.peers.size();
  const auto best = std::min_element(medians.begin(), medians.begin() + ours) - medians.begin();
  std::printf("%s,%s,%zu,%.4g,%.4g,%s,", set, contest.name.c_str(), contest.count, medians[ours],
              medians[best], field[best].name.c_str());
  contest.floor ? std::printf("%.4g\n", medians.back()) : std::printf("\n");
  std::fflush(stdout);
}

}  // namespace bench

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (std::string_view(bench::set) == "avx2") hwy::DisableTargets(HWY_AVX2 - 1);
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    if (argument == "--accuracy") {
      bench::compare_accuracy();
      bench::largest = 0;
    } else if (argument == "--quick") {
      bench::largest = 2 * bench::mebi;
    } else {
      bench::pattern = argument;
    }
  }
  bench::race_sums();
  bench::race_kinds();
  bench::race_forms();
  bench::race_axes();
  bench::race_prefix();
  bench::race_bindings();
  MPI_Finalize();
}
