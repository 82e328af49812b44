// A call's spec and buffers, as the steps see them.
#pragma once

#include "distscan/detail/comm/tree.hpp"

namespace distscan::detail {

/// What a shape means for the steps. This is the one place that tells the shapes apart.
struct shape_facts {
  bool is_exclusive = false;
  bool is_array = true;  // and not one value or vector for each rank
  bool is_vector = false;
  bool is_segmented = false;
  bool is_closed = false;    // the output has one more entry
  bool has_columns = false;  // or groups: each element belongs to one of `extent` carries
  bool has_groups = false;
  std::size_t extent = 1;  // the count of totals
};

constexpr shape_facts facts_of(const scan_shape& shape) {
  using namespace shapes;
  const auto excludes = [](const auto* form) { return form->kind == scan_kind::exclusive; };
  if (const auto* form = std::get_if<flat>(&shape)) return {excludes(form)};
  if (std::holds_alternative<rank_value>(shape)) return {.is_exclusive = true, .is_array = false};
  if (const auto* form = std::get_if<rank_vector>(&shape))
    return {.is_exclusive = true, .is_array = false, .is_vector = true, .extent = form->length};
  if (const auto* form = std::get_if<segments>(&shape))
    return {.is_exclusive = excludes(form), .is_segmented = true};
  if (const auto* form = std::get_if<columns>(&shape)) {
    return {.is_exclusive = excludes(form),
            .is_segmented = form->are_segmented,
            .has_columns = true,
            .extent = form->width};
  }
  if (const auto* form = std::get_if<groups>(&shape)) {
    return {.is_exclusive = excludes(form),
            .has_columns = true,
            .has_groups = true,
            .extent = form->count};
  }
  return {.is_exclusive = true, .is_closed = true};
}

/// One rank's block. Positions count in the order of the scan.
struct DISTSCAN_EXPORT block_view : shape_facts {
  block_view(const scan_spec& spec, const scan_buffers& given, bool is_reversed = false,
             bool is_streamed = false)
      : shape_facts(facts_of(spec.shape)),
        buffers(given),
        in(given.in),
        out(given.out),
        count(given.in.count),
        // Offsets start with the running sum in a forward scan, and end with it in a reverse one.
        exclusive(is_exclusive && !(is_closed && is_reversed)),
        reverse(is_reversed),
        streamed(is_streamed),
        row_length(has_columns && !has_groups ? extent : 1) {
    if (const auto* numbers = std::get_if<number_arithmetic>(&spec.arithmetic)) op = numbers->op;
  }

  const scan_buffers& buffers;
  const elements& in;
  const elements& out;
  std::size_t count;
  bool exclusive, reverse, streamed;
  std::size_t row_length;
  operation op = operation::plus;
  bool may_widen = !has_columns;  // a kernel may be given input that is narrower than its output

  elements init() const { return buffers.init.value_or(elements{}); }
  bool skips() const {
    return buffers.skips_nan || buffers.missing != nullptr || buffers.skipped != nullptr;
  }

  /// One byte for each of `length` positions from `first`: nonzero where a segment starts in the
  /// order of the scan. In reverse that is the row before a head. The bytes may be in `buffer`.
  const std::uint8_t* restarts(std::size_t first, std::size_t length, std::uint8_t* buffer) const;

  /// The position of the last segment's first element, if one starts in this block.
  std::optional<std::size_t> last_restart() const;

  /// Whether the next block in the order of the scan starts a segment because of this one.
  bool ends_segment() const;
};

/// What is wrong with this rank's part of a call, if anything. `state` may be null.
DISTSCAN_EXPORT outcome validate(const scan_spec& spec, const scan_buffers& buffers,
                                 const scan_state* state, bool is_rank_0) noexcept;

/// Collective if there is a failure, which all ranks then throw, or under DISTSCAN_CHECK.
inline void begin_call(const tree& ranks, const outcome& failure) {
  if (ranks.link().checks_calls()) ranks.check_calls(failure);
  if (failure) ranks.agree(failure);
}

/// Starts any call: the one place where its arguments are checked. It counts a round as failed
/// until that has ended.
inline tree begin_call(const context& where, const scan_spec& spec, const scan_buffers& buffers,
                       scan_state* state) {
  const tree ranks(where, spec, state != nullptr);
  const outcome failure = validate(spec, buffers, state, ranks.rank() == 0);
  if (state != nullptr) state->has_failed = true;
  begin_call(ranks, failure);
  if (state != nullptr) state->spec = spec;
  return ranks;
}

}  // namespace distscan::detail
