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

    def test_a_librarys_state_is_seen_however_it_is_reached(self):
        states = {"linked": "a library", "key": "pthread_getspecific", "h_errno": "h_errno"}
        states["rounding"] = "fesetround"
        for model in ("called", "initial-exec", "descriptor"):
            states[fixture(f"libraries/libslot-{model}.so")] = "a library"
        for state, cause in states.items():
            for sanitizer in ("address", "thread"):
                with self.subTest(state=state, sanitizer=sanitizer):
                    env = {"STATE": state}
                    run = self.fuzz(fixture("borrowed-locals"), sanitizer, env=env, expect=0)
                    self.assertIn(f"the subject uses {cause}", run.stderr)

    def test_errno_and_a_library_that_is_not_used_stay_on_fibers(self):
        for sanitizer in ("address", "thread", "none"):
            env = {"STATE": "errno"}
            run = self.fuzz(fixture("borrowed-locals"), sanitizer, env=env, expect=0)
            self.assertNotIn("backend", run.result)
