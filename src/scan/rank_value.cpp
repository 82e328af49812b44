// `prefix` with the built-in arithmetic: the three steps on a block of one element.
#include "distscan/detail/driver.hpp"
#include "scan/block_accumulator.hpp"
#include "scan/forms.hpp"

namespace distscan::detail {
namespace {

/// A `prefix` is all latency, so this does without tiles.
template <class Arithmetic>
struct value_accumulator : block_accumulator<Arithmetic> {
  using carry = Arithmetic::carry;

  value_accumulator(const Arithmetic& arithmetic, const block_view& block, int own_rank)
      : block_accumulator<Arithmetic>(arithmetic, block.op, block.out.type), rank(own_rank) {}

  carry local_scan(const block_view& block, bool& /*doubtful*/) const {
    carry sum = this->identity();
    if (!this->push_one(sum, block.in))
      throw misfit(errc::input_overflow, block.op, block.out.type, rank);
    return sum;
  }

  void add_offset(const block_view& block, const carry& offset, bool /*proven*/) const {
    any_value value;
    const bool is_direct = block.out.data != nullptr;
    if (!this->show(offset, is_direct ? block.out.data : &value))
      throw misfit(errc::result_overflow, block.op, block.out.type, 0);
    if (!is_direct) block.out.write(0, 1, &value);
  }

  void scan_from() = delete;

  int rank;
};

}  // namespace

void scan_rank_value(const tree& ranks, operation op, const scan_buffers& buffers) {
  const block_view block({number_arithmetic{op, buffers.out.type}, shapes::rank_value{}}, buffers,
                         ranks.is_reversed());
  with_arithmetic<kernels::exact_sum>(block.op, block.out.type, [&]<class A>(A arithmetic) {
    value_accumulator<A> accumulator(arithmetic, block, ranks.rank());
    // Without `init` the start is left empty, which shortens the messages.
    const auto& init = block.buffers.init;
    const auto sums = three_steps(ranks, accumulator, block,
                                  init ? seed(accumulator, init) : envelope<typename A::carry>());
    if (!sums.offset.carry) accumulator.add_offset(block, accumulator.identity(), true);
    any_value unwanted;
    const auto& total = block.buffers.total;
    if (accumulator.show(*sums.total.carry, total ? total.data : &unwanted)) return;
    misfit(errc::result_overflow, block.op, block.out.type, -1, ranks.last_rank()).raise();
  });
}

}  // namespace distscan::detail
