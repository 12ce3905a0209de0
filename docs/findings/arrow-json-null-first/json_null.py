"""Reads a list and then a null, from two blocks of JSON: json_null.py [ROUNDS]"""

import os
import sys

import pyarrow
from pyarrow import json

rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 1
lines = b'{"a": [10]}\n{"a": null}\n'
for done in range(rounds):
    try:
        json.read_json(pyarrow.BufferReader(lines), json.ReadOptions(block_size=12))
    except pyarrow.ArrowNotImplementedError as error:
        print(f"FAULT: after {done} good reads of the same bytes: {error}", flush=True)
        os._exit(1)
os._exit(0)
