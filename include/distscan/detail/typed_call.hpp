// From the caller's ranges and operator to a spec and buffers.
#pragma once

#include "distscan/detail/cursor.hpp"
#include "distscan/detail/custom_engine.hpp"
#include "distscan/detail/number_engine.hpp"

namespace distscan::detail {

/// What runs a call: the library for a built-in operator, and templates for any other. Both have:
///
///   arithmetic()                              for the spec
///   source(cursor), sink(cursor)              for the buffers
///   scan(where, call, op, init, state)        a whole scan, which returns the total
///   prefix, prefix_each, reduce, scan_along   the public calls of those names
///   kept_init, keep(init, op, state)          how a stream holds `init`
///   local_scan, sweep, add_offset, value_of   the steps one at a time
template <class T, class Op>
using engine = std::conditional_t<built_in<T, Op>, number_engine<T, Op>, custom_engine<T, Op>>;

/// Owns the cursors that `buffers` refers to.
template <class In, class Out, class Op, class Heads = no_heads>
struct typed_call {
  using runner = engine<element_of<Out>, Op>;
  static constexpr bool is_segmented = !std::is_same_v<Heads, no_heads>;
  static_assert(
      std::is_assignable_v<std::iter_reference_t<typename cursor<Out>::iterator>,
                           const element_of<Out>&> &&
          !std::is_same_v<std::iter_reference_t<typename cursor<Out>::iterator>, element_of<Out>>,
      "distscan: the output range must be writable");

  typed_call(const scan_shape& shape, In& input, Out& output, Heads&& marks = {})
      : spec{runner::arithmetic(), shape},
        in(input, buffers.flaw),
        out(output, buffers.flaw),
        heads(marks, buffers.flaw) {
    buffers.in = runner::source(in);
    buffers.out = runner::sink(out);
  }

  scan_spec spec;
  scan_buffers buffers;
  cursor<In> in;
  cursor<Out> out;
  cursor<std::remove_reference_t<Heads>> heads;
};

/// A whole scan, or one round of a stream. Returns the total.
template <class In, class Out, class Op, class Init, class Heads = no_heads>
element_of<Out> scan(const context& where, const scan_shape& shape, In& in, Out& out, Op& op,
                     const Init& init, scan_state* state = nullptr, Heads&& heads = {}) {
  check_types<element_of<In>, element_of<Out>, Op, Init>();
  typed_call<In, Out, Op, Heads> call(shape, in, out, std::forward<Heads>(heads));
  if constexpr (decltype(call)::is_segmented) call.buffers.heads = call.heads.as_flags();
  return decltype(call)::runner::scan(where, call, op, init, state);
}

}  // namespace distscan::detail
