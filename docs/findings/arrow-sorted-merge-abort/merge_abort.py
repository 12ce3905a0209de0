"""Merges two tables with Acero. One fails in its last batch, so the plan must raise."""

import os

import pyarrow
from pyarrow import acero, compute


def source(divisors: list[int]) -> acero.Declaration:
    rows = [pyarrow.record_batch({"t": [t], "d": [d]}) for t, d in enumerate(divisors)]
    table = acero.TableSourceNodeOptions(pyarrow.Table.from_batches(rows))
    divide = acero.ProjectNodeOptions([compute.field("t") / compute.field("d")], ["t"])
    return acero.Declaration("project", divide, [acero.Declaration("table_source", table)])


order = acero.OrderByNodeOptions([("t", "ascending")])
try:
    acero.Declaration("sorted_merge", order, [source([1, 1, 1]), source([1, 1, 0])]).to_table()
except pyarrow.ArrowInvalid:
    os._exit(0)
os._exit(1)
