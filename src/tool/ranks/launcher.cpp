#include "ranks/launcher.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "failure.hpp"

namespace distscan::tool {
namespace {

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

int number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? static_cast<int>(std::strtol(text, nullptr, 10)) : 0;
}

/// Whether this is a command in the shell of `srun --pty`, whose step may have many tasks. A
/// launcher that is started from that shell passes SLURM_PTY_PORT on too. But srun's tasks have no
/// terminal, and mpirun's have a variable of their own.
bool is_typed_in_a_step() {
  if (!is_set("SLURM_PTY_PORT") || is_set("OMPI_COMM_WORLD_SIZE") || is_set("MPI_LOCALNRANKS") ||
      number_in("SLURM_TASK_PID") == getpid()) {
    return false;
  }
  const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
  return terminal >= 0 && close(terminal) == 0;
}

}  // namespace

launcher::launcher() {
  // The innermost launcher comes first: mpirun's ranks inherit the variables of a Slurm step.
  // SLURM_NTASKS would not do, as a lone process in a batch script has it too.
  for (const auto& [size, rank] : {std::pair{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
                                   {"PMI_SIZE", "PMI_RANK"},
                                   {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}}) {
    if (!is_set(size)) continue;
    tasks = number_in(size);
    task = number_in(rank);
    break;
  }
  is_absent = tasks == 1 && !is_set("PMIX_RANK") && !is_set("SLURM_STEP_ID");
  is_srun = is_set("SLURM_STEP_NUM_TASKS") && !is_set("OMPI_COMM_WORLD_SIZE");
  on_one_host = is_absent || number_in("OMPI_COMM_WORLD_LOCAL_SIZE") == tasks;
}

void launcher::discard_copies_of_input() const {
  const int input = is_srun && task != 0 ? dup(STDIN_FILENO) : -1;
  if (input < 0 || isatty(input) != 0 || lseek(input, 0, SEEK_CUR) >= 0) return;
  std::thread([input] {
    std::array<char, 16384> bytes{};
    while (TEMP_FAILURE_RETRY(read(input, bytes.data(), bytes.size())) > 0) continue;
  }).detach();
}

void launcher::check_world(int world_size) const {
  if (tasks <= 1 || world_size > 1 || (task == 0 && is_typed_in_a_step())) return;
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
