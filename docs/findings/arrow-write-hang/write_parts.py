"""Writes two partitions into the folder `parts`: write_parts.py MAX_OPEN_FILES"""

import os
import sys

import pyarrow
from pyarrow import dataset

table = pyarrow.table({"k": [0, 1], "x": [2, 3]})
try:
    dataset.write_dataset(
        table, "parts", format="ipc", partitioning=["k"], max_open_files=int(sys.argv[1])
    )
except OSError as error:
    print(error, file=sys.stderr, flush=True)
    os._exit(1)
os._exit(0)
