#include "job.hpp"

namespace distscan::tool {

void run_job(team& ranks, const request& asked) {
  reporter report(ranks, asked);
  workspace files(ranks, asked.inputs, asked.output, asked.output_format->needs_count_first);
  job current{ranks, asked, files, report};
  summary result;
  try {
    result = asked.input_format->is_text() ? scan_table(current) : scan_array(current);
  } catch (const failure&) {
    ranks.drop_postponed();
    files.check_input();  // a change would be the real cause
    throw;
  }
  files.commit();
  report.summarise(result.count, files.input_size(), result.total);
}

}  // namespace distscan::tool
