"""riffle against the packaged Apache Arrow 25.0.0, and the evidence in docs/findings."""

import shutil

from support import BUILD, ROOT, RiffleTest, listed

PACKAGED_HEADER = "sha256 d271dfd5f29de9b6"
MERGE = {"error-lost", "terminal-overtakes"}
CONFIRMED = {
    "arrow-merge": MERGE,
    "arrow-concat": MERGE,
    "arrow-sequenced-merge": MERGE,
    "arrow-map": {"terminal-overtakes"},
    "arrow-readahead": {"terminal-overtakes", "terminal-too-early"},
    "arrow-serial-readahead": set(),
}
FINDINGS = ROOT / "docs" / "findings"
QUICK = ("--fresh", "--seed", "1", "--jobs", "1", "--no-shrink", "--json")
PLAIN = ("--sanitizer", "none")


class ArrowTest(RiffleTest):
    subject = None

    def setUp(self):
        super().setUp()
        self.need("arrow-merge" in [target["target"] for target in listed()], "Arrow")
        if ArrowTest.subject is None:
            run = self.riffle("fuzz", "arrow-serial-readahead", "--runs", "1", *QUICK, expect=0)
            ArrowTest.subject = run.result["subject"]
        self.need(PACKAGED_HEADER in self.subject, "Arrow 25.0.0 with its own header")

    def test_a_run_names_the_version_and_the_header_and_says_that_tsan_is_off(self):
        run = self.riffle("fuzz", "arrow-serial-readahead", "--runs", "1", "--fresh", expect=0)
        self.assertRegex(run.text, r"Arrow 25\.0\.0, /.*/async_generator\.h, " + PACKAGED_HEADER)
        self.assertIn("Race detection is off", run.text)

    def test_the_merge_loses_and_overtakes_its_error_and_both_cases_replay(self):
        run = self.riffle("fuzz", "arrow-merge", "--keep-going", "--runs", "5000", *QUICK, expect=1)
        self.assertEqual(set(run.rules), MERGE)
        self.assertIn("error", [finding.get("form") for finding in run.result["findings"]])
        for finding in run.result["findings"]:
            replay = self.riffle("replay", finding["case"], "--json", expect=1)
            self.assertEqual(replay.rules, [finding["rule"]])

    def test_each_generator_breaks_just_the_confirmed_rules(self):
        budget = ("--keep-going", "--runs", "4000")
        for target, rules in CONFIRMED.items():
            with self.subTest(target):
                run = self.riffle("fuzz", target, *budget, *PLAIN, *QUICK, expect=int(bool(rules)))
                self.assertEqual(set(run.rules), rules)

    def test_a_scan_returns_a_short_table_and_no_error(self):
        run = self.riffle("fuzz", "arrow-scan", "--runs", "100000", *PLAIN, *QUICK, expect=1)
        self.assertEqual(run.rules, ["error-lost"])
        self.assertIn("a truncated result", run.result["findings"][0]["message"])

    def test_the_async_producer_breaks_just_the_confirmed_rules(self):
        budget = ("--keep-going", "--runs", "300")
        run = self.riffle("fuzz", "arrow-async-producer", *budget, *QUICK, expect=1)
        self.assertEqual(set(run.rules), {"error-invented", "work-after-close", "memory-error"})

    def test_the_symbolizers_warnings_about_libarrow_are_kept_out_of_a_report(self):
        case = shutil.copy(FINDINGS / "arrow-async-early-free" / "memory-error.case", self.dir)
        run = self.riffle("replay", case, expect=1)
        self.assertIn("freed by thread", run.text)
        self.assertNotIn("warning: ", run.text)

    def test_stress_breaks_only_confirmed_rules(self):
        budget = ("--keep-going", "--runs", "100", "--no-shrink", "--json")
        run = self.riffle("stress", *CONFIRMED, "arrow-scan", *budget, *PLAIN, expect=1)
        for result in run.results:
            found = {finding["rule"] for finding in result["findings"]}
            self.assertGreaterEqual(result["runs"], 100)
            self.assertLessEqual(found, CONFIRMED.get(result["target"], {"error-lost"}))

    def test_the_manuals_cases_fail_by_their_own_rules(self):
        cases = sorted(FINDINGS.glob("arrow-*/*.case"))
        cases = [case for case in cases if "\ntarget arrow-" in case.read_text()]
        self.assertGreaterEqual(len(cases), 10)
        for case in cases:
            with self.subTest(case.name):
                copy = shutil.copy(case, self.dir)
                (rule,) = [
                    line[5:] for line in case.read_text().splitlines() if line[:5] == "rule "
                ]
                build = () if rule == "memory-error" else PLAIN
                run = self.riffle("replay", copy, "--json", *build, expect=1)
                self.assertIn(rule.split("/")[0], run.rules)

    def test_the_lost_errors_timeline_names_the_unlock_in_the_header(self):
        case = FINDINGS / "arrow-merge-loses-error" / "merge-loses-error.case"
        run = self.riffle("replay", case, expect=1)
        self.assertRegex(run.text, r"unlock.* async_generator\.h:1336")
        self.assertNotIn("Mismatch", run.text)

    def test_the_manuals_programs_show_the_faults_without_riffle(self):
        # merge_loses_error races two free threads, so a busy machine could make it miss.
        programs = {"merge_overtakes_error": 1, "map_overtakes_error": 1, "readahead_ends_early": 2}
        for program, faults in programs.items():
            with self.subTest(program):
                run = self.command(BUILD / "arrow" / program, expect=1)
                self.assertEqual(run.text.count("FAULT: "), faults)


class SetupTest(RiffleTest):
    def test_a_folder_without_the_header_is_refused_before_anything_is_built(self):
        run = self.command(ROOT / "ci" / "setup", "--arrow-include", ".", expect=2)
        self.assertIn("has no arrow/util/async_generator.h", run.text)
