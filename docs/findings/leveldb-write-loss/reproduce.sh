#!/usr/bin/env bash
g++ -std=c++20 "$(dirname "$0")/keys.cc" -o keys -lleveldb || exit
! strace -o /dev/null -P "$PWD/db/000003.log" -e inject=write:error=ENOSPC:when=1 ./keys | grep FAULT
