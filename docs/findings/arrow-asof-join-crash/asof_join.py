"""An as-of join whose next node divides by zero, so the plan must raise: asof_join.py [ROUNDS]"""

import os
import sys

import pyarrow
from pyarrow import acero, compute


def source(name: str) -> acero.Declaration:
    rows = [pyarrow.record_batch({"t": [t], name: [0]}) for t in range(3)]
    options = acero.TableSourceNodeOptions(pyarrow.Table.from_batches(rows))
    return acero.Declaration("table_source", options)


on_time = acero.AsofJoinNodeOptions("t", [], "t", [], -5)
join = acero.Declaration("asofjoin", on_time, [source("a"), source("b")])
divide = acero.ProjectNodeOptions([compute.field("t") / compute.field("a")])
for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 1):
    try:
        acero.Declaration("project", divide, [join]).to_table()
    except pyarrow.ArrowInvalid:
        continue
    os._exit(1)
os._exit(0)
