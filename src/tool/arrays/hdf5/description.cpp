#include "arrays/hdf5/description.hpp"

#include <boost/algorithm/string.hpp>
#include <filesystem>

namespace distscan::tool::h5 {
namespace {

namespace fs = std::filesystem;

std::string read_text(hid_t opened, hid_t type) {
  std::string text(H5Tget_size(type), '\0');
  if (char* own = nullptr; H5Tis_variable_str(type) <= 0) {
    H5Aread(opened, type, text.data());
  } else if (H5Aread(opened, type, static_cast<void*>(&own)) >= 0 && own != nullptr) {
    text = own;
    H5free_memory(own);
  }
  return boost::trim_copy(text.substr(0, text.find('\0')));
}

/// Calls one of HDF5's functions that give the length of a name first.
std::string name_from(auto get, hid_t creation, std::size_t index) {
  std::string name(std::max<ssize_t>(get(creation, index, nullptr, 0), 0), '\0');
  get(creation, index, name.data(), name.size() + 1);
  return name;
}

/// The places where HDF5 looks for a source file, in its order.
std::vector<fs::path> places_of(const fs::path& source, const fs::path& parent) {
  if (source == ".") return {parent};
  std::vector<fs::path> places;
  if (source.is_absolute()) places.push_back(source);
  const fs::path rest = source.is_absolute() ? source.filename() : source;
  std::vector<std::string> prefixes;
  if (const char* list = std::getenv("HDF5_VDS_PREFIX"))
    boost::split(prefixes, std::string(list), boost::is_any_of(":"));
  for (const std::string& prefix : prefixes) {
    places.push_back(boost::replace_first_copy(prefix, "${ORIGIN}", parent.parent_path().string()) /
                     rest);
  }
  places.insert(places.end(), {parent.parent_path() / rest, rest});
  return places;
}

}  // namespace

std::optional<attribute> read_attribute(hid_t object, const char* name) {
  if (H5Aexists(object, name) <= 0) return std::nullopt;
  const handle opened = H5Aopen(object, name, H5P_DEFAULT);
  const handle stored = H5Aget_type(opened);
  const hssize_t count = H5Sget_simple_extent_npoints(handle(H5Aget_space(opened)));
  if (H5Tget_class(stored) == H5T_STRING && count == 1)
    return attribute{dtype::float64, {}, read_text(opened, stored)};
  const std::optional<dtype> type = type_of(stored);
  if (!type || count < 0) return attribute{};
  return read_numbers(
      *type, count, [&](void* values) { return H5Aread(opened, native_type(*type), values) >= 0; });
}

std::optional<attribute> read_storage_fill(hid_t creation, dtype type) {
  H5D_fill_value_t state{};
  if (H5Pfill_value_defined(creation, &state) < 0 || state != H5D_FILL_VALUE_USER_DEFINED)
    return std::nullopt;
  const attribute fill = read_numbers(type, 1, [&](void* value) {
    return H5Pget_fill_value(creation, native_type(type), value) >= 0;
  });
  return fill.numbers.empty() ? std::nullopt : std::optional(fill);
}

bool is_from_netcdf(hid_t root, hid_t dataset) {
  return H5Aexists(root, "_NCProperties") > 0 || H5Aexists(root, "_nc3_strict") > 0 ||
         H5Aexists(dataset, "_Netcdf4Dimid") > 0 || H5Aexists(dataset, "_Netcdf4Coordinates") > 0;
}

void check_sources(hid_t dataset, const std::string& path, std::string_view name, int depth) {
  const handle creation = H5Dget_create_plist(dataset);
  std::size_t count = 0;
  if (H5Pget_layout(creation) != H5D_VIRTUAL || H5Pget_virtual_count(creation, &count) < 0) return;
  if (depth > 16) fail("{}: virtual datasets are nested over 16 deep", name);
  for (std::size_t index = 0; index < count; ++index) {
    // %b numbers a series of sources, which ends where one is absent.
    const auto first_of = [](std::string pattern) {
      boost::replace_all(pattern, "%b", "0");
      boost::replace_all(pattern, "%%", "%");
      return pattern;
    };
    const std::string file_name = first_of(name_from(H5Pget_virtual_filename, creation, index));
    const std::string source_name = first_of(name_from(H5Pget_virtual_dsetname, creation, index));
    handle root;
    std::string found;
    for (const fs::path& place : places_of(file_name, path)) {
      if (root < 0) root = H5Fopen((found = place).c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
    }
    const handle source = H5Dopen2(root, source_name.c_str(), H5P_DEFAULT);
    if (source < 0)
      fail("{}: this virtual dataset needs {:?} in {:?}, which cannot be opened", name, source_name,
           file_name);
    check_sources(source, found, name, depth + 1);
  }
}

void check_filters(hid_t creation, std::string_view name) {
  for (int index = 0; index < H5Pget_nfilters(creation); ++index) {
    std::array<char, 64> label{};
    const H5Z_filter_t filter = H5Pget_filter2(creation, index, nullptr, nullptr, nullptr,
                                               label.size() - 1, label.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    fail("{}: the dataset needs HDF5's filter {} {}; install its plugin, and set HDF5_PLUGIN_PATH",
         name, filter, excerpt(label.data()));
  }
}

}  // namespace distscan::tool::h5
