# shellcheck shell=bash
PATH=$(driver pip snowflake-connector-python 5.4.0 snowflake_python.py)/bin:$PATH
