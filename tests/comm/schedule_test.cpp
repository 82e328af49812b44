// The schedule on its own, with no MPI. Joining runs of positions is the operator: it does not
// commute, and fails unless its operands are neighbours in the right order.
#include "distscan/detail/comm/schedule.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace {

using distscan::detail::family;
using distscan::detail::schedule;

struct run {
  int first;
  int end;
  bool operator==(const run&) const = default;
};

run join(run earlier, run later) {
  EXPECT_EQ(earlier.end, later.first);
  return {earlier.first, later.end};
}

// Replaces the subtotals of the `active` positions with their offsets.
void sweep(schedule plan, std::int64_t stride, const std::vector<int>& active,
           std::vector<run>& held) {
  const std::vector<run> subtotals = held;
  std::vector<family> families;
  std::vector<int> parents;
  for (const int position : active) {
    plan.position = position;
    const family own = plan.family_at(stride);
    ASSERT_EQ(own.member(own.own), position);
    ASSERT_LE(own.size, own.is_top ? plan.top : plan.radix);
    plan.position = own.last;
    ASSERT_EQ(plan.family_at(stride).first, own.first);
    if (!own.is_parent()) continue;
    families.push_back(own);
    parents.push_back(position);
    for (int i = own.size - 1; i-- > 0;)
      held[position] = join(subtotals[own.member(i)], held[position]);
  }
  if (families[0].is_top) {
    ASSERT_EQ(parents.size(), 1U);
    ASSERT_EQ(held[parents[0]], (run{0, plan.size}));
    held[parents[0]] = {0, 0};
  } else {
    sweep(plan, stride * plan.radix, parents, held);
  }
  for (const family& siblings : families) {
    run offset = held[siblings.last];
    for (int i = 0; i < siblings.size; ++i) {
      held[siblings.member(i)] = offset;
      offset = join(offset, subtotals[siblings.member(i)]);
    }
  }
}

TEST(Schedule, GivesEveryPositionAllThatCameBeforeIt) {
  for (const auto& [radix, top] : {std::pair{2, 1}, {2, 2}, {3, 6}, {8, 1}, {8, 16}, {64, 128}}) {
    for (int size = 1; size <= 1100; ++size) {
      std::vector<int> everyone;
      std::vector<run> held;
      for (int i = 0; i < size; ++i) everyone.push_back(i), held.push_back({i, i + 1});
      sweep({0, size, radix, top}, 1, everyone, held);
      for (int i = 0; i < size; ++i)
        ASSERT_EQ(held[i], (run{0, i})) << size << " at radix " << radix;
    }
  }
}

TEST(Schedule, HoldsForTheLargestCommunicator) {
  const int size = std::numeric_limits<int>::max();
  const family top = schedule{size - 1, size, 2, 1}.family_at(std::int64_t{1} << 31);
  EXPECT_TRUE(top.is_top);
  EXPECT_EQ(top.member(0), size - 1);
}

}  // namespace
