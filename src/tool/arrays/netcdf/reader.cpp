// Each rank opens the file for itself, and never in libnetcdf's parallel mode, which is MPI-IO.
#include <fcntl.h>
#include <fmt/ranges.h>

#include "arrays/hdf5/hdf5.hpp"
#include "arrays/netcdf/classic.hpp"
#include "arrays/netcdf/companions.hpp"
#include "arrays/netcdf/netcdf.hpp"
#include "arrays/netcdf/values.hpp"

namespace distscan::tool {
namespace {

using namespace nc;

/// No more than fit a message.
std::string listed(std::span<const variable> variables) {
  constexpr std::size_t most = 20;
  std::vector<std::string> entries;
  for (const variable& each : variables.first(std::min(variables.size(), most))) {
    std::vector<std::string> names;
    for (const dimension& along : each.dimensions()) names.push_back(along.name);
    entries.push_back(fmt::format("{}({})", each.path(), fmt::join(names, ", ")));
  }
  if (variables.size() > most)
    entries.push_back(fmt::format("and {} more", variables.size() - most));
  return entries.empty() ? "none" : fmt::format("{}", fmt::join(entries, ", "));
}

variable choose_variable(const dataset& root, const std::string& wanted) {
  if (const std::optional<variable> found = find_variable(root, wanted)) return *found;
  std::vector<variable> choices = data_variables(root);
  std::erase_if(choices, [](const variable& each) { return !type_of(each.type()); });
  if (!wanted.empty())
    fail("{}: there is no variable {}; those with data are: {}", root.file_name, excerpt(wanted),
         listed(choices));
  if (choices.empty())
    fail("{}: the file has no variable of numbers, other than coordinates", root.file_name);
  if (choices.size() == 1) return choices[0];
  misuse("{}: the file has several variables; choose one with --variable: {}", root.file_name,
         listed(choices));
}

array_description describe(const variable& source, dtype type) {
  int is_unfilled = 0;
  nc_inq_var_fill(source.home.id, source.id, &is_unfilled, nullptr);
  return {.name = std::string(source.home.file_name),
          .stored = type,
          .find_attribute = [source](const char* name) { return source.find_attribute(name); },
          .is_netcdf = true,
          .is_prefilled = is_unfilled == 0};
}

class netcdf_reader final : public array_reader {
 public:
  netcdf_reader(const file& source, const std::string& wanted)
      : root_(source, dataset::read),
        variable_(choose_variable(root_, wanted)),
        values_(variable_) {
    if (source.read(0, 3) == "CDF") check_not_cut_short(source);
    const std::optional<dtype> type = type_of(variable_.type());
    if (!type)
      fail("{}: the variable {} does not hold plain numbers", source.name(),
           excerpt(variable_.path()));
    layout = {*type, values_.shape, false, variable_.path()};
    for (const dimension& each : variable_.dimensions()) dimension_names.push_back(each.name);
    description = describe(variable_, *type);
    chunk = values_.chunk;
  }

  void read(const box& part, char* values) override { values_.read(part, values); }

  std::optional<coordinates> coordinates_of(std::size_t index) override {
    if (dimension_names.empty()) return std::nullopt;
    const std::optional<variable> source = coordinate_of(variable_, variable_.dimensions()[index]);
    const std::optional<dtype> type = source ? type_of(source->type()) : std::nullopt;
    if (!type) return std::nullopt;
    coordinates found{source->text("units"), source->text("calendar")};
    const auto packed =
        conventions(describe(*source, *type)).packed.value_or(conventions::packing{*type, 1, 0});
    value_reader(*source).for_each_part([&](const box& part, const char* stored) {
      const attribute values = read_numbers(*type, part.count[0], [&](void* into) {
        return std::memcpy(into, stored, part.count[0] * size_of(*type));
      });
      for (const auto& each : values.numbers) {
        found.last = static_cast<double>(each.real()) * packed.scale + packed.offset;
        if (part.start[0] == 0 && &each == values.numbers.data()) found.first = found.last;
        found.hash =
            found.hash * 1'000'003 + std::hash<float>()(static_cast<float>(found.last)) + 1;
      }
    });
    return found;
  }

 private:
  dataset root_;
  variable variable_;
  value_reader values_;
};

[[noreturn]] void refuse_to_replace(const std::string& name, std::span<const variable> lost) {
  fail("{}: replacing this file would lose {}; choose another output", name, listed(lost));
}

}  // namespace

std::unique_ptr<array_reader> open_netcdf(const file& source, const std::string& variable) {
  check_no_writer(source);
  return std::make_unique<netcdf_reader>(source, variable);
}

void check_only_variable(const file& source, const std::string& variable) {
  const dataset root(source, dataset::read);
  std::vector others = data_variables(root);
  std::erase(others, find_variable(root, variable));
  if (!others.empty()) refuse_to_replace(source.name(), others);
}

void check_netcdf_replaceable(const std::string& path, const array_layout& /*layout*/) {
  std::optional<file> older;
  std::optional<dataset> root;
  try {
    root.emplace(older.emplace(path, path, O_RDONLY), dataset::read);
  } catch (const failure&) {
    return;  // there is no file, or it is not NetCDF
  }
  if (const std::vector held = data_variables(*root); held.size() > 1)
    refuse_to_replace(path, held);
}

}  // namespace distscan::tool
