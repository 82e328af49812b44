// A scan of counts that lie on GPUs: on the device, then `prefix` on the host, then on the device
// again.
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/transform.h>

#include <distscan/prefix.hpp>

int main() {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  thrust::device_vector<std::int64_t> counts(1000, 2);

  thrust::inclusive_scan(counts.begin(), counts.end(), counts.begin());
  const std::int64_t own = counts.empty() ? 0 : std::int64_t(counts.back());
  const std::int64_t offset = distscan::prefix(MPI_COMM_WORLD, own).offset;
  thrust::transform(counts.begin(), counts.end(), counts.begin(),
                    thrust::placeholders::_1 + offset);

  const bool right = counts[4] == 2000 * rank + 10;
  MPI_Finalize();
  return right ? 0 : 1;
}
