"""The nightly job: canaries, the corpus, then fuzzing and stress until the time is up.

exit status: 0 green, 1 a new finding, 2 bad usage, 3 incomplete or a canary went unfound
"""

import argparse
import contextlib
import math
import os
import random
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from . import inputs
from .build import (
    CLEAN,
    FOUND,
    ROOT,
    UNJUDGED,
    USAGE,
    Build,
    Json,
    Stop,
    Target,
    Words,
    count,
    new_parser,
    positive,
    run,
    say,
    shortest,
    start,
)
from .corpus import CARRIED
from .shard import Clock, Shard

# One from each of the two reports that riffle began with.
FIRST_CANARIES = ("merge-lost-error", "download-release-before-join")
CANARY_RUNS = 200_000
CANARY_SHARE = 0.2  # of the budget; no further canary starts after it
MINIMISING_SHARE = 0.05
ROUND_S = 1200  # every target has its turn this often, so a job cut short has tried them all
GRACE_S = 300  # for shrinking and for the watchdog, before a command counts as hung
MAX_JOBS = 256  # riffle takes no more
CORES = sorted(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Search:
    target: Target
    command: str
    weight: int
    threads: int | None = None
    pinned: bool = False


def searches_of(target: Target) -> list[Search]:
    fuzz = [Search(target, "fuzz", 2 if target.is_parser else 6)]
    stress = [
        Search(target, "stress", 2),
        Search(target, "stress", 1, threads=min(4 * len(CORES), 64)),
        Search(target, "stress", 1, threads=8, pinned=True),
    ]
    return (fuzz if target.can_fuzz else []) + (stress if target.can_stress else [])


def read_known(path: Path) -> list[Json]:
    if not path.is_file():
        raise Stop(USAGE, f"{path}: there is no such file of known findings")
    known = []
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        words = line.strip().split(maxsplit=2)
        if not words or words[0].startswith("#"):
            continue
        if len(words) < 3:
            raise Stop(USAGE, f"{path}:{number}: a known finding is TARGET RULE SUBJECT")
        known.append(dict(zip(("target", "rule", "subject"), words, strict=True)))
    return known


def choose_targets(build: Build, options: argparse.Namespace, known: list[Json]) -> list[Target]:
    targets = build.chosen(options.target)
    if not options.target:
        targets += [each for each in build.targets if any(k["target"] == each.name for k in known)]
    targets += [build.find(word) for word in options.also]
    return list({target.name: target for target in targets}.values())


def choose_canaries(build: Build, targets: list[Target], dice: random.Random) -> list[Target]:
    names = {target.planted_in or target.name for target in targets}
    bugs = [bug for bug in build.bugs if bug.can_fuzz]
    bugs = [bug for bug in bugs if bug.planted_in in names] or bugs
    dice.shuffle(bugs)
    return sorted(bugs, key=lambda bug: bug.name not in FIRST_CANARIES)


class Night:
    def __init__(self, shard: Shard, options: argparse.Namespace, dice: random.Random) -> None:
        self.shard = shard
        self.dice = dice
        self.jobs: int = options.jobs
        self.carried: Path = options.corpus
        self.clock = Clock(options.time)

    def try_canary(self, bug: Target) -> None:
        """Its seed is fixed and its bound is in runs, so neither luck nor load can fail it."""
        with tempfile.TemporaryDirectory(prefix="riffle-canary-") as out:
            words: Words = ["fuzz", bug.word, "--fresh", "--only", bug.rule, "--seed", 1]
            words = [*words, "--runs", CANARY_RUNS, "--no-shrink", "--out", out]
            results = list(self.shard.results(words, 4 * GRACE_S, quiet=True))
        found = any(result["findings"] for result in results)
        runs = sum(result["runs"] for result in results)
        self.shard.record("canary", {"target": bug.name, "found": found, "runs": runs})
        if not found:
            raise Stop(UNJUDGED, f"`{self.shard.riffle} fuzz {bug.name} --fresh` finds nothing")
        say(f"canary {bug.name}: found in run {runs}")

    def try_canaries(self, bugs: list[Target]) -> None:
        if not bugs:
            raise Stop(UNJUDGED, "no planted bug is built, so nothing shows that the job can fail")
        for index, bug in enumerate(bugs):
            if index >= len(FIRST_CANARIES) and self.clock.spent > CANARY_SHARE:
                say(f"no time for the other {len(bugs) - index} canaries")
                return
            self.try_canary(bug)

    def keep_case(self, target: Target, finding: Json) -> None:
        """A result folder holds every case that it names."""
        folder = self.shard.folder.resolve()
        for key in ("replay", "original"):
            finding.pop(key, None)
        if not finding["case"]:
            return
        case = Path(finding["case"]).resolve()
        if not case.is_relative_to(folder):
            digest = inputs.name_of(case.read_bytes())[:8]
            (folder / target.name).mkdir(exist_ok=True)
            case = shutil.copyfile(case, folder / target.name / f"{case.stem}-{digest}.case")
        finding["case"] = str(case.relative_to(folder))

    def replay_corpus(self, target: Target) -> None:
        if target.planted_in or not any(target.corpus.glob("[!.]*")):
            return
        passed: Json = {"command": "replay", "target": target.name, "runs": 0, "findings": []}
        passed["diverged"] = []
        mention = {"target_path": target.word} if "/" in target.word else {}
        words: Words = ["replay", shortest(target.corpus.resolve()), "--out", self.shard.folder]
        for result in self.shard.results([*words, "--target", target.word], 4 * GRACE_S):
            if not result["findings"] and "unjudged" not in result:
                passed["runs"] += result["runs"]
                if result["verdict"] == "diverged":
                    passed["diverged"].append(Path(result["file"]).name)
                continue
            for finding in result["findings"]:
                self.keep_case(target, finding)
            keys = {"id": f"{self.shard.id} {result['file']}", "command": "replay"}
            self.shard.record("result", result | keys | mention)
        self.shard.record("result", passed)

    def search(self, search: Search, seconds: float) -> None:
        words: Words = [search.command, search.target.word, "--keep-going"]
        words = [*words, "--time", f"{seconds:.2f}s", "--seed", self.dice.randrange(2**31)]
        if search.threads is not None:
            words = [*words, "--threads", search.threads]
        else:
            words = [*words, "--jobs", self.jobs]
        core = self.dice.choice(CORES) if search.pinned else None
        # riffle records these results itself.
        list(self.shard.results([*words, "--out", self.shard.folder], seconds + GRACE_S, core=core))

    def search_all(self, targets: list[Target]) -> None:
        """The time is shared out again before each search, so one that overruns is made up for."""
        reserve_s = MINIMISING_SHARE * self.clock.budget_s
        searches = [search for target in targets for search in searches_of(target)]
        searches.sort(key=lambda search: search.command)
        plan = searches * max(1, math.ceil(self.clock.left_s / ROUND_S))
        for index, search in enumerate(plan):
            share = search.weight / sum(later.weight for later in plan[index:])
            self.search(search, max((self.clock.left_s - reserve_s) * share, 0.05))

    def carry_in(self, target: Target) -> None:
        carried = inputs.generated_in(self.carried / target.name)
        inputs.add_to(self.shard.folder / target.name / "corpus", carried)

    def carry_out(self, target: Target, seconds: float) -> None:
        """Inputs that there is no time to weigh are all kept, for another night."""
        folder = self.shard.folder / target.name / "corpus"
        grown = inputs.generated_in(folder)
        kept = grown
        if grown and seconds > 0.01:
            kept = inputs.minimise(target, grown, given={}, timeout_s=seconds)
        inputs.settle(folder, grown, kept)
        inputs.settle(self.carried / target.name, grown, kept)
        say(f"{target.name}: {len(kept)} of {len(grown)} inputs carry over")

    def run(self, canaries: list[Target], targets: list[Target]) -> None:
        self.try_canaries(canaries)
        growing = [target for target in targets if target.can_fuzz and not target.planted_in]
        for target in targets:
            self.replay_corpus(target)
        for target in growing:
            self.carry_in(target)
        self.search_all(targets)
        for index, target in enumerate(growing):
            self.shard.check_not_stopped()
            self.carry_out(target, self.clock.left_s / (len(growing) - index))
        self.shard.record("end", {})


def commit() -> str:
    words = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    return run(words, ROOT).stdout.strip() if shutil.which("git") else ""


def report(shard: Shard) -> int:
    folder = str(shard.folder)
    command = [str(shard.riffle), "report", "--partial", "--out", folder, folder]
    status = subprocess.run(command, check=False).returncode
    return status if status in (CLEAN, FOUND) else UNJUDGED


def prepare_folder(option: str, folder: Path) -> None:
    """Now, and not when the night is over and there is something to save."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        text = f"{option} takes a folder to write to, and {folder} is none: {error.strerror}"
        raise Stop(USAGE, text) from error


def main(options: argparse.Namespace) -> int:
    known = read_known(options.known)
    if options.jobs > MAX_JOBS:
        raise Stop(USAGE, f"--jobs takes at most {MAX_JOBS}")
    build = Build(options.build)
    targets = choose_targets(build, options, known)
    if options.target:
        known = [each for each in known if any(each["target"] == t.name for t in targets)]
    number, total = options.shard
    now = datetime.now(timezone.utc)
    header = {"shard": number, "shards": total, "seed": options.seed, "commit": commit()}
    header |= {"started": f"{now:%Y-%m-%d %H:%M} UTC", "known": known}
    folder = shortest(options.out or ROOT / f"out/nightly/shard-{number}")
    prepare_folder("--out", folder)
    prepare_folder("--corpus", options.corpus)
    shard = Shard(folder, build.riffle, header)
    say(f"shard {number} of {total}, seed {options.seed}, results in {folder}")
    dice = random.Random(f"{options.seed} {number}")
    try:
        Night(shard, options, dice).run(choose_canaries(build, targets, dice), targets)
    except (Stop, OSError) as error:
        say(f"stopped: {error}")
        # With the disk full this fails too, and the missing end record says enough.
        with contextlib.suppress(OSError):
            shard.problem(f"the job stopped: {error}")
    return report(shard)


def duration(text: str) -> float:
    match = re.fullmatch(r"(\d{1,7}(?:\.\d+)?)([smh]?)", text)
    if match is None or float(match[1]) == 0:
        raise argparse.ArgumentTypeError(f'takes a duration such as 90s, 10m or 2h, not "{text}"')
    return float(match[1]) * {"m": 60, "h": 3600}.get(match[2], 1)


def shard_of(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if match is None or not 1 <= int(match[1]) <= int(match[2]) <= 1024:
        raise argparse.ArgumentTypeError(f'takes I/N, with I from 1 to N, not "{text}"')
    return int(match[1]), int(match[2])


if __name__ == "__main__":
    parser = new_parser("nightly", __doc__)
    add = parser.add_argument
    add("--time", type=duration, required=True, help="counted from the end of the build: 10m, 2h")
    add("--shard", type=shard_of, default=(1, 1), metavar="I/N", help="one of N jobs, from 1")
    add("--out", type=Path, metavar="DIR", help="for results (default: out/nightly/shard-I)")
    add("--seed", type=count, default=random.randrange(2**31), help="default: a new one")
    add("--jobs", type=positive, default=min(len(CORES), 64), help="default: one for each core")
    add("--target", action="append", default=[], help="run only this; may be repeated")
    add("--also", action="append", default=[], metavar="TARGET", help="run this as well")
    add("--corpus", type=Path, default=CARRIED, metavar="DIR", help="carried (default: out/corpus)")
    add(
        "--known",
        type=Path,
        default=ROOT / "ci/known-findings",
        metavar="FILE",
        help="findings that leave it green (default: ci/known-findings)",
    )
    start(parser, main)
