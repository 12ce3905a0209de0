#!/usr/bin/env bash
seq 50000 >numbers
strace -o /dev/null -P numbers -e inject=read:error=EIO:when=2 bgzip numbers || exit 0
lines=$(gunzip <numbers.gz | wc -l)
[[ $lines == 50000 || -e numbers ]] ||
  { echo "FAULT: exit 0, the input is gone, and the archive has $lines of 50000 lines" && exit 1; }
