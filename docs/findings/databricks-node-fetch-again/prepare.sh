# shellcheck shell=bash
# The reproducer's service needs pyarrow, which comes with the Python driver.
PATH=$(driver pip 'databricks-sql-connector[pyarrow]' 4.11.0 databricks_python.py)/bin:$PATH
NODE_PATH=$(driver npm @databricks/sql 2.1.0 databricks_node.js)/node_modules
export NODE_PATH
