// Gives an output all that describes the input's variable, and is still true of its scan.
#pragma once

#include <map>

#include "arrays/netcdf/library.hpp"
#include "request.hpp"

namespace distscan::tool::nc {

/// Makes the groups on the way to a path that ends with a slash.
group make_group(group root, const std::string& path);

class twin {
 public:
  /// `layout` is the result's, and has the name of the input's variable.
  twin(const dataset& output, const array_layout& layout, const provenance& origin);

  /// Defines the result, with no attributes yet.
  variable define(nc_type type);

  /// Copies the attributes and the companions, and joins those of a series along the axis.
  void complete(const variable& result);

 private:
  group mirror(const group& original);
  int mirror(const dimension& original);
  variable define_like(const variable& original, nc_type type);
  bool has_axis(const variable& original) const;
  void copy_attributes(const variable& from, const variable& to, bool is_result) const;
  void copy_values(const variable& from, const variable& to, std::uint64_t start) const;
  void append(const variable& first, const dataset& next, const variable& to,
              std::uint64_t start) const;

  const dataset& output_;
  const array_layout& layout_;
  const provenance& origin_;
  file first_input_;
  dataset input_;
  variable source_;
  std::optional<dimension> axis_;  // a scalar has none
  std::vector<variable> kept_;     // the companions that the output can have
  std::map<int, group> groups_;    // by the input's identifiers
  std::map<int, int> dimensions_;
};

}  // namespace distscan::tool::nc
