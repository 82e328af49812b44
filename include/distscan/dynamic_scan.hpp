// Every form of scan, with types and operator chosen at run time. The other languages, the tool and
// the templates with built-in operators all come through here.
#pragma once

#include <string_view>

#include "distscan/context.hpp"
#include "distscan/error.hpp"
#include "distscan/scan_spec.hpp"
#include "distscan/scan_state.hpp"

namespace distscan {

/// Collective. With a `state`, the call is one round of a stream, and goes on from the last. Rounds
/// may differ in their `scan_kind`, and the count of groups may grow. A total that does not fit is
/// an error even if the caller has no room for it, except in a stream, in columns and in groups.
DISTSCAN_EXPORT void dynamic_scan(const context& where, const scan_spec& spec,
                                  const scan_buffers& buffers, scan_state* state = nullptr);

/// Collective the first time for each communicator, which any scan would otherwise be. Throws if
/// scans cannot run on it, as before MPI_Init. A binding calls this before it asks MPI about a
/// handle.
DISTSCAN_EXPORT void prepare(MPI_Comm comm);

/// Not collective. Writes the totals of a stream's rounds so far, or throws if one does not fit. Of
/// the buffers it uses only `init` and `total`. Give an axis the extent 0.
DISTSCAN_EXPORT void stream_total(const scan_spec& spec, const scan_buffers& buffers,
                                  const scan_state& state);

/// How an error's message ends if a sum does not fit, for a binding to put in its own words.
inline constexpr std::string_view advice_to_wrap = "fast_plus to let it wrap";

/// The array around a block, for a binding that has only the address at which all indices are 0.
/// `origin` has the type. `at.strides` are given, and this sets `at.first`.
DISTSCAN_EXPORT elements array_around(elements origin, std::span<const std::size_t> extents,
                                      placement& at);

/// An operator on objects of a size that is known only at run time. It has no identity, so without
/// `init` the first exclusive result is left as it is. It serves forward scans that are flat,
/// offsets or a `rank_vector`. An image is the library's copy of one object, of
/// `object_arithmetic::size` bytes. No function may throw.
class object_operator {
 public:
  virtual ~object_operator() = default;

  /// Whether two arrays may interleave without sharing a byte.
  virtual bool has_holes() const = 0;

  virtual void load(const void* array, std::size_t first, std::size_t count,
                    char* images) const = 0;
  virtual void store(const char* images, void* array, std::size_t first,
                     std::size_t count) const = 0;

  /// `later[i] = earlier[i] op later[i]`, for `count` images.
  virtual void apply(const char* earlier, char* later, std::size_t count) const = 0;

  /// Step 1, which also gives the image of the block's total. An exclusive scan leaves its first
  /// result.
  virtual void local_scan(const void* in, void* out, std::size_t count, bool exclusive,
                          char* total) const = 0;

  /// Step 3.
  virtual void add_offset(void* out, std::size_t count, bool exclusive,
                          const char* offset) const = 0;
};

}  // namespace distscan
