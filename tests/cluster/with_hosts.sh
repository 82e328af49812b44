# shellcheck shell=bash
# Sourced by tests that need hosts h1 to h4. They share $work, and each has a /mnt of its own.
# shellcheck source=tests/tool/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../tool/common.sh"

((EUID == 0)) || skip "making hosts needs root"
type ip nsenter >/dev/null 2>&1 || skip "iproute2 is not installed"
HOSTS_NAME=distscan-$$
HOSTS_SHARE="$work $(realpath "$project") $(realpath "$(dirname "$(type -P distscan)")/..")"
export HOSTS_NAME HOSTS_SHARE
hosts() { "$project/tests/cluster/hosts" "$@"; }
trap 'hosts down; rm -rf "$work"' EXIT
hosts up 4
unset OMPI_MCA_btl OMPI_MCA_orte_tmpdir_base TMPDIR
