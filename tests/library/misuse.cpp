// Each case must fail to compile, with the message that tests/CMakeLists.txt gives for it.
#include <forward_list>
#include <vector>

#include "distscan/scan.hpp"

void misuse([[maybe_unused]] std::vector<int>& integers,
            [[maybe_unused]] std::vector<double>& floats) {
#if MISUSE == 1
  distscan::inclusive_scan(MPI_COMM_WORLD, floats, integers);
#elif MISUSE == 2
  distscan::inclusive_scan(MPI_COMM_WORLD, integers, integers, [](int a, int b) { return a + b; });
#elif MISUSE == 3
  distscan::inclusive_scan(MPI_COMM_WORLD, floats, floats, distscan::bit_or{});
#elif MISUSE == 4
  distscan::inclusive_scan(MPI_COMM_WORLD, integers, std::as_const(integers));
#elif MISUSE == 5
  distscan::inclusive_scan(MPI_COMM_WORLD, std::forward_list<int>(), integers);
#elif MISUSE == 6
  std::vector<std::vector<int>> rows;
  distscan::inclusive_scan(MPI_COMM_WORLD, rows, rows, distscan::maximum{}, integers);
#endif
}
