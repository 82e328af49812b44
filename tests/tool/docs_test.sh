#!/usr/bin/env bash
# Runs the console sessions of the manual's pages, and compares all that they print.
# shellcheck source=tests/tool/common.sh
source "$(dirname "$0")/common.sh"

mpirun() { on "${@:2}"; }
launcher[0]=$(type -P "${launcher[0]}")

for page in tool tables; do
  awk '/^```/ { inside = $0 == "```console"; next } inside' "$project/docs/$page.md" >"$work/shown"
  mapfile -t commands < <(sed -n 's/^\$ //p' "$work/shown")
  ((${#commands[@]} > 0)) || die "$page.md shows no commands"
  for command in "${commands[@]}"; do
    echo "\$ $command"
    eval "$command" </dev/null 2>&1 || true
  done | diff "$work/shown" -
done

for option in $(distscan --help | grep -oE -- '--[a-z][a-z-]+' | sort -u); do
  grep -q -- "$option" "$project"/docs/{tool,tables}.md || die "the manual omits $option"
done
