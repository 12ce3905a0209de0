# shellcheck shell=bash
packages libleveldb-dev
compile leveldb-keys "${here:?}/keys.cc" -lleveldb
