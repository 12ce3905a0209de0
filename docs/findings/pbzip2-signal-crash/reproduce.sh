#!/usr/bin/env bash
echo text >file
strace -f -o /dev/null -e inject=clone3:delay_enter=6s:when=2 timeout --preserve-status 3 pbzip2 file
(($? != 128 + 11)) || { echo "FAULT: pbzip2 died of SIGSEGV" && exit 1; }
