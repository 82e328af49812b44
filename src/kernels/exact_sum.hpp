// The exact sum of any number of doubles: the carry of a correctly rounded scan.
#pragma once

#include <cmath>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

#include "distscan/detail/comm/wire.hpp"
#include "kernels/pairs.hpp"
#include "kernels/wide_sum.hpp"

namespace distscan::kernels {

/// One element of a tile of floats or doubles.
struct exact_input {
  double value;
  residue lost{};

  static exact_input at(const tile& run, std::size_t i) {
    if (run.in_type == dtype::float32) return {load<float>(run.in, i)};
    return {load<double>(run.in, i), run.residues != nullptr ? run.residues[i] : residue{}};
  }
};

/// Like std::optional<wide_sum>, but the size of a pointer.
class boxed_wide_sum {
 public:
  boxed_wide_sum() = default;
  boxed_wide_sum(boxed_wide_sum&&) noexcept = default;
  boxed_wide_sum(const boxed_wide_sum& other)
      : box_(other ? std::make_unique<wide_sum>(*other) : nullptr) {}
  boxed_wide_sum& operator=(boxed_wide_sum other) noexcept {
    box_.swap(other.box_);
    return *this;
  }

  void emplace() { box_ = std::make_unique<wide_sum>(); }
  void reset() { box_.reset(); }
  explicit operator bool() const { return box_ != nullptr; }
  wide_sum& operator*() const { return *box_; }
  wide_sum* operator->() const { return box_.get(); }

 private:
  std::unique_ptr<wide_sum> box_;
};

/// Two doubles while they are enough, and a `wide_sum` from then on. Once an input is not finite,
/// `high_` alone holds the result.
template <class Spill>
class basic_exact_sum {
 public:
  // Not `= default`, which would zero the room for the spill in every `exact_sum{}`.
  basic_exact_sum() {}

  [[gnu::always_inline]] void add(double x) {
    if (spill_ && std::isfinite(x)) return spill_->add(x);
    if (!spill_) {
      const auto [high, error] = two_sum(high_, x);
      const auto [low, lost] = two_sum(low_, error);
      if (lost == 0) [[likely]] {  // it is NaN after an overflow, or if anything is not finite
        high_ = high;
        low_ = low;
        return;
      }
    }
    add_unusual(x);
  }

  [[gnu::always_inline]] void add(const exact_input& next) {
    add(next.value);
    for (const double part : next.lost) {
      if (part != 0) [[unlikely]]
        add(part);
    }
  }

  void add(const basic_exact_sum& other) {
    if (other.spill_) {
      if (is_finite()) spilled().add(*other.spill_);
    } else {
      add(other.high_);
      add(other.low_);
    }
  }

  bool is_finite() const { return std::isfinite(high_); }

  /// Null while two doubles are enough.
  const wide_sum* wide() const { return spill_ ? &*spill_ : nullptr; }

  /// Nearest-even. An exact zero is +0, since the pair starts as +0 and nothing can make it -0.
  [[gnu::always_inline]] double to_double() const {
    return spill_ ? wide_sum::round<double>(spill_->leading()) : high_ + low_;
  }

  [[gnu::always_inline]] float to_float() const {
    return spill_ ? wide_sum::round<float>(spill_->leading()) : sum_to_float(high_, low_);
  }

  /// Writes element `index` of an array of floats or doubles.
  [[gnu::always_inline]] void round_to(dtype type, void* array, std::size_t index) const {
    type == dtype::float64 ? store(to_double(), array, index) : store(to_float(), array, index);
  }

  /// One tag byte, then one or two doubles, or the nonzero digits.
  void pack(detail::writer& message) const {
    message.put<std::uint8_t>(spill_ ? 0 : low_ == 0 ? 1 : 2);
    if (spill_) {
      message.put(spill_->nonzero);
      for (const std::int64_t digit : spill_->digits) {
        if (digit != 0) message.put(digit);
      }
    } else {
      message.put(high_);
      if (low_ != 0) message.put(low_);
    }
  }

  static basic_exact_sum unpack(detail::reader& message) {
    basic_exact_sum sum;
    const auto doubles = message.get<std::uint8_t>();
    if (doubles > 0) sum.high_ = message.get<double>();
    if (doubles > 1) sum.low_ = message.get<double>();
    if (doubles == 0) {
      wide_sum& wide = sum.spilled();
      wide.nonzero = message.get<std::uint64_t>();
      if (wide.nonzero >> wide_sum::digit_count != 0) detail::reader::reject();
      for (std::uint64_t left = wide.nonzero; left != 0; left &= left - 1) {
        wide.digits[std::countr_zero(left)] = message.get<std::int64_t>();
      }
    }
    return sum;
  }

 private:
  [[gnu::noinline]] void add_unusual(double x) {
    if (std::isfinite(x) && is_finite()) return spilled().add(x);
    high_ = (is_finite() ? 0 : high_) + (std::isfinite(x) ? 0 : x);
    if (std::isnan(high_)) high_ = std::numeric_limits<double>::quiet_NaN();
    low_ = 0;
    spill_.reset();
  }

  wide_sum& spilled() {
    if (!spill_) [[unlikely]] {
      spill_.emplace();
      spill_->add(std::exchange(high_, 0));
      spill_->add(std::exchange(low_, 0));
    }
    return *spill_;
  }

  double high_ = 0;
  double low_ = 0;
  Spill spill_;
};

/// Never allocates.
using exact_sum = basic_exact_sum<std::optional<wide_sum>>;

/// Three words, for when there are many.
using compact_sum = basic_exact_sum<boxed_wide_sum>;

}  // namespace distscan::kernels
