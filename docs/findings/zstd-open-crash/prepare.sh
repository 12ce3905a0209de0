# shellcheck shell=bash
packages zstd
numbers
