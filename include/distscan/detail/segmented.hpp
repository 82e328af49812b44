// Turns any accumulator into one that restarts at segment heads.
#pragma once

#include <optional>

#include "distscan/detail/envelope.hpp"

namespace distscan::detail {

template <accumulator Inner>
class segmented {
 public:
  /// Only rank 0 knows `init`, so it travels in the start, and in every run that includes the
  /// start.
  struct carry {
    typename Inner::carry value;  // of the run's last segment; with `init`, if the run has it
    std::optional<typename Inner::carry> init = std::nullopt;
    bool saw_head = false;
    bool ends_segment = false;
  };
  static constexpr bool may_throw = Inner::may_throw;

  explicit segmented(Inner wrapped) : inner(std::move(wrapped)) {}

  template <class Init>
  carry seed(const Init& init) {
    const auto value = inner.seed(init);
    return {value, value};
  }

  void combine(carry& earlier, const carry& later) {
    const bool cut = earlier.ends_segment || later.saw_head;
    if (cut) earlier.value = earlier.init ? *earlier.init : later.value;
    if (!cut || earlier.init) inner.combine(earlier.value, later.value);
    earlier.saw_head |= cut;
    earlier.ends_segment = later.ends_segment;
  }

  void pack(writer& message, const carry& run) {
    message.put(std::array{run.init.has_value(), run.saw_head, run.ends_segment});
    inner.pack(message, run.value);
    if (run.init) inner.pack(message, *run.init);
  }

  carry unpack(reader& message) {
    const auto [has_init, saw_head, ends_segment] = message.get<std::array<bool, 3>>();
    carry run{inner.unpack(message), std::nullopt, saw_head, ends_segment};
    if (has_init) run.init = inner.unpack(message);
    return run;
  }

  static bool proven_safe(const carry& /*total*/) { return true; }

  /// Reads only the last segment, which is all that later ranks need, and so proves nothing.
  template <class Block>
  carry local_scan(const Block& block, bool& doubtful) {
    doubtful = inner.may_fail(block);
    const auto head = block.last_restart();
    return {inner.reduce(block, head.value_or(0), doubtful), std::nullopt, head.has_value(),
            block.ends_segment()};
  }

  template <class Block>
  void add_offset(const Block& block, carry offset, bool /*proven*/) {
    scan_from(block, offset, nullptr);
  }

  template <class Block>
  void scan_from(const Block& block, carry& running, const carry* /*restart*/) {
    if (std::exchange(running.ends_segment, block.ends_segment())) running.value = *running.init;
    inner.scan_from(block, running.value, &*running.init);
  }

  bool show(const carry& run, void* value) const
    requires requires(const Inner& numbers) { numbers.show(run.value, value); }
  {
    return inner.show(run.value, value);
  }

  Inner inner;
};

}  // namespace distscan::detail
