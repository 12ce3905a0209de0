#!/usr/bin/env bash
"${ARROW_PYTHON:-python}" "$(dirname "$0")/asof_join.py" 10000
status=$?
((status < 128)) || { echo "FAULT: Python died of SIG$(kill -l "$status")" && exit 1; }
