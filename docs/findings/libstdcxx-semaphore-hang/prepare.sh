# shellcheck shell=bash
compile semaphore "${here:?}/semaphore.cc" -O1
