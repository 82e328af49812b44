// The one place that turns an operator and an output type into an arithmetic.
#pragma once

#include <cfenv>

#include "arithmetic/checked.hpp"
#include "arithmetic/complex.hpp"
#include "arithmetic/exact.hpp"
#include "arithmetic/plain.hpp"
#include "arithmetic/product.hpp"

namespace distscan::detail {

/// Round to nearest, subnormals kept and no traps, for as long as this lives. A program linked with
/// -ffast-math flushes subnormals everywhere, and the kernels overflow on purpose, which must
/// neither trap nor leave a flag raised.
class default_float_modes {
 public:
  explicit default_float_modes(bool needed) : needed_(needed) {
    if (!needed_) return;
    fegetmode(&callers_);
    fesetmode(FE_DFL_MODE);
    clear_ = alarming & ~fetestexcept(alarming);
  }
  default_float_modes(const default_float_modes&) = delete;
  default_float_modes& operator=(const default_float_modes&) = delete;
  ~default_float_modes() {
    if (!needed_) return;
    if (const int raised = fetestexcept(clear_)) feclearexcept(raised);
    fesetmode(&callers_);
  }

 private:
  static constexpr int alarming = FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW;

  bool needed_;
  int clear_ = 0;  // the flags that the caller had not raised
  femode_t callers_;
};

/// Calls `work` with the arithmetic. Sum is the carry of an exact sum.
template <class Sum, class Work>
void with_arithmetic(operation op, dtype output, Work work) {
  const default_float_modes modes(!is_integer(output));
  switch (arithmetic_for(op, output)) {
    case arithmetic_kind::plain: return work(plain(op, output));
    case arithmetic_kind::checked: return work(checked(op, output));
    case arithmetic_kind::product: return work(float_product(output));
    case arithmetic_kind::exact: return work(exact<Sum>(output));
    case arithmetic_kind::exact_complex: return work(complex_sum<exact<Sum>>(output));
  }
}

}  // namespace distscan::detail
