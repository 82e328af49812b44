// Stream compaction: each element that passes a test learns its place among all that do.
#include <boost/mpi.hpp>
#include <distscan/distscan.hpp>
#include <numeric>
#include <ranges>
#include <vector>

int main() {
  const boost::mpi::environment mpi;
  const boost::mpi::communicator world;
  std::vector<int> values(1000);
  std::iota(values.begin(), values.end(), 1000 * world.rank());
  const auto is_wanted = [](int value) { return value % 7 == 0; };

  std::vector<std::int64_t> places(values.size());
  const auto kept =
      distscan::exclusive_scan(world, values | std::views::transform(is_wanted), places);

  bool right = kept == (1000 * world.size() + 6) / 7;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (is_wanted(values[i])) right &= places[i] == values[i] / 7;
  }
  return right ? 0 : 1;
}
