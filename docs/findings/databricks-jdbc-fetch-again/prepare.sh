# shellcheck shell=bash
# The reproducer's service needs pyarrow, which comes with the Python driver.
PATH=$(driver pip 'databricks-sql-connector[pyarrow]' 4.11.0 databricks_python.py)/bin:$PATH
CLASSPATH=$(driver maven com.databricks:databricks-jdbc 3.5.0 DatabricksJdbc.java)/databricks-jdbc.jar
export CLASSPATH
