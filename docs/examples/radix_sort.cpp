// One pass of a stable radix sort: each key learns its global place in the order of its low byte.
#include <array>
#include <boost/mpi.hpp>
#include <distscan/distscan.hpp>
#include <vector>

int main() {
  const boost::mpi::environment mpi;
  const boost::mpi::communicator world;
  std::vector<unsigned> keys(512);  // every low byte twice
  for (unsigned i = 0; i < keys.size(); ++i) keys[i] = 37 * i + world.rank();

  std::array<int, 256> counts{};
  for (const unsigned key : keys) ++counts[key % 256];

  // A key follows all keys with a lower byte, and those with its own byte on earlier ranks.
  std::array<std::int64_t, 256> earlier{};
  std::array<std::int64_t, 256> starts{};
  distscan::prefix_each(world, counts, earlier, starts);
  distscan::exclusive_scan(MPI_COMM_SELF, starts, starts);

  bool right = true;
  for (unsigned i = 0; i < keys.size(); ++i) {
    const unsigned byte = keys[i] % 256;
    const std::int64_t place = starts[byte] + earlier[byte]++;
    right &= place == 2 * (byte * world.size() + world.rank()) + i / 256;
  }
  return right ? 0 : 1;
}
