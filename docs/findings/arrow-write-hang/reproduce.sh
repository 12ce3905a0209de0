#!/usr/bin/env bash
strace -f -o /dev/null -P "$PWD/parts/0/part-0.arrow" -e inject=write:error=ENOSPC:delay_enter=1s \
  timeout 60 "${ARROW_PYTHON:-python}" "$(dirname "$0")/write_parts.py" 1
(($? != 124)) || { echo "FAULT: write_dataset has not returned after 60 s" && exit 1; }
