// One value or one vector for each rank, beside MPI's two collectives.
#include "by_hand.hpp"

namespace bench {
namespace {

template <class T>
void race_one(const std::string& name) {
  if (!is_wanted(name, 1)) return;
  const T own = 3;
  distscan::prefix_result<T> sums{};
  const auto collectives = [&] {
    MPI_Exscan(&own, &sums.offset, 1, mpi_type<T>(), MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(&own, &sums.total, 1, mpi_type<T>(), MPI_SUM, MPI_COMM_WORLD);
  };
  run({name,
       1,
       [&] { sums = distscan::prefix(MPI_COMM_WORLD, own); },
       {{"MPI_Exscan + MPI_Allreduce", collectives}},
       [&] { return sums.offset == own * rank() && sums.total == own * size(); }});
}

}  // namespace

void race_prefix() {
  race_one<std::int64_t>("int64 prefix");
  race_one<double>("double exact prefix");
  const auto each = [](const auto& values, auto& offsets, auto& totals) {
    distscan::prefix_each(MPI_COMM_WORLD, values, offsets, totals);
  };
  for (const std::size_t count :
       {std::size_t{1}, std::size_t{256}, std::size_t{4099}, 128 * kibi, 8 * mebi}) {
    race_columns<std::int64_t>("int64 prefix_each", count, each);
    race_columns<double>("double exact prefix_each", count, each);
  }
}

}  // namespace bench
