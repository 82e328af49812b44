! Each case must fail to compile. Case 0 must not, which shows that nothing else is wrong.
subroutine misuse(n, offset, assumed_size, ierr)
  use distscan
  use mpi_f08
  implicit none
  integer :: n, offset, assumed_size(*), ierr
#if MISUSE == 0
  call distscan_prefix(MPI_COMM_WORLD, n, offset, MPI_SUM, ierr=ierr)
  call distscan_inclusive_scan(MPI_COMM_WORLD, assumed_size(:n))
#elif MISUSE == 1
  call distscan_prefix(MPI_COMM_WORLD, n, offset, MPI_SUM, ierr)
#elif MISUSE == 2
  call distscan_inclusive_scan(MPI_COMM_WORLD, assumed_size)
#endif
end subroutine
