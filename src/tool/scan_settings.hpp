// From a request to the library's settings, and from the library's errors to the user's words.
#pragma once

#include "distscan/dynamic_scan.hpp"
#include "distscan/dynamic_stream.hpp"
#include "job.hpp"

namespace distscan::tool {

/// As in NumPy, integer sums and products widen to 64 bits.
dtype default_output_type(operation op, dtype input);

class scan_settings {
 public:
  /// `init`, if given, stands in for --init.
  scan_settings(const job& current, dtype input, dtype output,
                std::optional<scalar> init = std::nullopt);

  /// `form` gives the columns, segments and groups.
  dynamic_stream open(const context& where, dynamic_stream::settings form = {}) const;

  /// Scans an array along the middle one of three `lengths`, and goes on from `state` unless that
  /// is null.
  void scan(const context& where, const std::array<std::size_t, 3>& lengths, const elements& in,
            void* out, const std::uint8_t* skipped, scan_state* state) const;

  /// The total of the rounds of one line. Fails if that does not fit.
  scalar total(const scan_state& state) const;

  /// The result before the first value.
  scalar start() const;

  /// The total of a stream of one column. Fails if that does not fit.
  scalar total(const dynamic_stream& stream) const;

  /// The cause and the remedy, without the place.
  std::string explain(const error& thrown) const;

  const dtype input, output;

 private:
  elements init() const { return elements::at(init_ ? init_->bytes.data() : nullptr, output); }
  scalar total_from(auto write) const;

  const request& asked_;
  const std::string& input_name_;
  std::optional<scalar> init_;
};

}  // namespace distscan::tool
