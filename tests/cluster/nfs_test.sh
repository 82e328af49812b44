#!/usr/bin/env bash
# The tool on two hosts that share a real NFS, in a virtual machine.
# shellcheck source=tests/tool/common.sh
source "$(dirname "$0")/../tool/common.sh"
# shellcheck source=tests/cluster/cases.sh
source "$project/tests/cluster/cases.sh"

type qemu-system-x86_64 ip apt-get >/dev/null 2>&1 || skip "this needs QEMU, iproute2 and apt"
cmake --install "$(dirname "$(type -P distscan)")/.." --prefix "$work/prefix" >/dev/null
cp "$project/tests/cluster/cases.sh" "$project/tests/cluster/nfs/job.sh" "$work"
cc -shared -fPIC "$project/tests/cluster/nfs/no_locks.c" -o "$work/no_locks.so"
make_cases
TMPDIR=/tmp LIMIT=1700 "$project/tests/cluster/nfs/run" "$work"
