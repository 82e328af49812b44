// From a request to the library's settings, and from the library's errors to the user's words.
#pragma once

#include "distscan/dynamic_scan.hpp"
#include "job.hpp"
#include "numbers/cell_state.hpp"

namespace distscan::tool {

/// As in NumPy, integer sums and products widen to 64 bits.
dtype default_output_type(operation op, dtype input);

/// One rank's part of a round.
struct round_part {
  elements in;
  void* out;
  std::span<const cell_state> states;
  const std::uint32_t* groups = nullptr;
};

class scan_settings {
 public:
  /// `init`, if given, stands in for --init.
  scan_settings(const job& current, dtype input, dtype output,
                std::optional<scalar> init = std::nullopt);

  scan_kind kind() const { return asked_.exclusive ? scan_kind::exclusive : scan_kind::inclusive; }

  /// The shape for the middle one of three `lengths`, to which it refers.
  scan_shape along(const std::array<std::size_t, 3>& lengths, bool is_streamed) const;

  /// Collective. Goes on from `state` unless that is null.
  void scan(const context& where, const scan_shape& shape, const round_part& block,
            scan_state* state) const;

  /// The total of the rounds of one line. Fails if that does not fit.
  scalar total(const scan_state& state) const;

  /// The result before the first value.
  scalar start() const { return total({}); }

  /// The cause and the remedy, without the place.
  std::string explain(const error& thrown) const;

  const dtype input, output;

 private:
  elements init() const { return elements::at(init_ ? init_->bytes.data() : nullptr, output); }

  const request& asked_;
  const std::string& input_name_;
  std::optional<scalar> init_;
};

}  // namespace distscan::tool
