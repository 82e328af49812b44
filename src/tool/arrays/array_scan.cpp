// What a scan of an array file reads and writes, and which temporary copies it needs.
#include <fmt/ranges.h>

#include "arrays/axis_scan.hpp"
#include "arrays/conversion.hpp"
#include "arrays/gaps.hpp"

namespace distscan::tool {
namespace {

constexpr std::uint64_t most_printed_unasked = 1'000'000;

/// As the user counts them, from 0.
std::size_t choose_axis(const job& current, const array_layout& layout) {
  const extents shape = layout.as_seen(layout.shape);
  const auto dimensions = static_cast<int>(shape.size());
  const std::string array = fmt::format("{}: the array has shape ({})",
                                        current.files.input().name(), fmt::join(shape, ", "));
  if (const std::optional<int> axis = current.asked.axis) {
    if (*axis < -dimensions || *axis >= dimensions)
      misuse("{}, so --axis must be from 0 to {}", array, dimensions - 1);
    return (*axis + dimensions) % dimensions;
  }
  if (std::ranges::count_if(shape, [](std::uint64_t length) { return length > 1; }) > 1) {
    misuse("{}; choose a dimension with --axis", array);
  }
  // The first dimension whose length is not 1, or else dimension 0.
  return std::ranges::max_element(shape, {}, [](std::uint64_t length) { return length != 1; }) -
         shape.begin();
}

/// What stands for a gap in an array of `type`, if anything can. Results of min and max never equal
/// the input's own marker. Otherwise it is the extreme that results are least likely to reach.
std::optional<scalar> choose_marker(const request& asked, const decoder& meaning, dtype type) {
  if (!is_integer(type)) return not_a_number(type);
  if (!asked.output_format->declares_marker || type == dtype::boolean) return std::nullopt;
  const bool is_extreme = asked.op == operation::minimum || asked.op == operation::maximum;
  if (is_extreme && type == meaning.type() && meaning.marker() && !asked.exclusive &&
      !asked.offsets)
    return meaning.marker();
  return visit_type(type, [&]<class T>(std::type_identity<T>) {
    const bool takes_least = std::is_signed_v<T> && asked.op != operation::maximum;
    return scalar::of(takes_least ? std::numeric_limits<T>::lowest()
                                  : std::numeric_limits<T>::max());
  });
}

/// Returns the total. `becomes_floats` says that integer results must be float64, to show gaps.
std::string scan_into_output(job& current, array_reader& source, decoder& meaning, std::size_t axis,
                             bool becomes_floats) {
  const request& asked = current.asked;
  array_layout layout = source.layout;
  layout.type = asked.output_type.value_or(default_output_type(asked.op, meaning.type()));
  layout.shape[axis] += asked.offsets ? 1 : 0;
  if (becomes_floats)
    check_may_become_floats(asked, current.files.input().name(),
                            std::exchange(layout.type, dtype::float64));
  const scan_settings settings(current, meaning.type(), layout.type);
  if (!asked.output_format->is_text()) {
    if (meaning.may_have_gaps()) layout.marker = choose_marker(asked, meaning, layout.type);
    return scan_axis(current, source, meaning,
                     {open_writer(current, layout), std::nullopt, becomes_floats}, axis, settings);
  }

  // Text is written in order, which a scan along an axis or in reverse is not.
  const auto spool = current.files.scratch();
  const auto states = meaning.may_have_gaps() ? current.files.scratch() : nullptr;
  axis_target target{{spool->contents, 0, layout}};
  if (states)
    target.states.emplace(array_writer{states->contents, 0, {dtype::uint8, layout.shape}});
  std::string total = scan_axis(current, source, meaning, target, axis, settings);
  print(current, spool->contents, states ? &states->contents : nullptr, layout);
  return total;
}

}  // namespace

summary scan_array(job& current) {
  const request& asked = current.asked;
  const std::string& name = current.files.input().name();
  std::unique_ptr<array_reader> source;
  std::optional<decoder> meaning;
  current.ranks.together([&] {
    source = asked.input_format->open(current.files.input(), asked.array);
    meaning.emplace(conventions(source->description), asked, name);
  });
  current.files.check_input();
  if (asked.array.type && asked.array.type->type != source->layout.type) {
    misuse("{}: the file holds {}; choose the results' type with --out-dtype", name,
           name_of(source->layout.type));
  }
  const std::uint64_t count = volume(source->layout.shape);
  if (count > most_printed_unasked && !asked.output_is_named) {
    misuse("{}: {} values are too many to print; name a file with -o, or insist with -o -", name,
           count);
  }
  const std::size_t axis = choose_axis(current, source->layout);
  // Options that cannot work are refused before anything is copied.
  const scan_settings trial(
      current, meaning->type(),
      asked.output_type.value_or(default_output_type(asked.op, meaning->type())));

  const bool transposes = source->layout.fortran_order && !asked.output_format->has_fortran_order;
  const auto staged = transposes || !source->chunk.empty() ? current.files.scratch() : nullptr;
  if (staged) source = (transposes ? transpose : unchunk)(current, *source, staged->contents);
  const std::size_t stored_axis =
      source->layout.fortran_order ? source->layout.shape.size() - 1 - axis : axis;
  try {
    return {count, scan_into_output(current, *source, *meaning, stored_axis, false)};
  } catch (const failure& stopped) {
    if (stopped.status != needs_nan) throw;
  }
  current.files.start_again();
  std::string total = scan_into_output(current, *source, *meaning, stored_axis, true);
  current.report.note("the missing cells need NaN, so the results are float64");
  return {count, std::move(total)};
}

}  // namespace distscan::tool
