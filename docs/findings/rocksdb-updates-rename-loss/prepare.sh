# shellcheck shell=bash
packages librocksdb-dev
compile rocksdb-updates "${here:?}/../rocksdb-updates-read-loss/updates.cc" -lrocksdb
