#!/usr/bin/env bash
mkdir full && echo precious >full/part-0.arrow
strace -o /dev/null -P full -e inject=openat:error=EMFILE:when=1 \
  "${ARROW_PYTHON:-python}" "$(dirname "$0")/write_again.py"
grep -q precious full/part-0.arrow || { echo "FAULT: the file was overwritten" && exit 1; }
