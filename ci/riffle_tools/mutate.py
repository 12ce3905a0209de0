"""Makes mechanical mistakes, one at a time, and counts how many the fuzz targets catch.

Exit status 1 means that a mutant passed every search, and ci/harmless-mutants gives no reason.
"""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .build import (
    CLEAN,
    FOUND,
    ROOT,
    UNJUDGED,
    USAGE,
    Build,
    Stop,
    Words,
    count,
    new_parser,
    positive,
    run,
    start,
)
from .mutants import Mutant, mutants_of
from .rebuild import Rebuilder

MERGES = ("merge", "sequenced-merge", "pipeline")
DOWNLOADER = ("connections", "download", "links", "retry", "window", "worker")
# The files that are mutated, and the targets that should notice. A merge is built on a stage.
TARGETS_OF = {
    "src/lib/stream/merge.c": MERGES,
    "src/lib/stream/stage.c": (*MERGES, "cancel"),
    "src/lib/stream/sources.c": (*MERGES, "cancel", "map"),
    "src/lib/stream/future.c": ("future", "merge"),
    "src/lib/chunk/state.c": ("chunk-state", "download"),
    **{f"src/lib/chunk/{name}.c": ("download",) for name in DOWNLOADER},
}
# Each sanitizer, and its share of --runs. Most mutants fall at once, so short searches come first.
SEARCHES = (("address", 0.04), ("thread", 0.02), ("address", 0.74), ("thread", 0.2))
SECOND_SEARCH = 10  # times --runs, for a survivor that has no reason
SPINNING_S = 1  # of processor time with no step; the unmutated code is held to it too
HUNG_S = 600

Outcome = tuple[str, str]  # caught, spins, survived, unjudged or uncompiled; and the details


def read_harmless(path: Path) -> dict[str, str]:
    """Mutants' names, one a line, and under each group of them an indented reason."""
    reasons: dict[str, str] = {}
    group: list[str] = []
    for line in path.read_text().splitlines():
        if line.startswith(" "):
            reasons |= {name: f"{reasons.get(name, '')} {line.strip()}".strip() for name in group}
        elif line and not line.startswith("#"):
            group = [line] if group and group[0] in reasons else [*group, line]
    if group and group[0] not in reasons:
        raise Stop(USAGE, f'{path}: no reason follows "{group[0]}"')
    return reasons


def complaint_in(text: str) -> str:
    return next((line for line in text.splitlines() if line.startswith("riffle: ")), text)


def all_mutants() -> list[Mutant]:
    return [each for file in TARGETS_OF for each in mutants_of(file, (ROOT / file).read_text())]


class Trial:
    """One text of one file, built into its targets only as each is needed."""

    def __init__(self, rebuilder: Rebuilder, file: str, text: str, scratch: Path) -> None:
        self.rebuilder = rebuilder
        self.file = file
        self.scratch = scratch
        self.copy = scratch / Path(file).name
        self.copy.write_text(text)

    def compiles(self, sanitizer: str) -> bool:
        output = self.scratch / f"{sanitizer}.o"
        if not output.exists():
            flags = ("-Werror=return-type", "-Werror=uninitialized")
            self.rebuilder.compile(ROOT / self.file, sanitizer, output, *flags, self.copy)
        return output.exists()

    def target_folder(self, name: str, sanitizer: str) -> Path:
        target = self.rebuilder.build.find(name)
        folder = self.scratch / name
        if not folder.exists():
            folder.mkdir()
            shutil.copy(target.folder / "target.txt", folder)
            (folder / "corpus").symlink_to(target.corpus)
        binary = folder / target.binary(sanitizer).name
        if not binary.exists():
            self.rebuilder.link(target, sanitizer, binary, self.scratch / f"{sanitizer}.o")
        return folder

    def search(self, name: str, sanitizer: str, runs: int, seed: int) -> Outcome:
        words: Words = [self.rebuilder.build.riffle, "fuzz", self.target_folder(name, sanitizer)]
        words = [*words, "--sanitizer", sanitizer, "--runs", runs, "--seed", seed, "--no-shrink"]
        try:
            words = [*words, "--json", "--out", self.scratch / "out"]
            done = run(words, timeout_s=HUNG_S, RIFFLE_INTERNAL_BUSY_S=str(SPINNING_S))
        except subprocess.TimeoutExpired:
            return "unjudged", f"{name} was still running after {HUNG_S} s"
        if done.returncode == FOUND:
            finding = json.loads(done.stdout)["findings"][0]
            return "caught", f"{finding['rule']} in {name}"
        if "without a scheduling point" in done.stderr:
            return "spins", f"in {name}"
        return (
            ("survived", "")
            if done.returncode == CLEAN
            else ("unjudged", complaint_in(done.stderr))
        )

    def judge(self, runs: int, seed: int) -> Outcome:
        """That riffle could not judge a mutant is no catch, unless it names an endless loop."""
        names = TARGETS_OF[self.file]
        outcome = ("survived", "")
        for index, (sanitizer, share) in enumerate(SEARCHES):
            if not self.compiles(sanitizer):
                return "uncompiled", ""
            for name in names:
                now = self.search(name, sanitizer, int(runs * share / len(names)) + 1, seed + index)
                if now[0] in ("caught", "spins"):
                    return now
                if now[0] == "unjudged":
                    outcome = now
        return outcome


class Judge:
    def __init__(self, options: argparse.Namespace, harmless: dict[str, str]) -> None:
        self.rebuilder = Rebuilder(Build(options.build))
        self.harmless = harmless
        self.options = options

    def judge(self, file: str, text: str, effort: int = 1) -> Outcome:
        with tempfile.TemporaryDirectory(prefix="riffle-mutant-") as scratch:
            trial = Trial(self.rebuilder, file, text, Path(scratch))
            return trial.judge(effort * self.options.runs, self.options.seed)

    def judge_mutant(self, mutant: Mutant) -> Outcome:
        outcome = self.judge(mutant.file, mutant.text)
        if outcome[0] != "survived":
            return outcome
        if mutant.name in self.harmless:
            return "harmless", self.harmless[mutant.name]
        outcome = self.judge(mutant.file, mutant.text, SECOND_SEARCH)
        return outcome[0], f"{outcome[1]} (second search)".lstrip()

    def check_unmutated(self, pool: ThreadPoolExecutor, mutants: list[Mutant]) -> None:
        """If the correct code failed, every mutant would seem to be caught."""
        uses = {frozenset(TARGETS_OF[each.file]): each.file for each in mutants}
        files = [file for names, file in uses.items() if not any(names < more for more in uses)]
        texts = [(ROOT / file).read_text() for file in files]
        for file, (outcome, details) in zip(files, pool.map(self.judge, files, texts), strict=True):
            if outcome != "survived":
                raise Stop(UNJUDGED, f"{file} does not pass even unmutated: {outcome} {details}")

    def outcomes(self, mutants: list[Mutant], wanted: int) -> Iterator[tuple[Mutant, Outcome]]:
        """For the first `wanted` that compile."""
        pool = ThreadPoolExecutor(self.options.jobs)
        try:
            self.check_unmutated(pool, mutants)
            while wanted > 0 and mutants:
                batch, mutants = mutants[:wanted], mutants[wanted:]
                judged = pool.map(self.judge_mutant, batch)
                for mutant, outcome in zip(batch, judged, strict=True):
                    wanted -= outcome[0] != "uncompiled"
                    yield mutant, outcome
        finally:
            pool.shutdown(cancel_futures=True)


def summarise(counts: Counter[str], total: int, seed: int) -> int:
    tried = counts.total() - counts["uncompiled"]
    if tried == 0:
        raise Stop(UNJUDGED, "no mutant compiled, so nothing ran")
    caught = counts["caught"] + counts["spins"]
    print(
        f"\ncaught {caught} of {tried} ({caught / tried:.1%}), "
        f"drawn from {total} with seed {seed}; {counts['uncompiled']} more did not compile\n"
        f"caught: {counts['caught']} by a finding, {counts['spins']} as endless loops (exit 3)\n"
        f"not caught: {counts['harmless']} harmless, {counts['survived']} with no reason given, "
        f"{counts['unjudged']} that riffle could not judge"
    )
    return FOUND if counts["survived"] > 0 else CLEAN


def main(options: argparse.Namespace) -> int:
    harmless = read_harmless(options.harmless)
    mutants = all_mutants()
    for name in sorted(harmless.keys() - {mutant.name for mutant in mutants}):
        raise Stop(USAGE, f'{options.harmless}: the source no longer has "{name}"')
    mutants = [each for each in mutants if any(text in each.name for text in options.match or [""])]
    if not mutants:
        raise Stop(USAGE, "no mutant's name has that text: see --list")
    # An edit elsewhere leaves the sample much as it was.
    mutants.sort(key=lambda each: hashlib.sha1(f"{options.seed} {each.name}".encode()).digest())
    if options.list:
        print("\n".join(mutant.name for mutant in mutants))
        return CLEAN
    counts: Counter[str] = Counter()
    for mutant, (outcome, details) in Judge(options, harmless).outcomes(mutants, options.count):
        counts[outcome] += 1
        print(f"{outcome:<10} {mutant.name}  (line {mutant.line}) {details}".rstrip(), flush=True)
    return summarise(counts, len(mutants), options.seed)


if __name__ == "__main__":
    parser = new_parser("mutate", __doc__)
    add = parser.add_argument
    add("--count", type=positive, default=200, help="how many mutants (default: 200)")
    add("--seed", type=count, default=1, help="for the sample and the searches (default: 1)")
    add("--runs", type=positive, default=10_000, help="the most for one mutant (default: 10000)")
    add("--jobs", type=positive, default=len(os.sched_getaffinity(0)), help="mutants at once")
    add("--match", action="append", metavar="TEXT", help="only mutants with this in their names")
    add("--list", action="store_true", help="print the mutants' names, in the sample's order")
    harmless = ROOT / "ci/harmless-mutants"
    add("--harmless", type=Path, default=harmless, metavar="FILE", help="survivors, with reasons")
    start(parser, main)
