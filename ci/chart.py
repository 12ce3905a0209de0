"""Turns `riffle bench bugs --json` into the chart of docs/benchmarks.md.

usage: riffle bench bugs --json | python3 ci/chart.py docs/bugs.svg
"""

import json
import math
import sys
from html import escape
from pathlib import Path

LEFT, DECADE, TOP, ROW, DECADES = 250, 110, 56, 20, 5
MISSED_X = LEFT + DECADES * DECADE + 70
STYLES = {"mix": 'r="5" fill="#0b61a4"', "stress": 'r="4" fill="#d9730d"'}
ONE_STRATEGY = 'r="2.5" fill="#9aa5b1"'

# The median runs of each bug and search; None for a miss.
Rows = dict[str, dict[str, float | None]]


def read_rows() -> Rows:
    rows: Rows = {}
    for line in map(json.loads, sys.stdin):
        if "bug" in line:
            rows.setdefault(line["bug"], {})[line["search"]] = line["runs"]
    return rows


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def dot(x: float, y: float, search: str) -> str:
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" {STYLES.get(search, ONE_STRATEGY)}/>'


def axes(bottom: int) -> list[str]:
    parts = [text(MISSED_X, bottom + 16, "missed")]
    for power in range(DECADES + 1):
        x = LEFT + power * DECADE
        parts.append(f'<path d="M{x} {TOP - 12}V{bottom}" stroke="#dde2e7"/>')
        parts.append(text(x, bottom + 16, f"{10**power:,}"))
    legend = {"mix": "riffle fuzz", "one": "one strategy alone", "stress": "riffle stress"}
    for index, (search, label) in enumerate(legend.items()):
        x = LEFT + 170 * index
        parts += [dot(x, 20, search), text(x + 10, 24, label, "start")]
    return [*parts, text(LEFT + DECADES * DECADE / 2, bottom + 36, "median runs to the finding")]


def chart(rows: Rows) -> str:
    bottom = TOP + ROW * len(rows) - 8
    parts = axes(bottom)
    for index, bug in enumerate(sorted(rows, key=lambda bug: rows[bug]["mix"] or math.inf)):
        y = TOP + ROW * index
        parts.append(text(LEFT - 14, y + 4, bug, "end"))
        for search, runs in rows[bug].items():
            x = LEFT + DECADE * math.log10(runs) if runs else MISSED_X
            parts.append(dot(x, y, search))
    size = f'width="{MISSED_X + 40}" height="{bottom + 48}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>", ""])


def main(arguments: list[str]) -> int:
    rows = read_rows() if len(arguments) == 1 else {}
    if not rows:
        print(__doc__, file=sys.stderr)
        return 2
    Path(arguments[0]).write_text(chart(rows))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
