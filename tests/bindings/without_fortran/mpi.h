/* mpi.h as it is in an Open MPI that was built without Fortran. */
#include_next <mpi.h>

#undef MPI_INTEGER1
#undef MPI_INTEGER2
#undef MPI_INTEGER4
#undef MPI_INTEGER8
#undef MPI_REAL4
#undef MPI_REAL8
#undef MPI_COMPLEX8
#undef MPI_COMPLEX16
