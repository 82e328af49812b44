// A call's spec and buffers, as the steps see them.
#pragma once

#include "distscan/detail/comm/tree.hpp"
#include "distscan/scan_state.hpp"

namespace distscan::detail {

/// What a shape means for the steps. This is the one place that tells the shapes apart.
struct shape_facts {
  explicit constexpr shape_facts(const scan_shape& shape);

  bool is_exclusive = true;
  bool is_array = true;  // and not one value or vector for each rank
  bool is_vector = false;
  bool is_segmented = false;
  bool is_closed = false;    // the output has one more entry
  bool has_columns = false;  // or groups: each element belongs to one of `extent` carries
  bool has_groups = false;
  bool has_output = true;
  bool has_keys = false;
  bool forgives_totals = false;
  std::size_t extent = 1;  // the count of totals
  const shapes::lines* grid = nullptr;

 private:
  constexpr void take_lines(const shapes::lines& lines) {
    grid = &lines;
    for (std::size_t dimension = 0; dimension < lines.extents.size(); ++dimension) {
      if (dimension != lines.axis) extent *= lines.extents[dimension];
    }
  }
};

// It sets members one by one, since a copy of them all would wait for those narrow stores.
constexpr shape_facts::shape_facts(const scan_shape& shape) {
  using namespace shapes;
  const auto excludes = [](const auto* form) { return form->kind == scan_kind::exclusive; };
  if (const auto* whole = std::get_if<flat>(&shape)) {
    is_exclusive = excludes(whole);
  } else if (std::holds_alternative<rank_value>(shape)) {
    is_array = false;
  } else if (const auto* vector = std::get_if<rank_vector>(&shape)) {
    is_array = false;
    is_vector = true;
    is_exclusive = excludes(vector);
    extent = vector->length;
  } else if (const auto* parts = std::get_if<segments>(&shape)) {
    is_exclusive = excludes(parts);
    is_segmented = true;
  } else if (const auto* table = std::get_if<columns>(&shape)) {
    is_exclusive = excludes(table);
    is_segmented = table->are_segmented;
    has_columns = forgives_totals = true;
    extent = table->width;
  } else if (const auto* keyed = std::get_if<groups>(&shape)) {
    is_exclusive = excludes(keyed);
    has_columns = has_groups = true;
    extent = keyed->count;
  } else if (const auto* runs = std::get_if<keys>(&shape)) {
    is_exclusive = excludes(runs);
    has_keys = true;
  } else if (const auto* axis = std::get_if<along>(&shape)) {
    is_exclusive = excludes(axis);
    forgives_totals = axis->forgives_totals;
    take_lines(axis->grid);
  } else if (const auto* sums = std::get_if<reduction_along>(&shape)) {
    has_output = false;
    take_lines(sums->grid);
  } else if (std::holds_alternative<reduction>(shape)) {
    has_output = false;
  } else {
    is_closed = true;
  }
}

/// One rank's block. Positions count in the order of the scan.
struct DISTSCAN_EXPORT block_view : shape_facts {
  block_view(const scan_spec& spec, const scan_buffers& given, bool is_reversed = false,
             bool is_streamed = false)
      : shape_facts(spec.shape),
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
  bool is_part_of_large_output = false;  // whose owner flushes the streaming stores
  bool may_widen = !has_columns;  // a kernel may be given input that is narrower than its output

  /// Whether each column or line has a scan of its own, which never restarts.
  bool is_side_by_side() const {
    return is_vector || grid != nullptr || (has_columns && !has_groups && !is_segmented);
  }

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

/// Starts any call, by checking its arguments. It counts a round as failed
/// until that has ended.
inline tree begin_call(const context& where, const scan_spec& spec, const scan_buffers& buffers,
                       scan_state* state) {
  const tree ranks(where, spec, state != nullptr);
  const outcome failure = validate(spec, buffers, state, ranks.rank() == 0);
  if (state != nullptr) state->has_failed = true;
  begin_call(ranks, failure);
  if (state != nullptr) state->call.emplace(spec, options(), true);
  return ranks;
}

}  // namespace distscan::detail
