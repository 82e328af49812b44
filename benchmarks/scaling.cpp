// For scripts/simulate: offset and total beside the usual algorithms for MPI's collectives.
//
// Arguments are vector sizes in bytes. Prints RANKS,BYTES,CONTENDER,SIMULATED_SECONDS. The peers
// are written out with point-to-point calls, since the simulator's own MPI_Exscan takes too long.
#include <bit>
#include <cmath>
#include <cstdio>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "distscan/prefix.hpp"

extern "C" void smpi_execute(double seconds);

namespace {

using columns = std::vector<std::int64_t>;
using part = std::span<std::int64_t>;

int rank = 0;
int size = 0;

void swap_with(int to, part outgoing, int from, part incoming) {
  MPI_Sendrecv(outgoing.data(), static_cast<int>(outgoing.size()), MPI_INT64_T, to, 0,
               incoming.data(), static_cast<int>(incoming.size()), MPI_INT64_T, from, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void send(int to, part outgoing) {
  MPI_Send(outgoing.data(), static_cast<int>(outgoing.size()), MPI_INT64_T, to, 0, MPI_COMM_WORLD);
}

void receive(int from, part incoming) {
  MPI_Recv(incoming.data(), static_cast<int>(incoming.size()), MPI_INT64_T, from, 0, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
}

void add(part sums, std::span<const std::int64_t> terms) {
  std::transform(sums.begin(), sums.end(), terms.begin(), sums.begin(), std::plus<>());
}

// Open MPI's default.
void chain_exscan(columns values, columns& offsets) {
  if (rank > 0) receive(rank - 1, offsets);
  add(values, offsets);
  if (rank + 1 < size) send(rank + 1, values);
}

// MPICH's way.
void doubling_exscan(columns sums, columns& offsets) {
  columns other(sums.size());
  for (int bit = 1; bit < size; bit *= 2) {
    const int partner = rank ^ bit;
    if (partner >= size) continue;
    swap_with(partner, sums, partner, other);
    add(sums, other);
    if (partner < rank) add(offsets, other);
  }
}

// Recursive doubling, or halving and then doubling. Ranks beyond a power of two pair up first.
void allreduce(columns& sums, bool halving) {
  const auto nodes = static_cast<int>(std::bit_floor(static_cast<unsigned>(size)));
  const int pairs = size - nodes;
  const bool is_paired = rank < 2 * pairs;
  if (is_paired && rank % 2 == 0) return send(rank + 1, sums), receive(rank + 1, sums);
  columns other(sums.size());
  if (is_paired) receive(rank - 1, other), add(sums, other);
  const int node = is_paired ? rank / 2 : rank - pairs;
  const std::function<void(int, part)> level = [&](int bit, part all) {
    if (bit == nodes) return;
    const int partner = (node ^ bit) < pairs ? 2 * (node ^ bit) + 1 : (node ^ bit) + pairs;
    part ours = halving ? all.first(all.size() / 2) : all;
    part theirs = halving ? all.subspan(all.size() / 2) : all;
    if (partner < rank) std::swap(ours, theirs);
    swap_with(partner, theirs, partner, part(other).first(ours.size()));
    add(ours, other);
    level(2 * bit, ours);
    if (halving) swap_with(partner, ours, partner, theirs);
  };
  level(1, sums);
  if (is_paired) send(rank - 1, sums);
}

// Gives the offset and the total together, on a power of two of ranks. At each level a rank swaps
// sums with those whose numbers differ from its own in one digit.
void butterfly(int radix, std::int64_t& offset, std::int64_t& sum) {
  for (int stride = 1; stride < size; stride *= radix) {
    const int members = std::min(radix, size / stride), digit = rank / stride % members;
    std::int64_t own = sum, other = 0;
    for (int turn = 1; turn < members; ++turn)
      send(rank + ((digit + turn) % members - digit) * stride, {&own, 1});
    for (int turn = members - 1; turn > 0; --turn) {
      const int from = (digit + turn) % members;
      receive(rank + (from - digit) * stride, {&other, 1});
      sum += other;
      if (from < digit) offset += other;
    }
  }
}

// Ranks leave a barrier at different times, so all wait for one agreed instant instead.
double simulated_seconds(const std::function<void()>& work) {
  double start = MPI_Wtime() + 1e-3;
  MPI_Allreduce(MPI_IN_PLACE, &start, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  smpi_execute(start - MPI_Wtime());
  work();
  double seconds = MPI_Wtime() - start;
  smpi_execute(0.1);  // so that the next messages do not slow a rank that is still at work
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

void race(std::size_t bytes) {
  columns values(bytes / 8);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = rank + static_cast<std::int64_t>(i);
  columns offsets;
  columns totals;
  const auto time = [&](const char* name, bool has_total, const std::function<void()>& work) {
    offsets.assign(values.size(), 0);
    totals = values;
    const double seconds = simulated_seconds(work);
    const auto sum_before = [](std::int64_t ranks, std::int64_t i) {
      return ranks * (ranks - 1) / 2 + ranks * i;
    };
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      if (offsets[i] == sum_before(rank, i) && (!has_total || totals[i] == sum_before(size, i)))
        continue;
      std::fprintf(stderr, "wrong result from %s on rank %d\n", name, rank);
      std::abort();
    }
    if (rank == 0) std::printf("%d,%zu,%s,%.4g\n", size, bytes, name, seconds);
  };
  if (bytes == 8) {
    time("prefix", true, [&] {
      const auto [offset, total] = distscan::prefix(MPI_COMM_WORLD, values[0]);
      offsets[0] = offset;
      totals[0] = total;
    });
    if (std::has_single_bit(static_cast<unsigned>(size))) {
      time("butterfly of radix 2", true, [&] { butterfly(2, offsets[0], totals[0]); });
      time("butterfly of radix 4", true, [&] { butterfly(4, offsets[0], totals[0]); });
    }
    time("chain exscan alone", false, [&] { chain_exscan(values, offsets); });
    time("doubling exscan alone", false, [&] { doubling_exscan(values, offsets); });
  }
  time("prefix_each", true,
       [&] { distscan::prefix_each(MPI_COMM_WORLD, values, offsets, totals); });
  time("prefix_each on doubles", true, [&] {
    // Thirds have bits all the way down, so that their sums take two doubles.
    std::vector<double> thirds(values.size()), before(values.size()), all(values.size());
    std::ranges::transform(values, thirds.begin(), [](double whole) { return whole / 3; });
    distscan::prefix_each(MPI_COMM_WORLD, thirds, before, all);
    const auto thrice = [](double sum) { return std::llround(3 * sum); };
    std::ranges::transform(before, offsets.begin(), thrice);
    std::ranges::transform(all, totals.begin(), thrice);
  });
  if (bytes <= 65536) {
    time("doubling exscan + doubling allreduce", true,
         [&] { doubling_exscan(values, offsets), allreduce(totals, false); });
  }
  if (bytes >= 512) {
    time("doubling exscan + halving allreduce", true,
         [&] { doubling_exscan(values, offsets), allreduce(totals, true); });
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  distscan::prefix(MPI_COMM_WORLD, 0);  // the first call on a communicator sets it up
  std::vector<std::string> sizes(argv + 1, argv + argc);
  if (sizes.empty()) sizes = {"8", "512", "4096", "32768"};
  if (argc == 1 && size <= 1024) sizes.emplace_back("1048576");  // all ranks share one memory
  for (const std::string& bytes : sizes) race(std::stoul(bytes));
  MPI_Finalize();
}
