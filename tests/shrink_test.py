"""Findings come out small, and a failure on free-running threads comes out exact."""

import os

from support import RiffleTest, fixture, listed

FAULTY = fixture("faulty")
# `RIFFLE_SEEDS=10 ci/test -R shrink` makes a longer check.
SEEDS = range(1, int(os.environ.get("RIFFLE_SEEDS", "1")) + 1)


class ShrinkTest(RiffleTest):
    def find(self, *words, **options):
        return self.riffle(*words, "--json", expect=1, **options).result["findings"][-1]

    def lines(self, path, key):
        lines = (self.dir / path).read_text().splitlines()
        return [line.split()[1:] for line in lines if line.startswith(key + " ")]

    def assert_replays_exactly(self, finding, *flags, **options):
        words = ["replay", finding["case"], "--no-shrink", "--json", *flags]
        result = self.riffle(*words, expect=1, **options).result
        self.assertEqual(result["verdict"], "reproduced")
        self.assertNotIn("diverged_at", result)
        self.assertEqual(result["findings"][0]["hash"], finding["hash"])

    def test_every_planted_bug_shrinks_to_a_few_draws_and_preemptions(self):
        for bug in listed("--bugs"):
            name = bug["target"]
            with self.subTest(name):
                words = ["fuzz", name, "--fresh", "--runs", 20000, "--seed", 1]
                finding = self.find(*words, "--only", bug["rule"], "--sanitizer", "address")
                self.assertLessEqual(finding["preemptions"], 3)
                self.assertLessEqual(len(self.lines(finding["case"], "draw")), 10)
                self.assert_replays_exactly(finding)

    def check_lost_error(self, target, unlock):
        for seed in SEEDS:
            words = ["fuzz", target, "--fresh", "--runs", 20000, "--seed", seed]
            finding = self.find(*words, "--only", "error-lost")
            draws = dict(self.lines(finding["case"], "draw"))
            self.assertEqual(len([name for name in draws if ".fails" in name]), 1, draws)
            self.assertLessEqual(int(draws.get("sources", 0)), 1)
            self.assertLessEqual(finding["preemptions"], 2)
            self.assertLessEqual(len(finding["timeline"].splitlines()), 25, finding["timeline"])
            self.assertRegex(finding["timeline"], rf"unlock \w+ +{unlock}:\d+.*\n.*-- preempted")
            self.assertLessEqual(len((self.dir / finding["case"]).read_text().splitlines()), 30)

    def test_the_lost_error_comes_down_to_one_failing_source(self):
        self.check_lost_error("merge-lost-error", r"merge\.c")

    def test_so_does_arrows(self):
        if "arrow-merge" not in [target["target"] for target in listed()]:
            self.need(False, "Arrow")
        self.check_lost_error("arrow-merge", r"async_generator\.h")

    def test_a_seed_gives_the_same_case_and_the_original_is_kept(self):
        words = ["fuzz", "merge-lost-error", "--fresh", "--runs", 20000, "--seed", 2]
        first, second = (self.find(*words, "--out", out) for out in "ab")
        self.assertEqual(*((self.dir / each["case"]).read_text() for each in (first, second)))
        original = self.find("replay", first["original"], "--no-shrink")
        self.assertEqual(original["rule"], "error-lost")
        self.assertGreater(len(self.lines(first["original"], "draw")), 4)
        self.assertIn("0 passed, 1 failed", self.riffle("replay", "a", expect=1).stdout)

    def test_findings_that_end_the_worker_shrink_too(self):
        for fault in ("crash", "use-after-free", "leak", "deadlock"):
            with self.subTest(fault):
                words = ["fuzz", FAULTY, "--fresh", "--runs", 2000, "--seed", 1]
                finding = self.find(*words, "--strategy", "random", env={"FAULT": fault})
                self.assertEqual(finding["preemptions"], 1)
                self.assert_replays_exactly(finding, "--target", FAULTY, env={"FAULT": fault})

    def test_shrink_writes_beside_its_file_and_leaves_that_alone(self):
        words = ["fuzz", "merge-lost-error", "--fresh", "--runs", 20000, "--seed", 1, "--no-shrink"]
        large = self.find(*words)
        before = (self.dir / large["case"]).read_text()
        small = self.find("shrink", large["case"])
        self.assertEqual(small["case"], "out/merge-lost-error/error-lost.min.case")
        self.assertLess(small["steps"], large["steps"])
        self.assertEqual((self.dir / large["case"]).read_text(), before)
        self.assert_replays_exactly(small)
        run = self.riffle("shrink", large["case"], "--target", "merge", expect=0)
        self.assertIn("nothing to shrink", run.stdout)

    def test_a_stress_failure_ends_as_an_exact_case(self):
        for bug, rule in (
            ("merge-lost-error", "error-lost"),
            ("download-release-before-join", "work-after-close"),
        ):
            for seed in SEEDS:
                with self.subTest(bug=bug, seed=seed):
                    words = ["stress", bug, "--runs", 2000000, "--seed", seed, "--only", rule]
                    finding = self.find(*words)
                    self.assertTrue(finding["exact"])
                    self.assert_replays_exactly(finding)
                    self.assertEqual(self.lines(finding["original"], "schedule"), [["free"]])

    def test_one_that_no_schedule_explains_keeps_its_events_and_reruns_on_real_threads(self):
        env = {"FAULT": "only-free"}
        words = ["stress", FAULTY, "--runs", 10, "--sanitizer", "none", "--json"]
        run = self.riffle(*words, expect=1, env=env)
        (finding,) = run.result["findings"]
        self.assertIn("The scheduler did not reproduce it in", run.stderr)
        self.assertFalse(finding["exact"])
        self.assertIn(["worker-0:", "runs", "free"], self.lines(finding["case"], "seen"))
        run = self.riffle("replay", finding["case"], "--target", FAULTY, expect=1, env=env)
        self.assertIn("reproduced on free-running threads", run.stdout)
