// Arrays of numbers: the choice of accumulator, and what comes before and after the three steps.
#include "distscan/detail/driver.hpp"
#include "distscan/detail/segmented.hpp"
#include "scan/block_accumulator.hpp"
#include "scan/forms.hpp"
#include "scan/join_offsets.hpp"

namespace distscan::detail {
namespace {

template <class Work>
void with_accumulator(const block_view& block, Work work) {
  const auto with_segments = [&](auto& accumulator) {
    if (!block.is_segmented) return work(accumulator);
    segmented restarting(accumulator);
    work(restarting);
  };
  if (!block.has_columns) return with_block_accumulator(block.op, block.out.type, with_segments);
  with_arithmetic<kernels::compact_sum>(block.op, block.out.type, [&](auto arithmetic) {
    block_accumulator accumulator(group_accumulator(arithmetic, block.extent), block.op,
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
                 const block_view& block, int last_rank = -1) {
  const elements& wanted = block.buffers.total;
  if (!wanted && (block.streamed || block.has_columns)) return;
  if (total.failure) total.failure->raise();
  any_value unwanted;
  if (round(accumulator, *total.carry, block.out.type, wanted ? wanted.data : &unwanted)) return;
  misfit(errc::result_overflow, block.op, block.out.type, -1, last_rank).raise();
}

// Groups that are new in this round start from init.
template <class A>
void add_new_groups(const A& accumulator, envelope<typename A::carry>& total,
                    const block_view& block) {
  if constexpr (has_columns<A>) {
    if (total.failure || total.carry->size() == block.extent) return;
    attempt(total.failure, [&] {
      total.carry->resize(block.extent, {accumulator.single().seed(block.buffers.init)});
    });
  }
}

// Writes the extra entry of `offsets` where step 3 has not, or not with the next rank's bits.
template <class A>
void close_offsets(const tree& ranks, const A& accumulator, const block_view& block,
                   const swept<typename A::carry>& sums) {
  if constexpr (requires { accumulator.write_last_entry(block, *sums.offset.carry); } &&
                !has_columns<A>) {
    const bool joins = is_regrouped(block.op, block.out.type);
    any_value room, last;
    const void* first = nullptr;
    outcome failure;
    attempt(failure, [&] {
      if (block.count == 0) accumulator.write_last_entry(block, *sums.offset.carry);
      if (block.count > 0 && joins) first = block.out.read(0, 1, &room);
    });
    if (!joins) return failure ? ranks.raise(*failure) : void();
    accumulator.show(block.reverse ? *sums.offset.carry : *sums.total.carry, &last);
    join_offsets(ranks, first, &last, size_of(block.out.type), failure);
    block.out.write(block.count, 1, &last);
  }
}

}  // namespace

void scan_array(const tree& ranks, const block_view& block, scan_state* state) {
  with_accumulator(block, [&]<class A>(A& accumulator) {
    const auto make_start = [&] { return seed(accumulator, block.buffers.init); };
    auto* resumed =
        state != nullptr ? &resume<typename A::carry>(ranks, *state, make_start) : nullptr;
    if (resumed != nullptr) add_new_groups(accumulator, *resumed, block);
    auto sums = resumed != nullptr ? three_steps(ranks, accumulator, block, *resumed)
                                   : three_steps(ranks, accumulator, block, make_start());
    if (block.is_closed) close_offsets(ranks, accumulator, block, sums);
    write_total(accumulator, sums.total, block, ranks.last_rank());
    if (state != nullptr) end_round(*state, std::move(sums.total));
  });
}

void reduce_array(const tree& ranks, const block_view& block) {
  with_block_accumulator(block.op, block.out.type, [&](auto& accumulator) {
    const auto sums = two_steps(ranks, accumulator, block, seed(accumulator, block.buffers.init));
    if (sums.total.doubtful) {
      outcome failure;
      attempt(failure, [&] { accumulator.check_inputs(block); });
      locate(failure, block, sums.offset.count, sums.total.count);
      ranks.agree(failure);
    }
    write_total(accumulator, sums.total, block, ranks.last_rank());
  });
}

void write_stream_total(const block_view& block, const scan_state& state) {
  with_accumulator(block, [&]<class A>(A& accumulator) {
    const auto* kept = static_cast<const envelope<typename A::carry>*>(state.total.get());
    auto total = kept != nullptr ? *kept : seed(accumulator, block.buffers.init);
    add_new_groups(accumulator, total, block);
    write_total(accumulator, total, block);
  });
}

}  // namespace distscan::detail
