"""Reads two blocks of JSON, each with a key of its own: json_columns.py [ROUNDS]"""

import os
import sys

import pyarrow
from pyarrow import json

rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 1
lines = b'{"a": 1}\n{"b": 2}\n'
for done in range(rounds):
    table = json.read_json(pyarrow.BufferReader(lines), json.ReadOptions(block_size=9))
    if table.column_names != ["a", "b"]:
        print(f"FAULT: {done} reads gave ['a', 'b'], and then {table.column_names}", flush=True)
        os._exit(1)
os._exit(0)
