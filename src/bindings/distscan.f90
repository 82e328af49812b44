! distscan's Fortran interface. It is declarations only: fortran.cpp has the procedures.
!
!   call distscan_inclusive_scan(comm, in [, out, op, init, total, ierr])
!
! and likewise distscan_exclusive_scan, distscan_offsets and distscan_prefix. `comm` and `op` come
! from `mpi` or from `mpi_f08`. Without `out` the scan is in place, and without `op` it is a sum.
! A failure without `ierr` stops the job with the message.
module distscan
  use, intrinsic :: iso_c_binding, only: c_char, c_int
  use mpi_f08, only: MPI_Comm, MPI_Op
  implicit none
  private
  public :: distscan_inclusive_scan, distscan_exclusive_scan, distscan_offsets, distscan_prefix
  public :: distscan_last_error

  integer, parameter, public :: DISTSCAN_SUCCESS = 0, DISTSCAN_ERR_INVALID_ARGUMENT = 1, &
    DISTSCAN_ERR_UNSUPPORTED = 2, DISTSCAN_ERR_RESULT_OVERFLOW = 3, &
    DISTSCAN_ERR_INPUT_OVERFLOW = 4, DISTSCAN_ERR_INIT_OVERFLOW = 5, DISTSCAN_ERR_EXCEPTION = 6, &
    DISTSCAN_ERR_MPI = 7

  abstract interface
    subroutine with_integers(comm, in, out, op, init, total, ierr) bind(C)
      import :: c_int
      integer(c_int), intent(in) :: comm
      type(*), contiguous :: in(..)
      type(*), contiguous, intent(inout), optional :: out(..), total(..)
      integer(c_int), intent(in), optional :: op
      type(*), contiguous, intent(in), optional :: init(..)
      integer(c_int), intent(out), optional :: ierr
    end subroutine

    subroutine with_handles(comm, in, out, op, init, total, ierr) bind(C)
      import :: c_int, MPI_Comm, MPI_Op
      type(MPI_Comm), intent(in) :: comm
      type(*), contiguous :: in(..)
      type(*), contiguous, intent(inout), optional :: out(..), total(..)
      type(MPI_Op), intent(in), optional :: op
      type(*), contiguous, intent(in), optional :: init(..)
      integer(c_int), intent(out), optional :: ierr
    end subroutine
  end interface

  procedure(with_integers), bind(C) :: distscan_inclusive_scan_f, distscan_exclusive_scan_f, &
    distscan_offsets_f, distscan_prefix_f
  procedure(with_handles), bind(C) :: distscan_inclusive_scan_f08, distscan_exclusive_scan_f08, &
    distscan_offsets_f08, distscan_prefix_f08

  interface distscan_inclusive_scan
    procedure distscan_inclusive_scan_f, distscan_inclusive_scan_f08
  end interface

  interface distscan_exclusive_scan
    procedure distscan_exclusive_scan_f, distscan_exclusive_scan_f08
  end interface

  interface distscan_offsets
    procedure distscan_offsets_f, distscan_offsets_f08
  end interface

  interface distscan_prefix
    procedure distscan_prefix_f, distscan_prefix_f08
  end interface

  interface
    ! The message of this thread's last failed call.
    subroutine distscan_last_error(message) bind(C, name="distscan_last_error_f")
      import :: c_char
      character(kind=c_char, len=*), intent(out) :: message
    end subroutine
  end interface
end module
