#include "ranks/start_up.hpp"

#include <unistd.h>

#include <boost/algorithm/string.hpp>
#include <cstdlib>
#include <fstream>
#include <map>

namespace distscan::tool {
namespace {

using settings = std::multimap<std::string, std::string>;

void add_setting(settings& all, const std::string& line) {
  const std::size_t equals = line.find('=');
  if (equals == std::string::npos) return;
  all.emplace(boost::trim_copy(line.substr(0, equals)), boost::trim_copy(line.substr(equals + 1)));
}

/// Open MPI's parameters, from the environment and from its usual files. Asking Open MPI for them
/// would load the very components that take the time.
settings read_settings() {
  settings all;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string text = *variable;
    add_setting(all, text.starts_with("OMPI_MCA_") ? text.substr(9)
                     : text.starts_with("OPAL_")   ? text
                                                   : "");
  }
  const char* home = std::getenv("HOME");
  for (const std::string& path :
       {std::string(DISTSCAN_OPEN_MPI_SETTINGS "/openmpi-mca-params.conf"),
        std::string(DISTSCAN_OPEN_MPI_SETTINGS "/openmpi-mca-params-override.conf"),
        (home != nullptr ? home : "") + std::string("/.openmpi/mca-params.conf")}) {
    std::ifstream lines(path);
    for (std::string line; std::getline(lines, line);) add_setting(all, line);
  }
  return all;
}

/// Whether a setting bears on the transport, or sends Open MPI to files that we have not read. One
/// that only rules out other transports than ob1's shared memory does not.
bool is_a_choice(const settings::value_type& setting) {
  const auto& [name, value] = setting;
  if (name == "pml" || name == "mtl" || name == "btl") {
    std::vector<std::string> words;
    boost::split(words, value, boost::is_any_of("^, \t\"'"));
    return !value.starts_with('^') || std::ranges::any_of(words, [](const std::string& word) {
      return word == "ob1" || word == "self" || word == "vader" || word == "sm";
    });
  }
  return name.starts_with("pml_") || name.starts_with("mtl_") || name == "OPAL_PREFIX" ||
         name == "OPAL_SYSCONFDIR" || (name.starts_with("mca_") && boost::contains(name, "_file"));
}

}  // namespace

void shorten_start_up(const launcher& launched) {
  if (!launched.on_one_host ||
      access(DISTSCAN_OPEN_MPI_SETTINGS "/openmpi-mca-params.conf", R_OK) != 0)
    return;
  const settings chosen = read_settings();
  if (std::ranges::none_of(chosen, is_a_choice)) setenv("OMPI_MCA_pml", "ob1", 1);
  // A lone rank needs no daemon. All such ranks would share one session directory, and each
  // removes it at its end, even while another is making it. They need none.
  if (launched.is_absent && !chosen.contains("ess_singleton_isolated") &&
      !chosen.contains("orte_create_session_dirs")) {
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 1);
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 1);
  }
}

}  // namespace distscan::tool
