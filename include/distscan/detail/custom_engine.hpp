// Calls with any other operator or type. They run the library's driver, compiled in the caller's
// program.
#pragma once

#include "distscan/detail/custom.hpp"
#include "distscan/detail/custom_lines.hpp"
#include "distscan/detail/segmented.hpp"
#include "distscan/detail/steps_apart.hpp"

namespace distscan::detail {

/// The heads of a scan that has no segments.
using no_heads = std::array<bool, 0>;

template <class In, class Out, class Op, class Heads>
struct typed_call;

/// Some value of type T, for received ones to be loaded over. Unlike `as`, this cannot fail because
/// one rank's `init` does not fit.
template <class T, class Init>
class prototype {
 public:
  prototype(const Init& init, std::exception_ptr& flaw) {
    keep_flaw(flaw, [&] { value_.emplace(static_cast<T>(init)); });
  }
  const T* get() const { return value_ ? &*value_ : nullptr; }

 private:
  std::optional<T> value_;
};

template <class T>
struct prototype<T, T> {
  prototype(const T& init, std::exception_ptr& /*flaw*/) : value(&init) {}
  const T* get() const { return value; }

  const T* value;
};

template <class T, class Op>
struct custom_engine {
  static object_arithmetic arithmetic() {
    constexpr bool may_throw =
        !std::is_trivially_copyable_v<T> || !std::is_nothrow_invocable_v<Op&, const T&, const T&>;
    return {sizeof(T), codec<T>::tag(), may_throw};
  }
  static elements source(auto& range) { return range.as_objects(); }
  static elements sink(auto& range) { return range.as_objects(); }

  template <class Call, class Init>
  static T scan(const context& where, Call& call, Op& op, const Init& init, scan_state* state) {
    const prototype<T, Init> any(init, call.buffers.flaw);
    const tree ranks = begin_call(where, call.spec, call.buffers, state);
    const auto block = block_of(call, ranks.is_reversed(), state != nullptr);
    custom<T, Op> accumulator(op, any.get(), ranks.is_reversed());
    if constexpr (Call::is_segmented) {
      segmented restarting(accumulator);
      return std::move(
          three_steps(ranks, restarting, block, seed(restarting, init)).total.carry->value);
    } else {
      const auto make_start = [&] { return seed(accumulator, init); };
      envelope<T> start = state == nullptr ? make_start() : envelope<T>();
      if (state != nullptr) extend(accumulator, start, resume<T>(ranks, *state, make_start));
      // Rank 0 knows its offset already, which spares it step 3.
      if (ranks.rank() == 0 && ranks.last_rank() > 0 && block.count > 0) {
        attempt(start.failure, [&] { accumulator.begin_with(start.carry); });
      }
      auto sums = three_steps(ranks, accumulator, block, start);
      if (state != nullptr) end_round(*state, envelope<T>(sums.total));
      return *std::move(sums.total.carry);
    }
  }

  /// This is a scan of one element, whose result is a copy of `value` at first.
  static std::pair<T, T> prefix(const context& where, const T& value, Op& op, const auto& init) {
    std::optional<T> offset;
    std::exception_ptr flaw;
    keep_flaw(flaw, [&] { offset.emplace(value); });
    std::span<T> block(offset ? &*offset : nullptr, offset ? 1 : 0);
    typed_call<std::span<T>, std::span<T>, Op, no_heads> call(shapes::rank_value{}, block, block);
    call.buffers.flaw = flaw;
    T total = scan(where, call, op, init, nullptr);
    return {std::move(*offset), std::move(total)};
  }

  template <class Init>
  static void prefix_each(const context& where, auto& call, auto& totals, Op& op,
                          const Init& init) {
    const prototype<T, Init> any(init, call.buffers.flaw);
    const tree ranks = begin_call(where, call.spec, call.buffers, nullptr);
    const std::size_t count = call.buffers.in.count;
    carry_columns columns(custom<T, Op>(op, any.get(), ranks.is_reversed()));
    typename decltype(columns)::buffer before, all;
    outcome failure;
    attempt(failure, [&] {
      all.reserve(count);
      for (std::size_t i = 0; i < count; ++i) all.push_back({as<T>(*call.in.at(i))});
      before.assign(count, {ranks.rank() == 0 ? columns.inner.seed(init) : *any.get()});
    });
    sweep_custom_columns(ranks, columns, {.totals = all, .offsets = before}, failure);
    if (failure) ranks.raise(*failure);
    for (std::size_t i = 0; i < count; ++i) {
      *call.out.at(i) = std::move(before[i].carry);
      *totals.at(i) = std::move(all[i].carry);
    }
  }

  template <class Init>
  static T reduce(const context& where, auto& call, Op& op, const Init& init) {
    const prototype<T, Init> any(init, call.buffers.flaw);
    const tree ranks = begin_call(where, call.spec, call.buffers, nullptr);
    custom<T, Op> accumulator(op, any.get(), ranks.is_reversed());
    const range_block<decltype(call.in), decltype(call.in)> block{
        {call.spec, call.buffers, ranks.is_reversed()}, &call.in, &call.in};
    return *two_steps(ranks, accumulator, block, seed(accumulator, init)).total.carry;
  }

  template <class Init>
  static void scan_along(const context& where, auto& call, auto& totals, Op& op, const Init& init) {
    const prototype<T, Init> any(init, call.buffers.flaw);
    const tree ranks = begin_call(where, call.spec, call.buffers, nullptr);
    scan_lines(ranks, custom<T, Op>(op, any.get(), ranks.is_reversed()),
               block_of(call, ranks.is_reversed(), false), init, totals);
  }

  /// An `init` that does not fit fails the first round.
  using kept_init = T;
  static T keep(const auto& init, Op& op, scan_state& state) {
    custom<T, Op> accumulator(op, nullptr, false);
    state.total = std::make_shared<envelope<T>>(seed(accumulator, init));
    return static_cast<T>(init);
  }

  static held_carries local_scan(auto& call, Op& op, bool reverse) {
    custom<T, Op> accumulator(op, nullptr, reverse);
    return hold_local_scan(call.spec, accumulator, block_of(call, reverse, false));
  }

  template <class Init>
  static held_carries sweep(const tree& ranks, const scan_spec& /*spec*/, Op& op,
                            const held_carries& own, const Init& init) {
    std::exception_ptr flaw;
    const prototype<T, Init> any(init, flaw);
    outcome failure;
    if (flaw) attempt(failure, [&] { std::rethrow_exception(flaw); });
    custom<T, Op> accumulator(op, any.get(), ranks.is_reversed());
    return hold_sweep(ranks, accumulator, own, init, failure);
  }

  static void add_offset(const tree& ranks, auto& call, Op& op, const held_carries& sums) {
    custom<T, Op> accumulator(op, nullptr, ranks.is_reversed());
    add_held_offset(ranks, call.spec, accumulator, block_of(call, ranks.is_reversed(), false),
                    sums);
  }

  static T value_of(const held_carries& sums, bool total) {
    const envelope<T>& chosen = total ? sums.as<swept<T>>().total : sums.as<swept<T>>().offset;
    if (chosen.failure) chosen.failure->raise();
    return *chosen.carry;
  }

 private:
  template <class Call>
  static auto block_of(Call& call, bool reverse, bool streamed) {
    return range_block<decltype(call.in), decltype(call.out)>{
        {call.spec, call.buffers, reverse, streamed}, &call.in, &call.out};
  }
};

}  // namespace distscan::detail
