#include "kernels/pairs.hpp"

namespace distscan::kernels {

void make_pairs(const tile& given, void* pairs) {
  const tile run = given;
  for (std::size_t i = 0; i < run.count; ++i) {
    const double value =
        run.in_type == dtype::float32 ? load<float>(run.in, i) : load<double>(run.in, i);
    store(value, pairs, 2 * i);
    store(0.0, pairs, 2 * i + 1);
  }
}

void add_pairs(const void* a, const void* b, void* result, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const auto [high, error] = two_sum(load<double>(a, 2 * i), load<double>(b, 2 * i));
    const double low = load<double>(a, 2 * i + 1) + load<double>(b, 2 * i + 1) + error;
    store(high, result, 2 * i);
    store(low, result, 2 * i + 1);
  }
}

void round_pairs(const void* pairs, const tile& given) {
  const tile run = given;
  for (std::size_t i = 0; i < run.count; ++i) {
    const auto [high, low] = load<parts>(pairs, i);
    run.out_type == dtype::float32 ? store(sum_to_float(high, low), run.out, i)
                                   : store(high + low, run.out, i);
  }
}

}  // namespace distscan::kernels
