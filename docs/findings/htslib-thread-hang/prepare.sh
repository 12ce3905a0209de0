# shellcheck shell=bash
packages tabix
numbers
bgzip -c numbers >numbers.bgz
