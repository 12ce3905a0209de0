"""Runs the download manager of Databricks' Python connector under `riffle client`.

The connector gets its links over Thrift, which riffle does not speak. So the adapter reads them
from the statement API, with retries of its own, and hands them all to the manager. From there on
it adds no retry, renewal or check.
"""

import os
import sys
from datetime import datetime
from typing import Any
from urllib.parse import urljoin

import requests
from databricks.sql.cloudfetch.download_manager import ResultFileDownloadManager
from databricks.sql.thrift_api.TCLIService.ttypes import TSparkArrowResultLink
from databricks.sql.types import SSLOptions

API_ATTEMPTS = 5
THREADS = 10

Json = dict[str, Any]


def ask(url: str, attempts: int = API_ATTEMPTS) -> Json:
    headers = {"Authorization": "Bearer " + os.environ["RIFFLE_TOKEN"]}
    try:
        response = requests.get(url, headers=headers, timeout=60)
        response.raise_for_status()
        reply: Json = response.json()
    except requests.RequestException:
        if attempts == 1:
            raise
        return ask(url, attempts - 1)
    return reply


def all_links(url: str, statement: Json) -> list[Json]:
    links: list[Json] = statement["result"].get("external_links", [])
    while links and "next_chunk_internal_link" in links[-1]:
        links += ask(urljoin(url, links[-1]["next_chunk_internal_link"]))["external_links"]
    return links


def to_thrift(link: Json) -> Any:
    return TSparkArrowResultLink(
        fileLink=link["external_link"],
        expiryTime=int(datetime.strptime(link["expiration"], "%Y-%m-%dT%H:%M:%S.%f%z").timestamp()),
        startRowOffset=link["row_offset"],
        rowCount=link["row_count"],
        bytesNum=link["byte_count"],
        httpHeaders=link.get("http_headers"),
    )


def main() -> None:
    url = os.environ["RIFFLE_URL"]
    statement = ask(url)
    manager = ResultFileDownloadManager(
        links=[to_thrift(link) for link in all_links(url, statement)],
        max_download_threads=THREADS,
        lz4_compressed=statement["manifest"].get("result_compression") == "LZ4_FRAME",
        ssl_options=SSLOptions(),
    )
    row = 0
    while (file := manager.get_next_downloaded_file(row)) is not None:
        sys.stdout.buffer.write(file.file_bytes)
        row += file.row_count


if __name__ == "__main__":
    main()
