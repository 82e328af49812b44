// `prefix` with the built-in arithmetic. It is all latency, so it goes straight to the tree.
#include "arithmetic/choose.hpp"
#include "scan/block_accumulator.hpp"

namespace distscan::detail {

void prefix_number(const tree& ranks, operation op, const sequence& value, const sequence& init,
                   dtype output, void* offset, void* total) {
  with_arithmetic<kernels::exact_sum>(op, output, [&](auto arithmetic) {
    block_accumulator accumulator(arithmetic, op, output);
    envelope<typename decltype(accumulator)::carry> own;
    own.count = 1;
    accumulator.push_one(own.carry.emplace(accumulator.identity()), value);
    auto sums = ranks.sweep(accumulator, own, init ? seed(accumulator, init) : decltype(own)());
    if (!sums.offset.carry) sums.offset.carry.emplace(accumulator.identity());

    outcome failure = sums.offset.failure;
    if (!failure && !accumulator.show(*sums.offset.carry, offset)) {
      failure = misfit(errc::result_overflow, op, output, ranks.rank());
    }
    conclude(ranks, failure, proven_safe(accumulator, sums.total));
    if (accumulator.show(*sums.total.carry, total)) return;
    misfit(errc::result_overflow, op, output, -1, ranks.last_rank()).raise();
  });
}

}  // namespace distscan::detail
