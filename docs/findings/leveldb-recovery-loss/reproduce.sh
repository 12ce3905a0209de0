#!/usr/bin/env bash
g++ -std=c++20 "$(dirname "$0")/../leveldb-write-loss/keys.cc" -o keys -lleveldb || exit
! strace -o /dev/null -P "$PWD/db/000003.log" -e inject=openat:error=EMFILE:when=2 ./keys | grep FAULT
