/* Calls outside MPI's lifetime get an error code. It also shows that the header is plain C. */
#include <distscan/distscan.h>

static int count_ranks(int* total) {
  const int one = 1;
  int offset = 0;
  return distscan_prefix(&one, MPI_INT, &offset, MPI_INT, 1, MPI_SUM, 0, total, MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  int total = 0;
  int size = 0;
  const int before = count_ranks(&total);
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int during = count_ranks(&total);
  MPI_Finalize();
  const int after = count_ranks(&total);
  return before != DISTSCAN_ERR_INVALID_ARGUMENT || during != DISTSCAN_SUCCESS || total != size ||
         after != DISTSCAN_ERR_INVALID_ARGUMENT;
}
