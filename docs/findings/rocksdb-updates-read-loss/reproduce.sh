#!/usr/bin/env bash
g++ -std=c++20 "$(dirname "$0")/updates.cc" -o updates -lrocksdb || exit
! strace -f -o /dev/null -P "$PWD/logged/archive/000004.log" -e inject=read:error=EIO:when=3+ ./updates | grep FAULT
