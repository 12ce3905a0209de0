"""Writes a dataset into the folder `full`. That has a file already, so this must fail."""

import pyarrow
from pyarrow import dataset

table = pyarrow.table({"x": [1]})
dataset.write_dataset(table, "full", format="ipc", existing_data_behavior="error")
