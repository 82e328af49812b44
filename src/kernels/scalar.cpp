#include <cmath>
#include <functional>
#include <limits>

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
  template <bool Stores>
  static void walk(const tile run, void* carry, const void* restart) {
    T sum = load<T>(carry);
    for (std::size_t i = 0; i < run.count; ++i) {
      const bool restarts = Stores && run.restarts != nullptr && run.restarts[i] != 0;
      const T before = restarts ? load<T>(restart) : sum;
      sum = Op{}(before, load<T>(run.in, run.index_of(i)));
      if (Stores) store(run.exclusive ? before : sum, run.out, run.index_of(i));
    }
    store(sum, carry);
  }

  static void reduce(const tile& run, void* carry) { walk<false>(run, carry, nullptr); }
  static void scan(const tile& run, void* carry, const void* restart) {
    walk<true>(run, carry, restart);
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
  return visit_type(type, []<class T>(std::type_identity<T>) -> plain_kernels {
    if constexpr (dtype_of<T> < dtype::long_double) {
      return {};
    } else {
      return kernel_set<T, std::plus<>>::table;
    }
  });
}

}  // namespace distscan::kernels
