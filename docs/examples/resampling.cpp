// Systematic resampling for a particle filter. It chooses the same particles on any rank count.
#include <boost/mpi.hpp>
#include <cmath>
#include <distscan/distscan.hpp>
#include <vector>

constexpr int particles = 10000;

// How many copies of each particle survive. Ranks agree on the bits of the CDF where their blocks
// meet, so no draw is lost or counted twice.
std::vector<int> resample(MPI_Comm comm, const std::vector<double>& weights, double jitter) {
  std::vector<double> cdf(weights.size() + 1);
  const double total = distscan::offsets(comm, weights, cdf);
  const auto draws_below = [&](double sum) { return std::ceil(sum / total * particles - jitter); };
  std::vector<int> copies(weights.size());
  for (std::size_t i = 0; i < copies.size(); ++i) {
    copies[i] = static_cast<int>(draws_below(cdf[i + 1]) - draws_below(cdf[i]));
  }
  return copies;
}

int main() {
  const boost::mpi::environment mpi;
  const boost::mpi::communicator world;
  std::vector<double> weights(particles);
  for (int i = 0; i < particles; ++i) weights[i] = std::exp(-std::pow(5 * std::sin(i), 2));
  const int first = particles * world.rank() / world.size();
  const int last = particles * (world.rank() + 1) / world.size();

  const auto copies = resample(world, {weights.begin() + first, weights.begin() + last}, 0.37);

  const auto on_one_rank = resample(MPI_COMM_SELF, weights, 0.37);
  std::vector<int> slots(copies.size());  // where each particle's first copy goes
  const int survivors = distscan::exclusive_scan(world, copies, slots);
  const bool right =
      survivors == particles && std::equal(copies.begin(), copies.end(), &on_one_rank[first]);
  return right ? 0 : 1;
}
