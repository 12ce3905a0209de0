"""Thread-local state is each thread's own, whichever back end a search starts on."""

import shutil

from support import RiffleTest, fixture

OWN = fixture("own-locals")


class LocalsTest(RiffleTest):
    def fuzz(self, target, sanitizer="none", runs=20, **options):
        words = ["--sanitizer", sanitizer, "--runs", runs, "--seed", 1, "--no-shrink", "--json"]
        return self.riffle("fuzz", target, *words, **options)

    def test_a_bug_that_a_shared_variable_would_hide_is_found(self):
        options = {"env": {"FAULT": "1"}, "expect": 1}
        self.assertEqual(self.fuzz(OWN, runs=3000, **options).rules, ["count-lost"])
        explored = self.riffle(
            "explore", OWN, "--preemptions", 3, "--no-shrink", "--json", **options
        )
        self.assertEqual(explored.rules, ["count-lost"])

    def test_a_targets_own_variables_are_seen_before_they_do_harm(self):
        for sanitizer in ("address", "thread", "none"):
            self.assertIn("uses thread-local variables", self.fuzz(OWN, sanitizer, expect=0).stderr)

    def test_a_stripped_target_is_taken_to_have_some(self):
        shutil.copytree(OWN, self.dir / "own", symlinks=True)
        self.command("strip", "--discard-all", "own/own-locals-none", expect=0)
        self.assertIn("a stripped binary", self.fuzz("./own", expect=0).stderr)

    def test_state_that_fibers_would_share_moves_the_search_to_real_threads(self):
        states = {"key": "pthread_getspecific", "h_errno": "h_errno"}
        states["rounding"] = "fesetround"
        for model in ("initial-exec", "descriptor"):
            states[fixture(f"libraries/libslot-{model}.so")] = "a library"
        for state, cause in states.items():
            for sanitizer in ("address", "thread"):
                with self.subTest(state=state, sanitizer=sanitizer):
                    env = {"STATE": state}
                    run = self.fuzz(fixture("borrowed-locals"), sanitizer, env=env, expect=0)
                    self.assertIn(f"the subject uses {cause}", run.stderr)

    def test_errno_and_an_ordinary_librarys_variables_are_kept_for_each_fiber(self):
        for state in ("errno", "linked", fixture("libraries/libslot-called.so")):
            for sanitizer in ("address", "thread", "none"):
                with self.subTest(state=state, sanitizer=sanitizer):
                    env = {"STATE": state}
                    run = self.fuzz(fixture("borrowed-locals"), sanitizer, env=env, expect=0)
                    self.assertNotIn("backend", run.result)
