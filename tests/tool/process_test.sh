#!/usr/bin/env bash
# The tool as a process: streams, exit statuses, the trace, signals and launchers.
# shellcheck source=tests/tool/common.sh
source "$(dirname "$0")/common.sh"

same "the reference result" "$(echo 1 2 0 1 2 0 1 2 | on 8 distscan --trace 2>trace | xargs)" \
  "1 3 3 4 6 6 7 9"
same "the reference trace" "$(cat trace)" "\
local scan           [1, 2, 0, 1, 2, 0, 1, 2]
up-sweep, step 1     [1, 3, 0, 1, 2, 2, 1, 3]
up-sweep, step 2     [1, 3, 0, 4, 2, 2, 1, 5]
up-sweep, step 4     [1, 3, 0, 4, 2, 2, 1, 9]
root set to 0        [1, 3, 0, 4, 2, 2, 1, 0]
down-sweep, step 4   [1, 3, 0, 0, 2, 2, 1, 4]
down-sweep, step 2   [1, 0, 0, 3, 2, 4, 1, 6]
down-sweep, step 1   [0, 1, 3, 3, 4, 6, 6, 7]
add back             [1, 3, 3, 4, 6, 6, 7, 9]"
echo 1000000 1 2 3 4 5 | on 3 distscan --trace 2>trace >/dev/null
same "an even cut" "$(head -n 1 trace)" "local scan           [1000001, 5, 9]"
echo 1 2 | on 3 distscan --trace 2>trace >/dev/null
same "an empty rank" "$(head -n 1 trace)" "local scan           [1, 2, _]"
same "a long input" "$(seq 1000 | distscan --trace 2>trace | tail -n 1)" 500500
grep -q "too much to trace" trace || die "a long trace was not declined"

seq 100 | on 2 distscan --stats --exclusive 2>stats >/dev/null
same "statistics" "$(grep -cE '^(count +100|total +5050|(read|local scan|tree|add back|write) .* MB/s)$' stats)" 7
same "the note on subtotals" \
  "$(printf 'k,v\na,1\nSubtotal,1\nb,2\n' | distscan --subtotals 2>&1 >/dev/null)" \
  "distscan: note: passed over 1 row of totals"
same "the note on gaps" "$(printf '1\nNA\n' | distscan 2>&1 >/dev/null)" \
  "distscan: note: skipped 1 empty or NA cell"
same "--quiet" "$(printf '1\nNA\n' | distscan --quiet 2>&1)" 1
same "--help" "$(on 3 distscan --help | grep -c '^Examples')" 1
[[ $(distscan --version) =~ ^distscan\ [0-9]+\.[0-9]+ ]] || die "--version"

fails 2 "--op" on 3 distscan --op mean
fails 1 "absent.npy: cannot read" on 3 distscan absent.npy
fails 1 "standard input:2: " on 3 distscan <<<$'1\nx\n3'
fails 1 "srun --mpi=pmix" env PMI_SIZE=2 PMI_RANK=0 distscan absent.npy
fails 1 "srun --mpi=pmix" env SLURM_PTY_PORT=1 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=0 \
  setsid --wait distscan absent.npy
fails 1 "name an output with -o, or set TMPDIR" on 1 env TMPDIR=/proc/absent distscan <<<1

# with_settings LINE...: a plain run, with these lines in the user's file of Open MPI's settings.
with_settings() {
  mkdir -p "$work/.openmpi"
  printf '%s\n' "$@" >"$work/.openmpi/mca-params.conf"
  echo 1 | env -u OMPI_MCA_pml -u OMPI_MCA_btl HOME="$work" distscan 2>&1 || true
}
if [[ $("${launcher[0]}" --version) == *open-mpi* ]]; then
  [[ $(with_settings 'pml = absent') == *absent* ]] || die "the user's pml was overridden"
  same "a plain run" "$(with_settings '# pml = absent')" 1
fi

# Pipes and descriptors, at both ends.
seq 50000 >in.txt
distscan in.txt -o out.npy
mkfifo from to
cat in.txt >from &
cat to >piped.npy &
on 3 distscan from -o to --output-format npy
wait
cmp out.npy piped.npy
on 2 distscan in.txt --output-format npy | cmp out.npy -
same "/dev/stdin" "$(echo 1 2 | on 2 distscan /dev/stdin | xargs)" "1 3"
non_blocking() { dd iflag=nonblock oflag=nonblock count=0 status=none && "$@"; }
same "non-blocking pipes" \
  "$({ sleep 1 && cat in.txt; } | non_blocking distscan | { sleep 2 && tail -n 1; })" 1250025000
echo older >log
echo 5 | distscan -o /dev/stdout >>log
same "appending" "$(xargs <log)" "older 5"
same "a closed pipe" "$(distscan in.txt | head -n 1)" 1

# The system refuses a write.
echo older >out.bin
truncate -s 16M zeros.bin
fails 1 "out.bin: cannot write: File too large" \
  on 2 bash -c 'ulimit -f 32768; exec distscan zeros.bin --dtype int8 -o out.bin'
same "the older output" "$(cat out.bin)" older
if [[ ${DISTSCAN_HAS_HDF5:-} == TRUE ]]; then
  fails 1 "out.h5: HDF5 reports: File too large" \
    on 2 bash -c 'ulimit -f 32768; exec distscan zeros.bin --dtype int8 -o out.h5'
fi

if [[ ${DISTSCAN_HAS_NETCDF:-} == TRUE ]]; then
  fails 1 "out.nc: .*File too large" \
    on 2 bash -c 'ulimit -f 32768; exec distscan zeros.bin --dtype int8 -o out.nc'
fi

# A signal to the last rank, in a job that would run for long. Open MPI passes SIGTERM on to the
# rest, and needs its usual second before SIGKILL.
truncate -s 1G zeros.bin
last=bin
[[ ${DISTSCAN_HAS_NETCDF:-} != TRUE ]] || last=nc
for signal in TERM KILL; do
  output=out.$([[ $signal == TERM ]] && echo bin || echo "$last")
  echo older >"$output"
  # shellcheck disable=SC2016
  OMPI_MCA_odls_base_sigkill_timeout=1 on 3 bash -c 'echo $$ >>pids; exec "$@"' - \
    distscan zeros.bin --dtype int8 --block-size 8 -o "$output" >/dev/null 2>&1 &
  until has_temporary; do sleep 0.05; done
  kill -s "$signal" "$(tail -n 1 pids)"
  if wait $!; then die "the job survived SIG$signal"; fi
  same "the output after SIG$signal" "$(cat "$output")" older
done
if has_temporary; then die "a temporary file was left"; fi
