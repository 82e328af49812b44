#include "arrays/netcdf/companions.hpp"

#include <set>
#include <sstream>

namespace distscan::tool::nc {
namespace {

std::vector<variable> named_by(const variable& of) {
  std::vector<variable> named;
  for (const char* attribute_name : naming_attributes) {
    for (const auto& [word, found] : names_in(of, attribute_name)) {
      if (found && *found != of) named.push_back(*found);
    }
  }
  return named;
}

}  // namespace

// A word that ends in a colon is a label, except that a grid mapping's label is a variable too.
std::vector<std::pair<std::string, std::optional<variable>>> names_in(const variable& of,
                                                                      const char* attribute_name) {
  std::vector<std::pair<std::string, std::optional<variable>>> words;
  std::istringstream text(of.text(attribute_name));
  for (std::string word; text >> word;) {
    const bool is_label = word.ends_with(':') && attribute_name != std::string_view("grid_mapping");
    words.emplace_back(
        word, is_label ? std::nullopt
                       : find_variable(of.home, word.substr(0, word.find_last_not_of(":,") + 1)));
  }
  return words;
}

// Strings of characters have one more dimension.
std::optional<variable> coordinate_of(const variable& of, const dimension& along) {
  const std::optional<variable> found = find_variable(of.home, along.name);
  if (!found) return found;
  const std::vector<dimension> own = found->dimensions();
  const bool is_vector = own.size() == 1 || (own.size() == 2 && found->type() == NC_CHAR);
  return is_vector && own[0].id == along.id ? found : std::nullopt;
}

bool is_date_of_file(const variable& companion) {
  return companion.dimensions().empty() && is_time(companion.text("units"));
}

std::vector<variable> companions_of(const variable& described) {
  std::vector<variable> all{described};
  for (std::size_t next = 0; next < all.size(); ++next) {
    std::vector<variable> found;
    for (const dimension& each : all[next].dimensions()) {
      if (const std::optional<variable> coordinate = coordinate_of(all[next], each))
        found.push_back(*coordinate);
    }
    std::ranges::copy(named_by(all[next]), std::back_inserter(found));
    for (const variable& each : found) {
      if (!std::ranges::contains(all, each)) all.push_back(each);
    }
  }
  all.erase(all.begin());
  return all;
}

std::vector<variable> data_variables(const dataset& root) {
  std::vector<variable> all = list_variables(root);
  std::set<std::pair<int, int>> describing;
  for (const variable& each : all) {
    for (const variable& named : named_by(each)) describing.emplace(named.home.id, named.id);
  }
  std::erase_if(all, [&](const variable& each) {
    const std::vector<dimension> own = each.dimensions();
    return describing.contains({each.home.id, each.id}) ||
           (!own.empty() && coordinate_of(each, own[0]) == each) ||
           each.find_attribute("grid_mapping_name");
  });
  return all;
}

}  // namespace distscan::tool::nc
