# shellcheck shell=bash
packages libleveldb-dev
compile leveldb-keys "${here:?}/../leveldb-write-loss/keys.cc" -lleveldb
