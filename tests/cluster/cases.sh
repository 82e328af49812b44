# shellcheck shell=bash
# Every way in which the tool writes a file from several hosts, or reads back what another wrote.
# The caller provides `tool_on_hosts ARGUMENTS...`, which runs in the directory that the hosts share.

# make_cases: writes the inputs and, from one rank, the right outputs.
make_cases() {
  seq 30011 >list.txt
  { echo key,value && seq 20011 | awk '{ print "k" $1 % 7 "," $1 }'; } >table.csv
  { seq 30011 && echo 1e-3; } >late_float.txt
  distscan list.txt -o list.npy
  distscan list.txt -o right_piped.txt
  # The same elements, as a grid in Fortran order.
  { printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "{'descr': '<i8', 'fortran_order': True, 'shape': (101, 297)}" &&
    tail -c $((8 * 101 * 297)) list.npy; } >grid.npy
  cases=(
    "npy list.npy"
    "txt list.npy"
    "bin grid.npy --axis 0"
    "npy grid.npy --axis 1 --offsets"
    "csv table.csv --by key"
    "csv table.csv --reverse"
    "npy late_float.txt"
    "txt late_float.txt"
  )
  if [[ ${DISTSCAN_HAS_HDF5:-} == TRUE ]]; then
    distscan list.txt -o list.h5
    printf '1\nNA\n' | cat list.txt - | distscan --quiet -o gaps.h5
    cases+=("h5 list.h5" "h5 list.txt" "txt gaps.h5")
  fi
  if [[ ${DISTSCAN_HAS_NETCDF:-} == TRUE ]]; then
    distscan grid.npy --axis 0 --op max -o grid.nc
    cases+=("nc grid.nc grid.nc --axis dim_0" "nc list.txt")
  fi
  printf '%s\n' "${cases[@]}" >cases
  local number=0 type arguments
  while read -r type arguments; do
    ((++number))
    # A NetCDF file records its command line.
    [[ $type != nc ]] || arguments+=" --block-size 20008"
    # shellcheck disable=SC2086
    distscan $arguments -o "out$number.$type" </dev/null
    mv "out$number.$type" "right$number.$type"
  done <cases
}

# run_cases DIRECTORY: compares the outputs, as DIRECTORY shows them, with the right ones. The odd
# block size puts many boundaries between ranks inside pages.
run_cases() {
  local number=0 status=0 type arguments
  while read -r type arguments; do
    ((++number))
    # shellcheck disable=SC2086
    tool_on_hosts $arguments --block-size 20008 -o "out$number.$type" </dev/null || status=1
    cmp "$1/out$number.$type" "$1/right$number.$type" || { echo "FAILED: $arguments" && status=1; }
    rm -f "$1/out$number.$type"
  done <"$1/cases"
  tool_on_hosts --block-size 20008 <"$1/list.txt" >"$1/piped.txt" || status=1
  cmp "$1/piped.txt" "$1/right_piped.txt" ||
    { echo "FAILED: pipes" && status=1; }
  if compgen -G "$1/.distscan-*"; then status=1; fi
  return $status
}
