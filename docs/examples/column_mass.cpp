// The mass of air above each cell, in a model whose ranks form a 2-D grid and keep halos.
#include <distscan/along.hpp>

int main() {
  MPI_Init(nullptr, nullptr);
  int size = 0, rank = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  std::array<int, 2> ranks{}, periodic{}, place{};  // along z, and along x
  MPI_Dims_create(size, 2, ranks.data());
  MPI_Comm model = MPI_COMM_NULL, vertical = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, ranks.data(), periodic.data(), 1, &model);
  MPI_Comm_rank(model, &rank);
  MPI_Cart_coords(model, rank, 2, place.data());
  MPI_Cart_sub(model, std::array{1, 0}.data(), &vertical);

  // Each rank has 10 levels of 30 cells, inside a halo that is one cell wide. Level 0 is the
  // lowest.
  constexpr std::size_t nz = 10, nx = 30, row = nx + 2;
  constexpr double halo = -1, cell_mass = 0.1;
  std::vector<double> mass((nz + 2) * row, halo), above = mass, on_ground(nx);
  for (std::size_t z = 1; z <= nz; ++z) std::fill_n(&mass[z * row + 1], nx, cell_mass);

  const distscan::grid interior{
      .extents = {nz, nx}, .axis = 0, .strides = {row, 1}, .first = row + 1};
  distscan::exclusive_scan_along({vertical, {.reverse = true}}, interior, mass, above,
                                 distscan::plus{}, 0, on_ground);

  // A product is rounded once, and so are these sums.
  const auto levels = static_cast<double>(nz) * ranks[0];
  bool right = on_ground[7] == levels * cell_mass;
  for (std::size_t z = 0; z < nz; ++z) {
    const double higher = levels - 1 - static_cast<double>(nz * place[0] + z);
    right = right && above[(z + 1) * row + 8] == higher * cell_mass && above[(z + 1) * row] == halo;
  }
  MPI_Comm_free(&vertical);
  MPI_Comm_free(&model);
  MPI_Finalize();
  return right ? 0 : 1;
}
