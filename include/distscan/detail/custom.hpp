// The accumulator for any operator on any type. Its carry is simply a value.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "distscan/detail/block.hpp"
#include "distscan/detail/cursor.hpp"

namespace distscan::detail {

/// A block with the cursors of its two ranges.
template <class Source, class Sink>
struct range_block : block_view {
  Source* source;
  Sink* sink;
};

/// `value` as a T, without a copy if it is one. An integer that does not fit is an error.
template <class T, class Value>
decltype(auto) as(const Value& value, errc code = errc::input_overflow) {
  if constexpr (std::is_same_v<T, Value>) {
    return std::as_const(value);
  } else {
    if constexpr (std::is_integral_v<T> && std::is_integral_v<Value>) {
      const auto narrowed = static_cast<T>(value);
      if (static_cast<Value>(narrowed) != value || (narrowed > T{}) != (value > Value{})) {
        const std::string subject = code == errc::input_overflow ? "an input" : "init";
        throw fault{code, subject + " does not fit the output type"};
      }
    }
    return static_cast<T>(value);
  }
}

template <class T, class Op>
class custom {
 public:
  using carry = T;

  /// `prototype` is any value, for received ones to be loaded over. Both must outlive this.
  custom(Op& op, const T* prototype, bool reverse)
      : op_(op), prototype_(prototype), reverse_(reverse) {}

  template <class Init>
  T seed(const Init& init) const {
    return as<T>(init, errc::init_overflow);
  }

  void combine(T& earlier, const T& later) const {
    earlier = reverse_ ? op_(later, std::as_const(earlier)) : op_(std::as_const(earlier), later);
  }

  void pack(writer& message, const T& value) const { codec<T>::pack(message, value); }
  T unpack(reader& message) const { return codec<T>::unpack(message, *prototype_); }
  static bool proven_safe(const T& /*total*/) { return true; }
  static bool may_fail(const block_view& /*block*/) { return true; }

  /// Takes `start` for step 1 to begin from, in a block that will then get no offset.
  void begin_with(std::optional<T>& start) { start_ = std::exchange(start, std::nullopt); }

  /// Unless it has a start, an exclusive scan leaves the first result to step 3.
  template <class Block>
  T local_scan(const Block& block, bool& /*doubtful*/) const {
    return directed(block, 0, [&](auto in, auto out, auto op) {
      if (start_) return scan_run(in, out, block.count, block.exclusive, *start_, op);
      T sum = as<T>(*in);
      if (!block.exclusive) *out = sum;
      return scan_run(++in, ++out, block.count - 1, block.exclusive, std::move(sum), op);
    });
  }

  template <class Block>
  void add_offset(const Block& block, const T offset, bool /*proven*/) const {  // NOLINT(*-param)
    // `offset` is a copy so that the compiler knows that the stores cannot change it. The last
    // piece goes first, since step 1 has left that in the cache.
    constexpr std::size_t piece = 1 + (std::size_t{256} << 10) / sizeof(T);
    const std::size_t first = block.exclusive ? 1 : 0;
    for (std::size_t end = block.count; end > first;) {
      const std::size_t count = std::min(end - first, piece);
      end -= count;
      directed(block, end, [&](auto /*in*/, auto out, auto op) {
        for (std::size_t i = 0; i < count; ++i, ++out) *out = op(offset, as<T>(*out));
      });
    }
    if (block.exclusive)
      directed(block, 0, [&](auto /*in*/, auto out, auto /*op*/) { *out = offset; });
  }

  template <class Block>
  T reduce(const Block& block, std::size_t skip, bool& /*doubtful*/) const {
    return directed(block, skip, [&](auto in, auto /*out*/, auto op) {
      T sum = as<T>(*in);
      for (std::size_t i = skip + 1; i < block.count; ++i) sum = op(sum, as<T>(*++in));
      return sum;
    });
  }

  template <class Block>
  void scan_from(const Block& block, T& running, const T* restart) const {
    running = directed(block, 0, [&](auto in, auto out, auto op) {
      T sum = running;
      if (restart == nullptr) return scan_run(in, out, block.count, block.exclusive, sum, op);
      std::array<std::uint8_t, 1024> buffer;
      for (std::size_t first = 0; first < block.count; first += buffer.size()) {
        const std::size_t length = std::min(buffer.size(), block.count - first);
        const std::uint8_t* restarts = block.restarts(first, length, buffer.data());
        for (std::size_t i = 0; i < length; ++i, ++in, ++out) {
          if (restarts[i] != 0) sum = *restart;
          sum = scan_run(in, out, 1, block.exclusive, std::move(sum), op);
        }
      }
      return sum;
    });
  }

 private:
  // Calls `work` with iterators and an operator that all go in the order of the scan.
  template <class Block, class Work>
  auto directed(const Block& block, std::size_t skip, Work work) const {
    if (reverse_) {
      return work(std::make_reverse_iterator(block.source->at(block.count - skip)),
                  std::make_reverse_iterator(block.sink->at(block.count - skip)),
                  [&op = op_](const T& sum, const T& next) -> T { return op(next, sum); });
    }
    return work(block.source->at(skip), block.sink->at(skip),
                [&op = op_](const T& sum, const T& next) -> T { return op(sum, next); });
  }

  static T scan_run(auto in, auto out, std::size_t count, bool exclusive, T sum, auto op) {
    if (exclusive) {
      for (std::size_t i = 0; i < count; ++i, ++in, ++out) {
        *out = std::exchange(sum, op(sum, as<T>(*in)));
      }
    } else {
      for (std::size_t i = 0; i < count; ++i, ++in, ++out) {
        sum = op(sum, as<T>(*in));
        *out = sum;
      }
    }
    return sum;
  }

  Op& op_;
  const T* prototype_;
  bool reverse_;
  std::optional<T> start_;
};

}  // namespace distscan::detail
