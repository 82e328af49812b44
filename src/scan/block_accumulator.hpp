// The accumulator for blocks of numbers: an arithmetic, fed with tiles.
#pragma once

#include "arithmetic/choose.hpp"
#include "kernels/convert.hpp"
#include "scan/group_accumulator.hpp"
#include "scan/tile_cutter.hpp"

namespace distscan::detail {

/// Step 1 only sums the block, and step 3 scans it from the offset. That saves writing the output
/// twice, and a result can be rounded or checked only once its offset is known.
template <class Arithmetic>
class block_accumulator : public Arithmetic {
 public:
  using carry = Arithmetic::carry;

  block_accumulator(Arithmetic arithmetic, operation op, dtype output)
      : Arithmetic(std::move(arithmetic)), op_(op), output_(output) {}

  carry seed(const elements& init) const {
    carry start = this->identity();
    if (!init) return start;
    if constexpr (has_columns<Arithmetic>) {
      std::fill(start.begin(), start.end(), typename carry::value_type{single().seed(init)});
    } else if (!push_one(start, init)) {
      throw misfit(errc::init_overflow, op_, output_);
    }
    return start;
  }

  /// Adds one number, and returns whether it fits the output type.
  bool push_one(carry& sum, const elements& value) const {
    bool fits = false;
    const auto push = [&](const tile& run, const tile_place& place) {
      this->push(sum, this->read(run, 0));
      fits = place.fitting == 1;
    };
    read_number(value, op_, output_, std::is_same_v<Arithmetic, checked>, push);
    return fits;
  }

  bool may_fail(const block_view& block) const {
    return arithmetic_for(op_, output_) == arithmetic_kind::checked ||
           !is_ready(block.in, op_, output_, block.may_widen);
  }

  /// Makes room for step 1's notes on so many blocks like this one.
  void keep_notes(const block_view& block, std::size_t count) {
    if (notes_per_tile == 0 || block.count < 256) return;
    notes_per_block_ = notes_per_tile * tile_cutter(block, access::read).most_tiles();
    notes_.assign(count * notes_per_block_, {});
  }

  /// Chooses one of those blocks.
  void turn_to(std::size_t block) { block_ = block; }

  carry local_scan(const block_view& block, bool& doubtful) {
    keep_notes(block, 1);
    doubtful = block.is_closed && is_regrouped(op_, output_);  // `join_offsets` needs every rank
    return reduce(block, 0, doubtful);
  }

  /// An input that does not fit is left for step 3, since a result before it may not fit either.
  carry reduce(const block_view& block, std::size_t skip, bool& doubtful) {
    if (block.is_segmented && block.count - skip > kernels::largest_tile) keep_notes(block, 1);
    carry sum = this->identity();
    const auto add_tile = [&](tile& run, const tile_place& place) {
      run.note = note(place);
      doubtful |= place.fitting < run.count;
      Arithmetic::reduce(run, sum);
    };
    for_each_tile(block, access::read, add_tile, skip);
    return sum;
  }

  /// For a call that has no step 3. Throws at the first input that does not fit.
  void check_inputs(const block_view& block) const {
    tile_cutter(block, access::read).for_each([&](const tile& run, const tile_place& place) {
      if (place.fitting == run.count) return;
      throw misfit(errc::input_overflow, op_, output_,
                   static_cast<std::int64_t>(place.first + place.fitting));
    });
  }

  void add_offset(const block_view& block, carry offset, bool proven) {
    scan_from(block, offset, nullptr, proven);
  }

  void scan_from(const block_view& block, carry& running, const carry* restart,
                 bool proven = false) {
    if (block.is_closed && block.reverse) write_last_entry(block, running);
    for_each_tile(block, access::read_write, [&](tile& run, const tile_place& place) {
      run.note = note(place);
      const std::size_t done = this->scan(
          place.fitting == run.count ? run : run.slice(0, place.fitting), running, restart, proven);
      if (done == run.count) return;
      const errc code = done < place.fitting ? errc::result_overflow : errc::input_overflow;
      throw misfit(code, op_, output_, static_cast<std::int64_t>(place.first + done));
    });
    if (block.is_closed && !block.reverse) write_last_entry(block, running);
  }

  /// The extra entry of `offsets`. If it does not fit, neither does another rank's or the total.
  void write_last_entry(const block_view& block, const carry& sum) const {
    if constexpr (!has_columns<Arithmetic>) {
      any_value value;
      show(sum, &value);
      block.out.write(block.count, 1, &value);
    }
  }

  /// Writes one value of the output type, and returns whether it fits.
  bool show(const carry& sum, void* value) const
    requires(!has_columns<Arithmetic>)
  {
    auto* out = static_cast<std::byte*>(value);
    if (stored_type(output_) == output_) return this->put(sum, out, 0);
    any_value stored;
    const bool fits = this->put(sum, stored.data(), 0);
    kernels::convert({stored.data(), out, 1, stored_type(output_), output_});
    return fits;
  }

  /// The accumulator of one column.
  auto single() const
    requires has_columns<Arithmetic>
  {
    return detail::block_accumulator(this->inner(), op_, output_);
  }

 private:
  // An arithmetic may have step 1 leave notes for step 3, which meets the same tiles.
  static constexpr std::size_t notes_per_tile = [] {
    if constexpr (requires { Arithmetic::notes_per_tile; }) return Arithmetic::notes_per_tile;
    return std::size_t{0};
  }();

  kernels::tile_note* note(const tile_place& place) {
    if (notes_.empty() || place.number == SIZE_MAX) return nullptr;
    return &notes_[block_ * notes_per_block_ + place.number * notes_per_tile];
  }

  std::vector<kernels::tile_note> notes_;
  std::size_t notes_per_block_ = 0, block_ = 0;
  operation op_;
  dtype output_;
};

/// Calls `work` with the accumulator of a single scan.
template <class Work>
void with_block_accumulator(operation op, dtype output, Work work) {
  with_arithmetic<kernels::exact_sum>(op, output, [&](auto arithmetic) {
    block_accumulator accumulator(arithmetic, op, output);
    work(accumulator);
  });
}

}  // namespace distscan::detail
