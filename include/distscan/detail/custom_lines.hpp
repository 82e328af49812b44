// The three steps along an axis, for any operator on any type.
#pragma once

#include "distscan/detail/comm/column_sweep.hpp"
#include "distscan/detail/custom.hpp"
#include "distscan/detail/lines.hpp"

namespace distscan::detail {

/// Gives an accumulator an identity, for the lines of a rank that has no rows.
template <accumulator Inner>
struct or_nothing {
  using carry = std::optional<typename Inner::carry>;

  void push(carry& sum, const Inner::carry& next) const {
    sum ? inner.combine(*sum, next) : void(sum.emplace(next));
  }

  void combine(carry& earlier, const carry& later) const {
    if (later) push(earlier, *later);
  }

  void pack(writer& message, const carry& sum) const {
    message.put<std::uint8_t>(sum ? 1 : 0);
    if (sum) inner.pack(message, *sum);
  }

  carry unpack(reader& message) const {
    return message.get<std::uint8_t>() != 0 ? carry(inner.unpack(message)) : std::nullopt;
  }

  Inner inner;
};

/// Calls `visit(places)` for every element, on each line in the order of the scan.
template <class Visit>
void for_each_element(const line_layout& lines, std::size_t line_count, Visit visit) {
  const bool runs_along = lines.runs_along();
  const places outer = runs_along ? lines.across() : lines.along;
  const places inner = runs_along ? lines.along : lines.across();
  lines.for_each_run({0, line_count}, [&](line_range run, places start) {
    const std::size_t inner_count = runs_along ? lines.length : run.count;
    for (std::size_t left = runs_along ? run.count : lines.length; left-- > 0;
         start = start + outer) {
      for (std::size_t i = 0; i < inner_count; ++i) visit(start + inner * i);
    }
  });
}

template <class T, class Op, class Block>
void scan_lines(const tree& ranks, const custom<T, Op>& arithmetic, const Block& block,
                const auto& init, auto& totals) {
  const line_layout lines(block);
  carry_columns columns(or_nothing<custom<T, Op>>{arithmetic});
  typename decltype(columns)::buffer running, all;
  const bool is_swept = !ranks.is_alone() || !block.has_output;
  outcome failure;
  attempt(failure, [&] {
    running.resize(block.extent);
    if (ranks.rank() == 0) running.assign(block.extent, {arithmetic.seed(init)});
    if (!is_swept) return;
    all.resize(block.extent);
    for_each_element(lines, block.extent, [&, in = block.source->at(0)](const places& at) {
      columns.inner.push(all[at.line].carry, as<T>(in[at.in]));
    });
  });
  if (is_swept) sweep_custom_columns(ranks, columns, {.totals = all, .offsets = running}, failure);

  attempt(failure, [&] {
    const auto step = [&, in = block.source->at(0), out = block.sink->at(0),
                       exclusive = block.exclusive](const places& at) {
      T& sum = *running[at.line].carry;
      const T next = as<T>(in[at.in]);
      if (exclusive) out[at.out] = sum;
      arithmetic.combine(sum, next);
      if (!exclusive) out[at.out] = sum;
    };
    if (block.has_output) for_each_element(lines, block.extent, step);
    for (std::size_t line = 0; block.buffers.total && line < block.extent; ++line)
      *totals.at(line) = *std::move((is_swept ? all : running)[line].carry);
  });
  if (failure) ranks.raise(*failure);
}

}  // namespace distscan::detail
