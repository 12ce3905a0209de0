"""Runs clang-tidy once on each file, though the build compiles most of them several times."""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

KEPT_FLAGS = ("-I", "-D", "-std=", "-Wthread-safety")
# At its default of 225,000 nodes a function, the analyzer takes a minute over one C++ file.
ANALYZER_BUDGET = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=20000"]


def build_flags() -> dict[Path, list[str]]:
    """The include paths and definitions of each file's first compilation."""
    flags: dict[Path, list[str]] = {}
    for entry in json.loads(Path("build/compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        kept = [word for word in words if word.startswith(KEPT_FLAGS)]
        for word, folder in zip(words, words[1:], strict=False):
            if word == "-isystem":
                kept += [word, folder]
        flags.setdefault(Path(entry["file"]).resolve(), kept)
    return flags


def default_flags(file: Path) -> list[str]:
    """For a file that the build does not compile, such as an example."""
    standard = "-std=gnu++20" if file.suffix == ".cc" else "-std=gnu17"
    return [standard, "-D_GNU_SOURCE", "-Isrc", "-Isrc/include"]


def check(file: Path, flags: list[str]) -> bool:
    command = ["clang-tidy-19", "--quiet", str(file), "--", *flags, *ANALYZER_BUDGET]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def main(names: list[str]) -> int:
    known = build_flags()
    # C++ takes longest, so it starts first.
    files = sorted((Path(name) for name in names), key=lambda file: file.suffix != ".cc")
    flags = [known.get(file.resolve(), default_flags(file)) for file in files]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(check, files, flags))) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
