// The run-time entry. It checks a call, and hands it to the code for its form.
#include "distscan/dynamic_scan.hpp"

#include "distscan/detail/cursor.hpp"
#include "distscan/detail/keys.hpp"
#include "kernels/convert.hpp"
#include "kernels/shuffle.hpp"
#include "scan/forms.hpp"

namespace distscan {
namespace {

using namespace detail;

// Whether each of `numbers`, which must outlive the result, is nonzero.
elements truth_of(const elements& numbers) {
  const auto read = [](void* source, std::size_t first, std::size_t count, void* buffer,
                       bool /*writes*/) {
    const auto& from = *static_cast<const elements*>(source);
    kernels::convert(
        {from.element(first), static_cast<std::byte*>(buffer), count, from.type, dtype::boolean});
  };
  return {.type = dtype::boolean,
          .count = numbers.count,
          .cursor = const_cast<elements*>(&numbers),
          .copy = read};
}

void scan_numbers(const tree& ranks, const scan_spec& spec, const scan_buffers& buffers,
                  scan_state* state) {
  if (std::holds_alternative<shapes::rank_value>(spec.shape))
    return scan_rank_value(ranks, std::get<number_arithmetic>(spec.arithmetic).op, buffers);
  const block_view block(spec, buffers, ranks.is_reversed(), state != nullptr);
  if (block.is_side_by_side()) return scan_columns(ranks, block, state);
  block.has_output ? scan_array(ranks, block, state) : reduce_array(ranks, block);
}

[[gnu::noinline]] void scan_by_key(const context& where, scan_spec spec, scan_buffers buffers) {
  const dtype type = std::min(buffers.heads.type, dtype::complex_long_double);
  visit_type(type, [&]<class Key>(std::type_identity<Key>) {
    const auto* const first = static_cast<const Key*>(buffers.heads.data);
    std::span keys(first, first != nullptr ? buffers.heads.count : 0);
    cursor reader(keys, buffers.flaw);
    const key_heads heads(where, spec, buffers, reader);
    dynamic_scan(where, spec, buffers);
  });
}

/// Whether the steps can take the buffers as they are. A reduction need not say what type its
/// output would have.
bool is_plain(const number_arithmetic& numbers, const scan_buffers& buffers) {
  return !numbers.is_logical && !buffers.in.are_truths && !buffers.init.are_truths &&
         !buffers.heads.are_truths && buffers.out.type == numbers.type;
}

/// Buffers that are plain, in which truth values read as 0 or 1. They refer to the given ones.
[[gnu::noinline]] scan_buffers made_plain(const number_arithmetic& numbers,
                                          const scan_buffers& given) {
  static constexpr bool yes = true, no = false;
  scan_buffers plain = given;
  plain.out.type = numbers.type;
  if (numbers.is_logical || given.in.are_truths) plain.in = truth_of(given.in);
  if (given.heads.are_truths) plain.heads = truth_of(given.heads);
  if (given.init && (numbers.is_logical || given.init.are_truths))
    plain.init = truth_of(given.init);
  if (numbers.is_logical && !given.init)  // all ones would not do for an identity
    plain.init = elements::at(numbers.op == operation::bit_and ? &yes : &no, dtype::boolean);
  return plain;
}

}  // namespace

void detail::mark_changes(const void* keys, dtype type, std::size_t count, bool* changes) {
  kernels::mark_changes(
      {static_cast<const std::byte*>(keys), reinterpret_cast<std::byte*>(changes), count, type});
}

void prepare(MPI_Comm comm) { channel::of(comm); }

void dynamic_scan(const context& where, const scan_spec& spec, const scan_buffers& buffers,
                  scan_state* state) {
  if (std::holds_alternative<shapes::keys>(spec.shape) && state == nullptr)
    return scan_by_key(where, spec, buffers);
  const tree ranks = begin_call(where, spec, buffers, state);
  if (const auto* objects = std::get_if<object_arithmetic>(&spec.arithmetic)) {
    return scan_objects(ranks, {spec, buffers, ranks.is_reversed(), state != nullptr}, *objects);
  }
  const auto& numbers = std::get<number_arithmetic>(spec.arithmetic);
  if (is_plain(numbers, buffers)) return scan_numbers(ranks, spec, buffers, state);
  scan_numbers(ranks, spec, made_plain(numbers, buffers), state);
}

void stream_total(const scan_spec& spec, const scan_buffers& buffers, const scan_state& state) {
  const auto* numbers = std::get_if<number_arithmetic>(&spec.arithmetic);
  if (numbers == nullptr) fault{errc::unsupported, "a stream needs a built-in operator"}.raise();
  const scan_buffers empty{{numbers->type}, {numbers->type}, buffers.init, buffers.total};
  const scan_state sound{state.total, state.call};
  if (const outcome failure = validate(spec, empty, &sound, true)) failure->raise();
  const scan_buffers plain = made_plain(*numbers, empty);
  const block_view block(spec, plain);
  (block.is_side_by_side() ? write_column_totals : write_stream_total)(block, state);
}

}  // namespace distscan
