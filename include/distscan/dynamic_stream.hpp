// A scan over data that comes in rounds, with types and operator chosen at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "distscan/context.hpp"
#include "distscan/dtype.hpp"
#include "distscan/error.hpp"

namespace distscan {

/// Keeps the promises of `stream`. Rounds come in array order, or last first under
/// `options::reverse`; within a round, blocks are always in rank order. An error's index counts
/// elements in the order of the scan, from the start of the first round.
class DISTSCAN_EXPORT dynamic_stream {
 public:
  /// The same on all ranks. The constructor copies what the pointers refer to.
  struct settings {
    dtype input = dtype::float64;
    dtype output = dtype::float64;
    operation op = operation::plus;
    bool exclusive = false;
    /// One value of the output type, which starts every lane, group and segment.
    const void* init = nullptr;
    /// Inputs that are NaN, or equal to `*missing` (of the input type), count as the identity.
    bool skip_nan = false;
    const void* missing = nullptr;
    /// Blocks are made of whole rows of this many elements, and each column has its own scan.
    std::size_t lanes = 1;
    /// Whether blocks bring `heads`, and whether they bring `groups`. A grouped stream has neither
    /// lanes nor segments.
    bool segmented = false;
    bool grouped = false;
  };

  /// One rank's part of a round. `in` may equal `out` if the two types have the same size.
  struct block {
    const void* in = nullptr;
    void* out = nullptr;
    std::size_t count = 0;  // of elements, not rows
    /// One for each row: nonzero at the first row of a segment, in array order.
    const std::uint8_t* heads = nullptr;
    /// One for each element, below `group_count`. The count is the same on all ranks and may grow
    /// from round to round. A round takes time in proportion to `count + group_count`.
    const std::uint32_t* groups = nullptr;
    std::size_t group_count = 0;
    /// Null, or one for each element: nonzero where it counts as the identity. Any block may have
    /// it.
    const std::uint8_t* skipped = nullptr;
  };

  /// Not collective. Throws `errc::unsupported` where `refusal` has a reason.
  dynamic_stream(const context& where, const settings& chosen);
  dynamic_stream(dynamic_stream&&) noexcept;
  dynamic_stream& operator=(dynamic_stream&&) noexcept;
  ~dynamic_stream();

  /// Collective: scans one round. All ranks throw the same error, or none does.
  void scan(const block& part);

  /// Not collective. Writes the total so far, one for each lane or group, or throws on all ranks
  /// that call it if one does not fit. With segments, this is the last one scanned.
  void total(void* out) const;

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace distscan
