// The accumulator for blocks of numbers: an arithmetic, fed by the tile driver.
#pragma once

#include "core/arithmetic/lanes.hpp"
#include "core/tiler.hpp"
#include "kernels/convert.hpp"
#include "kernels/shuffle.hpp"

namespace distscan::detail {

/// Step 1 only sums the block, and step 3 scans it from the offset. That saves writing the output
/// twice, and a result can be rounded or checked only once its offset is known.
template <class Arithmetic>
class tiled : public Arithmetic {
 public:
  using carry = typename Arithmetic::carry;

  tiled(Arithmetic arithmetic, operation op, dtype output)
      : Arithmetic(std::move(arithmetic)), op_(op), output_(output) {}

  carry seed(const sequence& init) const {
    carry start = this->identity();
    if (!init) return start;
    if constexpr (has_lanes<Arithmetic>) {
      std::fill(start.begin(), start.end(), typename carry::value_type{single().seed(init)});
    } else if (!push_one(start, init)) {
      throw misfit(errc::init_overflow, op_, output_);
    }
    return start;
  }

  /// Adds one number, and returns whether it fits the output type.
  bool push_one(carry& sum, const sequence& value) const {
    constexpr bool may_widen = std::is_same_v<Arithmetic, checked>;
    if (is_ready(value, op_, output_, may_widen)) {
      this->push(sum, this->read({value.element(0), nullptr, 1, value.type}, 0));
      return true;
    }
    numeric_block one;
    one.count = 1;
    one.op = op_;
    one.in = value;
    one.out.type = output_;
    one.may_widen = may_widen;
    tiler tiles(one);
    this->push(sum, this->read(tiles.read(0), 0));
    return tiles.first_misfit() == 1;
  }

  carry local_scan(const numeric_block& block, bool& doubtful) {
    if (method_of(op_, output_) == method::exact && !has_lanes<Arithmetic> && block.count > 1024) {
      notes_.resize(block.count / 1024 + 2);
    }
    doubtful = block.is_closed && is_regrouped(op_, output_);  // `stitch` needs every rank
    carry sum = reduce(block, 0, doubtful);
    if constexpr (std::is_same_v<Arithmetic, checked>) block_total_ = int128{sum.total};
    return sum;
  }

  /// An input that does not fit is left for step 3, since a result before it may not fit either.
  carry reduce(const numeric_block& block, std::size_t skip, bool& doubtful) const {
    carry sum = this->identity();
    tiler tiles(block);
    for (std::size_t first = skip, index = 0; first < block.count; ++index) {
      tile run = tiles.read(first);
      run.note = note(index);
      doubtful |= tiles.first_misfit() < run.count;
      Arithmetic::reduce(run, sum);
      first += run.count;
    }
    return sum;
  }

  void add_offset(const numeric_block& block, carry offset, bool proven) const {
    if constexpr (std::is_same_v<Arithmetic, checked>) {
      if (proven && block.reverse && !block.is_closed && block_total_) {
        return count_down(block, offset.total + *block_total_);
      }
    }
    scan_from(block, offset, nullptr, proven);
  }

  void scan_from(const numeric_block& block, carry& running, const carry* restart,
                 bool proven = false) const {
    if (block.is_closed && block.reverse) write_last_entry(block, running);
    tiler tiles(block);
    for (std::size_t first = 0, index = 0; first < block.count; ++index) {
      tile run = tiles.open(first);
      run.note = note(index);
      const std::size_t length = std::exchange(run.count, tiles.first_misfit());
      const std::size_t done = this->scan(run, running, restart, proven);
      if (done < length) {
        const errc code = done < run.count ? errc::result_overflow : errc::input_overflow;
        throw misfit(code, op_, output_, static_cast<std::int64_t>(first + done));
      }
      tiles.close(run, first);
      first += length;
    }
    if (tiles.is_streaming()) kernels::flush_streaming_stores();
    if (block.is_closed && !block.reverse) write_last_entry(block, running);
  }

  /// The extra entry of `offsets`. If it does not fit, neither does another rank's or the total.
  void write_last_entry(const numeric_block& block, const carry& sum) const {
    if constexpr (!has_lanes<Arithmetic>) {
      any_value value;
      show(sum, &value);
      block.out.write(block.count, 1, &value);
    }
  }

  /// Writes one value of the output type, and returns whether it fits.
  bool show(const carry& sum, void* value) const
    requires(!has_lanes<Arithmetic>)
  {
    auto* out = static_cast<std::byte*>(value);
    if (stored_type(output_) == output_) return this->put(sum, out, 0);
    any_value stored;
    const bool fits = this->put(sum, stored.data(), 0);
    kernels::convert({stored.data(), out, 1, stored_type(output_), output_});
    return fits;
  }

  /// The accumulator of one lane.
  auto single() const
    requires has_lanes<Arithmetic>
  {
    return detail::tiled(this->inner(), op_, output_);
  }

 private:
  // A reverse integer sum is also a forward run of subtractions from its last value. That spares
  // reversing each tile twice, which would cost more than the scan.
  void count_down(numeric_block block, int128 last) const {
    block.reverse = false;
    block.exclusive = !block.exclusive;
    any_value running;
    this->put({last, 0}, running.data(), 0);
    tiler tiles(block);
    for (std::size_t first = 0; first < block.count;) {
      const tile run = tiles.open(first);
      kernels::scan_down(run, &running);
      tiles.close(run, first);
      first += run.count;
    }
    if (tiles.is_streaming()) kernels::flush_streaming_stores();
  }

  kernels::extent* note(std::size_t tile_index) const {
    return tile_index < notes_.size() ? &notes_[tile_index] : nullptr;
  }

  mutable std::vector<kernels::extent> notes_;  // step 3 meets the same tiles as step 1
  std::optional<int128> block_total_;           // of a checked sum, after step 1
  operation op_;
  dtype output_;
};

}  // namespace distscan::detail
