! With any argument, makes a call fail without `ierr`, which must stop the job.
program fortran_test
  use, intrinsic :: iso_fortran_env
  use distscan
  use mpi_f08
  implicit none
  integer :: rank, ranks, ierr, i, offset, big(2), table(2, 3), sums(2, 3), row_ptr(4)
  integer(int8) :: small(3)
  integer(int64) :: wide(2), total
  real(real32) :: stalls(5)
  real(real64) :: doubles(6), sum, none(0)
  complex(real64) :: z(2)
  logical :: flags(2)
  character(len=200) :: message
  type(MPI_Op) :: keep_later
  type :: point
    real(real64) :: weight
    integer :: count
  end type
  type(point) :: points(3)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  big = huge(1)
  if (command_argument_count() > 0) call distscan_inclusive_scan(MPI_COMM_WORLD, big)

  call distscan_prefix(MPI_COMM_WORLD, 3, offset)
  call expect(offset == 3*rank, "a scalar")

  call distscan_inclusive_scan(MPI_COMM_WORLD, big, wide, total=total)
  call expect(wide(1) == (2_int64*rank + 1)*huge(1) .and. total == 2_int64*ranks*huge(1), "widening")

  call distscan_inclusive_scan(MPI_COMM_WORLD, big, ierr=ierr)
  call distscan_last_error(message)
  call expect(ierr == DISTSCAN_ERR_RESULT_OVERFLOW .and. index(message, "index 1") > 0, "overflow")

  small = 1
  call distscan_exclusive_scan(MPI_COMM_WORLD, small, init=merge(10, 99, rank == 0))
  call expect(all(small == [10, 11, 12] + 3*rank), "in place, with an init of another kind")
  call distscan_exclusive_scan(MPI_COMM_WORLD, small, init=1000, ierr=ierr)
  call expect(ierr == DISTSCAN_ERR_INIT_OVERFLOW, "an init that does not fit")

  stalls = [16777216., 1., 1., 1., 1.]
  call distscan_inclusive_scan(MPI_COMM_SELF, stalls)
  call expect(nint(stalls(5)) == 16777220, "correct rounding")

  doubles = [1d100, 7d0, 1d0, 7d0, -1d100, 7d0]
  call distscan_inclusive_scan(MPI_COMM_WORLD, doubles(1::2), total=sum)
  call expect(nint(doubles(5)) == rank + 1 .and. all(nint(doubles(2::2)) == 7), "a strided section")
  call distscan_inclusive_scan(MPI_COMM_WORLD, none, init=2.0, total=sum)
  call expect(nint(sum) == 2, "no elements")

  points = [(point(1, i), i=1, 3)]
  call distscan_inclusive_scan(MPI_COMM_WORLD, points%count, row_ptr(3:1:-1))
  call distscan_exclusive_scan(MPI_COMM_WORLD, points%count)
  call expect(all(row_ptr(:3) == [6, 3, 1] + 6*rank) .and. all(points%count == [0, 1, 3] + 6*rank) &
              .and. all(nint(points%weight) == 1), "components and a backward section")
  call from_constant([1, 2, 3, 4])

  z = (1, -2)
  call distscan_inclusive_scan(MPI_COMM_WORLD, z)
  call expect(nint(z(2)%im) == -4*(rank + 1), "complex numbers")

  flags = [.true., rank /= 1]
  call distscan_inclusive_scan(MPI_COMM_WORLD, flags, op=MPI_LAND)
  call expect(flags(2) .eqv. rank == 0, "logicals")

  call distscan_inclusive_scan(MPI_COMM_WORLD, flags, ierr=ierr)
  call expect(ierr == DISTSCAN_ERR_UNSUPPORTED, "a sum into logicals")
  call distscan_prefix(MPI_COMM_WORLD, .true., offset)
  call expect(offset == rank, "a count of logicals")

  offset = 5
  call distscan_prefix(MPI_COMM_WORLD, MPI_IN_PLACE, offset, total=i)
  call expect(offset == 5*rank .and. i == 5*ranks, "MPI_IN_PLACE")
  row_ptr = 1
  call distscan_offsets(MPI_COMM_WORLD, MPI_IN_PLACE, row_ptr(4:1:-1))
  call expect(all(row_ptr == [3, 2, 1, 0] + 3*rank), "offsets with MPI_IN_PLACE")
  call distscan_prefix(MPI_COMM_WORLD, 1, MPI_IN_PLACE, ierr=ierr)
  call expect(ierr == DISTSCAN_ERR_INVALID_ARGUMENT, "MPI_IN_PLACE for out")
  call distscan_prefix(MPI_COMM_WORLD, MPI_IN_PLACE, ierr=ierr)
  call expect(ierr == DISTSCAN_ERR_INVALID_ARGUMENT, "MPI_IN_PLACE alone")

  do i = -3, 0
    call distscan_inclusive_scan(MPI_COMM_WORLD, doubles(1:i), stalls(5:4 + i), init=7, total=stalls(1))
    call distscan_inclusive_scan(MPI_COMM_WORLD, table(:, 1:i), init=7, total=offset)
    call expect(nint(stalls(1)) == 7 .and. offset == 7, "an empty section")
  end do
  call scalars()

  call distscan_offsets(MPI_COMM_WORLD, [2, 0, 3], row_ptr, init=1)
  call expect(all(row_ptr == [1, 3, 3, 6] + 5*rank), "offsets")
  call distscan_offsets(MPI_COMM_WORLD, [(1, i=1, merge(2, 3, rank == ranks - 1))], row_ptr, ierr=ierr)
  call expect(ierr == DISTSCAN_ERR_INVALID_ARGUMENT, "a wrong length on the last rank")
  call distscan_inclusive_scan(MPI_COMM_WORLD, [1, 2], wide, total=offset, ierr=ierr)
  call expect(ierr == DISTSCAN_ERR_INVALID_ARGUMENT, "a total of the wrong kind")
  call distscan_prefix(MPI_COMM_WORLD, [1, 2], wide, init=[5], ierr=ierr)
  call expect(ierr == DISTSCAN_ERR_INVALID_ARGUMENT, "an init array that is too short")
  call distscan_inclusive_scan(MPI_COMM_WORLD, [1.0, 2.0], wide, ierr=ierr)
  call expect(ierr == DISTSCAN_ERR_UNSUPPORTED, "floats into integers")

  table = reshape([(i, i=1, 6)], [2, 3])
  call distscan_prefix(MPI_COMM_WORLD, table, init=100, total=sums)
  call expect(table(2, 3) == 100 + 6*rank .and. sums(1, 2) == 100 + 3*ranks, "a table of columns")

  call MPI_Op_create(second_operand, .false., keep_later)
  call distscan_prefix(MPI_COMM_WORLD, rank, offset, op=keep_later, init=-1)
  call expect(offset == rank - 1, "a user's operator")
  call MPI_Op_free(keep_later)

  call with_integer_handles()
  call MPI_Finalize()

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(len=*), intent(in) :: what
    if (.not. holds) error stop "wrong: "//what
  end subroutine

  subroutine scalars()
    use, intrinsic :: iso_c_binding
    complex(c_long_double) :: results(11)
    call distscan_prefix(MPI_COMM_WORLD, 2_int8, results(1))
    call distscan_prefix(MPI_COMM_WORLD, 2_int16, results(2))
    call distscan_prefix(MPI_COMM_WORLD, 2_int32, results(3))
    call distscan_prefix(MPI_COMM_WORLD, 2_int64, results(4))
    call distscan_prefix(MPI_COMM_WORLD, 2.0, results(5))
    call distscan_prefix(MPI_COMM_WORLD, 2d0, results(6))
    call distscan_prefix(MPI_COMM_WORLD, 2.0_c_long_double, results(7))
    call distscan_prefix(MPI_COMM_WORLD, (2.0, 0.0), results(8))
    call distscan_prefix(MPI_COMM_WORLD, (2d0, 0d0), results(9))
    call distscan_prefix(MPI_COMM_WORLD, cmplx(2, 0, c_long_double), results(10))
    call distscan_prefix(MPI_COMM_WORLD, .true._c_bool, results(11), init=rank)
    results(11) = 2*results(11)
    call expect(all(nint(real(results)) == 2*rank), "a scalar of every type")
  end subroutine

  subroutine from_constant(values)
    integer, intent(in) :: values(:)
    call distscan_inclusive_scan(MPI_COMM_WORLD, values(::2), wide)
    call expect(wide(2) == 4*(rank + 1), "a section of a constant")
  end subroutine

  subroutine second_operand(earlier, later, count, datatype)
    use, intrinsic :: iso_c_binding
    type(c_ptr), value :: earlier, later
    integer :: count
    type(MPI_Datatype) :: datatype
    call expect(c_associated(earlier) .and. c_associated(later) .and. count == 1 .and. &
                datatype == MPI_INTEGER, "the operator's arguments")
  end subroutine

  subroutine with_integer_handles()
    use mpi, only: world => MPI_COMM_WORLD, maximum => MPI_MAX, in_place => MPI_IN_PLACE
    integer :: peaks(2), peak
    call distscan_inclusive_scan(world, [rank, -5], peaks, maximum, total=peak)
    call expect(all(peaks == rank) .and. peak == ranks - 1, "handles from the mpi module")
    peaks = 1
    call distscan_inclusive_scan(world, in_place, peaks)
    call expect(peaks(2) == 2*rank + 2, "MPI_IN_PLACE from the mpi module")
  end subroutine
end program
