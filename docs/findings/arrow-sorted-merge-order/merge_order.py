"""Merges two sorted tables with Acero: merge_order.py [BATCHES [ROUNDS]]"""

import os
import sys

import pyarrow
from pyarrow import acero

batches = int(sys.argv[1]) if len(sys.argv) > 1 else 3
rounds = int(sys.argv[2]) if len(sys.argv) > 2 else 1


def source(first: int) -> acero.Declaration:
    rows = [pyarrow.record_batch({"t": [first + 2 * i]}) for i in range(batches)]
    options = acero.TableSourceNodeOptions(pyarrow.Table.from_batches(rows))
    return acero.Declaration("table_source", options)


order = acero.OrderByNodeOptions([("t", "ascending")])
plan = acero.Declaration("sorted_merge", order, [source(0), source(1)])
for _ in range(rounds):
    times = plan.to_table()["t"].to_pylist()
    for before, after in zip(times, times[1:], strict=False):
        if before > after:
            print(f"FAULT: {before} came before {after}", flush=True)
            os._exit(1)
os._exit(0)
