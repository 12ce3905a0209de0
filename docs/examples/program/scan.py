"""Apache Arrow's GH-51495 as it was met: a scan of four files, one of them corrupt, must raise.

python scan.py make FOLDER      writes the files
python scan.py FOLDER [SCANS]   exits 1 if a scan gave a table
"""

import sys
from pathlib import Path

import pyarrow
import pyarrow.dataset

NAMES = ["0.parquet", "1.parquet", "2.parquet", "3.parquet"]


def make(folder: Path) -> int:
    from pyarrow import parquet

    folder.mkdir(exist_ok=True)
    for name in NAMES[:-1]:
        parquet.write_table(pyarrow.table({"x": [1, 2, 3]}), folder / name)
    (folder / NAMES[-1]).write_text("no Parquet at all")
    return 0


def scan(folder: Path, scans: int) -> int:
    paths = [str(folder / name) for name in NAMES]
    schema = pyarrow.schema([("x", pyarrow.int64())])
    dataset = pyarrow.dataset.dataset(paths, schema=schema, format="parquet")
    status = 0
    for _ in range(scans):
        try:
            rows = dataset.to_table().num_rows
        except (pyarrow.ArrowInvalid, OSError):
            continue
        print(f"truncated: {rows} rows and no error")
        status = 1
    return status


if sys.argv[1] == "make":
    sys.exit(make(Path(sys.argv[2])))
sys.exit(scan(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1))
