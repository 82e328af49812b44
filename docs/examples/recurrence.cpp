// The linear recurrence x[i] = a[i] x[i - 1] + b[i], as a scan over affine maps.
#include <boost/mpi.hpp>
#include <cmath>
#include <distscan/distscan.hpp>
#include <vector>

struct affine {
  double a;
  double b;
};

int main() {
  const boost::mpi::environment mpi;
  const boost::mpi::communicator world;
  std::vector<affine> steps(100, {0.999, 0.001});  // a moving average that nears 1

  // The constant map to x[-1] = 5 comes first, so each result is the constant map to x[i].
  const auto then = [](affine f, affine g) { return affine{g.a * f.a, g.a * f.b + g.b}; };
  distscan::inclusive_scan(world, steps, steps, then, affine{0, 5});

  const double expected = 1 + 4 * std::pow(0.999, 100 * (world.rank() + 1));
  return std::abs(steps.back().b - expected) < 1e-12 ? 0 : 1;
}
