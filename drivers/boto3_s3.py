"""boto3's managed download under `riffle client`. It adds no retry and no check of its own."""

import os
import sys
import time

import boto3
from boto3.s3.transfer import TransferConfig
from botocore.config import Config

# Longer than a first backoff, so that a retry which outlives the close is seen.
LINGER_S = 4


class Output:
    """A stream that cannot seek, as a pipe is. It stops the download by failing."""

    def __init__(self, close_after: int) -> None:
        self.close_after = close_after
        self.written = 0

    def write(self, data: bytes) -> None:
        self.written += sys.stdout.buffer.write(data)
        if 0 <= self.close_after <= self.written:
            raise BrokenPipeError


client = boto3.client(
    "s3",
    endpoint_url=os.environ["RIFFLE_URL"],
    region_name="us-east-1",
    aws_access_key_id="riffle",
    aws_secret_access_key=os.environ["RIFFLE_TOKEN"],
    verify=os.environ.get("RIFFLE_CA"),
    config=Config(s3={"addressing_style": "path"}),
)
# By default, an object under 8 MiB is not split into ranges.
ranges = TransferConfig(multipart_threshold=65536, multipart_chunksize=65536, io_chunksize=8192)
output = Output(int(os.environ.get("RIFFLE_CLOSE_AFTER", "-1")))
try:
    client.download_fileobj("bucket", "key", output, Config=ranges)
except BrokenPipeError:
    print("riffle: closed", file=sys.stderr)
    time.sleep(LINGER_S)
