// A summed-area table of an image whose rows are spread over the ranks.
#include <distscan/along.hpp>

int main() {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  constexpr std::size_t rows = 20, columns = 50;
  const auto shade = [](std::size_t y, std::size_t x) {
    return static_cast<std::uint8_t>(y * x + 200);
  };
  std::vector<std::uint8_t> image(rows * columns);
  for (std::size_t i = 0; i < image.size(); ++i)
    image[i] = shade(rank * rows + i / columns, i % columns);

  // A row lies on one rank, and a column crosses them all.
  std::vector<std::uint32_t> table(image.size());
  distscan::inclusive_scan_along(MPI_COMM_SELF, {.extents = {rows, columns}, .axis = 1}, image,
                                 table);
  distscan::inclusive_scan_along(MPI_COMM_WORLD, {.extents = {rows, columns}, .axis = 0}, table,
                                 table);

  // Each entry is the sum of the pixels above it and to its left, its own included.
  std::uint32_t sum = 0;
  for (std::size_t y = 0; y <= rank * rows + 12; ++y) {
    for (std::size_t x = 0; x <= 34; ++x) sum += shade(y, x);
  }
  MPI_Finalize();
  return table[12 * columns + 34] == sum ? 0 : 1;
}
