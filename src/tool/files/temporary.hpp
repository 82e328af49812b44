// A file that all ranks share, and that does not outlive the job.
#pragma once

#include <filesystem>

#include "files/file.hpp"
#include "ranks/team.hpp"

namespace distscan::tool {

/// Removed by its destructor, or by any signal that ends a rank and can be caught.
class temporary {
 public:
  /// Collective. `name` stands for the file in messages.
  temporary(team& ranks, const std::filesystem::path& directory, const std::string& name,
            mode_t mode = 0600);

  file contents;

 private:
  struct removal {
    explicit removal(std::string doomed);
    removal(const removal&) = delete;
    ~removal();
    const std::string path;
  } removal_;
};

}  // namespace distscan::tool
