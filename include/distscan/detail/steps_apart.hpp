// The steps one at a time. Between them the caller holds carries of a type that it need not know.
#pragma once

#include "distscan/detail/driver.hpp"

namespace distscan::detail {

/// An `envelope` after step 1 and a `swept` after step 2, or else the reason why there is none.
struct held_carries {
  std::shared_ptr<const void> carries;
  outcome failure;

  template <class Held>
  const Held& as() const {
    return *static_cast<const Held*>(carries.get());
  }
};

template <accumulator A, class Block>
held_carries hold_local_scan(const scan_spec& spec, A& arithmetic, const Block& block) {
  held_carries held{nullptr, validate(spec, block.buffers, nullptr, false)};
  attempt(held.failure, [&] {
    held.carries = std::make_shared<envelope<typename A::carry>>(local_scan(arithmetic, block));
  });
  return held;
}

template <accumulator A, class Init>
held_carries hold_sweep(const tree& ranks, A& arithmetic, const held_carries& own, const Init& init,
                        outcome failure = {}) {
  std::shared_ptr<swept<typename A::carry>> sums;
  failure.keep_first(own.failure);
  attempt(failure, [&] { sums = std::make_shared<swept<typename A::carry>>(); });
  begin_call(ranks, failure);
  sweep(ranks, arithmetic, own.as<envelope<typename A::carry>>(), seed(arithmetic, init), *sums);
  return {std::move(sums), {}};
}

template <accumulator A, class Block>
void add_held_offset(const tree& ranks, const scan_spec& spec, A& arithmetic, const Block& block,
                     const held_carries& sums) {
  add_offset(ranks, arithmetic, block, sums.as<swept<typename A::carry>>(),
             validate(spec, block.buffers, nullptr, false));
}

}  // namespace distscan::detail
