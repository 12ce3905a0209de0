#!/usr/bin/env bash
seq 1000 >numbers
ln -s /dev/full numbers.xz
pixz numbers || exit 0
[[ -e numbers ]] || { echo "FAULT: exit 0, nothing was written, and the input is gone" && exit 1; }
