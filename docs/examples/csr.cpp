// Global row numbers and CSR row pointers for a tridiagonal matrix, split unevenly by rows.
#include <boost/mpi.hpp>
#include <distscan/distscan.hpp>
#include <vector>

int main() {
  const boost::mpi::environment mpi;
  const boost::mpi::communicator world;
  const int own_rows = 2 + world.rank();

  const auto [first_row, rows] = distscan::prefix(world, own_rows);

  std::vector<int> lengths(own_rows, 3);
  if (first_row == 0) lengths.front() = 2;
  if (first_row + own_rows == rows) lengths.back() = 2;

  // Pointers into the whole matrix, and into this rank's own arrays.
  std::vector<std::int64_t> global(own_rows + 1);
  std::vector<int> local(own_rows + 1);
  const auto nonzeros = distscan::offsets(world, lengths, global);
  const auto own_nonzeros = distscan::offsets(MPI_COMM_SELF, lengths, local);

  const bool right = nonzeros == 3 * rows - 2 && global[1] == 3 * (first_row + 1) - 1 &&
                     local[0] == 0 && own_nonzeros == global.back() - global.front();
  return right ? 0 : 1;
}
