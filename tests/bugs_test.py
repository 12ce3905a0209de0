"""Every planted bug is found from a fresh corpus, and its case replays everywhere."""

import os

from support import ROOT, RiffleTest, listed

SANITIZER_RULES = {"data-race", "memory-error", "undefined-behavior", "leak", "crash"}
# More of both, as in `RIFFLE_SEEDS=20 RIFFLE_REPLAYS=100 ci/test -R bugs`, make a longer check.
SEEDS = int(os.environ.get("RIFFLE_SEEDS", "1"))
REPLAYS = int(os.environ.get("RIFFLE_REPLAYS", "1"))


class PlantedBugsTest(RiffleTest):
    def find(self, bug, seed):
        words = ["fuzz", bug["target"], "--fresh", "--runs", 20000, "--seed", seed, "--no-shrink"]
        findings = self.riffle(*words, "--json", expect=1).result["findings"]
        by_rule = {"/".join(filter(None, (f["rule"], f.get("form")))): f for f in findings}
        own = [found for rule, found in by_rule.items() if rule.startswith(bug["rule"])]
        self.assertTrue(own, f"seed {seed} found only {list(by_rule)}")
        return own[0]

    def replay(self, finding, *flags):
        run = self.riffle("replay", finding["case"], "--json", *flags)
        return [(f["rule"], f["hash"]) for f in run.result["findings"]]

    def check_replays(self, finding):
        same = [(finding["rule"], finding["hash"])]
        for backend in ["fibers", "threads"] * REPLAYS:
            self.assertEqual(self.replay(finding, "--backend", backend), same)
        if finding["rule"] in SANITIZER_RULES:
            return
        for sanitizer in {"address", "thread", "none"} - {finding["sanitizer"]}:
            other = self.replay(finding, "--sanitizer", sanitizer)
            self.assertTrue(other == same or other[0][0] in SANITIZER_RULES, other)

    def test_each_is_found_by_its_rule_and_its_case_replays(self):
        for bug in listed("--bugs"):
            with self.subTest(bug["target"]):
                findings = [self.find(bug, seed + 1) for seed in range(SEEDS)]
                self.check_replays(findings[0])

    def test_each_has_a_regression_case_that_fails_on_it(self):
        for bug in listed("--bugs"):
            with self.subTest(bug["target"]):
                case = ROOT / "corpus" / bug["planted_in"] / f"{bug['target']}.case"
                run = self.riffle("replay", case, "--target", bug["target"], "--json", expect=1)
                self.assertEqual(run.rules, [bug["rule"].split("/")[0]])

    def test_a_case_diverges_and_passes_on_the_correct_code(self):
        for bug in listed("--bugs"):
            if bug["target"] in ("merge-lost-error", "merge-blocked-last-callback"):
                case = self.find(bug, 1)["case"]
                run = self.riffle("replay", case, "--target", "merge", expect=0)
                self.assertIn("diverged", run.stdout)

    def test_stress_alone_catches_one_from_each_report(self):
        for bug, rule in (
            ("merge-lost-error", "error-lost"),
            ("download-release-before-join", "work-after-close"),
        ):
            words = ["stress", bug, "--runs", 2000000, "--seed", 1, "--no-shrink", "--json"]
            self.assertIn(rule, self.riffle(*words, expect=1).rules)
