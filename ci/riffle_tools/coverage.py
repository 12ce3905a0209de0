"""Line and branch coverage of src/lib/stream and src/lib/chunk from the corpus alone, by llvm-cov.

The HTTP transport is left out. Exit status 1 means that a figure is under its floor.
"""

import argparse
import json
import tempfile
from pathlib import Path

from .build import (
    CLEAN,
    CORPUS,
    FOUND,
    ROOT,
    UNJUDGED,
    Build,
    Stop,
    Target,
    Words,
    new_parser,
    require,
    say,
    shortest,
    start,
)
from .rebuild import Rebuilder

FLOORS = {"lines": 95, "branches": 90}
FOLDERS = ("src/lib/stream", "src/lib/chunk")
# The build names sources from the root of the checkout, but llvm-cov has to find them.
FLAGS = ("-fprofile-instr-generate", "-fcoverage-mapping", f"-fcoverage-compilation-dir={ROOT}")


def measured(pattern: str) -> list[Path]:
    files = (file for folder in FOLDERS for file in sorted((ROOT / folder).glob(pattern)))
    return [file for file in files if not file.stem.endswith("_test")]


def instrument(rebuilder: Rebuilder, source: Path, scratch: Path) -> Path:
    output = scratch / f"{source.parent.name}-{source.stem}.o"
    done = rebuilder.compile(source, "none", output, *FLAGS, "-O0", source)
    if done.returncode != 0:
        raise Stop(UNJUDGED, done.stderr)
    return output


def run_corpus(rebuilder: Rebuilder, target: Target, folder: Path, scratch: Path) -> Path:
    """Gives the binary. It has every object, so a file that no target uses still counts."""
    files = sorted(file.absolute() for file in folder.glob("[!.]*"))
    binary = scratch / target.name
    rebuilder.link(target, "none", binary, *FLAGS, *sorted(scratch.glob("*.o")))
    require([binary, *files], scratch, LLVM_PROFILE_FILE=f"{target.name}.profraw")
    say(f"{target.name}: {len(files)} files")
    return binary


def cell(counts: dict[str, float]) -> str:
    share = f"{counts['percent']:.1f}%" if counts["count"] else "-"
    return f"{counts['covered']:>8}/{counts['count']:<4} {share:>6}"


def print_table(rows: dict[str, dict[str, dict[str, float]]]) -> None:
    print(f"{'file':<26}{'lines':>20}{'branches':>20}")
    for name, summary in rows.items():
        print(f"{name:<26}{cell(summary['lines'])}{cell(summary['branches'])}")


def measure(build: Build, corpus: Path, out: Path, scratch: Path) -> int:
    rebuilder = Rebuilder(build)
    targets = [each for each in build.chosen([]) if any((corpus / each.name).glob("[!.]*"))]
    # A parser's target reaches only the HTTP transport, or riffle itself.
    targets = [target for target in targets if target.can_fuzz and not target.is_parser]
    if not targets:
        raise Stop(UNJUDGED, f"{corpus} holds no input for any target, so nothing ran")
    for source in measured("*.c"):
        instrument(rebuilder, source, scratch)
    binaries = [run_corpus(rebuilder, each, corpus / each.name, scratch) for each in targets]

    profile = scratch / "all.profdata"
    require([rebuilder.tool("llvm-profdata"), "merge", "-o", profile, *scratch.glob("*.profraw")])
    llvm_cov = rebuilder.tool("llvm-cov")
    data: Words = [binaries[0], f"-instr-profile={profile}", *measured("*.[ch]")]
    show = ["-format=html", "-show-branches=count", f"-output-dir={out}"]
    require([llvm_cov, "show", *show, *data])
    (export,) = json.loads(require([llvm_cov, "export", "-summary-only", *data]))["data"]

    rows = {str(Path(f["filename"]).relative_to(ROOT)): f["summary"] for f in export["files"]}
    print_table(rows | {"total": export["totals"]})
    print(f"see {shortest(out)}/index.html")
    low = [kind for kind, floor in FLOORS.items() if export["totals"][kind]["percent"] < floor]
    for kind in low:
        print(f"FAIL: the corpus reaches under {FLOORS[kind]}% of {kind}")
    return FOUND if low else CLEAN


def main(options: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="riffle-coverage-") as scratch:
        return measure(Build(options.build), options.corpus, options.out, Path(scratch))


if __name__ == "__main__":
    parser = new_parser("coverage", __doc__)
    add = parser.add_argument
    add("--corpus", type=Path, default=CORPUS, metavar="DIR", help="default: corpus")
    add("--out", type=Path, default=ROOT / "out/coverage", metavar="DIR", help="for the pages")
    start(parser, main)
