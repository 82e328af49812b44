// Inclusive sums by size.
#include "by_hand.hpp"

namespace bench {

void race_sums() {
  for (std::size_t count : {std::size_t{1}, std::size_t{32}, kibi, 4 * kibi, 32 * kibi, 256 * kibi,
                            mebi, 8 * mebi, 64 * mebi}) {
    race_scan<std::int32_t>("int32 sum", count, {}, inclusive());
    race_scan<std::int64_t>("int64 sum", count, {}, inclusive());
    race_scan<float>("float fast_plus", count, {.tolerance = 1e-5},
                     inclusive(distscan::fast_plus{}));
    race_scan<double>("double fast_plus", count, {}, inclusive(distscan::fast_plus{}));
    for (const std::string kind : {"uniform", "normal"}) {
      race_scan<float>("float exact " + kind, count, {kind}, inclusive());
      race_scan<double>("double exact " + kind, count, {kind}, inclusive());
    }
    if (count > 32 * kibi) continue;
    race_scan<std::int64_t>("int64 sum and total", count, {.with_total = true}, inclusive());
    race_scan<float>("float exact and total", count, {.with_total = true}, inclusive());
    race_scan<double>("double exact and total", count, {.with_total = true}, inclusive());
  }
}

}  // namespace bench
