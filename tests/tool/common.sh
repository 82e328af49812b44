# shellcheck shell=bash
# Sourced by the shell tests, which CTest calls as: SCRIPT TOOL LAUNCHER...
# It puts the tool on the PATH and moves to an empty directory, which is also TMPDIR.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export project=$here/../..
PATH=$(dirname "$1"):$PATH
launcher=("${@:2}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/files"
cd "$work/files"
export TMPDIR=$PWD OMPI_MCA_orte_tmpdir_base=$work

# on RANKS PROGRAM ARGUMENTS...
on() { "${launcher[@]}" "$@"; }

die() {
  echo "FAILED: $*" >&2
  exit 1
}

skip() {
  echo "skipped: $*"
  exit 77
}

# same WHAT ACTUAL EXPECTED
same() { [[ $2 == "$3" ]] || die "$1: got"$'\n'"$2"$'\n'"but expected"$'\n'"$3"; }

# fails STATUS PATTERN COMMAND...: the command exits so, and reports one error, which matches.
fails() {
  local status=0
  "${@:3}" >"$work/stdout" 2>"$work/stderr" || status=$?
  same "status of ${*:3}" "$status" "$1"
  same "errors of ${*:3}" "$(grep -c '^distscan: error: ' "$work/stderr")" 1
  grep -q -- "$2" "$work/stderr" || die "${*:3} said: $(cat "$work/stderr")"
  same "output of ${*:3}" "$(cat "$work/stdout")" ""
}

has_temporary() { compgen -G '.distscan-*' >/dev/null; }
