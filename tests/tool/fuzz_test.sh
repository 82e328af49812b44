#!/usr/bin/env bash
# Builds the fuzzers with Clang, and runs each for $FUZZ_SECONDS (default 20).
# shellcheck source=tests/tool/common.sh
source "$(dirname "$0")/common.sh"

flags=(-std=c++23 -g -O1 "-fsanitize=fuzzer,address,undefined" -fno-sanitize-recover=all)
echo 'extern "C" int LLVMFuzzerTestOneInput(const char*, unsigned long) { return 0; }' |
  clang++-22 "${flags[@]}" -x c++ - -o probe 2>/dev/null || skip "Clang with libFuzzer is not installed"

# fuzz NAME SOURCES...
fuzz() {
  (cd "$project/src/tool" &&
    clang++-22 "${flags[@]}" -DFMT_HEADER_ONLY -I. -I../../include -o "$work/$1" \
      "$here/fuzz/$1_fuzzer.cpp" files/file.cpp "${@:2}")
  "$work/$1" -max_total_time="${FUZZ_SECONDS:-20}" -max_len=400 -timeout=5 -verbosity=0 \
    -print_funcs=0 -print_final_stats=1 "$1"
}

mkdir npy table
echo 1 2 | distscan -o npy/vector.npy
printf '\x93NUMPY\x02\x00\x3b\0\0\0%s' \
  "{'descr': '>f2', 'fortran_order': True, 'shape': (2L, 2), }abcdefgh" >npy/matrix.npy
printf 'C\5Title\n\nk,v\r\n"a\n""b",1\n# note\nc,NA\nTotal,2.5\n' >table/commas
printf '\305\5k;v\na;1,5\nb;1,234\n' >table/semicolons
printf 'C\5# k v\n1 1.0D+3 # note\n2\t+3\n' >table/blanks
# shellcheck disable=SC2016
printf '\201\5k;v\n$1.250,50;(2 000.5)\n-3 €;true\n' >table/amounts
printf '\0\3 1, 2,,-3\n\n' >table/row
fuzz npy arrays/{npy,raw}.cpp
fuzz table numbers/{notation,scalar,spelling}.cpp \
  tables/{column_reader,table_{doubts,layout,parser,reading,sample},text_{formatter,window},total_rows}.cpp
