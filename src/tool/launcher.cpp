#include "launcher.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "failure.hpp"

namespace distscan::tool {
namespace {

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

int number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::atoi(text) : 0;
}

}  // namespace

launcher::launcher() {
  // The innermost launcher comes first: mpirun's ranks inherit the variables of a Slurm step.
  // SLURM_NTASKS would not do, as a plain run in a batch script has it too.
  for (const auto& [size, rank] : {std::pair{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
                                   {"PMI_SIZE", "PMI_RANK"},
                                   {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}}) {
    if (!is_set(size)) continue;
    tasks = number_in(size);
    task = number_in(rank);
    return;
  }
}

void launcher::shorten_start_up() const {
  const bool alone = tasks == 1 && !is_set("PMIX_RANK") && !is_set("SLURM_STEP_ID");
  const bool one_host = alone || number_in("OMPI_COMM_WORLD_LOCAL_SIZE") == tasks;
  // Neither replaces a value that the user has set.
  if (alone) setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  if (one_host && !is_set("OMPI_MCA_mtl")) setenv("OMPI_MCA_pml", "ob1", 0);
}

void launcher::check_world(int world_size) const {
  const bool typed_at_a_shell = is_set("SLURM_PTY_PORT") && !is_set("OMPI_COMM_WORLD_SIZE");
  if (tasks <= 1 || world_size > 1 || typed_at_a_shell) return;
  if (task != 0) sleep(1);  // or the launcher might end task 0 before it has said why
  fail(
      "the launcher started {0} tasks, but MPI sees {0} separate jobs of one rank; use "
      "`srun --mpi=pmix`, or the mpirun of the MPI that distscan was built with",
      tasks);
}

bool errors_reach_terminal() {
  if (isatty(STDERR_FILENO) != 0) return true;
  std::error_code ignored;
  const auto target = [&](pid_t process) {
    return std::filesystem::read_symlink(fmt::format("/proc/{}/fd/2", process), ignored).string();
  };
  return is_set("OMPI_COMM_WORLD_SIZE") && target(getpid()).starts_with("pipe:") &&
         target(getppid()).starts_with("/dev/pts/");
}

}  // namespace distscan::tool
