! The arguments that all procedures of distscan.f90 share. gfortran loses the descriptors of
! procedures that are declared from an abstract interface, so each includes these instead.
type(*), contiguous :: in(..)
type(*), contiguous, intent(inout), optional :: out(..), total(..)
type(*), contiguous, intent(in), optional :: init(..)
integer(c_int), intent(out), optional :: ierr
