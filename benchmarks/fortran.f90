! Calls to the Fortran module, for bindings.cpp to time.
module timed_calls
  use, intrinsic :: iso_c_binding
  use distscan
  use mpi_f08
  implicit none
contains
  subroutine fortran_int64(form, count, in, out, totals) bind(C)
    integer(c_int), value :: form
    integer(c_int64_t), value :: count
    integer(c_int64_t) :: in(count), out(count), totals(count)
    select case (form)
    case (1)
      call distscan_inclusive_scan(MPI_COMM_WORLD, in, out)
    case (2)
      call distscan_exclusive_scan(MPI_COMM_WORLD, in, out)
    case (3)
      call distscan_inclusive_scan(MPI_COMM_WORLD, in, out, op=MPI_MAX)
    case (4)
      call distscan_prefix(MPI_COMM_WORLD, in, out, total=totals)
    end select
  end subroutine

  subroutine fortran_widening(count, in, out) bind(C)
    integer(c_int64_t), value :: count
    integer(c_int32_t) :: in(count)
    integer(c_int64_t) :: out(count)
    call distscan_inclusive_scan(MPI_COMM_WORLD, in, out)
  end subroutine

  subroutine fortran_form(form, count, in, out, marks) bind(C)
    integer(c_int), value :: form
    integer(c_int64_t), value :: count
    real(c_double), target :: in(count), out(count)
    integer(c_int32_t) :: marks(count)
    real(c_double), pointer :: in_grid(:, :), out_grid(:, :)
    type(distscan_stream) :: running
    select case (form)
    case (0)
      call distscan_inclusive_scan(MPI_COMM_WORLD, in, out, reverse=.true.)
    case (1)
      call distscan_inclusive_scan(MPI_COMM_WORLD, in, out, fast=.true.)
    case (2)
      call distscan_inclusive_scan(MPI_COMM_WORLD, in, out, heads=marks)
    case (3)
      call distscan_inclusive_scan(MPI_COMM_WORLD, in, out, keys=marks)
    case (4)
      in_grid(1:512, 1:count/512) => in
      out_grid(1:512, 1:count/512) => out
      call distscan_inclusive_scan(MPI_COMM_WORLD, in_grid, out_grid, dim=2)
    case (5)
      call distscan_reduce(MPI_COMM_WORLD, in, out(1))
    case (6)
      call distscan_inclusive_scan(MPI_COMM_WORLD, in, out, stream=running)
      call distscan_stream_free(running)
    case (7)
      call distscan_prefix(MPI_COMM_WORLD, in, out, inclusive=.true.)
    end select
  end subroutine

  subroutine fortran_double(count, in, out) bind(C)
    integer(c_int64_t), value :: count
    real(c_double) :: in(count), out(count)
    call distscan_inclusive_scan(MPI_COMM_WORLD, in, out)
  end subroutine
end module
