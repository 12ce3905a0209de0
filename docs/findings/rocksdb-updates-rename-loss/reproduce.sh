#!/usr/bin/env bash
g++ -std=c++20 "$(dirname "$0")/../rocksdb-updates-read-loss/updates.cc" -o updates -lrocksdb || exit
! strace -f -o /dev/null -P "$PWD/logged/000004.log" -e inject=rename:error=ENOSPC ./updates | grep FAULT
