"""What the end-to-end tests share. They use riffle as a user would, in a scratch folder."""

import atexit
import functools
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("RIFFLE_BUILD", ROOT / "build")).resolve()
RIFFLE = BUILD / "bin" / "riffle"


class Run:
    """A finished command. `text` is all that it printed."""

    def __init__(self, done):
        self.code = done.returncode
        self.stdout = done.stdout
        self.stderr = done.stderr
        self.text = done.stdout + done.stderr

    @property
    def results(self):
        return [json.loads(line) for line in self.stdout.splitlines()]

    @property
    def result(self):
        (only,) = self.results
        return only

    @property
    def rules(self):
        return [f["rule"] for result in self.results for f in result["findings"]]


def fixture(name):
    return str(BUILD / "fixtures" / name)


def listed(*flags):
    """The entries of `riffle list`."""
    done = subprocess.run([RIFFLE, "list", "--json", *flags], capture_output=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


@functools.cache
def lost_error_case():
    """A shrunk case of merge-lost-error that this very build recorded."""
    out = Path(tempfile.mkdtemp(prefix="riffle-test-"))
    atexit.register(shutil.rmtree, out)
    words = ["fuzz", "merge-lost-error", "--fresh", "--runs", "20000", "--seed", "1"]
    subprocess.run([RIFFLE, *words, "--out", out], capture_output=True, check=False)
    return out / "merge-lost-error/error-lost.case"


class RiffleTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="riffle-test-")
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name)

    def command(self, *words, expect=None, env=None, **options):
        """Runs a command in the scratch folder. `env` is added to the environment."""
        run = Run(
            subprocess.run(
                [str(word) for word in words],
                capture_output=True,
                text=True,
                errors="replace",
                check=False,
                env={**os.environ, **(env or {})},
                **{"cwd": self.dir, **options},
            )
        )
        if expect is not None:
            self.assertEqual(run.code, expect, f"{words}\n{run.text}")
        return run

    def riffle(self, *words, **options):
        return self.command(RIFFLE, *words, **options)

    def need(self, available, what):
        """Skips the test, saying why, unless `available`. In CI nothing may be skipped."""
        if not available and os.environ.get("CI"):
            self.fail(f"{what} is missing, and CI skips nothing")
        if not available:
            self.skipTest(f"{what} is missing")
