#include "distscan/detail/comm/signature.hpp"

#include "distscan/detail/block.hpp"

namespace distscan::detail {
namespace {

// A received signature may hold any number.
std::string name_among(std::initializer_list<const char*> names, std::size_t index) {
  return index < names.size() ? names.begin()[index] : "unknown";
}

/// Each thing that is compared, with its value as text.
std::array<std::pair<const char*, std::string>, 10> describe(const signature& of) {
  using enum signature::part;
  const auto word = [&](signature::part flag, const char* set, const char* clear = "") {
    return std::string(of.has(flag) ? set : clear);
  };
  const auto field = [&](signature::part shift, unsigned mask = 15) {
    return of.call >> shift & mask;
  };
  const auto is_shape = [&](const scan_shape& shape) {
    return field(shape_shift) == shape.index();
  };
  const bool is_vector = is_shape(shapes::rank_vector{});
  const bool has_lines = is_shape(shapes::along{}) || is_shape(shapes::reduction_along{});
  const bool has_kind = !is_shape(shapes::rank_value{}) && !is_shape(shapes::offsets{}) &&
                        !is_shape(shapes::reduction{}) && !is_shape(shapes::reduction_along{});
  const std::string form = name_among(
      {"scan", "offsets", "scan", "scan of columns", "scan of groups", "prefix", "prefix_each",
       "reduce", "scan by key", "scan along an axis", "reduce along an axis"},
      field(shape_shift));
  const bool names_type =
      !has_lines && !is_vector && of.digest <= static_cast<unsigned>(dtype::complex_long_double);
  const std::string op = name_among(
      {"plus", "fast_plus", "multiplies", "minimum", "maximum", "bit_and", "bit_or", "bit_xor"},
      field(op_shift));
  const dtype type = std::min(static_cast<dtype>(field(type_shift)), dtype::complex_long_double);
  return {{
      {"the form", word(streamed, "streamed ") +
                       (has_kind ? word(exclusive, "exclusive ", "inclusive ") : "") +
                       word(segmented, "segmented ") + form},
      {"the operator", of.has(custom) ? "custom" : word(logical, "logical ") + op},
      {"the type", of.has(custom) ? "one of " + std::to_string(of.object_size) + " bytes"
                                  : std::string(name_of(type))},
      {"the custom type or operator", "number " + std::to_string(of.tag)},
      {is_vector   ? "the length"
       : has_lines ? "the product of the other extents"
                   : "the count of columns or groups",
       std::to_string(of.extent)},
      {is_vector   ? "the checksum of the shape"
       : has_lines ? "the checksum of the axis and the other extents"
                   : "the type of the keys",
       names_type ? std::string(name_of(static_cast<dtype>(of.digest)))
                  : "number " + std::to_string(of.digest)},
      {"the step", word(agreeing, "the last", "the first")},
      {"the direction", word(reverse, "reverse", "forward")},
      {"the radix", std::to_string(field(radix_shift, 127))},
      {"the operator", word(may_throw, "one that may throw", "noexcept")},
  }};
}

// Each step is a bijection, so two grids that differ in one extent never have the same checksum.
std::uint64_t checksum(const shapes::lines& grid) {
  std::uint64_t sum = 0;
  for (std::size_t dimension = 0; dimension < grid.extents.size(); ++dimension) {
    sum = (sum + (dimension == grid.axis ? SIZE_MAX : grid.extents[dimension]) + 2) *
          0x9e3779b97f4a7c15;
    sum ^= sum >> 29;
  }
  return sum;
}

}  // namespace

signature::signature(const scan_spec& spec, const options& chosen, bool is_streamed) {
  const shape_facts shape(spec.shape);
  const auto flag = [](part which, bool is_set) { return is_set ? which : 0U; };
  const auto field = [](part shift, auto value) {
    return static_cast<std::uint32_t>(value) << shift;
  };
  std::uint32_t bits = field(shape_shift, spec.shape.index()) | field(radix_shift, chosen.radix) |
                       flag(exclusive, shape.is_exclusive) | flag(segmented, shape.is_segmented) |
                       flag(streamed, is_streamed) | flag(reverse, chosen.reverse) |
                       flag(has_sizes, shape.has_columns || shape.extent != 1 || shape.has_keys ||
                                           shape.grid != nullptr);
  if (const auto* numbers = std::get_if<number_arithmetic>(&spec.arithmetic)) {
    bits |= field(op_shift, numbers->op) | field(type_shift, numbers->type) |
            flag(logical, numbers->is_logical);
  } else {
    const auto& objects = std::get<object_arithmetic>(spec.arithmetic);
    bits |= custom | has_sizes | flag(may_throw, objects.may_throw);
    object_size = objects.size;
    tag = objects.tag;
  }
  call = bits;
  extent = shape.extent;
  if (shape.grid != nullptr) digest = checksum(*shape.grid);
  if (const auto* vector = std::get_if<shapes::rank_vector>(&spec.shape);
      vector != nullptr && shape.extent != 1 && vector->extents.size() > 1)
    digest = checksum({vector->extents, SIZE_MAX});
  if (const auto* keys = std::get_if<shapes::keys>(&spec.shape))
    digest = keys->object_code != 0 ? keys->object_code : static_cast<std::uint64_t>(keys->type);
}

outcome describe_difference(const signature& earlier, int earlier_rank, const signature& later,
                            int later_rank) noexcept {
  outcome failure;
  attempt(failure, [&] {
    const auto theirs = describe(earlier), ours = describe(later);
    std::size_t first = 0;
    while (first + 1 < ours.size() && ours[first].second == theirs[first].second) ++first;
    throw fault{errc::invalid_argument,
                "the calls differ: " + std::string(ours[first].first) + " is " +
                    ours[first].second + " here, but " + theirs[first].second + " on rank " +
                    std::to_string(earlier_rank),
                -1, later_rank};
  });
  return failure;
}

}  // namespace distscan::detail
