// Cuts a mesh into parts of equal work, along the Z-order curve that its cells are stored in.
#include <cmath>
#include <distscan/by_key.hpp>
#include <distscan/reduce.hpp>
#include <vector>

int main() {
  MPI_Init(nullptr, nullptr);
  int rank = 0, size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  // The bits of a cell's place on the curve are those of its x and y in turn. Work gathers in a
  // corner.
  constexpr int bits = 6, cells = 1 << 2 * bits, parts = 7;
  std::vector<double> work;
  for (int place = cells * rank / size; place < cells * (rank + 1) / size; ++place) {
    int x = 0, y = 0;
    for (int bit = 0; bit < bits; ++bit)
      x |= (place >> 2 * bit & 1) << bit, y |= (place >> (2 * bit + 1) & 1) << bit;
    work.push_back(1 + 9 * std::exp(-std::hypot(x, y) / 10));
  }

  // The sums are the same on any number of ranks, and so is the partition.
  std::vector<double> before(work.size());
  const double share = distscan::exclusive_scan(MPI_COMM_WORLD, work, before) / parts;
  std::vector<int> part(work.size());
  for (std::size_t i = 0; i < work.size(); ++i)
    part[i] = static_cast<int>((before[i] + work[i] / 2) / share);

  // No part exceeds its share by as much as the heaviest cell.
  std::vector<double> load(work.size());
  const double last = distscan::inclusive_scan_by_key(MPI_COMM_WORLD, part, work, load);
  const double heaviest = distscan::reduce(MPI_COMM_WORLD, work, distscan::maximum{});
  const bool right =
      distscan::reduce(MPI_COMM_WORLD, load, distscan::maximum{}) < share + heaviest &&
      last > share - heaviest;
  MPI_Finalize();
  return right ? 0 : 1;
}
