#!/usr/bin/env bash
# The test program must be in PATH: README.md says how to build it.
strace -o /dev/null -e inject=openat:delay_enter=200ms googletest-port-test --gtest_filter='GetThreadCount*' >log
! grep -A3 'Failure$' log || { echo "FAULT: the test fails when its main thread is slow" && exit 1; }
