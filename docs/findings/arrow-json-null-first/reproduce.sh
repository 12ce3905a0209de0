#!/usr/bin/env bash
"${ARROW_PYTHON:-python}" "$(dirname "$0")/json_null.py" 200000
