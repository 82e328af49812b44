// Turns any accumulator into one that restarts at segment heads.
#pragma once

#include <optional>

#include "distscan/detail/comm/envelope.hpp"

namespace distscan::detail {

template <accumulator Inner>
class segmented {
 public:
  /// Only rank 0 knows `init`, so it travels in the start, and in every run that includes the
  /// start.
  struct carry {
    Inner::carry value;  // of the run's last segment; with `init`, if the run has it
    std::optional<typename Inner::carry> init = std::nullopt;
    bool saw_head = false;
    bool ends_segment = false;
  };

  static constexpr bool allocates = requires { requires Inner::allocates; };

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

  void pack(writer& message, const carry& sum) {
    message.put(std::array{sum.init.has_value(), sum.saw_head, sum.ends_segment});
    inner.pack(message, sum.value);
    if (sum.init) inner.pack(message, *sum.init);
  }

  carry unpack(reader& message) {
    const auto [has_init, saw_head, ends_segment] = message.get<std::array<bool, 3>>();
    carry sum{inner.unpack(message), std::nullopt, saw_head, ends_segment};
    if (has_init) sum.init = inner.unpack(message);
    return sum;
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

  bool show(const carry& sum, void* value) const
    requires requires(const Inner& numbers) { numbers.show(sum.value, value); }
  {
    return inner.show(sum.value, value);
  }

  Inner inner;
};

}  // namespace distscan::detail
