#!/usr/bin/env bash
seq 50000 >numbers
strace -f -o /dev/null -P numbers -e inject=read:error=EIO:when=2 timeout 10 pigz -p2 -k numbers
(($? != 124)) || { echo "FAULT: pigz still runs after 10 s" && exit 1; }
