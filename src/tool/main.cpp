#include <boost/mpi/environment.hpp>
#include <cfenv>
#include <exception>

#include "job.hpp"
#include "ranks/start_up.hpp"

namespace {

using namespace distscan::tool;

void print_error(std::string message) {
  std::ranges::replace_if(message, [](unsigned char c) { return c < ' '; }, '?');
  std::fprintf(stderr, "distscan: error: %s\n", message.c_str());
}

}  // namespace

int main(int argc, char** argv) {
  std::fesetenv(FE_DFL_ENV);  // a program that is linked with -ffast-math flushes subnormals
  const launcher launched;
  request asked;
  std::exception_ptr bad_usage;
  try {
    asked = parse_command_line(argc, argv);
  } catch (const answer& given) {
    if (launched.task == 0) std::fputs(given.text.c_str(), stdout);
    return 0;
  } catch (const failure&) {
    bad_usage = std::current_exception();
  }

  for (const format* each : {asked.input_format, asked.output_format}) {
    if (each->start != nullptr) each->start();
  }
  launched.discard_copies_of_input();
  shorten_start_up(launched);
  // Its end waits for all ranks, so mpirun cannot kill the one that has an error to print.
  const boost::mpi::environment mpi;
  team ranks;
  try {
    launched.check_world(ranks.comm().size());
    if (bad_usage) std::rethrow_exception(bad_usage);
    run_job(ranks, asked);
  } catch (const failure& agreed) {
    if (ranks.size() > 1 ? ranks.leads() : launched.task == 0) print_error(agreed.what());
    return agreed.status;
  } catch (const std::exception& local) {
    const bool memory = dynamic_cast<const std::bad_alloc*>(&local) != nullptr;
    print_error(memory ? "out of memory" : local.what());
    boost::mpi::environment::abort(failure::bad_input);
  }
}
