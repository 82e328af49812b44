#include "distscan/dynamic_stream.hpp"

#include <limits>

#include "distscan/detail/number_engine.hpp"

namespace distscan {

using detail::fault;

struct dynamic_stream::state {
  context where;
  settings chosen;
  detail::any_number init;
  detail::any_number missing;
  scan_state rounds{};

  scan_spec spec(std::size_t groups) const {
    const number_arithmetic numbers{chosen.op, chosen.output};
    const scan_kind kind = chosen.exclusive ? scan_kind::exclusive : scan_kind::inclusive;
    if (chosen.grouped) return {numbers, shapes::groups{kind, groups}};
    if (chosen.lanes > 1) return {numbers, shapes::columns{kind, chosen.lanes, chosen.segmented}};
    if (chosen.segmented) return {numbers, shapes::segments{kind}};
    return {numbers, shapes::flat{kind}};
  }

  scan_buffers buffers(const block& part) const {
    return {.in = elements::at(part.in, chosen.input, part.count),
            .out = elements::at(part.out, chosen.output, part.count),
            .init = init.view(),
            .heads = elements::at(part.heads, dtype::uint8, part.count / chosen.lanes),
            .groups = part.groups,
            .skips_nan = chosen.skip_nan,
            .missing = missing.view().data,
            .skipped = part.skipped};
  }
};

dynamic_stream::dynamic_stream(const context& where, const settings& chosen)
    : state_(new state{where, chosen, detail::any_number(elements::at(chosen.init, chosen.output)),
                       detail::any_number(elements::at(chosen.missing, chosen.input))}) {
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
  dynamic_scan(state_->where, state_->spec(part.group_count), state_->buffers(part),
               &state_->rounds);
}

void dynamic_stream::total(void* out) const {
  const auto& last = state_->rounds.call;
  const scan_spec spec = state_->spec(last ? last->extent : 0);
  scan_buffers buffers = state_->buffers({});
  buffers.total = elements::at(out, state_->chosen.output, detail::shape_facts(spec.shape).extent);
  stream_total(spec, buffers, state_->rounds);
}

}  // namespace distscan
