"""Looks after the corpus. No command prunes a .case file or a hand-written seed.

merge DIR...      minimise the inputs in these result folders into the carried corpus
promote [DIR...]  copy inputs that reach new code into corpus/, from these result folders
                  or else from the carried corpus
minimise          prune the inputs in corpus/ that reach nothing of their own
bugs              give each planted bug a case, corpus/TARGET/BUG.case, unless it has one
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

from . import inputs
from .build import (
    CLEAN,
    CORPUS,
    FOUND,
    ROOT,
    UNJUDGED,
    USAGE,
    Build,
    Stop,
    Target,
    new_parser,
    run,
    say,
    start,
)

CARRIED = ROOT / "out/corpus"


def offered(target: Target, folders: list[Path]) -> inputs.Inputs:
    """From result folders, folders of those, or a corpus."""
    patterns = (target.name, f"{target.name}/corpus", f"*/{target.name}/corpus")
    found = [each for folder in folders for pattern in patterns for each in folder.glob(pattern)]
    return inputs.generated_in(*found)


def merge(target: Target, folders: list[Path], carried: Path) -> None:
    candidates = offered(target, [*folders, carried])
    kept = inputs.minimise(target, candidates, given={}) if candidates else {}
    inputs.settle(carried / target.name, candidates, kept)
    say(f"{target.name}: kept {len(kept)} of {len(candidates)} inputs")


def promote(target: Target, folders: list[Path], corpus: Path) -> None:
    folder = corpus / target.name
    present = inputs.generated_in(folder) | inputs.hand_written_in(folder)
    new = {name: data for name, data in offered(target, folders).items() if name not in present}
    added = inputs.minimise(target, new, present, edges_only=True) if new else {}
    inputs.add_to(folder, added)
    say(f"{target.name}: promoted {len(added)} of {len(new)} new inputs")


def minimise(target: Target, corpus: Path) -> None:
    folder = corpus / target.name
    before = inputs.generated_in(folder)
    given = inputs.hand_written_in(folder)
    kept = inputs.minimise(target, before, given, edges_only=True) if before else {}
    inputs.settle(folder, before, kept)
    say(f"{target.name}: kept {len(kept)} of {len(before)} inputs")


def case_found(build: Build, bug: Target, *command: str | Path) -> str | None:
    """The case with which a riffle command shows the bug."""
    with tempfile.TemporaryDirectory(prefix="riffle-bug-") as out:
        done = run([build.riffle, *command, "--only", bug.rule, "--json", "--out", out])
        if done.returncode != FOUND:
            return None
        return Path(json.loads(done.stdout)["findings"][0]["case"]).read_text()


def keep_case(build: Build, bug: Target, corpus: Path) -> None:
    path = corpus / bug.planted_in / f"{bug.name}.case"
    if path.exists():
        if case_found(build, bug, "replay", path, "--target", bug.name) is None:
            raise Stop(UNJUDGED, f"{path} no longer shows {bug.name}: remove it to get a new one")
        return
    text = case_found(build, bug, "fuzz", bug.name, "--fresh", "--seed", "1", "--runs", "400000")
    if text is None:
        raise Stop(UNJUDGED, f"the planted bug {bug.name} was not found")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(re.sub(r"(?m)^target .*", f"target {bug.planted_in}", text, count=1))
    say(f"wrote {path}")


def main(options: argparse.Namespace) -> int:
    folders: list[Path] = options.folders
    if options.command == "merge" and not folders:
        raise Stop(USAGE, "merge needs a result folder")
    if options.command in ("minimise", "bugs") and folders:
        raise Stop(USAGE, f"{options.command} takes no folder: see --corpus")
    if options.command == "promote" and not folders:
        folders = [CARRIED]
    for folder in folders:
        if not folder.is_dir():
            raise Stop(USAGE, f"{folder} is no folder")
    build = Build(options.build)
    corpus = options.corpus or (CARRIED if options.command == "merge" else CORPUS)
    for target in filter(lambda each: each.can_fuzz, build.chosen(options.target)):
        if options.command == "merge":
            merge(target, folders, corpus)
        elif options.command == "promote":
            promote(target, folders, corpus)
        elif options.command == "minimise":
            minimise(target, corpus)
        else:
            for bug in build.bugs:
                if target.name in (bug.planted_in, bug.name):
                    keep_case(build, bug, corpus)
    return CLEAN


if __name__ == "__main__":
    parser = new_parser("corpus", __doc__)
    parser.add_argument("command", choices=["merge", "promote", "minimise", "bugs"])
    parser.add_argument("folders", nargs="*", type=Path, metavar="DIR")
    parser.add_argument("--target", action="append", default=[], help="only this; may be repeated")
    parser.add_argument(
        "--corpus",
        type=Path,
        metavar="DIR",
        help="the corpus to change (default: out/corpus for merge, otherwise corpus)",
    )
    start(parser, main)
