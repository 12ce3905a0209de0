#!/usr/bin/env bash
seq 1000 | sed 's/.*/key& ==> value&/' >pairs
strace -o /dev/null -P "$PWD/pairs" -e inject=read:error=EIO:when=2 \
  ldb --db=loaded --create_if_missing load <pairs || exit 0
keys=$(ldb --db=loaded scan | wc -l)
((keys == 1000)) || { echo "FAULT: exit 0, and the database has $keys of 1000 keys" && exit 1; }
