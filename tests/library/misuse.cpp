// Each case must fail to compile, and its first error must be the one that tests/CMakeLists.txt
// gives for it.
#include <forward_list>
#include <vector>

#include "distscan/by_key.hpp"
#include "distscan/prefix.hpp"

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
#elif MISUSE == 7
  distscan::exclusive_scan(MPI_COMM_WORLD, integers, integers, 100.0);
#elif MISUSE == 8
  distscan::exclusive_scan(MPI_COMM_WORLD, integers, integers, MPI_SUM);
#elif MISUSE == 9
  distscan::inclusive_scan(MPI_COMM_WORLD, floats.data(), floats.data());
#elif MISUSE == 10
  distscan::prefix(MPI_COMM_WORLD, integers);
#elif MISUSE == 11
  distscan::inclusive_scan_by_key(MPI_COMM_WORLD, std::vector<std::string_view>(), floats, floats);
#elif MISUSE == 12
  distscan::exclusive_scan(MPI_COMM_WORLD, integers, integers, 100);
#endif
}
