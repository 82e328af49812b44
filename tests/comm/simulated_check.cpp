// For scripts/simulate: checks each kind of sweep against closed forms, on any number of ranks.
#include <cmath>
#include <cstdio>
#include <vector>

#include "distscan/distscan.hpp"

namespace {

int rank = 0;
int size = 0;

void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "rank %d: wrong %s\n", rank, what);
  std::abort();
}

struct run {
  int first;
  int end;
};

void check_all() {
  const MPI_Comm world = MPI_COMM_WORLD;  // NOLINT(*-misplaced-const)
  const auto [offset, total] = distscan::prefix(world, rank);
  expect(offset == rank * (rank - 1) / 2 && total == size * (size - 1) / 2, "prefix");

  // A block's own sum would lose the 1, and a running sum that was rounded would lose the rest.
  std::vector<double> floats{1e100, 1, -1e100};
  distscan::inclusive_scan(world, floats, floats);
  expect(floats[2] == rank + 1, "exact sum");

  const auto join = [](run a, run b) {
    return a.end == b.first ? run{a.first, b.end} : run{-1, -2};
  };
  for (const int radix : {2, 5, 8}) {
    const run before =
        distscan::prefix({world, {.radix = radix}}, run{rank, rank + 1}, join, run{0, 0}).offset;
    expect(before.first == 0 && before.end == rank, "order of operands");
  }

  std::vector<int> ones{1};
  distscan::segmented_inclusive_scan({world, {.reverse = true}}, ones, std::array{rank % 37 == 0},
                                     ones);
  expect(ones[0] == std::min(rank / 37 * 37 + 37, size) - rank, "reverse segmented sum");

  for (const std::size_t length : {5, 3001}) {
    std::vector<int> offsets(length, 2);
    std::vector<int> totals(length);
    distscan::prefix_each(world, offsets, offsets, totals);
    expect(offsets == std::vector(length, 2 * rank) && totals == std::vector(length, 2 * size),
           "prefix_each");
  }

  std::int64_t index = -1;
  try {
    std::vector<std::int8_t> narrow{1};
    distscan::inclusive_scan(world, narrow, narrow);
  } catch (const distscan::error& failure) {
    index = failure.index();
  }
  expect(index == (size > 127 ? 127 : -1), "overflow index");
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  check_all();
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) std::printf("right on %d simulated ranks\n", size);
  MPI_Finalize();
}
