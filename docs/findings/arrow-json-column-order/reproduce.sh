#!/usr/bin/env bash
"${ARROW_PYTHON:-python}" "$(dirname "$0")/json_columns.py" 200000
