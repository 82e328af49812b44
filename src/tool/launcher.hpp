// What mpirun or srun says about this process, known before MPI starts.
#pragma once

namespace distscan::tool {

struct launcher {
  /// Reads the environment.
  launcher();

  /// Spares Open MPI its search for networks when the job stays on one host.
  void shorten_start_up() const;

  /// Fails if the launcher started several tasks and MPI did not join them.
  void check_world(int world_size) const;

  int tasks = 1;
  int task = 0;
};

/// Whether standard error ends up on a terminal, directly or through mpirun.
bool errors_reach_terminal();

}  // namespace distscan::tool
