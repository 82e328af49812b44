#!/usr/bin/env bash
# The library and the tool on three hosts, which talk over TCP.
# shellcheck source=tests/cluster/with_hosts.sh
source "$(dirname "$0")/with_hosts.sh"
# shellcheck source=tests/cluster/cases.sh
source "$project/tests/cluster/cases.sh"

on_hosts() { hosts mpirun -H h1:2,h2,h3 -n 4 "$@"; }
tool_on_hosts() { on_hosts distscan "$@"; }

on_hosts "$(dirname "$(type -P distscan)")/../tests/library_tests" --gtest_brief=1
make_cases
run_cases .

# Each host has a copy on its own disk. It is long enough for the two ranks of h1 to share its hash.
truncate -s 9M zeros.bin
copy_out() { for host in h1 h2 h3; do hosts on $host cp "$1" "/mnt/$2" && sleep 0.02; done; }
copy_out zeros.bin in.bin
tool_on_hosts /mnt/in.bin --dtype int64 -o out.bin
cmp out.bin zeros.bin

echo older | tee out.bin >out.npy
for offset in 0 5000000 9437183; do
  copy_out zeros.bin in.bin
  hosts on h3 dd of=/mnt/in.bin bs=1 seek=$offset conv=notrunc status=none <<<1
  hosts on h3 truncate -s 9M /mnt/in.bin
  for host in h1 h2 h3; do hosts on $host touch -r zeros.bin /mnt/in.bin && sleep 0.02; done
  fails 1 "rank 0 and rank 3 find different files" tool_on_hosts /mnt/in.bin --dtype int64 -o out.bin
done
copy_out grid.npy in.npy
hosts on h2 sed -i 's/(101, 297)/(297, 101)/' /mnt/in.npy
fails 1 "rank 0 and rank 2 find different files" tool_on_hosts /mnt/in.npy --axis 0 -o out.npy
hosts on h2 truncate -s 128 /mnt/in.npy
fails 1 "rank 0 and rank 2 find different files" tool_on_hosts /mnt/in.npy --axis 0 -o out.npy
hosts on h2 rm /mnt/in.npy
fails 1 "in.npy: cannot read" tool_on_hosts /mnt/in.npy --axis 0 -o out.npy
same "the older outputs" "$(cat out.bin out.npy | xargs)" "older older"

cp list.npy again.npy
tool_on_hosts again.npy -o again.npy
cmp again.npy right1.npy

fails 1 "all hosts share; name an output with -o" on_hosts --wdir /mnt distscan "$PWD/list.txt"
fails 1 "/mnt/out.txt: it must be in a directory that all hosts share" tool_on_hosts list.txt -o /mnt/out.txt
