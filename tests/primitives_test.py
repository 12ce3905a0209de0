"""Each modelled primitive gives the same answers natively and under the scheduler."""

import subprocess

from support import BUILD, RiffleTest, fixture

PROGRAMS = BUILD / "fixtures" / "programs"
SOURCES = {"primitives": 15, "library": 7}


class PrimitivesTest(RiffleTest):
    def probes(self):
        for source, count in SOURCES.items():
            names = self.command(PROGRAMS / source, expect=0).stdout.split()
            self.assertEqual(len(names), count)
            yield from ((source, name) for name in names)

    def test_the_answers_hold_natively(self):
        for source, name in self.probes():
            for build in (source, f"{source}-cc"):
                with self.subTest(build=build, probe=name):
                    self.command(PROGRAMS / build, name, expect=0)

    def test_the_answers_hold_in_a_whole_program(self):
        for source, name in self.probes():
            for build in (source, f"{source}-cc"):
                with self.subTest(build=build, probe=name):
                    words = ["--runs", 60, "--seed", 1, "--json", "--", PROGRAMS / build, name]
                    run = self.riffle("run", *words, stdin=subprocess.DEVNULL, expect=0)
                    self.assertEqual(run.result["runs"], 60)

    def test_the_answers_hold_in_process_under_each_sanitizer(self):
        for source, name in self.probes():
            with self.subTest(probe=name):
                words = ["--runs", 200, "--seed", 1, "--fresh", fixture(source)]
                if name == "call-once-after-a-throw":  # it hangs in TSan's own pthread_once
                    words += ["--sanitizer", "address"]
                self.riffle("fuzz", *words, env={"PROBE": name}, expect=0)
