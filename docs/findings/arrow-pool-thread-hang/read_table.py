"""Passes a table through Acero, which starts threads in Arrow's pool."""

import pyarrow
from pyarrow import acero

source = acero.TableSourceNodeOptions(pyarrow.table({"x": [1]}))
print(acero.Declaration("table_source", source).to_table().num_rows)
