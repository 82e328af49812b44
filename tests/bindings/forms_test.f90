! Every form through the module. It takes MPI from mpif.h, which serves any compiler.
program forms_test
  use, intrinsic :: iso_fortran_env
  use distscan
  implicit none
  include "mpif.h"
  integer :: rank, ranks, ierr, i, j, k, offsets(2), totals(2), data(4), field(0:5, 0:6, 3), sums(4, 5, 3)
  integer :: right(4, 5, 3), line_totals(4, 3)
  integer(int8) :: bytes(2)
  integer(int64) :: total
  real(real64) :: x(1), sum
  real(real32) :: grid(3, 2)
  logical :: flags(2)
  character(len=200) :: message
  type(distscan_stream) :: running
  type :: sample
    complex(real32) :: z
    integer :: tag
  end type
  type(sample) :: samples(2, 2)

  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)

  call distscan_prefix(MPI_COMM_WORLD, 3, i, total=j)
  call expect(i == 3*rank .and. j == 3*ranks, "a scalar")
  call distscan_prefix(MPI_COMM_WORLD, [1, 2], offsets, total=totals, inclusive=.true.)
  call expect(all(offsets == [1, 2]*(rank + 1)) .and. all(totals == [1, 2]*ranks), "an inclusive prefix")
  flags = [.true., rank /= 0]
  call distscan_inclusive_scan(MPI_COMM_WORLD, flags, op=MPI_LAND, reverse=.true.)
  call expect(flags(1) .eqv. rank > 0, "logicals in reverse")

  bytes = 100
  call distscan_inclusive_scan(MPI_COMM_SELF, bytes, ierr=ierr)
  call distscan_last_error(message)
  call expect(ierr == DISTSCAN_ERR_RESULT_OVERFLOW .and. index(message, "fast") > 0, "an overflow")
  bytes = 100
  call distscan_inclusive_scan(MPI_COMM_SELF, bytes, fast=.true.)
  call expect(bytes(2) == -56, "a sum that wraps")

  data = 1
  call distscan_inclusive_scan(MPI_COMM_WORLD, data, heads=[.false., .false., .true., .false.])
  call expect(all(data == [1, 2, 1, 2] + merge([2, 2, 0, 0], 0, rank > 0)), "segments")
  data = 1
  call distscan_exclusive_scan(MPI_COMM_WORLD, data, keys=[rank, rank, rank, rank + 1] + 0.5)
  call expect(all(data == [0, 1, 2, 0] + merge([1, 1, 1, 0], 0, rank > 0)), "keys")

  call distscan_reduce(MPI_COMM_WORLD, [huge(1), huge(1)], total)
  call expect(total == 2_int64*ranks*huge(1), "a reduction that widens")
  call distscan_reduce(MPI_COMM_WORLD, [1d100, 1d0, -1d100], total=sum)
  call expect(nint(sum) == ranks, "a rounded reduction")

  ! The interior of a block with a halo, along its second dimension.
  field = -7
  do concurrent (i=1:4, j=1:5, k=1:3)
    field(i, j, k) = i + 10*k
    right(i, j, k) = (5*rank + j)*(i + 10*k)
  end do
  call distscan_reduce(MPI_COMM_WORLD, field(1:4, 1:5, :), line_totals, dim=2)
  call expect(all(line_totals == 5*ranks*field(1:4, 1, :)), "the totals of lines")
  call distscan_inclusive_scan(MPI_COMM_WORLD, field(4:1:-1, 1:5, :), sums, dim=2)
  call expect(all(sums(4:1:-1, :, :) == right), "a section into a whole array")
  call distscan_inclusive_scan(MPI_COMM_WORLD, field(1:4, 1:5, :), dim=2, total=line_totals)
  call expect(all(field(1:4, 1:5, :) == right) .and. count(field == -7) == size(field) - 60, "a section in place")
  grid = 1
  call distscan_exclusive_scan(MPI_COMM_WORLD, grid(1:merge(3, 0, rank == 0), :), dim=1, reverse=.true., init=2)
  call expect(rank > 0 .or. all(nint(grid(:, 2)) == [4, 3, 2]), "empty blocks")
  samples = sample((1, 2), 9)
  call distscan_inclusive_scan(MPI_COMM_WORLD, samples%z, dim=2)
  call expect(nint(aimag(samples(1, 2)%z)) == 4*(rank + 1) .and. all(samples%tag == 9), "a component")
  call distscan_inclusive_scan(MPI_COMM_WORLD, grid, dim=merge(3, 1, rank == 0), ierr=ierr)
  call expect(ierr == DISTSCAN_ERR_INVALID_ARGUMENT, "a bad dim on one rank")
  call distscan_inclusive_scan(MPI_COMM_WORLD, field(1:5, 1:4, :), sums, dim=3, ierr=ierr)
  call expect(ierr == DISTSCAN_ERR_INVALID_ARGUMENT, "shapes that differ")

  do k = 1, 2
    call distscan_inclusive_scan(MPI_COMM_WORLD, [1d100], x, stream=running)
    call distscan_inclusive_scan(MPI_COMM_WORLD, [1d0], x, stream=running)
    call distscan_inclusive_scan(MPI_COMM_WORLD, [-1d100], x, stream=running, total=sum)
    call expect(nint(sum) == ranks, "a stream")
    call distscan_stream_free(running)
  end do
  call MPI_Finalize(ierr)

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(len=*), intent(in) :: what
    if (.not. holds) error stop "wrong: "//what
  end subroutine
end program
