#include "distscan/detail/lines.hpp"

namespace distscan::detail {

line_layout::line_layout(const block_view& block, line_order wanted) {
  if (block.streamed) wanted = line_order::c;  // its rounds may differ in their strides
  if (block.grid == nullptr) {
    const auto width = static_cast<std::ptrdiff_t>(block.extent);
    length = block.is_vector ? 1 : block.count / block.extent;
    along = {width, width, 0};
  } else {
    const auto& [extents, axis] = *block.grid;
    const placement &in = block.buffers.in_at, &out = block.has_output ? block.buffers.out_at : in;
    start_ = {static_cast<std::ptrdiff_t>(in.first), static_cast<std::ptrdiff_t>(out.first), 0};
    places packed{1, 1, 1};
    for (std::size_t i = extents.size(); i-- > 0 && block.extent > 0;) {
      const places step{in.strides.empty() ? packed.in : in.strides[i],
                        out.strides.empty() ? packed.out : out.strides[i], packed.line};
      packed = packed * extents[i];
      if (i == axis) {
        length = extents[i];
        along = length > 1 ? places{step.in, step.out, 0} : places{};  // or else it means nothing
        packed.line = step.line;
      } else if (extents[i] > 1) {
        dimensions_[dimension_count_++] = {extents[i], step};
      }
    }
    if (length == 0) {  // its strides mean nothing
      for (dimension& each : std::span(dimensions_).first(dimension_count_))
        each.step.in = each.step.out = each.step.line;
    }
  }
  if (block.reverse && length > 0) {
    start_ = start_ + along * (length - 1);
    along = {-along.in, -along.out, 0};
  }
  if (dimension_count_ == 0) dimensions_[dimension_count_++] = {block.extent, {1, 1, 1}};
  if (dimension_count_ == 1) return;

  const std::span others = std::span(dimensions_).first(dimension_count_);
  const bool is_last_quickest = std::abs(others.front().step.in) <= std::abs(others.back().step.in);
  order = wanted != line_order::either || length == 0 ? wanted
          : is_last_quickest                          ? line_order::c
                                                      : line_order::fortran;
  if (order == line_order::fortran) std::ranges::reverse(others);
  dimension_count_ = 1;
  for (const dimension next : others.subspan(1)) {
    dimension& last = dimensions_[dimension_count_ - 1];
    if (next.step == last.step * last.extent) {
      last.extent *= next.extent;
    } else {
      dimensions_[dimension_count_++] = next;
    }
  }
}

}  // namespace distscan::detail
