// Correctly rounded sums by kind of data.
#include "forms.hpp"

namespace bench {
namespace {

template <class T>
void race_kinds_of(const std::string& type) {
  constexpr std::size_t in_cache = 41003;
  const auto exclusive = [](auto in, auto out) {
    distscan::exclusive_scan(MPI_COMM_WORLD, in, out);
  };
  std::vector<std::string_view> kinds{"uniform", "normal"};
  kinds.insert(kinds.end(), support::simulation_kinds.begin(), support::simulation_kinds.end());
  for (const std::string_view kind : kinds) {
    const std::string name = (type + " [").append(kind).append("]");
    for (const std::size_t count : {in_cache, std::size_t{1000003}, 8 * mebi})
      race_scan<T>(name, count, {kind}, inclusive());
    if (kind == "narrow weights" || kind == "wave" || kind == "rain")
      race_scan<T>(name, 64 * mebi, {kind}, inclusive());
    race_scan<T>(name + " exclusive", in_cache, {.data = kind, .exclusive = true}, exclusive);
    race_scan<T>(name + " in place", in_cache, {.data = kind, .in_place = true}, inclusive());
    race_reverse<T>(name + " reverse", in_cache, kind);
    race_stream<T>(name + " stream", 2 * in_cache, kind);
    for (const std::size_t length : {3, 1000, 1000000})
      race_segmented<T>(name, in_cache, length, kind);
  }
  for (const std::string_view kind :
       {"log-normal", "prices", "whole numbers", "mostly zeros", "all exponents", "cancellation",
        "ties", "near-ties", "zero crossings", "lost bits"}) {
    for (const std::size_t count : {in_cache, 8 * mebi})
      race_scan<T>((type + " [").append(kind).append("]"), count, {kind}, inclusive());
  }
}

}  // namespace

void race_kinds() {
  race_kinds_of<float>("float");
  race_kinds_of<double>("double");
}

}  // namespace bench
