# shellcheck shell=bash
PATH=$(driver pip 'databricks-sql-connector[pyarrow]' 4.11.0 databricks_python.py)/bin:$PATH
