// The door to the built-in arithmetic, which is compiled once, inside the library.
#pragma once

#include "distscan/detail/block.hpp"
#include "distscan/detail/driver.hpp"
#include "distscan/detail/footprint.hpp"
#include "distscan/operators.hpp"

namespace distscan::detail {

/// A block of numbers, and the operator to scan it with.
struct numeric_block : block_shape {
  operation op = operation::plus;
  sequence in;
  sequence out;
  sequence init;  // none for the identity
  bool is_segmented = false;
  bool is_closed = false;  // `out` has one more entry, which is the next rank's first
  bool may_widen = true;   // a kernel may be given input that is narrower than its output

  // As in `dynamic_stream`, where `columns` is the length of a row or the number of groups.
  std::optional<std::size_t> columns;
  const std::uint32_t* groups = nullptr;
  bool skip_nan = false;
  const void* missing = nullptr;
  const std::uint8_t* skipped = nullptr;

  bool skips() const { return skip_nan || missing != nullptr || skipped != nullptr; }
};

/// A copy of one number of any type, or of none.
class any_number {
 public:
  explicit any_number(const sequence& value) : type_(value.type), present_(value) {
    if (present_) std::memmove(bytes_.data(), value.read(0, 1, &bytes_), size_of(type_));
  }

  sequence view() const { return sequence::at(present_ ? bytes_.data() : nullptr, type_); }

 private:
  any_value bytes_{};
  dtype type_;
  bool present_;
};

inline sequence init_of(const any_number& init) { return init.view(); }

template <class Init>
sequence init_of(const Init& init) {
  if constexpr (number<Init>) {
    return sequence::at(&init, dtype_of<Init>);
  } else {
    return {};
  }
}

/// An empty block that only names the output type and the operator.
template <class T, class Op>
numeric_block arithmetic_of() {
  numeric_block block;
  block.op = *operation_of<Op>;
  block.in.type = block.out.type = dtype_of<T>;
  return block;
}

/// The whole scan. `total` and `rounds` may be null.
DISTSCAN_EXPORT void scan_numbers(const tree& ranks, numeric_block& block, void* total,
                                  stream_state* rounds = nullptr);

/// A stream's total so far. Only the types, operator, init and columns of `block` matter.
DISTSCAN_EXPORT void total_of_rounds(const numeric_block& block, stream_state& rounds, void* total);

/// The steps one at a time. Step 1 returns an `envelope` and step 2 a `swept`.
DISTSCAN_EXPORT std::any local_scan_numbers(const numeric_block& block);
DISTSCAN_EXPORT std::any sweep_numbers(const tree& ranks, const numeric_block& block,
                                       const std::any& block_total);
DISTSCAN_EXPORT void add_offset_numbers(const tree& ranks, const numeric_block& block,
                                        const std::any& sums);
DISTSCAN_EXPORT void round_swept(const numeric_block& block, const std::any& sums, void* offset,
                                 void* total);

/// `prefix`. `offset` and `total` have the type `output`, which `value` fits.
DISTSCAN_EXPORT void prefix_number(const tree& ranks, operation op, const sequence& value,
                                   const sequence& init, dtype output, void* offset, void* total);

/// `prefix_each`, with `block.out` as the offsets. `totals` may be absent. `block.init` is one
/// value for all columns, or one for each.
DISTSCAN_EXPORT void prefix_each_numbers(const tree& ranks, const numeric_block& block,
                                         const sequence& totals, bool init_per_column);

}  // namespace distscan::detail
