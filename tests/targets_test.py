"""The correct targets survive fuzzing, stress and their corpus, in runs that are not trivial."""

from support import ROOT, RiffleTest, listed

TARGETS = [target for target in listed() if not target["named_only"]]


class CorrectTargetsTest(RiffleTest):
    def survive(self, command, target, sanitizer, runs):
        words = [command, target["target"], "--sanitizer", sanitizer, "--runs", runs]
        # Scenarios must reach everything unaided. A parser needs its corpus to get past the magic.
        words += ["--fresh"] if target["stress"] else []
        result = self.riffle(*words, "--seed", 1, "--json", expect=0).result
        self.assertEqual(result["runs"], runs)
        self.assertNotIn("backend", result)
        return result

    def test_fuzzing_finds_nothing_and_reaches_every_variation(self):
        for target in (target for target in TARGETS if target["fuzz"]):
            with self.subTest(target["target"]):
                self.survive("fuzz", target, "address", 2000)
                self.survive("fuzz", target, "thread", 500)
                reached = self.survive("fuzz", target, "none", 20000).get("reached", {})
                self.assertEqual([name for name, runs in reached.items() if runs == 0], [])
                self.assertTrue(reached or not target["stress"], "it counts no variation")

    def test_stress_finds_nothing(self):
        for target in (target for target in TARGETS if target["fuzz"] and target["stress"]):
            for sanitizer in ("address", "thread"):
                with self.subTest(target["target"], sanitizer=sanitizer):
                    self.survive("stress", target, sanitizer, 100)

    def test_the_corpus_passes(self):
        run = self.riffle("replay", ROOT / "corpus", "--json", expect=0)
        covered = {result["target"] for result in run.results}
        self.assertLessEqual({target["target"] for target in TARGETS if target["fuzz"]}, covered)
