#!/usr/bin/env bash
strace -f -o /dev/null -e inject=clone3:error=EAGAIN \
  timeout 60 "${ARROW_PYTHON:-python}" "$(dirname "$0")/read_table.py"
(($? != 124)) || { echo "FAULT: Python still runs after 60 s" && exit 1; }
