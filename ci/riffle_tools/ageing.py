"""Records a case of each planted bug and example, and replays it after each harmless edit.

exit status: 0 if 95% still fail and all pass once fixed, 1 if not, 2 bad usage, 3 could not run
"""

import argparse
import json
import os
import shlex
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .build import (
    CLEAN,
    FOUND,
    ROOT,
    UNJUDGED,
    Build,
    Json,
    Stop,
    Words,
    new_parser,
    positive,
    require,
    run,
    say,
    start,
)

EDITS = {
    "a log lock before every lock": "-DLOG_LOCK",
    "a helper thread": "-DHELPER_THREAD",
    "an added event": "-DADDED_EVENT",
    "-O0": "-O0",
}
EDITOR = f"--include={ROOT / 'ci/harmless_edits.h'} -I{ROOT / 'src/include'} -w"
SANITIZERS = ("address", "thread")
EXAMPLES = ("test", "stream", "download")
LEAST_SHARE = 0.95


@dataclass(frozen=True)
class Subject:
    """How to name the code to `riffle replay`, with its bug and without."""

    broken: Words
    fixed: Words


class Workshop:
    def __init__(self, build: Build, folder: Path) -> None:
        self.build = build
        self.folder = folder
        commands = json.loads((build.folder / "compile_commands.json").read_text())
        first = next(each["command"] for each in commands if each["file"].endswith(".c"))
        self.compiler = next(word for word in shlex.split(first) if "clang" in word)
        require(["cmake", "--install", build.folder, "--prefix", folder / "prefix"])

    def planted(self, flags: str) -> dict[str, Subject]:
        folder = self.folder / "build"
        settings = [f"-DCMAKE_C_COMPILER={self.compiler}", f"-DRIFFLE_TARGET_FLAGS={flags}"]
        settings += ["-DRIFFLE_TESTS=OFF", f"-DRIFFLE_SANITIZERS={';'.join(SANITIZERS)}"]
        require(["cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", *settings])
        names = {name for bug in self.build.bugs for name in (bug.name, bug.planted_in)}
        require(["cmake", "--build", folder, "--target", *(f"target-{name}" for name in names)])
        return {
            bug.name: Subject(
                ["--target", folder / "targets" / bug.name],
                ["--target", folder / "targets" / bug.planted_in],
            )
            for bug in self.build.bugs
        }

    def example(self, name: str, flags: str, *, is_fixed: bool) -> Words:
        folder = self.folder / ("fixed" if is_fixed else "broken") / name
        shutil.copytree(ROOT / "docs/examples" / name, folder, dirs_exist_ok=True)
        if is_fixed:
            require(["patch", "-p1", "-i", "fix.patch"], folder)
        for sanitizer in SANITIZERS:
            query = ["pkg-config", "--cflags", "--libs", f"riffle-{sanitizer}"]
            package = require(query, PKG_CONFIG_PATH=str(self.folder / "prefix/lib/pkgconfig"))
            words = [self.compiler, "-O2", *folder.glob("*.c"), *shlex.split(f"{flags} {package}")]
            require([*map(str, words), "-o", folder / f"{name}-{sanitizer}"])
        lines = [f"name {name}", "fuzz", *(f"sanitizer {each}" for each in SANITIZERS)]
        (folder / "target.txt").write_text("\n".join(lines) + "\n")
        return ["--target", folder]

    def program(self, flags: str, *, is_fixed: bool) -> Words:
        path = self.folder / ("fixed" if is_fixed else "broken") / "prefetch"
        words = ["-g", "-O2", "-pthread", *shlex.split(flags), *["-DFIXED"] * is_fixed]
        require([self.compiler, *words, ROOT / "docs/examples/program/prefetch.c", "-o", path])
        return ["--", path]

    def subjects(self, flags: str) -> dict[str, Subject]:
        made = self.planted(flags)
        for name in EXAMPLES:
            made[f"example-{name}"] = Subject(
                self.example(name, flags, is_fixed=False), self.example(name, flags, is_fixed=True)
            )
        # A whole program has no events.
        flags = flags.replace("-DADDED_EVENT", "")
        made["example-program"] = Subject(
            self.program(flags, is_fixed=False), self.program(flags, is_fixed=True)
        )
        return made

    def record(self, name: str, subject: Subject, seed: int) -> Path:
        marker, path = subject.broken
        words: Words = ["--runs", 200_000, "--seed", seed, "--json", "--out", self.folder / name]
        rules = [bug.rule for bug in self.build.bugs if bug.name == name]
        if marker == "--":
            words = ["run", *words, "--", path]
        else:
            words = ["fuzz", path, "--fresh", *words, *(f"--only={rule}" for rule in rules)]
        findings = json.loads(run([self.build.riffle, *words]).stdout)["findings"]
        if not findings:
            raise Stop(UNJUDGED, f"{name} was not found with seed {seed}")
        return Path(findings[0]["case"])

    def replay(self, case: Path, subject: Words) -> Json:
        words: Words = [self.build.riffle, "replay", case, "--no-shrink", "--json", *subject]
        result: Json = json.loads(run(words).stdout)
        return result


def outcome_of(result: Json) -> str:
    if not result["findings"]:
        return "lost"
    return "by search" if result.get("searched") else "with no search"


def main(options: argparse.Namespace) -> int:
    build = Build(options.build)
    os.environ.setdefault("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory(prefix="riffle-ageing-") as folder:
        workshop = Workshop(build, Path(folder))
        cases = [
            (name, workshop.record(name, subject, seed + 1))
            for name, subject in workshop.subjects("").items()
            for seed in range(options.seeds)
        ]
        print("| edit | cases | fail with no search | fail by search | lost | pass once fixed |")
        print("| --- | ---: | ---: | ---: | ---: | ---: |")
        for edit, flag in EDITS.items():
            subjects = workshop.subjects(f"{EDITOR} {flag}")
            counts: Counter[str] = Counter(cases=len(cases))
            for name, case in cases:
                outcome = outcome_of(workshop.replay(case, subjects[name].broken))
                verdict = workshop.replay(case, subjects[name].fixed)["verdict"]
                counts.update({outcome: 1, "fixed": verdict in ("passed", "diverged")})
                if outcome != "with no search" or verdict not in ("passed", "diverged"):
                    say(f"{name}, after {edit}: {outcome}; once fixed, {verdict}")
            columns = ("cases", "with no search", "by search", "lost", "fixed")
            print(f"| {edit} | {' | '.join(str(counts[each]) for each in columns)} |", flush=True)
            total += counts
    share = 1 - total["lost"] / total["cases"]
    print(f"\n{share:.1%} still fail, and {total['fixed']} of {total['cases']} pass once fixed.")
    return CLEAN if share >= LEAST_SHARE and total["fixed"] == total["cases"] else FOUND


if __name__ == "__main__":
    parser = new_parser("ageing", __doc__)
    parser.add_argument("--seeds", type=positive, default=1, help="cases of each (default: 1)")
    start(parser, main)
