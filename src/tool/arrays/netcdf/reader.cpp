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

coordinate summarise(const variable& source, bool orders_axis) {
  coordinate found{source.path(), source.text("units"), source.text("calendar"), orders_axis};
  const dtype type = *type_of(source.type());
  const auto packed =
      conventions(describe(source, type)).packed.value_or(conventions::packing{type, 1, 0});
  bool is_first = true;
  value_reader(source).for_each_part([&](const box& part, const char* stored) {
    visit_type(type, [&]<class T>(std::type_identity<T>) {
      for (const T& value : std::span(reinterpret_cast<const T*>(stored), volume(part.count))) {
        found.last = static_cast<double>(std::real(value)) * packed.scale + packed.offset;
        if (std::exchange(is_first, false)) found.first = found.last;
        found.hash = found.hash * 1'000'003 +
                     std::bit_cast<std::uint32_t>(static_cast<float>(found.last) + 0.0F) + 1;
      }
    });
  });
  return found;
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

  // An axis that has no coordinate of its own, as in WRF, may have a time among the auxiliary ones.
  std::vector<coordinate> coordinates_for(std::size_t axis) override {
    std::vector<coordinate> all;
    if (dimension_names.empty()) return all;
    const dimension along = variable_.dimensions()[axis];
    std::optional<variable> ordering = coordinate_of(variable_, along);
    for (const variable& each : companions_of(variable_)) {
      const std::vector<dimension> own = each.dimensions();
      const bool has_axis = std::ranges::contains(own, along.id, &dimension::id);
      if (!ordering && has_axis && own.size() == 1 && is_time(each.text("units"))) ordering = each;
      const bool is_compared =
          has_axis ? each == ordering
                   : !is_date_of_file(each) && !each.find_attribute("grid_mapping_name");
      if (is_compared && type_of(each.type())) all.push_back(summarise(each, has_axis));
    }
    return all;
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

void check_only_variable(const file& source, const std::string& variable, bool keeps_companions) {
  const dataset root(source, dataset::read);
  const nc::variable scanned = choose_variable(root, variable);
  std::vector lost = list_variables(root);
  std::erase(lost, scanned);
  for (const nc::variable& kept : companions_of(scanned)) {
    if (keeps_companions && kept.type() <= NC_STRING) std::erase(lost, kept);
  }
  if (!lost.empty()) refuse_to_replace(source.name(), lost);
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
