# The Fortran module. It is declarations only, so it is compiled just for its .mod file.
#
# Each procedure has a specific interface for each rank of `in`, and for each type of a scalar. One
# with `in(..)` would also take an assumed-size array, and gfortran describes that exactly as it does
# an empty section such as a(5:3). This way the compiler refuses the first, and the second is empty.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/fortran)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/specific.f90.in)
file(READ ${CMAKE_CURRENT_LIST_DIR}/specific.f90.in template)

# Adds an interface to `generics`, and its procedure to `procedures`, which procedures.cpp includes.
# A scalar has a type code and a size too.
macro(distscan_specific suffix in_declaration)
  set(name distscan_${what}_${handles}_${suffix})
  set(declaration "${in_declaration}")
  string(CONFIGURE "${template}" interface @ONLY)
  string(APPEND generics "${interface}")
  if(${ARGC} EQUAL 2)
    string(APPEND procedures "DISTSCAN_FORTRAN_ARRAY(${what}, ${name})\n")
  else()
    string(APPEND procedures "DISTSCAN_FORTRAN_SCALAR(${what}, ${name}, ${ARGV2}, ${ARGV3})\n")
  endif()
endmacro()

macro(distscan_specifics handle_name comm_declaration op_declaration)
  set(handles ${handle_name})
  set(comm_type "${comm_declaration}")
  set(op_type "${op_declaration}")
  foreach(kind int8_t int16_t int32_t int64_t)
    distscan_specific(${kind} "integer(c_${kind}) :: in" CFI_type_${kind} "sizeof(${kind})")
  endforeach()
  foreach(kind float double long_double)
    string(REPLACE _ " " c_type ${kind})
    distscan_specific(${kind} "real(c_${kind}) :: in" CFI_type_${kind} "sizeof(${c_type})")
    distscan_specific(${kind}_complex "complex(c_${kind}) :: in" CFI_type_${kind}_Complex "2 * sizeof(${c_type})")
  endforeach()
  distscan_specific(c_bool "logical(c_bool) :: in" CFI_type_Bool 1)
  distscan_specific(logical "logical(4) :: in" logical_type 4)
  set(shape ":")
  foreach(rank RANGE 1 15)
    distscan_specific(rank${rank} "type(*) :: in(${shape})")
    string(APPEND shape ",:")
  endforeach()
endmacro()

set(generics "")
set(procedures "")
foreach(what inclusive_scan exclusive_scan offsets prefix reduce)
  string(APPEND generics "  interface distscan_${what}\n")
  distscan_specifics(f "integer(c_int)" "integer(c_int)")
  string(APPEND generics "#ifndef DISTSCAN_WITHOUT_MPI_F08\n")
  distscan_specifics(f08 "type(MPI_Comm)" "type(MPI_Op)")
  string(APPEND generics "#endif\n  end interface\n")
endforeach()
# The source is installed too, since a .mod file serves one compiler.
set(module_source ${PROJECT_BINARY_DIR}/include/distscan/distscan.F90)
configure_file(${CMAKE_CURRENT_LIST_DIR}/distscan.F90.in ${module_source} @ONLY)
file(CONFIGURE OUTPUT ${generated}/procedures.inc CONTENT "${procedures}")

add_library(distscan_module OBJECT ${module_source})
target_link_libraries(distscan_module PRIVATE MPI::MPI_Fortran)
target_compile_definitions(distscan_module PRIVATE $<$<NOT:$<BOOL:${MPI_Fortran_HAVE_F08_MODULE}>>:DISTSCAN_WITHOUT_MPI_F08>)
set_target_properties(distscan_module PROPERTIES Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
distscan_warnings(distscan_module)
# The default logical is no type of C.
target_compile_options(distscan_module PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-Wno-c-binding-type>)
add_dependencies(distscan distscan_module)
target_sources(distscan PRIVATE bindings/fortran/procedures.cpp)
target_include_directories(distscan SYSTEM PRIVATE ${DISTSCAN_FORTRAN_HEADERS} ${generated})
