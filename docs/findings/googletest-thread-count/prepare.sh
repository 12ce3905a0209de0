# shellcheck shell=bash
packages libgtest-dev
compile googletest-port-test /usr/src/googletest/googletest/test/googletest-port-test.cc \
  -g0 -I/usr/src/googletest/googletest -lgtest_main -lgtest
PATH=$PWD:$PATH
