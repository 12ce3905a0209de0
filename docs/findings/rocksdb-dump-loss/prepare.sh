# shellcheck shell=bash
packages rocksdb-tools
seq 1000 | sed 's/.*/key& ==> value&/' >pairs
rm -rf rocks
ldb --db=rocks --create_if_missing load --compact <pairs
