"""A build folder, its targets, and what every tool here shares."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT / "corpus"
CLEAN, FOUND, USAGE, UNJUDGED = range(4)

Json = dict[str, Any]
Words = Sequence[str | Path | int]


class Stop(Exception):
    """Ends the tool with a message and an exit status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Target:
    name: str
    word: str  # how to name it to riffle
    folder: Path
    can_fuzz: bool
    named_only: bool
    is_parser: bool
    planted_in: str
    rule: str

    def binary(self, sanitizer: str) -> Path:
        return self.folder / f"{self.name}-{sanitizer}"

    @property
    def corpus(self) -> Path:
        return self.folder / "corpus"


def read_target(folder: Path, word: str | None = None) -> Target:
    lines = (folder / "target.txt").read_text(errors="replace").splitlines()
    fields = {key: value for key, _, value in (line.partition(" ") for line in lines)}
    return Target(
        name=fields["name"],
        word=word or fields["name"],
        folder=folder.resolve(),
        can_fuzz="fuzz" in fields,
        named_only="named-only" in fields,
        is_parser="parser" in fields,
        planted_in=fields.get("planted-in", ""),
        rule=fields.get("rule", ""),
    )


class Build:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, it sets up and builds the checkout's own."""
        if folder is None and subprocess.run([ROOT / "ci/setup"], check=False).returncode != 0:
            raise Stop(UNJUDGED, "the build failed")
        self.folder = (folder or ROOT / "build").absolute()
        self.riffle = shortest(self.folder / "bin/riffle")
        if not self.riffle.exists():
            raise Stop(USAGE, f"{self.riffle} is not built")
        self.targets = self._listed()
        self.bugs = self._listed("--bugs")

    def _listed(self, *flags: str) -> list[Target]:
        lines = run([self.riffle, "list", "--json", *flags]).stdout.splitlines()
        return [read_target(Path(json.loads(line)["folder"])) for line in lines]

    def find(self, word: str) -> Target:
        if "/" in word and Path(word, "target.txt").is_file():
            return read_target(Path(word), word)
        for target in self.targets + self.bugs:
            if target.name == word:
                return target
        raise Stop(USAGE, f'unknown target "{word}": see `{self.riffle} list`')

    def chosen(self, words: list[str]) -> list[Target]:
        """The named targets, or else those that riffle runs unasked."""
        named = [self.find(word) for word in dict.fromkeys(words)]
        return named or [target for target in self.targets if not target.named_only]


def shortest(path: Path) -> Path:
    """From the working folder if it is inside, so that a command suits any checkout."""
    path = path.absolute()
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def say(text: str) -> None:
    print(f"== {text}", file=sys.stderr, flush=True)


def run(
    words: Words, cwd: Path | None = None, timeout_s: float | None = None, **environment: str
) -> "subprocess.CompletedProcess[str]":
    """Runs a command for its status and output."""
    return subprocess.run(
        [str(word) for word in words],
        cwd=cwd,
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout_s,
        check=False,
    )


def require(words: Words, cwd: Path | None = None, **environment: str) -> str:
    """The output of a command that must succeed."""
    done = run(words, cwd, None, **environment)
    if done.returncode != 0:
        raise Stop(UNJUDGED, f"{words[0]} failed:\n{done.stderr[-4000:]}")
    return done.stdout


def count(text: str) -> int:
    """For an option that takes a whole number."""
    if not text.isdecimal() or int(text) >= 2**63:
        raise argparse.ArgumentTypeError(f'takes a whole number, not "{text}"')
    return int(text)


def positive(text: str) -> int:
    if count(text) == 0:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def new_parser(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"ci/{name}",
        description=description,
        allow_abbrev=False,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--build", type=Path, metavar="DIR", help="use this build as it is (default: run ci/setup)"
    )
    return parser


def start(parser: argparse.ArgumentParser, main: Callable[[argparse.Namespace], int]) -> None:
    """Runs a tool. Status 1 means a finding, so no accident may end with it."""
    try:
        status = main(parser.parse_intermixed_args())
    except (Stop, OSError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        status = error.status if isinstance(error, Stop) else UNJUDGED
    except KeyboardInterrupt:
        print(f"{parser.prog}: interrupted", file=sys.stderr)
        status = UNJUDGED
    except Exception:
        sys.excepthook(*sys.exc_info())
        status = UNJUDGED
    sys.exit(status)
