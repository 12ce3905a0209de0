"""databricks-sql-connector under `riffle client`. Its argument is "thrift" or "rest"."""

import os
import sys
from urllib.parse import urlsplit

from databricks import sql
from rows import print_rows

# Before version 4.1, downloads take no notice of `_tls_trusted_ca_file`.
os.environ["REQUESTS_CA_BUNDLE"] = os.environ["RIFFLE_CA"]
url = urlsplit(os.environ["RIFFLE_URL"])

with sql.connect(
    server_hostname=url.hostname,
    _port=url.port,
    http_path="/sql/1.0/warehouses/riffle",
    access_token=os.environ["RIFFLE_TOKEN"],
    use_sea=sys.argv[1] == "rest",
    enable_telemetry=False,
    _tls_trusted_ca_file=os.environ["RIFFLE_CA"],
    # By default it tries 30 times, with pauses of up to a minute.
    _retry_stop_after_attempts_count=5,
    _retry_delay_min=0.1,
    _retry_delay_max=1,
    _retry_delay_default=0.1,
) as connection:
    print_rows(connection)
