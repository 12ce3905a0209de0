"""Reads the result with the driver for "thrift" or "snowflake", and goes on after an error."""

import os
import sys
from typing import Any


def connect() -> Any:
    if sys.argv[1] == "thrift":
        from databricks import sql

        return sql.connect(
            server_hostname="127.0.0.1",
            _port=8443,
            http_path="/sql/1.0/warehouses/any",
            access_token="any",
            enable_telemetry=False,
            _tls_trusted_ca_file="cert.pem",
        )
    os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
    import snowflake.connector

    return snowflake.connector.connect(
        protocol="http", host="127.0.0.1", port=8443, account="any", user="any", password="any"
    )


rows = errors = 0
with connect() as connection:
    cursor = connection.cursor()
    cursor.execute("SELECT id FROM numbers")
    while True:
        try:
            if cursor.fetchone() is None:
                break
            rows += 1
        except Exception as error:
            print(repr(error), file=sys.stderr)
            errors += 1
            if errors > 3:
                raise
if rows != 300:
    sys.exit(f"FAULT: the cursor ended normally with {rows} of 300 rows, after {errors} errors")
