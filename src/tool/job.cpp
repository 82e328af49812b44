#include "job.hpp"

namespace distscan::tool {

void run_job(team& ranks, const request& asked) {
  reporter report(ranks, asked);
  workspace files(ranks, asked.input, asked.output, asked.output_format == format::hdf5);
  job current{ranks, asked, files, report};
  const summary result =
      asked.input_format == format::text ? scan_text(current) : scan_array(current);
  const std::uint64_t bytes = files.input().size();
  files.commit();
  report.summarise(result.count, bytes, result.total);
}

}  // namespace distscan::tool
