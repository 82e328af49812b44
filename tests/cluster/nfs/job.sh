# shellcheck shell=bash
# What nfs_test.sh runs inside the virtual machine.
# shellcheck source=tests/cluster/cases.sh
source /job/cases.sh
PATH=/job/prefix/bin:$PATH
cp /job/files/* /export
preload=
tool_on_hosts() { on_both_hosts env LD_PRELOAD="$preload" /job/prefix/bin/distscan "$@"; }

failed=0
for setup in 4.2 3 "4.2 /job/no_locks.so"; do
  echo "NFS $setup"
  read -r version preload <<<"$setup"
  mount_nfs "$version"
  run_cases /export || failed=1
done
((failed == 0))
