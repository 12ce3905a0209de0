# shellcheck shell=bash
packages rocksdb-tools
seq 1000 | sed 's/.*/key& ==> value&/' >pairs
