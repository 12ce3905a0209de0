"""snowflake-connector-python under `riffle client`."""

import os
from contextlib import closing
from urllib.parse import urlsplit

import snowflake.connector
from rows import print_rows

os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
url = urlsplit(os.environ["RIFFLE_URL"])

connection = snowflake.connector.connect(
    protocol=url.scheme,
    host=url.hostname,
    port=url.port,
    account="riffle",
    user="riffle",
    password=os.environ["RIFFLE_TOKEN"],
    # By default it may try for ever, with pauses of up to a minute. Version 5 brought these.
    retry_max_attempts=6,
    retry_backoff_base_ms=100,
    retry_backoff_cap_ms=1000,
)
with closing(connection):
    print_rows(connection)
