! The arguments that all procedures of distscan.f90 share. gfortran loses the descriptors of
! procedures that are declared from an abstract interface, so each includes these instead. It also
! mishandles `contiguous` for sections such as points%weight, so fortran.cpp packs arrays itself.
type(*) :: in(..)
type(*), intent(inout), optional :: out(..), total(..)
type(*), intent(in), optional :: init(..)
integer(c_int), intent(out), optional :: ierr
