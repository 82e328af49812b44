// What every stage of a job works with, and the stages. All of them are collective.
#pragma once

#include "files/workspace.hpp"
#include "report/reporter.hpp"

namespace distscan::tool {

struct job {
  team& ranks;
  const request& asked;
  workspace& files;
  reporter& report;

  /// Bytes per rank and round: what stays in cache, or what a parallel file system likes.
  std::uint64_t block_size() const {
    return asked.block_size > 0 ? asked.block_size : ranks.on_one_host() ? 512 << 10 : 4 << 20;
  }

  /// `team::attempt_in_turn`, with the time charged to writing whenever it happens.
  void write_in_turn(const auto& write) {
    report.spent(phase::write);
    ranks.attempt_in_turn([this, write] {
      report.spent(phase::read);
      write();
      report.spent(phase::write);
    });
  }
};

/// What --stats says of a scan.
struct summary {
  std::uint64_t count = 0;
  std::string total;
};

summary scan_array(job& current);
summary scan_table(job& current);

/// Opens the files, scans, and commits the output.
void run_job(team& ranks, const request& asked);

}  // namespace distscan::tool
