#include "distscan/detail/comm/signature.hpp"

#include "distscan/detail/block.hpp"

namespace distscan::detail {
namespace {

// A received signature may hold any number.
std::string name_among(std::initializer_list<const char*> names, std::size_t index) {
  return index < names.size() ? names.begin()[index] : "unknown";
}

/// Each thing that is compared, with its value as text.
std::array<std::pair<const char*, std::string>, 8> describe(const signature& of) {
  const auto word = [&](signature::flag flag, const char* set, const char* clear = "") {
    return std::string(of.has(flag) ? set : clear);
  };
  const bool is_custom = of.call.op == signature::custom;
  const bool is_dtype =
      !is_custom && of.type <= static_cast<std::uint64_t>(dtype::complex_long_double);
  const bool has_kind = of.call.shape != 1 && of.call.shape < 5;
  return {{
      {"the form", word(signature::streamed, "streamed ") +
                       (has_kind ? word(signature::exclusive, "exclusive ", "inclusive ") : "") +
                       word(signature::segmented, "segmented ") +
                       name_among({"scan", "offsets", "scan", "scan of columns", "scan of groups",
                                   "prefix", "prefix_each"},
                                  of.call.shape)},
      {"the operator", is_custom ? "custom"
                                 : word(signature::logical, "logical ") +
                                       name_among({"plus", "fast_plus", "multiplies", "minimum",
                                                   "maximum", "bit_and", "bit_or", "bit_xor"},
                                                  of.call.op)},
      {"the type", is_dtype ? std::string(name_of(static_cast<dtype>(of.type)))
                            : "one of " + std::to_string(of.type) + " bytes"},
      {"the custom type or operator", "number " + std::to_string(of.tag)},
      {of.call.shape == 6 ? "the length" : "the count of columns or groups",
       std::to_string(of.extent)},
      {"the direction", word(signature::reverse, "reverse", "forward")},
      {"the radix", std::to_string(of.call.radix)},
      {"the operator", word(signature::may_throw, "one that may throw", "noexcept")},
  }};
}

}  // namespace

signature signature::of(const scan_spec& spec, const options& chosen, bool is_streamed) {
  const shape_facts shape = facts_of(spec.shape);
  signature result{{static_cast<std::uint8_t>(spec.shape.index()), custom,
                    static_cast<std::uint8_t>(chosen.radix)},
                   0,
                   0,
                   shape.extent};
  const auto set = [&](flag which, bool is_set) { result.call.flags |= is_set ? which : 0; };
  set(exclusive, shape.is_exclusive);
  set(segmented, shape.is_segmented);
  set(streamed, is_streamed);
  set(reverse, chosen.reverse);
  if (const auto* numbers = std::get_if<number_arithmetic>(&spec.arithmetic)) {
    result.call.op = static_cast<std::uint8_t>(numbers->op);
    result.type = static_cast<std::uint64_t>(numbers->type);
    set(logical, numbers->is_logical);
  } else {
    const auto& objects = std::get<object_arithmetic>(spec.arithmetic);
    result.type = objects.size;
    result.tag = objects.tag;
    set(may_throw, objects.may_throw);
  }
  return result;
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
