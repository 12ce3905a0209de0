"""A long job is no livelock, a loop that gets nowhere is one, and what may be either is neither."""

import subprocess

from support import RiffleTest, fixture


class LivelockTest(RiffleTest):
    def check(self, loop, builds, expect, runs=1):
        for build in builds:
            flags = ["--runs", runs, "--seed", 1, "--no-shrink", "--json"]
            if build == "program":
                words = ["run", *flags, "--", fixture("programs/loops")]
            else:
                words = ["fuzz", *flags, "--sanitizer", build, fixture("loops")]
            with self.subTest(loop=loop, build=build):
                options = {"env": {"LOOP": loop}, "stdin": subprocess.DEVNULL}
                run = self.riffle(*words, expect=expect, **options)
                self.assertEqual(run.rules, ["livelock"] if expect == 1 else [])
                self.assertEqual("a run this long" in run.stderr, expect == 3)

    def test_a_long_job_passes(self):
        for job in (
            "that-locks",
            "counted-in-a-global",
            "counted-on-the-heap",
            "that-yields",
            "that-sleeps",
            "of-long-sleeps",
        ):
            self.check(f"job-{job}", ["address", "thread", "program"], expect=0)

    def test_a_long_job_is_not_taken_to_be_waiting_for_its_watchdog(self):
        self.check("job-under-a-watchdog", ["none", "program"], expect=0, runs=10)

    def test_a_state_that_recurs_is_a_livelock(self):
        self.check("spins-on-a-lock", ["none", "address"], expect=1)
        self.check("polls", ["thread", "program"], expect=1)
        self.check("polls-with-a-local", ["address"], expect=1)

    def test_waiting_for_ever_by_the_clock_is_a_livelock(self):
        self.check("polls-by-the-clock", ["none"], expect=1)

    def test_counting_for_ever_is_not_judged(self):
        for loop in ("counts-for-ever", "counts-on-the-heap-for-ever"):
            self.check(loop, ["address", "thread", "program"], expect=3)
