#!/usr/bin/env bash
for _ in {1..20}; do
  "${ARROW_PYTHON:-python}" "$(dirname "$0")/merge_abort.py"
  (($? != 134)) || { echo "FAULT: Python was aborted" && exit 1; }
done
