#include "arrays/netcdf/twin.hpp"

#include <boost/algorithm/string.hpp>
#include <filesystem>

#include "arrays/netcdf/companions.hpp"
#include "arrays/netcdf/values.hpp"

namespace distscan::tool::nc {
namespace {

/// They say how the input's values are stored, how large they are, or what they measure. So do all
/// that start with an underscore, `valid_` or `flag_`.
constexpr std::array falsified{"missing_value",
                               "scale_factor",
                               "add_offset",
                               "actual_range",
                               "unpacked_valid_range",
                               "data_min",
                               "data_max",
                               "vmin",
                               "vmax",
                               "fmissing_value",
                               "least_significant_digit",
                               "quantization",
                               "precision",
                               "dtype",
                               "standard_name",
                               "long_name",
                               "cell_methods",
                               "ancillary_variables"};

bool is_falsified(const std::string& name, operation op) {
  const bool keeps_units = is_sum(op) || op == operation::minimum || op == operation::maximum;
  return std::ranges::contains(falsified, name) || name.starts_with('_') ||
         name.starts_with("valid_") || name.starts_with("flag_") ||
         (name == "units" && !keeps_units);
}

std::string long_name_of(const variable& source, const request& asked,
                         const std::optional<dimension>& axis) {
  constexpr std::array operations{"sum",     "sum",         "product",    "minimum",
                                  "maximum", "bitwise and", "bitwise or", "bitwise xor"};
  std::string subject = source.text("long_name");
  if (subject.empty()) subject = source.name();
  return fmt::format("{}{}cumulative {}{} of {}", asked.reverse ? "reverse " : "",
                     asked.exclusive || asked.offsets ? "exclusive " : "",
                     operations[static_cast<int>(asked.op)], axis ? " along " + axis->name : "",
                     subject);
}

// A classic file may have attributes whose names NetCDF-4 reserves, and a fill value of another
// type.
void copy_attribute(const variable& from, const variable& to, const char* name) {
  int status = nc_copy_att(from.home.id, from.id, name, to.home.id, to.id);
  if (double fill = 0; status == NC_EBADTYPE && from.find_attribute(name)->numbers.size() == 1 &&
                       nc_get_att_double(from.home.id, from.id, name, &fill) == NC_NOERR)
    status = nc_put_att_double(to.home.id, to.id, name, to.type(), 1, &fill);
  if (status != NC_ENAMEINUSE) to.home.check(status);
}

std::string numbers_in(const variable& of, const char* name) {
  std::string text;
  for (const auto& number : of.find_attribute(name).value_or(attribute()).numbers)
    text += fmt::format(" {} {}", name, number.real());
  return text;
}

variable existing(const dataset& input, const std::string& path) {
  const std::optional<variable> found = find_variable(input, path);
  if (!found)
    fail("{}: there is no variable {}, which the first file has", input.file_name, excerpt(path));
  return *found;
}

}  // namespace

group make_group(group root, const std::string& path) {
  for (const std::filesystem::path& name : std::filesystem::path(path).relative_path()) {
    if (!name.empty() && nc_inq_grp_ncid(root.id, name.c_str(), &root.id) != NC_NOERR)
      root.check(nc_def_grp(root.id, name.c_str(), &root.id));
  }
  return root;
}

twin::twin(const dataset& output, const array_layout& layout, const provenance& origin)
    : output_(output),
      layout_(layout),
      origin_(origin),
      first_input_(origin.inputs[0].open()),
      input_(first_input_, dataset::read),
      source_(existing(input_, layout.name)),
      kept_(companions_of(source_)) {
  const std::vector<dimension> all = source_.dimensions();
  if (!all.empty()) axis_ = all[origin.axis];
  const bool is_lengthened = layout.shape != source_.shape();
  if (is_lengthened && (!axis_ || std::ranges::count(all, axis_->id, &dimension::id) > 1))
    fail("{}: the axis cannot grow, since {} has it {}", output.file_name, excerpt(layout.name),
         axis_ ? "twice" : "only as a scalar");
  std::erase_if(kept_, [&](const variable& each) {
    return each.type() > NC_STRING || (origin.asked.offsets && has_axis(each)) ||
           (origin.inputs.size() > 1 && is_date_of_file(each));
  });
}

bool twin::has_axis(const variable& original) const {
  return axis_ && std::ranges::contains(original.dimensions(), axis_->id, &dimension::id);
}

group twin::mirror(const group& original) {
  if (const auto known = groups_.find(original.id); known != groups_.end()) return known->second;
  if (const std::optional<group> above = original.parent()) mirror(*above);
  const group made = make_group(output_, original.path());
  copy_attributes({original}, {made}, false);
  return groups_[original.id] = made;
}

int twin::mirror(const dimension& original) {
  const auto [place, is_new] = dimensions_.try_emplace(original.id);
  const std::uint64_t length =
      axis_ && original.id == axis_->id ? layout_.shape[origin_.axis] : original.length;
  if (is_new)
    output_.check(nc_def_dim(mirror(original.home).id, original.name.c_str(),
                             original.is_unlimited ? NC_UNLIMITED : length, &place->second));
  return place->second;
}

variable twin::define_like(const variable& original, nc_type type) {
  std::vector<int> ids;
  for (const dimension& each : original.dimensions()) ids.push_back(mirror(each));
  variable made{mirror(original.home)};
  output_.check(nc_def_var(made.home.id, original.name().c_str(), type,
                           static_cast<int>(ids.size()), ids.data(), &made.id));
  return made;
}

variable twin::define(nc_type type) { return define_like(source_, type); }

// An attribute that names a companion that was left out goes too. A list of coordinates only loses
// that word.
void twin::copy_attributes(const variable& from, const variable& to, bool is_result) const {
  for (const std::string& name : from.attribute_names()) {
    nc_type type = NC_NAT;
    from.home.check(nc_inq_atttype(from.home.id, from.id, name.c_str(), &type));
    if (type > NC_STRING || (is_result && is_falsified(name, origin_.asked.op))) continue;
    if (name == "actual_range" && origin_.inputs.size() > 1 && from.id != NC_GLOBAL &&
        has_axis(from))
      continue;
    std::vector<std::string> words;
    bool has_lost_one = false;
    if (from.id != NC_GLOBAL && std::ranges::contains(naming_attributes, name)) {
      for (const auto& [word, named] : names_in(from, name.c_str())) {
        const bool is_lost = named && *named != source_ && !std::ranges::contains(kept_, *named);
        has_lost_one |= is_lost;
        if (!is_lost) words.push_back(word);
      }
    }
    if (!has_lost_one) {
      copy_attribute(from, to, name.c_str());
    } else if (name == "coordinates" && !words.empty()) {
      to.put_text(name.c_str(), boost::join(words, " "));
    }
  }
}

void twin::copy_values(const variable& from, const variable& to, std::uint64_t start) const {
  const std::vector<dimension> all = from.dimensions();
  const auto axis = axis_ ? std::ranges::find(all, axis_->name, &dimension::name) : all.end();
  value_reader(from).for_each_part([&](box part, char* values) {
    if (axis != all.end()) part.start[axis - all.begin()] += start;
    const int status = nc_put_vara(to.home.id, to.id, part.start.data(), part.count.data(), values);
    if (from.type() == NC_STRING)
      nc_free_string(volume(part.count), reinterpret_cast<char**>(values));
    output_.check(status);
  });
}

// Stored values are copied as they are, so they must mean the same in every file. The series has
// compared the units of the axis, and its bounds have the same.
void twin::append(const variable& first, const dataset& next, const variable& to,
                  std::uint64_t start) const {
  const variable own = existing(next, first.path());
  const auto layout_of = [&](const variable& each) {
    std::string text = std::to_string(each.type());
    for (const dimension& along : each.dimensions())
      text += fmt::format(" {} {}", along.name, along.name == axis_->name ? 0 : along.length);
    const std::optional<variable> ordering = coordinate_of(source_, *axis_);
    const bool is_compared =
        ordering && (first == *ordering || first.name() == ordering->text("bounds"));
    for (const char* name : {"scale_factor", "add_offset"}) text += numbers_in(each, name);
    if (is_compared) return text;
    for (const char* name :
         {"_FillValue", "missing_value", "valid_range", "valid_min", "valid_max"})
      text += numbers_in(each, name);
    return text + each.text("_Unsigned") + each.text("units");
  };
  if (layout_of(own) != layout_of(first))
    fail("{}: {} differs in type, shape, packing, markers or units from that in {}", next.file_name,
         excerpt(first.path()), input_.file_name);
  copy_values(own, to, start);
}

void twin::complete(const variable& result) {
  copy_attributes(source_, result, true);
  result.put_text("long_name", long_name_of(source_, origin_.asked, axis_));
  std::vector<variable> copies;
  for (const variable& each : kept_) {
    const variable& copy = copies.emplace_back(define_like(each, each.type()));
    // By default each record would be a chunk.
    if (std::ranges::any_of(each.dimensions(), &dimension::is_unlimited)) {
      extents shape = each.shape();
      if (has_axis(each) && each.dimensions()[0].id == axis_->id)
        shape[0] = layout_.shape[origin_.axis];
      output_.check(
          nc_def_var_chunking(copy.home.id, copy.id, NC_CHUNKED, fit_tile(shape, 1 << 16).data()));
      output_.check(nc_set_var_chunk_cache(copy.home.id, copy.id, 1 << 20, 7, 1));
    }
    copy_attributes(each, copy, false);
  }
  for (std::size_t i = 0; i < kept_.size(); ++i) copy_values(kept_[i], copies[i], 0);

  std::uint64_t start = source_.shape()[origin_.axis];
  for (const input_file& input : origin_.inputs.subspan(1)) {
    const file opened = input.open();
    const dataset next(opened, dataset::read);
    for (std::size_t i = 0; i < kept_.size(); ++i) {
      if (has_axis(kept_[i])) append(kept_[i], next, copies[i], start);
    }
    if (const std::string end = variable{next}.text("time_coverage_end"); !end.empty())
      variable{output_}.put_text("time_coverage_end", end);
    start += existing(next, layout_.name).shape()[origin_.axis];
  }
}

}  // namespace distscan::tool::nc
