/* Where each record goes in a shared file that starts with a 16-byte header. */
#include <distscan/distscan.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  const int lengths[3] = {1000000000, 2000000000, 5};
  const MPI_Offset header = 16;
  MPI_Offset places[3];
  MPI_Offset file_size = 0;
  const int status = distscan_exclusive_scan(lengths, MPI_INT, places, MPI_OFFSET, 3, MPI_SUM,
                                             &header, &file_size, MPI_COMM_WORLD);
  if (status != DISTSCAN_SUCCESS) fprintf(stderr, "%s\n", distscan_last_error());

  MPI_Finalize();
  const MPI_Offset share = 3000000005;
  return status != DISTSCAN_SUCCESS || places[0] != 16 + share * rank ||
         file_size != 16 + share * size;
}
