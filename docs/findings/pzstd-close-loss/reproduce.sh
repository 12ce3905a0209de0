#!/usr/bin/env bash
seq 1000 >numbers
pzstd -f numbers -o /dev/full || exit 0
echo "FAULT: exit 0, though nothing was written" && exit 1
