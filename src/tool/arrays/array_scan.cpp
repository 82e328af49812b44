// What a scan of array files writes.
#include "arrays/axis_scan.hpp"
#include "arrays/conversion.hpp"
#include "arrays/gaps.hpp"

namespace distscan::tool {
namespace {

constexpr std::uint64_t most_printed_unasked = 1'000'000;

/// What stands for a gap in an array of `type`, if anything can. Results of min and max never equal
/// the input's own marker. Otherwise it is the extreme that results are least likely to reach.
std::optional<scalar> choose_marker(const request& asked, const series& source, dtype type) {
  if (!is_integer(type)) return not_a_number(type);
  if (!asked.output_format->declares_marker || type == dtype::boolean) return std::nullopt;
  const bool is_extreme = asked.op == operation::minimum || asked.op == operation::maximum;
  if (is_extreme && type == source.layout.type && source.marker && !asked.exclusive &&
      !asked.offsets)
    return source.marker;
  return visit_type(type, [&]<class T>(std::type_identity<T>) {
    const bool takes_least = std::is_signed_v<T> && asked.op != operation::maximum;
    return scalar::of(takes_least ? std::numeric_limits<T>::lowest()
                                  : std::numeric_limits<T>::max());
  });
}

/// Returns the total. `becomes_floats` says that integer results must be float64, to show gaps.
std::string scan_into_output(job& current, series& source, bool becomes_floats) {
  const request& asked = current.asked;
  array_layout layout = source.layout;
  layout.type = asked.output_type.value_or(default_output_type(asked.op, source.layout.type));
  layout.shape[source.axis] += asked.offsets ? 1 : 0;
  if (becomes_floats)
    check_may_become_floats(asked, current.files.input().name(),
                            std::exchange(layout.type, dtype::float64));
  const scan_settings settings(current, source.layout.type, layout.type);
  if (!asked.output_format->is_text()) {
    if (source.may_have_gaps) layout.marker = choose_marker(asked, source, layout.type);
    return scan_axis(current, source,
                     {open_writer(current, layout, source.axis), std::nullopt, becomes_floats},
                     settings);
  }

  // Text is written in order, which a scan along an axis or in reverse is not.
  const auto spool = current.files.scratch();
  const auto states = source.may_have_gaps ? current.files.scratch() : nullptr;
  axis_target target{{spool->contents, {{0, 0}}, layout}};
  if (states)
    target.states.emplace(array_writer{states->contents, {{0, 0}}, {dtype::uint8, layout.shape}});
  std::string total = scan_axis(current, source, target, settings);
  print(current, spool->contents, states ? &states->contents : nullptr, layout);
  return total;
}

}  // namespace

summary scan_array(job& current) {
  const request& asked = current.asked;
  series source(current);
  const std::uint64_t count = volume(source.layout.shape);
  if (count > most_printed_unasked && !asked.output_is_named) {
    misuse("{}: {} values are too many to print; name a file with -o, or insist with -o -",
           current.files.input().name(), count);
  }
  // Options that cannot work are refused before anything is copied.
  const scan_settings trial(
      current, source.layout.type,
      asked.output_type.value_or(default_output_type(asked.op, source.layout.type)));
  current.ranks.led([&] {
    if (std::error_code absent;
        asked.input_format->check_input_replaceable != nullptr &&
        equivalent(current.files.target(), current.files.input().path(), absent))
      asked.input_format->check_input_replaceable(
          current.files.input(), source.layout.name,
          asked.output_format == asked.input_format && !asked.offsets);
  });
  source.stage();
  try {
    return {count, scan_into_output(current, source, false)};
  } catch (const failure& stopped) {
    if (stopped.status != needs_nan) throw;
  }
  current.files.start_again();
  std::string total = scan_into_output(current, source, true);
  current.report.note("the missing cells need NaN, so the results are float64");
  return {count, std::move(total)};
}

}  // namespace distscan::tool
