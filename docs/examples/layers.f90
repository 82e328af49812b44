! The depth of each layer of a column that is split between ranks, and the layers' global numbers.
program layers
  use, intrinsic :: iso_fortran_env, only: real64
  use distscan
  use mpi_f08
  implicit none
  real(real64) :: thickness(10), depth(10), bottom
  integer :: before, all_layers

  call MPI_Init()
  thickness = 0.1_real64

  call distscan_prefix(MPI_COMM_WORLD, size(thickness), before, total=all_layers)
  call distscan_inclusive_scan(MPI_COMM_WORLD, thickness, depth, total=bottom)

  ! A plain loop over ten layers of 0.1 ends at 0.9999999999999999.
  if (abs(depth(10) - (before + 10)/10) > 0 .or. abs(bottom - all_layers/10) > 0) error stop
  call MPI_Finalize()
end program
