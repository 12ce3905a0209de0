"""A small driver for Snowflake's JSON and for S3. Each further argument gives it a flaw."""

import gzip
import http.client
import json
import os
import ssl
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from urllib.parse import urlsplit

PROTOCOL, *FLAWS = sys.argv[1:]
URL = os.environ["RIFFLE_URL"]
TOKEN = {"Authorization": f'Snowflake Token="{os.environ["RIFFLE_TOKEN"]}"'}
RANGE_BYTES = 150_000


class FetchError(Exception):
    pass


def ask(method, url, headers, body=None):
    parts = urlsplit(url)
    if parts.scheme == "https":
        trust = ssl.create_default_context(cafile=os.environ["RIFFLE_CA"])
        trust.verify_flags |= ssl.VERIFY_X509_STRICT
        connection = http.client.HTTPSConnection(parts.netloc, context=trust)
    else:
        connection = http.client.HTTPConnection(parts.netloc)
    connection.timeout = 0.3 if "impatient" in FLAWS and "/storage/" in url else None
    connection.request(method, f"{parts.path}?{parts.query}", body, headers)
    response = connection.getresponse()
    data = response.read()
    if response.status >= 300:
        raise FetchError(response.status)
    return response, gzip.decompress(data) if response.getheader("Content-Encoding") else data


def retried(attempt):
    while "minds-only-the-content" in FLAWS:
        try:
            return attempt()
        except (OSError, http.client.HTTPException):
            pass
        except FetchError as error:
            if error.args[0] != 503:
                raise
    for _ in range(0 if "never-retries" in FLAWS else 2):
        try:
            return attempt()
        except (OSError, EOFError, ValueError, FetchError, http.client.HTTPException):
            pass
    return attempt()


def call(path, body=None):
    method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
    return retried(lambda: json.loads(ask(method, URL + path, TOKEN, text)[1]))


def query():
    call("/session/v1/login-request", {})
    reply = call("/queries/v1/query-request", {"sqlText": "SELECT id"})
    while reply["code"] == "333333" and "never-polls" not in FLAWS:
        reply = call(reply["data"]["getResultUrl"])
    if not reply["success"] and "ignores-failure" not in FLAWS:
        raise FetchError(reply["message"])
    return reply["data"]


def download(result, index):
    def attempt():
        chunk = result["chunks"][index]
        try:
            rows = json.loads(b"[%b]" % ask("GET", chunk["url"], result["chunkHeaders"])[1])
        except FetchError as error:
            if error.args[0] in (400, 403):
                result.update(call(f"/queries/{result['queryId']}/result")["data"])
            raise
        if len(rows) != chunk["rowCount"] and "trusts-the-count" not in FLAWS:
            raise FetchError("rows are missing")
        return rows

    return retried(attempt)


def read_rows():
    result = query()
    left = int(os.environ.get("RIFFLE_CLOSE_AFTER", "-1"))
    with ThreadPoolExecutor(8) as pool:
        count = len(result.get("chunks", []))
        futures = [pool.submit(download, dict(result), index) for index in range(count)]
        for future in as_completed(futures) if "keeps-arrival-order" in FLAWS else futures:
            if future.exception() and "RIFFLE_FETCH_AGAIN" in os.environ and "mute" not in FLAWS:
                print("riffle: error", file=sys.stderr)
                if "skips-after-error" in FLAWS:
                    continue
            sys.stdout.writelines(f"{row[0]}\n" for row in future.result())
            left -= len(future.result())
            if left == 0:
                break
    if left == 0:
        print("riffle: closed", file=sys.stderr)
    call("/session?delete=true", {})


def read_range(first, last):
    data = ask("GET", URL + "/bucket/key", {"Range": f"bytes={first}-{last}"})[1]
    if len(data) != last + 1 - first and "trusts-the-count" not in FLAWS:
        raise FetchError("bytes are missing")
    return data


def read_object():
    size = int(retried(lambda: ask("HEAD", URL + "/bucket/key", {}))[0].getheader("Content-Length"))
    step = max(size, 1) if "one-range" in FLAWS else RANGE_BYTES
    for first in range(0, size, step):
        last = min(first + step, size) - 1
        sys.stdout.buffer.write(retried(lambda first=first, last=last: read_range(first, last)))


read_object() if PROTOCOL == "s3" else read_rows()
