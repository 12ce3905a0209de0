"""Prints a DB-API result as `riffle client` asks. It adds no retry and no check of its own."""

import os
import sys
import time
from contextlib import closing
from typing import Any

FETCHES_AFTER_ERROR = 3
# Longer than a first backoff, so that a retry which outlives the close is seen.
LINGER_S = 4


def print_rows(connection: Any) -> None:
    close_after = int(os.environ.get("RIFFLE_CLOSE_AFTER", "-1"))
    fetches_left = FETCHES_AFTER_ERROR if "RIFFLE_FETCH_AGAIN" in os.environ else 0
    printed = 0
    with closing(connection.cursor()) as cursor:
        cursor.execute("SELECT id FROM numbers ORDER BY id")
        while printed != close_after:
            try:
                rows = cursor.fetchmany(100 if close_after < 0 else min(100, close_after - printed))
            except Exception as error:
                if fetches_left == 0:
                    raise
                fetches_left -= 1
                print(f"riffle: error: {error!r}", file=sys.stderr)
                continue
            if not rows:
                break
            print(*(row[0] for row in rows), sep="\n")
            printed += len(rows)
    if printed == close_after:
        print("riffle: closed", file=sys.stderr)
        time.sleep(LINGER_S)
