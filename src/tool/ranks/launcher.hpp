// What mpirun or srun says about this process, known before MPI starts.
#pragma once

namespace distscan::tool {

struct launcher {
  /// Reads the environment.
  launcher();

  /// srun sends standard input to every task, and stalls once one of them has a megabyte unread.
  /// So all but task 0 throw theirs away.
  void discard_copies_of_input() const;

  /// Fails if the launcher started several tasks and MPI did not join them.
  void check_world(int world_size) const;

  int tasks = 1;
  int task = 0;
  bool is_absent = false;
  bool is_srun = false;
  bool on_one_host = false;  // as far as is known
};

/// Whether standard error ends up on a terminal, directly or through mpirun.
bool errors_reach_terminal();

}  // namespace distscan::tool
