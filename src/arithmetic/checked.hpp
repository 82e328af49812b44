// Integer sums and products that are right or an error.
#pragma once

#include <algorithm>
#include <limits>

#include "arithmetic/types.hpp"
#include "arithmetic/walk.hpp"
#include "kernels/plain.hpp"
#include "kernels/wide_sum.hpp"

namespace distscan::detail {

using kernels::int128;

class checked {
 public:
  /// Three words. An int128 member would pad it to four.
  struct carry {
    carry(int128 sum, std::uint64_t bound) : reach(bound) { set_total(sum); }

    /// Exact, except that a product stops growing at 2^65.
    int128 total() const { return int128{high} << 64 | low; }
    void set_total(int128 sum) {
      low = static_cast<std::uint64_t>(sum);
      high = static_cast<std::int64_t>(sum >> 64);
    }

    std::uint64_t low = 0;
    std::int64_t high = 0;
    std::uint64_t reach;  // no shorter prefix of a sum has a greater magnitude; saturating
  };

  checked(operation op, dtype output)
      : is_sum_(op == operation::plus),
        stored_(stored_type(output)),
        is_wide_(size_of(output) == 8),
        highest_(~0ULL >> (64 - value_bits(output))),
        lowest_(is_signed_integer(output) ? static_cast<std::int64_t>(~highest_) : 0) {}

  carry identity() const { return {is_sum_ ? 0 : 1, 0}; }

  /// A saturated reach proves nothing, even for uint64.
  bool proven_safe(const carry& total) const { return is_sum_ && total.reach < highest_; }

  /// No prefix of the sum, and not the whole, has a greater magnitude, unless this is saturated.
  static std::uint64_t reach_of(const carry& sum) {
    return std::max(sum.reach, saturate(magnitude(sum.total())));
  }

  void combine(carry& earlier, const carry& later) const {
    const int128 further = std::max<int128>(later.reach, magnitude(later.total()));
    earlier.reach = std::max(earlier.reach, saturate(magnitude(earlier.total()) + further));
    push(earlier, later.total());
  }

  /// A negative total is sent complemented, so that small ones of both signs are short.
  static void pack(writer& message, const carry& sum) {
    const bool is_negative = sum.total() < 0;
    const int128 size = is_negative ? ~sum.total() : sum.total();
    message.put_compact(static_cast<std::uint64_t>(size));
    message.put_compact(static_cast<std::uint64_t>(size >> 64) << 1 | is_negative);
    message.put_compact(sum.reach);
  }

  static carry unpack(reader& message) {
    const std::uint64_t low = message.get_compact();
    const std::uint64_t high = message.get_compact();
    const int128 size = int128{high >> 1} << 64 | low;
    return {(high & 1) != 0 ? ~size : size, message.get_compact()};
  }

  static int128 read(const tile& run, std::size_t i) { return read_as(run.in_type, run.in, i); }

  void push(carry& sum, int128 input) const {
    sum.set_total(is_sum_ ? sum.total() + input : multiply(sum.total(), input));
  }

  bool put(const carry& sum, std::byte* out, std::size_t i) const {
    is_wide_ ? kernels::store(static_cast<std::uint64_t>(sum.total()), out, i)
             : kernels::store(static_cast<std::uint32_t>(sum.total()), out, i);
    return lowest_ <= sum.total() && sum.total() <= highest_;
  }

  /// The tile's reach is the sum of its magnitudes, or more, and so holds in either direction.
  void reduce(const tile& run, carry& sum) const {
    carry own = identity();
    int128 reach = 0;
    const auto by_vectors = [&](const tile& piece) {
      if (!is_sum_) return false;
      const auto [wrapped, bits] = kernels::summarize_integers(piece);
      const int128 bound = int128{piece.count} << bits;
      if (bound >> (is_wide_ ? 63 : 31) != 0) return false;  // the sum may have wrapped
      push(own, is_wide_ ? static_cast<std::int64_t>(wrapped) : static_cast<std::int32_t>(wrapped));
      reach += bound;
      return true;
    };
    fast_or_slow(run, by_vectors, [&](const tile& piece) {
      for (std::size_t i = 0; i < piece.count; ++i) {
        push(own, read(piece, i));
        if (is_sum_) reach += magnitude(read(piece, i));
      }
      return piece.count;
    });
    own.reach = saturate(reach);
    combine(sum, own);
  }

  /// Where no result can overflow, the wrapping kernel is exact.
  std::size_t scan(const tile& run, carry& running, const carry* restart, bool proven) const {
    const auto by_vectors = [&](const tile& piece) {
      if (!proven && !is_safe(piece, running, restart)) return false;
      std::array<std::byte, 8> sum;
      std::array<std::byte, 8> again;
      put(running, sum.data(), 0);
      if (restart != nullptr) put(*restart, again.data(), 0);
      kernels::vector_kernels(operation::plus, stored_).scan(piece, sum.data(), again.data());
      running.set_total(read_as(stored_, sum.data(), 0));
      return true;
    };
    const std::size_t done = fast_or_slow(
        run, by_vectors, [&](const tile& piece) { return walk(*this, piece, running, restart); });
    running.reach = reach_of(running);
    return done;
  }

 private:
  /// Offers `fast` the tile, and then ever smaller pieces of what it declines: its bounds grow with
  /// the length. The rest goes to `slow`, which returns how many elements it did, as this does.
  template <class Fast, class Slow>
  static std::size_t fast_or_slow(const tile& run, const Fast& fast, const Slow& slow) {
    constexpr std::size_t longest_slow_run = 1023;
    if (run.count >= kernels::shortest_vector_run && fast(run)) return run.count;
    if (run.count <= longest_slow_run) return slow(run);
    const std::size_t piece = (run.count + 511) / 512 * 64;  // an eighth, in whole batches
    for (std::size_t first = 0; first < run.count; first += piece) {
      const std::size_t length = std::min(piece, run.count - first);
      const std::size_t done = fast_or_slow(run.slice(first, length), fast, slow);
      if (done < length) return first + done;
    }
    return run.count;
  }

  static int128 magnitude(int128 value) { return value < 0 ? -value : value; }

  static std::uint64_t saturate(int128 value) {
    return static_cast<std::uint64_t>(
        std::min<int128>(value, std::numeric_limits<std::uint64_t>::max()));
  }

  static int128 read_as(dtype type, const std::byte* array, std::size_t i) {
    if (type == dtype::int64) return kernels::load<std::int64_t>(array, i);
    if (type == dtype::int32) return kernels::load<std::int32_t>(array, i);
    if (type == dtype::uint64) return kernels::load<std::uint64_t>(array, i);
    return kernels::load<std::uint32_t>(array, i);
  }

  // A product that is too large for every type stays too large until it meets a zero. So a long one
  // that fits is nearly all ones, or has met a zero.
  static int128 multiply(int128 a, int128 b) {
    constexpr int128 too_large = int128{1} << 65;
    if (b == 1 || a == 0) return a;
    int128 product = 0;
    if (__builtin_mul_overflow(a, b, &product)) return too_large;
    return std::clamp(product, -too_large, too_large);
  }

  bool is_safe(const tile& piece, const carry& running, const carry* restart) const {
    if (!is_sum_) return false;
    const int128 bound = int128{piece.count} << kernels::summarize_integers(piece).bits;
    const auto stays_in_range = [&](int128 start) {
      return start + bound <= highest_ && (lowest_ == 0 || start - bound >= lowest_);
    };
    return stays_in_range(running.total()) &&
           (restart == nullptr || stays_in_range(restart->total()));
  }

  bool is_sum_;
  dtype stored_;
  bool is_wide_;
  std::uint64_t highest_;
  std::int64_t lowest_;
};

}  // namespace distscan::detail
