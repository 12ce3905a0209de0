#!/usr/bin/env bash
"${ARROW_PYTHON:-python}" "$(dirname "$0")/merge_order.py" 200 1000
