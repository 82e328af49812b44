! distscan's Fortran interface. It is declarations only: procedures.cpp has the procedures.
!
!   call distscan_inclusive_scan(comm, in [, out, op] [, init=, total=, ierr=])
!
! and likewise distscan_exclusive_scan, distscan_offsets and distscan_prefix. `comm` and `op` come
! from `mpi` or from `mpi_f08`. Without `out` the scan is in place, and without `op` it is a sum.
! A failure without `ierr` stops the job with the message.
module distscan
  use, intrinsic :: iso_c_binding
  use mpi_f08, only: MPI_Comm, MPI_Op
  implicit none
  private
  public :: distscan_inclusive_scan, distscan_exclusive_scan, distscan_offsets, distscan_prefix
  public :: distscan_last_error

  integer, parameter, public :: DISTSCAN_SUCCESS = 0, DISTSCAN_ERR_INVALID_ARGUMENT = 1, &
    DISTSCAN_ERR_UNSUPPORTED = 2, DISTSCAN_ERR_RESULT_OVERFLOW = 3, &
    DISTSCAN_ERR_INPUT_OVERFLOW = 4, DISTSCAN_ERR_INIT_OVERFLOW = 5, DISTSCAN_ERR_EXCEPTION = 6, &
    DISTSCAN_ERR_MPI = 7

  ! No caller can make one of these, so `init`, `total` and `ierr` need their keywords. Otherwise an
  ! `ierr` at the end of the list, as MPI has it, would be taken for `init`.
  type, bind(C) :: no_argument
    integer(c_int) :: unused
  end type

  ! The four generic interfaces, which module.cmake makes from specific.f90.in.
  include "generics.inc"

  interface
    ! The message of this thread's last failed call.
    subroutine distscan_last_error(message) bind(C, name="distscan_last_error_f")
      import :: c_char
      character(kind=c_char, len=*), intent(out) :: message
    end subroutine
  end interface
end module
