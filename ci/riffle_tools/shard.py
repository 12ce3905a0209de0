"""One nightly job's result folder, and the riffle commands that it runs."""

import itertools
import json
import os
import shlex
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from .build import CLEAN, FOUND, UNJUDGED, Json, Stop, Words, die_with_parent

RESULTS = "results.jsonl"
VERSION = 1


class Shard:
    def __init__(self, folder: Path, riffle: Path, header: Json) -> None:
        self.folder = folder
        self.riffle = riffle
        self.id = uuid.uuid4().hex
        self._child: subprocess.Popen[str] | None = None
        self._stop_reason = ""
        folder.mkdir(parents=True, exist_ok=True)
        self._set_aside_earlier_results()
        self.record("begin", {"version": VERSION, "command": "nightly", **header})
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self._stop("it was interrupted"))
        signal.signal(signal.SIGALRM, lambda *_: self._stop("a command ran far past its time"))

    def _set_aside_earlier_results(self) -> None:
        names = (self.folder / f"results-{number}.jsonl" for number in itertools.count(1))
        if (self.folder / RESULTS).exists():
            (self.folder / RESULTS).rename(next(name for name in names if not name.exists()))

    def record(self, kind: str, keys: Json) -> None:
        line = json.dumps({"record": kind, "id": self.id, **keys}).encode() + b"\n"
        with (self.folder / RESULTS).open("a+b") as file:
            size = file.tell()
            was_cut = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
            file.write(b"\n" + line if was_cut else line)

    def problem(self, text: str) -> None:
        self.record("problem", {"text": text})

    def _stop(self, reason: str) -> None:
        """At the first signal riffle saves what it has found. The second ends it."""
        self._stop_reason = self._stop_reason or reason
        if self._child is not None:
            self._child.terminate()
            signal.alarm(30)

    def check_not_stopped(self) -> None:
        if self._stop_reason:
            raise Stop(UNJUDGED, self._stop_reason)

    def results(
        self, words: Words, limit_s: float, *, core: int | None = None, quiet: bool = False
    ) -> Iterator[Json]:
        """Runs a riffle command, and yields its results as they come."""

        def prepare() -> None:
            die_with_parent()
            if core is not None:
                os.sched_setaffinity(0, {core})

        self.check_not_stopped()
        command = [str(word) for word in (self.riffle, *words)]
        if not quiet:
            pinned = "" if core is None else f"taskset -c {core} "
            print(f"\n$ {pinned}{shlex.join(command)}", file=sys.stderr, flush=True)
        with subprocess.Popen(
            [*command, "--json"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            text=True,
            preexec_fn=prepare,
            start_new_session=True,  # or Ctrl-C would reach it twice
        ) as self._child:
            signal.alarm(int(limit_s) + 1)
            yield from (json.loads(line) for line in self._child.stdout or () if line[-1] == "\n")
        status, self._child = self._child.returncode, None
        signal.alarm(0)
        self.check_not_stopped()
        if status not in (CLEAN, FOUND):
            self.problem(f"`{shlex.join(command[1:3])}` ended with status {status}")


class Clock:
    def __init__(self, budget_s: float) -> None:
        self.budget_s = budget_s
        self._end_s = time.monotonic() + budget_s

    @property
    def left_s(self) -> float:
        return self._end_s - time.monotonic()

    @property
    def spent(self) -> float:
        """As a share of the budget."""
        return 1 - self.left_s / self.budget_s
