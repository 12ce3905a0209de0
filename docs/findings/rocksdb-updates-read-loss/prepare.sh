# shellcheck shell=bash
packages librocksdb-dev
compile rocksdb-updates "${here:?}/updates.cc" -lrocksdb
