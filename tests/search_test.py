"""`--strategy`, `riffle explore` and `riffle bench`. Counts are checked, and never times."""

import re
import sys
import xml.dom.minidom

from support import BUILD, ROOT, RiffleTest, fixture, listed

PLAIN = ["--sanitizer", "none", "--json"]
STRATEGIES = ["random", "pct", "pos", "surw", "site", "ambush"]
REORDER = BUILD / "libexec/riffle-bench/reorder"
DEEP = BUILD / "libexec/riffle-bench/deep"
DEEP_BUGS = re.findall(r'X\((\w+), "(\w+)"\)', (ROOT / "fuzz/deep/list.h").read_text())


class StrategyTest(RiffleTest):
    def test_each_searches_schedules_of_its_own_with_no_false_alarm(self):
        steps = set()
        for strategy in STRATEGIES:
            words = ["--strategy", strategy, "--runs", 2000, "--seed", 1, "--fresh", *PLAIN]
            result = self.riffle("fuzz", "merge", *words, expect=0).result
            self.assertNotIn("backend", result)
            steps.add(result["steps"])
            self.riffle("fuzz", "merge-end-overtakes-end", "--no-shrink", *words, expect=1)
        self.assertEqual(len(steps), len(STRATEGIES))

    def test_the_mix_finds_one_checker_among_like_writers_and_uniform_choice_does_not(self):
        words = ["run", "--runs", 300, "--seed", 1, "--no-shrink"]
        self.riffle(*words, "--", REORDER, input="", expect=1)
        self.riffle(*words, "--strategy", "random", "--", REORDER, input="", expect=0)


class FeedbackTest(RiffleTest):
    def fuzz(self, bug, *flags, **options):
        words = ["fuzz", DEEP, "--runs", 1500, "--seed", 1, "--fresh", "--no-shrink", "--json"]
        return self.riffle(*words, *flags, env={"RIFFLE_DEEP_BUG": bug}, **options)

    def test_each_deep_bug_is_found_and_its_case_replays(self):
        self.assertEqual(len(DEEP_BUGS), 10)
        for bug, rule in DEEP_BUGS:
            with self.subTest(bug):
                run = self.fuzz(bug, expect=1)
                self.assertEqual(run.rules, [rule])
                replay = run.result["findings"][0]["replay"]
                self.command("sh", "-c", replay, env={"RIFFLE_DEEP_BUG": bug}, expect=1)

    def test_their_correct_forms_are_clean_and_take_thousands_of_steps(self):
        for bug, _ in DEEP_BUGS:
            with self.subTest(bug):
                result = self.fuzz(f"{bug}-fixed", expect=0).result
                self.assertGreater(result["steps"], 2000 * result["runs"])

    def test_a_strategy_with_no_feedback_misses_most(self):
        found = [bug for bug, _ in DEEP_BUGS if self.fuzz(bug, "--strategy", "pos").rules]
        self.assertLess(len(found), 5, found)

    def test_a_seed_repeats_its_search(self):
        first, second = (self.fuzz("stack", expect=1).result for _ in range(2))
        self.assertEqual((first["runs"], first["steps"]), (second["runs"], second["steps"]))


class ExploreTest(RiffleTest):
    def explore(self, target, *flags, **options):
        return self.riffle("explore", target, *flags, *PLAIN, **options)

    def test_it_says_what_it_exhausted(self):
        run = self.explore("merge", "--preemptions", 1, "--draw", "sources=1", expect=0)
        self.assertTrue(run.result["exhausted"])
        self.assertEqual(run.result["draws"]["sources"]["high"], 1)
        self.assertEqual(run.result["draws"]["consumer.closes-at"]["high"], 0)
        self.assertIn("unlock", run.result["points"])
        self.assertIn("every schedule of up to 1 preemption.", run.stderr)

    def test_one_that_is_not_exhausted_exits_3_and_its_report_is_incomplete(self):
        run = self.explore("merge", "--runs", 5000, expect=3)
        self.assertFalse(run.result["exhausted"])
        self.assertEqual(run.result["exhausted_preemptions"], 0)
        self.assertIn("NOT exhausted: the budget ran out", run.stderr)
        report = self.riffle("report", "out", "--json", expect=3).result
        self.assertIn("not exhausted", report["problems"][0])

    def test_a_folder_from_before_that_rule_keeps_its_verdict(self):
        self.riffle("report", ROOT / "tests/explored/results-v1", expect=0)

    def test_every_build_is_explored(self):
        words = ["explore", fixture("faulty"), "--no-shrink", "--json"]
        self.assertEqual(self.riffle(*words, env={"FAULT": "race"}, expect=1).rules, ["data-race"])
        clean = self.riffle(*words, env={"FAULT": "none"}, expect=0).result
        self.assertEqual(clean["sanitizers"], ["address", "thread"])

    def test_a_bug_shows_only_once_the_bound_allows_its_preemption(self):
        self.explore("merge-lost-error", "--preemptions", 0, expect=0)
        for jobs in (1, 2):
            run = self.explore("merge-lost-error", "--preemptions", 1, "--jobs", jobs, expect=1)
            self.assertEqual(run.rules, ["error-lost"])
            self.riffle("replay", run.result["findings"][0]["case"], expect=1)

    def test_it_carries_on_after_a_crash_that_is_passed_over(self):
        flags = ["--keep-going", "--no-shrink"]
        run = self.explore(fixture("faulty"), *flags, env={"FAULT": "two-rules"}, expect=1)
        self.assertEqual(sorted(run.rules), ["crash", "value-lost"])
        self.assertTrue(run.result["exhausted"])

    def test_every_scheduled_target_can_be_explored(self):
        for target in (t["target"] for t in listed() if t["fuzz"] and t["stress"]):
            with self.subTest(target):
                run = self.explore(target, "--runs", 300, "--no-shrink")
                if not target.startswith("arrow"):
                    self.assertEqual(run.code, 0 if run.result["exhausted"] else 3, run.text)
                self.assertRegex(run.result.get("unjudged", ""), "^$|the budget ran out")
                self.assertGreater(run.result["scenarios"], 0)

    def test_a_whole_program_can_be_explored(self):
        words = ["explore", "--preemptions", 0, "--runs", 50, "--json", "--", REORDER]
        self.assertIn("write", self.riffle(*words, input="", expect=3).result["points"])

    def test_a_misspelt_draw_is_refused(self):
        run = self.explore("merge", "--preemptions", 0, "--draw", "sorces=1", expect=2)
        self.assertIn("sorces", run.stderr)
        self.assertIn("2..1", self.explore("merge", "--draw", "sources=2..1", expect=2).stderr)


class ExploreProgramTest(RiffleTest):
    INSTRUMENTED = ("shares-O0", "shares-O2")

    def explore(self, program, way, preemptions=1, **options):
        words = ["explore", "--preemptions", preemptions, "--runs", 5000, "--no-shrink", "--json"]
        return self.riffle(*words, "--", fixture(f"programs/{program}"), way, input="", **options)

    def assert_found(self, program, way):
        with self.subTest(program=program, way=way):
            run = self.explore(program, way, expect=1)
            self.assertEqual(run.rules, ["assertion"])
            self.command("sh", "-c", run.result["findings"][0]["replay"], input="", expect=1)

    def test_a_stack_that_another_thread_can_reach_is_shared(self):
        for program in self.INSTRUMENTED:
            for way in ("local", "member", "workers-local", "local-written-by-libc"):
                self.assert_found(program, way)

    def test_sampling_finds_a_race_on_a_stack_too(self):
        words = ["run", "--runs", 3000, "--seed", 1, "--json", "--", fixture("programs/shares-O2")]
        self.assertEqual(self.riffle(*words, "member", input="", expect=1).rules, ["assertion"])

    def test_a_spin_on_a_stack_is_exhausted(self):
        for program in self.INSTRUMENTED:
            for way in ("correct-spin-on-local", "correct-spin-on-atomic"):
                self.explore(program, way, expect=0)

    def test_no_order_is_dropped_for_memory_that_is_not_seen(self):
        for program in ("shares", *self.INSTRUMENTED):
            self.assert_found(program, "libc-between-locks")

    def test_a_long_set_up_does_not_hide_what_follows(self):
        self.assert_found("shares", "after-long-set-up")

    def test_a_run_too_long_to_branch_is_not_exhausted(self):
        run = self.explore("shares", "correct-but-long", preemptions=0, expect=3)
        self.assertIn("too long to branch", run.result["unjudged"])
        self.assertIsNone(run.result["exhausted_preemptions"])


class BenchTest(RiffleTest):
    def test_a_quick_bench_gives_a_number_for_each_figure(self):
        sections = ["steps", "fuzzing", "memory"]
        lines = self.riffle("bench", "--quick", "--json", *sections, expect=0).results
        wanted = {"schedules", "races", "step", "tsan", "libfuzzer", "jobs"}
        self.assertLessEqual(wanted, {x["figure"] for x in lines})
        self.assertTrue(all(line["value"] > 0 for line in lines), lines)

    def test_an_unknown_section_lists_the_known_ones(self):
        self.assertIn("reorder", self.riffle("bench", "speed", expect=2).stderr)

    def test_the_chart_shows_each_bug_and_each_miss(self):
        lines = (
            '{"bug":"a<b","search":"mix","runs":1200,"seconds":0.5}\n'
            '{"bug":"a<b","search":"stress","runs":null,"seconds":null}\n'
        )
        self.command(sys.executable, ROOT / "ci/chart.py", "c.svg", input=lines, expect=0)
        chart = xml.dom.minidom.parse(str(self.dir / "c.svg"))
        places = [int(node.getAttribute("cx")) for node in chart.getElementsByTagName("circle")]
        self.assertEqual(places[-2:], [589, 870])
        self.assertIn("a<b", [node.firstChild.data for node in chart.getElementsByTagName("text")])
