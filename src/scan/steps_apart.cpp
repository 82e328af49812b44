// The public steps, one at a time, with the built-in arithmetic.
#include "distscan/detail/number_engine.hpp"
#include "scan/block_accumulator.hpp"

namespace distscan::detail {
namespace {

template <class Work>
held_carries hold_with(const scan_spec& spec, Work work) {
  held_carries held;
  const auto& numbers = std::get<number_arithmetic>(spec.arithmetic);
  with_block_accumulator(numbers.op, numbers.type,
                         [&](auto& accumulator) { held = work(accumulator); });
  return held;
}

}  // namespace

held_carries local_scan_numbers(const scan_spec& spec, const scan_buffers& buffers, bool reverse) {
  return hold_with(spec, [&](auto& accumulator) {
    return hold_local_scan(spec, accumulator, block_view(spec, buffers, reverse));
  });
}

held_carries sweep_numbers(const tree& ranks, const scan_spec& spec, const held_carries& own,
                           const elements& init) {
  return hold_with(spec,
                   [&](auto& accumulator) { return hold_sweep(ranks, accumulator, own, init); });
}

void add_offset_numbers(const tree& ranks, const scan_spec& spec, const scan_buffers& buffers,
                        const held_carries& sums) {
  const block_view block(spec, buffers, ranks.is_reversed());
  with_block_accumulator(block.op, block.out.type, [&](auto& accumulator) {
    add_held_offset(ranks, spec, accumulator, block, sums);
  });
}

void round_held(const number_arithmetic& numbers, const held_carries& sums, bool total,
                void* value) {
  with_block_accumulator(numbers.op, numbers.type, [&]<class A>(A& accumulator) {
    const auto& both = sums.as<swept<typename A::carry>>();
    const auto& chosen = total ? both.total : both.offset;
    if (chosen.failure) chosen.failure->raise();
    if (accumulator.show(*chosen.carry, value)) return;
    misfit(errc::result_overflow, numbers.op, numbers.type,
           total ? -1 : static_cast<std::int64_t>(chosen.count))
        .raise();
  });
}

}  // namespace distscan::detail
