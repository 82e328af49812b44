// What reading and writing NetCDF share: open files, errors, groups, variables and attributes.
#pragma once

#include <netcdf.h>

#include "arrays/array.hpp"

namespace distscan::tool::nc {

/// Nothing unless it is a type of numbers.
std::optional<dtype> type_of(nc_type stored);
std::optional<nc_type> type_for(dtype type);

/// libnetcdf's identifier of a file or of a group in it, with the name of the file for messages.
struct group {
  int id;
  std::string_view file_name;

  /// Fails with libnetcdf's words unless `status` says that a call has worked.
  void check(int status) const;

  std::optional<group> parent() const;

  /// It starts and ends with a slash.
  std::string path() const;

  /// What the file was opened as.
  std::string file_path() const;
};

/// An open file. It is opened by its descriptor, so libnetcdf never sees a name that could be a
/// URL.
class dataset : public group {
 public:
  enum mode : std::uint8_t { read, create };

  dataset(const file& source, mode wanted);
  dataset(const dataset&) = delete;
  ~dataset();

  /// Closes now, for a caller that needs to know whether that worked.
  void close();
};

struct dimension {
  int id;
  std::string name;
  std::uint64_t length;
  group home;  // which defines it
  bool is_unlimited;
};

/// With NC_GLOBAL for `id`, it stands for its group's own attributes.
struct variable {
  group home;
  int id = NC_GLOBAL;

  bool operator==(const variable& other) const {
    return home.id == other.home.id && id == other.id;
  }

  std::string name() const;
  /// From the root, without the first slash.
  std::string path() const { return home.path().substr(1) + name(); }
  nc_type type() const;
  std::vector<dimension> dimensions() const;
  /// A scalar has one element.
  extents shape() const;
  /// Whether HDF5 knows it by another name, since a dimension that it is no coordinate of has this
  /// one.
  bool is_renamed() const;
  std::string stored_path() const {
    return home.path() + (is_renamed() ? "_nc4_non_coord_" : "") + name();
  }

  std::vector<std::string> attribute_names() const;
  /// Nothing if it is absent. One that holds neither numbers nor text comes back empty.
  std::optional<attribute> find_attribute(const char* name) const;
  std::string text(const char* name) const {
    return find_attribute(name).value_or(attribute()).text;
  }
  void put_text(const char* name, const std::string& value) const;
};

/// Those of the group and of all below it.
std::vector<variable> list_variables(const group& top);

/// A path starts from `from` unless it starts with a slash. A bare name may be that of a variable
/// in any group above, as the CF conventions say.
std::optional<variable> find_variable(group from, const std::string& reference);

}  // namespace distscan::tool::nc
