#!/usr/bin/env bash
seq 50000 | plzip -0 -B 64KiB >numbers.lz
strace -f -o /dev/null -e inject=clone3:error=EAGAIN:when=2 timeout 10 plzip -n2 -dc numbers.lz >/dev/null
(($? != 124)) || { echo "FAULT: plzip still runs after 10 s" && exit 1; }
