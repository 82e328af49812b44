// The variables that describe another, by the CF conventions: coordinates, bounds and the like.
#pragma once

#include "arrays/netcdf/library.hpp"

namespace distscan::tool::nc {

/// The attributes that name such variables.
inline constexpr std::array naming_attributes{"coordinates",  "bounds",        "climatology",
                                              "grid_mapping", "cell_measures", "formula_terms"};

/// The words of one of those, each with the variable that it names, if it does.
std::vector<std::pair<std::string, std::optional<variable>>> names_in(const variable& of,
                                                                      const char* attribute_name);

std::optional<variable> coordinate_of(const variable& of, const dimension& along);

/// Whether it is a single time, such as the start of a forecast, which may differ from file to
/// file.
bool is_date_of_file(const variable& companion);

/// All that describe this variable, and all that describe those.
std::vector<variable> companions_of(const variable& described);

/// The variables of a file that describe no other.
std::vector<variable> data_variables(const dataset& root);

}  // namespace distscan::tool::nc
