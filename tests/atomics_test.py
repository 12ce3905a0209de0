"""Locks that are only atomic instructions, in ordinary optimised builds."""

import platform
import shutil

from program_test import ProgramTest
from support import ROOT

SOURCE = ROOT / "tests" / "atomics" / "lost_update.cc"
# The flag for each lock, and the package that pkg-config knows it by.
LOCKS = {
    "-DSPIN": None,
    "-DABSEIL": "absl_synchronization",
    "-DGLIB": "glib-2.0",
    "-DTBB": "tbb",
    "-fopenmp": None,
}


class AtomicsTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.need(platform.machine() == "x86_64", "x86-64")

    def build(self, *flags, package=None):
        found = self.command("pkg-config", "--cflags", "--libs", package) if package else None
        self.need(found is None or found.stdout.strip(), package)
        libraries = found.stdout.split() if found else []
        self.command("g++", "-O2", "-pthread", SOURCE, *flags, *libraries, "-o", "built", expect=0)
        return "./built"

    def test_the_lost_update_is_found_behind_each_lock_and_its_twin_passes(self):
        for flag, package in LOCKS.items():
            with self.subTest(flag):
                run = self.finds("assertion", self.build(flag, package=package), runs=200)
                self.assertIn("reproduced exactly", self.replay(run).text)
                self.passes(self.build(flag, "-DFIXED", package=package), runs=60)

    def test_and_behind_rusts(self):
        self.need(shutil.which("rustc"), "rustc")
        source = SOURCE.with_suffix(".rs")
        self.command("rustc", "-O", source, "-o", "lost", expect=0)
        self.finds("exit-status", "./lost", runs=200)
        self.command("rustc", "-O", "--cfg", "fixed", source, "-o", "kept", expect=0)
        self.passes("./kept", runs=60)

    def test_a_case_whose_instructions_have_moved_fails_until_the_bug_is_fixed(self):
        case = self.finds("assertion", self.build(), runs=200).result["findings"][0]["case"]
        for flags, status in [(["-O1"], 1), (["-DFIXED"], 0)]:
            words = ["replay", "--runs", 300, case, "--", self.build(*flags)]
            self.riffle(*words, input="", expect=status)

    def test_it_replays_under_gdb(self):
        self.need(shutil.which("gdb"), "gdb")
        case = self.finds("assertion", self.build(), runs=200).result["findings"][0]["case"]
        run = self.riffle("replay", "--gdb", case, "--", "./built", input="", expect=1)
        self.assertIn("SIGABRT", run.text)
