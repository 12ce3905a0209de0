# shellcheck shell=bash
packages plzip
numbers
plzip -0 -B 64KiB -c numbers >numbers.lz
