#!/usr/bin/env bash
seq 50000 | bgzip >numbers.gz
strace -f -o /dev/null -e inject=clone3:error=EAGAIN:when=3 timeout 10 bgzip -@2 -d numbers.gz
(($? != 124)) || { echo "FAULT: bgzip still runs after 10 s" && exit 1; }
