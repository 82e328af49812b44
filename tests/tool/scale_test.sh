#!/usr/bin/env bash
# Large inputs: offsets past 4 GiB, the memory limit, and time that grows no faster than the file.
# shellcheck source=tests/tool/common.sh
source "$(dirname "$0")/common.sh"

[[ -x /usr/bin/time ]] || skip "GNU time is not installed"
(($(df --output=avail --block-size=1G . | tail -n 1) >= 7)) || skip "this needs 7 GiB in $PWD"

# measure ARGUMENTS...: checks the peak memory of 2 ranks, and sets $seconds to their processor time.
measure() {
  rm -f usage
  on 2 /usr/bin/time --append --output usage --format '%M %U %S' distscan --quiet "$@"
  local peak
  peak=$(sort -n usage | tail -n 1 | cut -d ' ' -f 1)
  seconds=$(awk '{ sum += $2 + $3 } END { print sum }' usage)
  echo "$*: $((peak / 1024)) MiB, $seconds s"
  ((peak < 128 * 1024)) || die "a rank passed 128 MiB"
}

# Eight times the input may take sixteen times as long, and 2 s of noise. A square law takes 64.
linear() { awk "BEGIN { exit !($2 < 16 * $1 + 2) }" || die "$1 s grew to $2 s"; }

put_byte() { printf '%b' "\\x$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none; }
integer_at() { od --address-radix=n --format=d8 --skip-bytes="$2" --read-bytes=8 "$1" | xargs; }

gib=$((1 << 30))
truncate -s $((5 * gib)) in.bin
put_byte in.bin 0 01
put_byte in.bin $((2 * gib)) 02
put_byte in.bin $((4 * gib)) 04
put_byte in.bin $((5 * gib - 8)) 08
measure in.bin --dtype int64 -o out.bin
same "the size" "$(stat --format %s out.bin)" $((5 * gib))
same "the sums" "$(for at in $((2 * gib - 8)) $((2 * gib)) $((4 * gib)) $((5 * gib - 8)); do
  integer_at out.bin "$at"
done | xargs)" "1 3 7 15"
rm out.bin

measure in.bin --dtype int64 -o /dev/null --output-format raw
large=$seconds
truncate -s $((5 * gib / 8)) in.bin
measure in.bin --dtype int64 -o /dev/null --output-format raw
linear "$seconds" "$large"

# zeros SHAPE FORTRAN_ORDER: a .npy file of 2^25 doubles.
zeros() {
  printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "{'descr': '<f8', 'fortran_order': $2, 'shape': ($1)}" >in.npy
  truncate -s $((128 + (8 << 25))) in.npy
}
for shape in "2, 16777216" "16777216, 2" "4096, 8192"; do
  zeros "$shape" False
  measure in.npy --axis 0 -o out.npy
  measure in.npy --axis 1 --offsets -o out.npy
  zeros "$shape" True
  measure in.npy --axis 0 -o out.bin
done
rm ./*.npy ./*.bin

for form in "" "--reverse"; do
  seq 5000000 >in.txt
  measure in.txt -o out.txt $form
  small=$seconds
  seq 40000000 >in.txt
  measure in.txt -o out.txt $form
  linear "$small" "$seconds"
done
same "the reverse total" "$(head -n 1 out.txt)" 800000020000000
seq -s ' ' 40000000 >in.txt
measure in.txt -o out.txt
same "the total of one long row" "$(tail -n 1 out.txt)" 800000020000000

{ echo k,v && head -c 15M /dev/zero | tr '\0' x && echo ,1 && seq -f 'k,%.0f' 1000000; } >in.csv
measure in.csv -o out.csv
same "the total after a long row" "$(tail -n 1 out.csv)" k,1000000,500000500001

# Groups that first appear late in a reverse scan.
time_late_groups() {
  awk -v n="$1" 'BEGIN { print "k,v"; while (i++ < 5 * n) print i <= 4 * n ? "a,1" : "k" i ",1" }' >in.csv
  /usr/bin/time --output usage --format '%U %S' distscan in.csv --by k --reverse -o out.csv
  awk '{ print $1 + $2 }' usage
}
linear "$(time_late_groups 1000000)" "$(time_late_groups 8000000)"

# A header that already has every name that the new column would try.
measure_taken_names() {
  { echo -n x,x_cumsum, && seq -s , -f 'x_cumsum_%.0f' 2 "$1" && seq -s , $(($1 + 1)); } >in.csv
  measure in.csv --column x -o out.csv
}
measure_taken_names 25000
small=$seconds
measure_taken_names 200000
linear "$small" "$seconds"

# chunked SHAPE CHUNK: an HDF5 file of bytes that are all 1.
chunked() {
  /usr/bin/python3 -c "import h5py, numpy
h5py.File('in.h5', 'w').create_dataset('x', data=numpy.ones(($1,), 'i1'), chunks=($2,))"
}
if [[ ${DISTSCAN_HAS_HDF5:-} == TRUE ]] && /usr/bin/python3 -c 'import h5py' 2>/dev/null; then
  for layout in "1000000 1" "200000,3 1,3" "4000,4000 4000,1" "4000000,3 4000000,1" "300,100,200 300,3,3"; do
    chunked "${layout% *}" "${layout#* }"
    measure in.h5 --axis 0 -o out.bin
    same "the last sum of $layout" "$(integer_at out.bin $(($(stat --format %s out.bin) - 8)))" "${layout%%[, ]*}"
    linear 0.5 "$seconds"
  done
fi

# records FILES STEPS WIDTH: NetCDF files of ones, with a chunk for each step.
records() {
  rm -f in*.nc
  /usr/bin/python3 -c "import netCDF4, numpy
for number in range($1):
    with netCDF4.Dataset(f'in{number:04}.nc', 'w') as file:
        file.createDimension('time', None), file.createDimension('x', $3)
        time, x = file.createVariable('time', 'i4', 'time'), file.createVariable('v', 'i1', ('time', 'x'))
        for first in range(0, $2, 1000):
            steps = numpy.arange(first, min(first + 1000, $2))
            time[first:steps[-1] + 1] = number * $2 + steps
            x[first:steps[-1] + 1] = numpy.ones((len(steps), $3))"
}
if [[ ${DISTSCAN_HAS_NETCDF:-} == TRUE ]] && /usr/bin/python3 -c 'import netCDF4' 2>/dev/null; then
  for layout in "1000 2 5000" "1 500000 2" "2 2 20000000"; do
    read -r files steps width <<<"$layout"
    records "$files" "$steps" "$width"
    measure in*.nc --axis time -o out.nc
    measure out.nc --axis time --op max -o out.bin
    same "the last sum of $layout" "$(integer_at out.bin $(($(stat --format %s out.bin) - 8)))" $((files * steps))
  done
fi
