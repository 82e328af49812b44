// How far the plain parallel scan is from the correctly rounded one. Prints rows of Markdown.
#include <cstdio>

#include "by_hand.hpp"

namespace bench {
namespace {

template <class T>
void compare(std::string_view kind) {
  constexpr std::size_t length = 16 * mebi;
  std::mt19937_64 random(1);
  const std::vector<T> whole = support::make_data<T>(kind, length, random);
  const std::size_t first = length * rank() / size();
  const auto in = std::span(whole).subspan(first, length * (rank() + 1) / size() - first);
  std::vector<T> right(in.size());
  std::vector<T> plain(in.size());
  std::vector<T> on_one_rank(first + in.size());
  distscan::inclusive_scan(MPI_COMM_WORLD, in, right);
  by_hand<T, T>{in, plain}.scan_then_add();
  std::inclusive_scan(whole.begin(), whole.begin() + on_one_rank.size(), on_one_rank.begin());

  std::array<double, 2> shares{};  // wrong, and not what one rank gets
  double worst = 0;
  for (std::size_t i = 0; i < in.size(); ++i) {
    shares[0] += plain[i] != right[i] ? 100.0 / length : 0;
    shares[1] += plain[i] != on_one_rank[first + i] ? 100.0 / length : 0;
    const T ulp = std::nextafter(std::abs(right[i]), T(INFINITY)) - std::abs(right[i]);
    worst = std::max<double>(worst, std::abs(plain[i] - right[i]) / ulp);
  }
  MPI_Allreduce(MPI_IN_PLACE, shares.data(), 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank() != 0) return;
  std::printf("| %s, %s | %.1f%% | %.2g | %.1f%% |\n", sizeof(T) == 4 ? "float" : "double",
              kind.data(), shares[0], worst, shares[1]);
}

}  // namespace

void compare_accuracy() {
  for (const std::string_view kind : {"uniform", "normal", "prices"}) {
    compare<float>(kind);
    compare<double>(kind);
  }
}

}  // namespace bench
