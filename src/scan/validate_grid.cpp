#include "scan/validate_grid.hpp"

#include "distscan/dynamic_scan.hpp"
#include "kernels/tile.hpp"
#include "kernels/wide_sum.hpp"

namespace distscan::detail {
namespace {

using kernels::int128;
using extent_list = std::span<const std::size_t>;

/// So that no index or count of bytes can overflow.
constexpr std::size_t most_elements = std::size_t{1} << 56;

[[noreturn]] void refuse(const std::string& cause) { throw fault{errc::invalid_argument, cause}; }

/// The part of an array that a block takes up.
class footprint {
 public:
  footprint(const char* name, const elements& array, const placement& at, extent_list extents)
      : name_(name), bytes_(array.stride > 0 ? array.stride : size_of(array.type)) {
    if (!at.strides.empty() && at.strides.size() != extents.size())
      refuse(name + std::string(" needs one stride for each extent"));
    int128 lowest = at.first, highest = at.first;
    std::size_t volume = 1;
    for (std::size_t i = extents.size(); i-- > 0 && volume > 0; volume *= extents[i]) {
      if (extents[i] < 2) continue;
      const auto stride = at.strides.empty() ? static_cast<std::ptrdiff_t>(volume) : at.strides[i];
      (stride < 0 ? lowest : highest) += int128{stride} * (extents[i] - 1);
      dimensions_[count_++] = {stride, extents[i]};
    }
    const bool is_packed = at.strides.empty() && at.first == 0;
    if (is_packed && array.count != volume) {
      refuse(name + (" must have " + std::to_string(volume)) +
             " elements, as the extents say, not " + std::to_string(array.count));
    }
    if (volume == 0) return;
    if (!array) refuse(name + std::string(" is NULL"));
    if (lowest < 0 || highest >= array.count) {
      refuse(name + (" has " + std::to_string(array.count)) +
             " elements, and the extents and strides reach beyond them");
    }
    if (array.data == nullptr) return;
    start_ = kernels::address(array.data) + at.first * bytes_;
    begin_ = kernels::address(array.data) + static_cast<std::size_t>(lowest) * bytes_;
    end_ = kernels::address(array.data) + static_cast<std::size_t>(highest + 1) * bytes_;
  }

  void check_distinct() const {
    if (!has_distinct_elements(std::nullopt))
      refuse(std::string(name_) + " has strides that overlap");
  }

  /// Blocks with the same strides may interleave, as two components of one field do.
  void check_apart(const footprint& other, bool may_coincide) const {
    if (end_ <= other.begin_ || other.end_ <= begin_) return;
    const std::size_t distance = std::max(start_, other.start_) - std::min(start_, other.start_);
    const bool are_alike = bytes_ == other.bytes_ && distance % bytes_ == 0 &&
                           std::ranges::equal(dimensions(), other.dimensions());
    if (are_alike && (distance == 0 ? may_coincide : has_distinct_elements(distance / bytes_)))
      return;
    refuse(std::string(other.name_) + " and " + name_ + " overlap" +
           (may_coincide ? ", and do not have the same place, strides and size of element" : ""));
  }

 private:
  struct dimension {
    std::ptrdiff_t stride;
    std::size_t extent;
    bool operator==(const dimension&) const = default;
  };

  std::span<const dimension> dimensions() const { return std::span(dimensions_).first(count_); }

  // They are if each stride is longer than all the shorter ones reach together. A second block that
  // is `shift` elements away is like one more dimension.
  bool has_distinct_elements(std::optional<std::size_t> shift) const {
    std::array<dimension, 64> sorted;
    dimension* end = std::ranges::copy(dimensions(), sorted.data()).out;
    if (shift) *end++ = {static_cast<std::ptrdiff_t>(*shift), 2};
    const auto length = [](const dimension& each) {
      return static_cast<std::size_t>(std::abs(each.stride));
    };
    std::ranges::sort(sorted.data(), end, {}, length);
    std::size_t reach = 0;
    return std::all_of(sorted.data(), end, [&](const dimension& each) {
      return length(each) > std::exchange(reach, reach + length(each) * (each.extent - 1));
    });
  }

  const char* name_;
  std::size_t bytes_;
  std::array<dimension, 64> dimensions_;  // those that are longer than 1
  std::size_t count_ = 0;
  std::uintptr_t start_ = 0, begin_ = 0, end_ = 0;  // addresses, or 0 if no memory is taken up
};

}  // namespace

void check_grid(const shape_facts& shape, const scan_buffers& buffers) {
  const auto& [extents, axis] = *shape.grid;
  if (axis >= extents.size()) {
    refuse("the axis is " + std::to_string(axis) + ", but there are " +
           std::to_string(extents.size()) + " extents");
  }
  int128 size = 1;
  for (const std::size_t extent : extents) {
    size *= std::max<std::size_t>(extent, 1);
    if (size > most_elements) refuse("the extents come to over 2^56 elements");
  }
  const footprint in("the input", buffers.in, buffers.in_at, extents);
  const std::size_t total_count = buffers.total ? buffers.total.count : 0;
  elements wanted = buffers.total;
  wanted.count = total_count;
  const footprint totals("totals", wanted, {}, {&total_count, 1});
  totals.check_apart(in, false);
  if (!shape.has_output) return;
  const footprint out("the output", buffers.out, buffers.out_at, extents);
  if (shape.extent * extents[axis] > 0) out.check_distinct();
  out.check_apart(in, true);
  totals.check_apart(out, false);
  if (buffers.skipped != nullptr) {
    const elements mask = elements::at(buffers.skipped, dtype::uint8, buffers.in.count);
    out.check_apart({"the mask", mask, buffers.in_at, extents}, true);
  }
}

}  // namespace distscan::detail

// A block that reaches absurdly far gets no elements, and `check_grid` then refuses it.
distscan::elements distscan::array_around(elements origin, std::span<const std::size_t> extents,
                                          placement& at) {
  using detail::int128;
  int128 before = 0, after = 0, volume = 1;
  for (std::size_t i = extents.size(); i-- > 0 && volume > 0; volume *= extents[i]) {
    const int128 reach = (at.strides.size() == extents.size() ? at.strides[i] : volume) *
                         (std::max<std::size_t>(extents[i], 1) - 1);
    (reach < 0 ? before : after) += reach < 0 ? -reach : reach;
    if (std::max({before + after, volume, int128{extents[i]}}) > detail::most_elements) volume = 0;
  }
  at.first = volume > 0 ? static_cast<std::size_t>(before) : 0;
  origin.count = volume > 0 ? static_cast<std::size_t>(before + after + 1) : 0;
  if (origin.data != nullptr)
    origin.data = static_cast<std::byte*>(origin.data) - at.first * size_of(origin.type);
  return origin;
}
