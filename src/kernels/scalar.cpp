#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "kernels/plain.hpp"

namespace distscan::kernels {
namespace {

template <bool Minimum>
struct extreme {
  long double operator()(long double a, long double b) const {
    if (std::isnan(a) || std::isnan(b)) return std::numeric_limits<long double>::quiet_NaN();
    const bool a_is_less = a < b || (a == b && std::signbit(a));
    return a_is_less == Minimum ? a : b;
  }
};

template <class T, class Op>
struct kernel_set {
  // Only neighbours are grouped. Interleaved partial products could reach 0 and infinity where no
  // run of the array does.
  static void reduce(const tile& run, void* carry) {
    const Op op;
    const auto pair = [&](std::size_t i) { return op(load<T>(run.in, i), load<T>(run.in, i + 1)); };
    T sum = load<T>(carry);
    std::size_t i = 0;
    for (; i + 4 <= run.count; i += 4) sum = op(sum, op(pair(i), pair(i + 2)));
    for (; i < run.count; ++i) sum = op(sum, load<T>(run.in, i));
    store(sum, carry);
  }

  static void scan(const tile& given, void* carry, const void* restart) {
    const tile run = given;
    T sum = load<T>(carry);
    std::size_t i = 0;
    for (; run.restarts == nullptr && i + 2 <= run.count; i += 2) {  // halves the chain of waits
      const T first = load<T>(run.in, i);
      const T before = std::exchange(sum, Op{}(sum, Op{}(first, load<T>(run.in, i + 1))));
      store(run.exclusive ? before : Op{}(before, first), run.out, i);
      store(run.exclusive ? Op{}(before, first) : sum, run.out, i + 1);
    }
    for (; i < run.count; ++i) {
      if (run.restarts != nullptr && run.restarts[i] != 0) sum = load<T>(restart);
      const T before = std::exchange(sum, Op{}(sum, load<T>(run.in, i)));
      store(run.exclusive ? before : sum, run.out, i);
    }
    store(sum, carry);
  }

  static void combine(const void* earlier, const void* later, void* result, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      store(Op{}(load<T>(earlier, i), load<T>(later, i)), result, i);
    }
  }

  static constexpr plain_kernels table{reduce, scan, combine};
};

}  // namespace

plain_kernels scalar_kernels(operation op, dtype type) {
  if (op == operation::minimum) return kernel_set<long double, extreme<true>>::table;
  if (op == operation::maximum) return kernel_set<long double, extreme<false>>::table;
  return visit_type(type, [op]<class T>(std::type_identity<T>) -> plain_kernels {
    if constexpr (std::is_integral_v<T>) {
      return {};
    } else {
      return op == operation::multiplies ? kernel_set<T, std::multiplies<>>::table
                                         : kernel_set<T, std::plus<>>::table;
    }
  });
}

}  // namespace distscan::kernels
