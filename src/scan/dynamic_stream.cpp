#include "distscan/dynamic_stream.hpp"

#include <limits>

#include "distscan/detail/numeric.hpp"

namespace distscan {

using detail::fault;
using detail::sequence;

struct dynamic_stream::state {
  context where;
  settings chosen;
  detail::any_number init;
  detail::any_number missing;
  std::size_t group_count = 0;
  detail::stream_state rounds{};

  detail::numeric_block describe(const block& part) const {
    detail::numeric_block numbers;
    numbers.count = part.count;
    numbers.exclusive = chosen.exclusive;
    numbers.reverse = where.options.reverse;
    numbers.heads = sequence::at(chosen.segmented ? part.heads : nullptr, dtype::uint8);
    numbers.row_length = chosen.lanes;
    numbers.op = chosen.op;
    numbers.in = sequence::at(part.in, chosen.input);
    numbers.out = sequence::at(part.out, chosen.output);
    numbers.init = init.view();
    numbers.is_segmented = chosen.segmented;
    if (chosen.grouped || chosen.lanes > 1)
      numbers.columns = chosen.grouped ? group_count : chosen.lanes;
    numbers.may_widen = !numbers.columns;
    numbers.groups = chosen.grouped ? part.groups : nullptr;
    numbers.skip_nan = chosen.skip_nan;
    numbers.missing = missing.view().data;
    numbers.skipped = part.skipped;
    return numbers;
  }

  // What is wrong with a block, or null.
  const char* flaw(const block& part) const {
    if (chosen.grouped && part.group_count < group_count) return "the number of groups has shrunk";
    if (part.count == 0) return nullptr;
    if (part.in == nullptr || part.out == nullptr) return "the input or the output is null";
    if (part.count % chosen.lanes != 0) return "the block is not made of whole rows";
    if (chosen.segmented && part.heads == nullptr) return "a segmented stream needs heads";
    if (!chosen.grouped) return nullptr;
    if (part.groups == nullptr) return "a grouped stream needs groups";
    const bool in_range =
        *std::max_element(part.groups, part.groups + part.count) < part.group_count;
    return in_range ? nullptr : "a group is not below group_count";
  }
};

dynamic_stream::dynamic_stream(const context& where, const settings& chosen)
    : state_(new state{where, chosen, detail::any_number(sequence::at(chosen.init, chosen.output)),
                       detail::any_number(sequence::at(chosen.missing, chosen.input))}) {
  const std::string_view reason = refusal(chosen.op, chosen.input, chosen.output);
  if (!reason.empty()) fault{errc::unsupported, std::string(reason)}.raise();
  if (chosen.lanes == 0 || chosen.lanes > std::numeric_limits<std::uint32_t>::max()) {
    fault{errc::invalid_argument, "lanes must be from 1 to 2^32 - 1"}.raise();
  }
  if (chosen.grouped && (chosen.lanes > 1 || chosen.segmented)) {
    fault{errc::unsupported, "a grouped stream has neither lanes nor segments"}.raise();
  }
}

dynamic_stream::dynamic_stream(dynamic_stream&&) noexcept = default;
dynamic_stream& dynamic_stream::operator=(dynamic_stream&&) noexcept = default;
dynamic_stream::~dynamic_stream() = default;

void dynamic_stream::scan(const block& part) {
  const detail::tree ranks(state_->where, detail::array_radix);
  const char* flaw = state_->flaw(part);
  state_->group_count = part.group_count;
  detail::numeric_block numbers = state_->describe(part);
  if (flaw != nullptr) numbers.failure = fault{errc::invalid_argument, flaw};
  detail::check_overlap(numbers.failure,
                        {"the input", part.count, part.in, size_of(numbers.in.type)},
                        {"the output", part.count, part.out, size_of(numbers.out.type)});
  detail::scan_numbers(ranks, numbers, nullptr, &state_->rounds);
}

void dynamic_stream::total(void* out) const {
  detail::total_of_rounds(state_->describe({}), state_->rounds, out);
}

}  // namespace distscan
