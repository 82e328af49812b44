#include "arrays/series_member.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>
#include <map>
#include <regex>

namespace distscan::tool {
namespace {

/// As the user counts them, from 0.
std::size_t choose_axis(const request& asked, const std::string& name, const array_reader& array) {
  const extents shape = array.layout.as_seen(array.layout.shape);
  const std::vector<std::string>& names = array.dimension_names;
  const auto count = std::ssize(shape);
  std::vector<std::string> dimensions(shape.size());
  for (std::size_t d = 0; d < shape.size(); ++d)
    dimensions[d] = (names.empty() ? "" : names[d] + " = ") + std::to_string(shape[d]);
  const std::string has =
      fmt::format("{}: the array has shape ({})", name, fmt::join(dimensions, ", "));
  if (asked.axis) {
    if (std::ranges::count(names, *asked.axis) == 1)
      return std::ranges::find(names, *asked.axis) - names.begin();
    const std::optional<scalar> number = parse_scalar(*asked.axis, dtype::int64);
    const std::int64_t axis = number ? number->as<std::int64_t>() : count;
    if (axis < -count || axis >= count)
      misuse("{}, so --axis must be {}from 0 to {}", has,
             names.empty() ? "" : "one of those names, or ", count - 1);
    return (axis + count) % count;
  }
  // Files that have one step each would otherwise be joined along another dimension.
  if (std::ranges::count_if(
          shape, [&](std::uint64_t length) { return length > 1 || asked.inputs.size() > 1; }) > 1)
    misuse("{}; choose a dimension with --axis", has);
  // The first dimension whose length is not 1, or else dimension 0.
  return std::ranges::max_element(shape, {}, [](std::uint64_t length) { return length != 1; }) -
         shape.begin();
}

/// "Days since 1850-01-01T00:00:00Z" and "day since 1850-1-1" come out the same.
std::string plain_time_units(const std::string& units) {
  if (!is_time(units)) return units;
  std::string plain = boost::to_lower_copy(units);
  for (const auto& [pattern, replacement] :
       std::array<std::array<const char*, 2>, 5>{{{R"(s? +since +)", " since "},
                                                  {R"((\d)[t ]+(\d))", "$1 $2"},
                                                  {R"( *(z|utc)$)", ""},
                                                  {R"(([-: +])0+(\d))", "$1$2"},
                                                  {R"(([:. +]+0+)+$)", ""}}})
    plain = std::regex_replace(plain, std::regex(pattern), replacement);
  return plain;
}

std::string plain_calendar(const std::string& calendar) {
  static const std::map<std::string, std::string> synonyms{
      {"", "standard"}, {"gregorian", "standard"}, {"365_day", "noleap"}, {"366_day", "all_leap"}};
  const std::string name = boost::to_lower_copy(calendar);
  return synonyms.contains(name) ? synonyms.at(name) : name;
}

}  // namespace

open_member::open_member(const request& asked, const input_file& input, const array_hints& hints)
    : contents(input.open()),
      reader(asked.input_format->open(contents, hints)),
      meaning(conventions(reader->description), asked, input.name()) {
  if (hints.type && hints.type->type != reader->layout.type) {
    misuse("{}: the file holds {}; choose the results' type with --out-dtype", input.name(),
           name_of(reader->layout.type));
  }
}

series_pattern::series_pattern(const request& asked, const open_member& first, bool has_others)
    : axis(choose_axis(asked, first.contents.name(), *first.reader)),
      first_name_(first.contents.name()) {
  if (!has_others) return;
  member_summary unused;
  traits_ = traits_of(first, unused);
  for (const coordinate& each : first.reader->coordinates_for(axis)) {
    if (each.orders_axis) axis_name_ = each.name, is_time_ = is_time(each.units);
  }
}

std::vector<series_pattern::trait> series_pattern::traits_of(const open_member& member,
                                                             member_summary& summary) const {
  array_reader& array = *member.reader;
  const extents shape = array.layout.as_seen(array.layout.shape);
  extents others = shape;
  if (axis < others.size()) others[axis] = 0;
  const auto& find = array.description.find_attribute;
  const std::string units = (find ? find("units") : std::nullopt).value_or(attribute()).text;
  std::vector<trait> traits{
      {"the shape", fmt::format("({})", fmt::join(shape, ", ")), fmt::format("{}", others)},
      {"the list of dimensions", fmt::format("({})", fmt::join(array.dimension_names, ", "))},
      {"the unit", excerpt(units), units}};
  std::vector<coordinate> coordinates = array.coordinates_for(axis);
  std::ranges::sort(coordinates, {}, &coordinate::name);
  std::vector<std::string> names;
  std::ranges::transform(coordinates, std::back_inserter(names), &coordinate::name);
  traits.push_back({"the list of coordinates", fmt::format("({})", fmt::join(names, ", "))});
  for (const coordinate& each : coordinates) {
    if (each.orders_axis && volume(shape) > 0) summary.span = {each.first, each.last};
    if (!each.orders_axis)
      traits.push_back({"the coordinate " + each.name,
                        fmt::format("{:g} to {:g}", each.first, each.last),
                        std::to_string(each.hash)});
    traits.push_back(
        {"the unit or origin of " + each.name, excerpt(each.units), plain_time_units(each.units)});
    traits.push_back(
        {"the calendar of " + each.name, excerpt(each.calendar), plain_calendar(each.calendar)});
  }
  return traits;
}

member_summary series_pattern::admit(const open_member& next) const {
  member_summary summary;
  if (!traits_.empty()) {
    const std::vector<trait> own = traits_of(next, summary);
    const auto [ours, theirs] =
        std::ranges::mismatch(own, traits_, {}, &trait::compared, &trait::compared);
    if (ours != own.end()) {
      fail("{}: {} is {} here, {} in {}", next.contents.name(), ours->what, ours->shown,
           ours->shown == theirs->shown ? "and differs from that" : "but " + theirs->shown,
           first_name_);
    }
  }
  const array_layout& layout = next.reader->layout;
  summary.length = layout.as_seen(layout.shape)[axis];
  summary.stored = layout.type;
  summary.type = next.meaning.type();
  summary.fortran_order = layout.fortran_order;
  summary.may_have_gaps = next.meaning.may_have_gaps();
  summary.marker = next.meaning.marker();
  std::ranges::copy(next.reader->chunk, summary.chunk.begin());
  return summary;
}

// Time must rise. Any other coordinate, such as pressure, may fall instead.
void series_pattern::check_order(std::span<const member_summary> members,
                                 std::span<const input_file> inputs) const {
  std::optional<bool> rises = is_time_ ? std::optional(true) : std::nullopt;
  const auto goes_on = [&](double from, double to) {
    if (!rises) rises = from < to;
    return *rises ? from < to : from > to;
  };
  std::optional<std::size_t> before;
  for (std::size_t index = 0; index < members.size(); ++index) {
    if (!members[index].span) continue;
    const auto [first, last] = *members[index].span;
    if (members[index].length > 1 && !goes_on(first, last))
      fail("{}: {} goes from {} to {}, against the order of the series", inputs[index].name(),
           axis_name_, first, last);
    if (before && !goes_on((*members[*before].span)[1], first)) {
      fail(
          "{}: {} starts at {}, but {} before it ends at {}; give the files in order, with no "
          "overlap",
          inputs[index].name(), axis_name_, first, inputs[*before].name(),
          (*members[*before].span)[1]);
    }
    before = index;
  }
}

}  // namespace distscan::tool
