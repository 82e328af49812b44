// Whole scans and single steps with the built-in arithmetic.
#include "distscan/detail/numeric.hpp"

#include "arithmetic/choose.hpp"
#include "distscan/scan.hpp"
#include "scan/block_accumulator.hpp"
#include "scan/join_offsets.hpp"

namespace distscan::detail {
namespace {

template <class Work>
void with_plain_accumulator(const numeric_block& block, Work work) {
  with_arithmetic<kernels::exact_sum>(block.op, block.out.type, [&](auto arithmetic) {
    block_accumulator accumulator(arithmetic, block.op, block.out.type);
    work(accumulator);
  });
}

template <class Work>
void with_accumulator(const numeric_block& block, Work work) {
  const auto with_segments = [&](auto& accumulator) {
    if (!block.is_segmented) return work(accumulator);
    segmented restarting(accumulator);
    work(restarting);
  };
  if (!block.columns) return with_plain_accumulator(block, with_segments);
  with_arithmetic<kernels::compact_sum>(block.op, block.out.type, [&](auto arithmetic) {
    block_accumulator accumulator(column_accumulator(arithmetic, *block.columns), block.op,
                                  block.out.type);
    with_segments(accumulator);
  });
}

// Writes a carry's value, or those of all its columns, and returns whether they fit.
template <class A>
bool round(const A& accumulator, const typename A::carry& sum, dtype output, void* out) {
  if constexpr (requires { accumulator.inner.identity(); }) {
    return round(accumulator.inner, sum.value, output, out);
  } else if constexpr (has_columns<A>) {
    const auto single = accumulator.single();
    auto* next = static_cast<std::byte*>(out);
    return std::all_of(sum.begin(), sum.end(), [&](const auto& column) {
      return single.show(column.carry, std::exchange(next, next + size_of(output)));
    });
  } else {
    return accumulator.show(sum, out);
  }
}

// Every rank has the same total, so all throw or none. The last rank is the one named.
template <class A>
void write_total(const A& accumulator, const envelope<typename A::carry>& total,
                 const numeric_block& block, void* out, int last_rank = -1) {
  if (total.failure) total.failure->raise();
  if (round(accumulator, *total.carry, block.out.type, out)) return;
  misfit(errc::result_overflow, block.op, block.out.type, -1, last_rank).raise();
}

// Groups that are new in this round start from init.
template <class A>
void add_new_groups(const A& accumulator, typename A::carry& sum, const numeric_block& block) {
  if constexpr (has_columns<A>)
    sum.resize(accumulator.count(), {accumulator.single().seed(block.init)});
}

template <class A>
void close_offsets(const tree& ranks, const A& accumulator, const numeric_block& block,
                   const swept<typename A::carry>& sums) {
  if constexpr (requires { accumulator.write_last_entry(block, *sums.offset.carry); } &&
                !has_columns<A>) {
    if (block.count == 0) accumulator.write_last_entry(block, *sums.offset.carry);
    if (!is_regrouped(block.op, block.out.type)) return;
    any_value first;
    any_value last;
    accumulator.show(block.reverse ? *sums.offset.carry : *sums.total.carry, &last);
    join_offsets(ranks, block.count > 0 ? block.out.read(0, 1, &first) : nullptr, &last,
                 size_of(block.out.type));
    block.out.write(block.count, 1, &last);
  }
}

}  // namespace

void scan_numbers(const tree& ranks, numeric_block& block, void* total, stream_state* rounds) {
  with_accumulator(block, [&]<class A>(A& accumulator) {
    auto* resumed = rounds != nullptr ? rounds->begin_round<typename A::carry>(block) : nullptr;
    if (resumed != nullptr) add_new_groups(accumulator, *resumed->carry, block);
    auto sums = resumed != nullptr
                    ? three_steps(ranks, accumulator, block, *resumed)
                    : three_steps(ranks, accumulator, block, seed(accumulator, block.init));
    if (block.is_closed) close_offsets(ranks, accumulator, block, sums);
    if (total != nullptr) write_total(accumulator, sums.total, block, total, ranks.last_rank());
    if (rounds != nullptr) rounds->end_round(std::move(sums.total));
  });
}

void total_of_rounds(const numeric_block& block, stream_state& rounds, void* total) {
  with_accumulator(block, [&]<class A>(A& accumulator) {
    const auto* sum = rounds.last_total<typename A::carry>();
    write_total(accumulator, sum != nullptr ? *sum : seed(accumulator, block.init), block, total);
  });
}

std::any local_scan_numbers(const numeric_block& block) {
  std::any block_total;
  with_plain_accumulator(block,
                         [&](auto& accumulator) { block_total = local_scan(accumulator, block); });
  return block_total;
}

std::any sweep_numbers(const tree& ranks, const numeric_block& block, const std::any& block_total) {
  std::any sums;
  with_plain_accumulator(block, [&]<class A>(A& accumulator) {
    const auto& own = std::any_cast<const envelope<typename A::carry>&>(block_total);
    sums = ranks.sweep(accumulator, own, seed(accumulator, block.init));
  });
  return sums;
}

void add_offset_numbers(const tree& ranks, const numeric_block& block, const std::any& sums) {
  with_plain_accumulator(block, [&]<class A>(A& accumulator) {
    const auto& carries = std::any_cast<const swept<typename A::carry>&>(sums);
    const bool proven = proven_safe(accumulator, carries.total);
    conclude(ranks, add_offset(accumulator, block, carries, proven), proven);
  });
}

void round_swept(const numeric_block& block, const std::any& sums, void* offset, void* total) {
  with_plain_accumulator(block, [&]<class A>(A& accumulator) {
    const auto& carries = std::any_cast<const swept<typename A::carry>&>(sums);
    if (total != nullptr) write_total(accumulator, carries.total, block, total);
    if (offset != nullptr && !accumulator.show(*carries.offset.carry, offset)) {
      const auto index = static_cast<std::int64_t>(carries.offset.count);
      misfit(errc::result_overflow, block.op, block.out.type, index).raise();
    }
  });
}

}  // namespace distscan::detail
