#!/usr/bin/env bash
# Many plain runs at once, as in a parallel make. They must not trip over each other's files.
# shellcheck source=tests/tool/common.sh
source "$(dirname "$0")/common.sh"

unset OMPI_MCA_pml OMPI_MCA_btl
echo 1 2 >in.txt
same "the runs that succeeded" "$(seq 1900 | xargs -P 3 -I{} distscan in.txt | grep -cx 3)" 1900
