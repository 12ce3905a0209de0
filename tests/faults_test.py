"""Each kind of fault in a subject turns a run red under its own name, and nothing else does."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

from support import BUILD, RIFFLE, RiffleTest, fixture

FAULTY = fixture("faulty")


def first_child(parent):
    while not (children := Path(f"/proc/{parent}/task/{parent}/children").read_text().split()):
        time.sleep(0.05)
    return int(children[0])


class FaultsTest(RiffleTest):
    def search(self, fault, *flags, command="fuzz", runs=2000, **options):
        words = [command, FAULTY, "--runs", runs, "--seed", 1, "--json", *flags]
        return self.riffle(*words, env={"FAULT": fault}, **options)

    def test_each_fault_has_its_own_name_and_a_case_that_replays(self):
        faults = {
            "race": "data-race",
            "leak": "leak",
            "use-after-free": "memory-error",
            "deadlock": "deadlock",
            "livelock": "livelock",
            "misuse": "lock-misuse",
            "overflow": "undefined-behavior",
            "assert": "assertion",
            "crash": "crash",
        }
        for fault, rule in faults.items():
            with self.subTest(fault):
                found = self.search(fault, "--no-shrink", expect=1)
                self.assertEqual(found.rules, [rule])
                (finding,) = found.result["findings"]
                self.assertIn(finding["replay"], found.text)
                again = self.command(
                    "sh", "-c", finding["replay"] + " --json", env={"FAULT": fault}, expect=1
                )
                self.assertEqual(again.rules, [rule])

    def test_the_thread_build_ends_at_a_bad_access(self):
        for fault, rule in (("uses-own-freed", "memory-error"), ("writes-wildly", "crash")):
            with self.subTest(fault):
                self.assertEqual(
                    self.search(fault, "--sanitizer", "thread", expect=1).rules, [rule]
                )

    def test_an_unfair_choice_is_found_shrunk_to_one_shown_and_anchored(self):
        (finding,) = self.search("ignores", expect=1).result["findings"]
        self.assertRegex(finding["timeline"], r"-- allocation fails -- +faulty\.c:\d+")
        case = self.dir / finding["case"]
        text = case.read_text()
        (choice,) = re.findall(r"(?m)^choose .*", text)
        self.assertRegex(choice, r"^choose 2:1001 alloc -> 1 at ignores_a_failure \d+$")
        case.write_text(re.sub(r"(?m)^build .*\n", "", text.replace(":1001 ", ":500 ")))
        words = ["replay", case, "--target", FAULTY, "--runs", 0, "--no-shrink"]
        self.assertIn("anchors", self.riffle(*words, env={"FAULT": "ignores"}, expect=1).text)

    def test_a_broken_invariant_is_riffles_fault_and_voids_the_runs_findings(self):
        run = self.search("breaks-riffle", expect=3)
        self.assertEqual(run.rules, [])
        self.assertRegex(run.text, r"a bug in riffle.* does not hold at observe\.c:\d+")

    def test_correct_code_with_statics_and_exceptions_passes(self):
        for sanitizer in ("address", "thread", "none"):
            for command, runs in (("fuzz", 1000), ("stress", 50)):
                run = self.search(
                    "none", "--sanitizer", sanitizer, command=command, runs=runs, expect=0
                )
                self.assertEqual(run.result["runs"], runs)
                self.assertNotIn("backend", run.result)

    def test_stress_finds_a_race_and_a_leak(self):
        for fault, rule, sanitizer in (
            ("race", "data-race", "thread"),
            ("leak", "leak", "address"),
        ):
            flags = ["--sanitizer", sanitizer, "--no-shrink"]
            run = self.search(fault, *flags, command="stress", runs=200000, expect=1)
            self.assertEqual(run.rules, [rule])

    def test_stress_names_a_hang(self):
        flags = ["--sanitizer", "none", "--only", "deadlock"]
        run = self.search("hang", *flags, command="stress", expect=1)
        self.assertIn(run.rules, (["hang"], ["deadlock"]))

    def test_stress_ends_a_run_that_goes_on_for_ever_with_events(self):
        run = self.search(
            "chatters", "--sanitizer", "none", "--no-shrink", command="stress", expect=1
        )
        self.assertEqual(run.rules, ["livelock"])

    def test_events_without_a_scheduling_point_do_not_keep_a_search_alive(self):
        run = self.search("chatters", "--sanitizer", "none", "--no-shrink", expect=3)
        self.assertIn("without a scheduling point", run.stderr)

    def test_a_rare_leak_beside_a_growing_cache_gets_its_own_case(self):
        words = ["fuzz", FAULTY, "--runs", 5000, "--seed", 1, "--no-shrink", "--json"]
        run = self.riffle(
            *words, env={"FAULT": "caches", "LSAN_OPTIONS": "detect_leaks=0"}, expect=1
        )
        self.assertIn("draw leaks 1", (self.dir / run.result["findings"][0]["case"]).read_text())

    def test_a_suspended_worker_is_no_hang(self):
        words = [RIFFLE, "fuzz", FAULTY, "--sanitizer", "none", "--time", "1h"]
        with subprocess.Popen(
            words, cwd=self.dir, env={"FAULT": "none"}, stdout=subprocess.PIPE
        ) as riffle:
            worker = first_child(first_child(riffle.pid))  # below its guard
            time.sleep(0.5)
            os.kill(worker, signal.SIGSTOP)
            time.sleep(4)  # longer than a worker may sleep under the scheduler
            self.assertIsNone(riffle.poll())
            riffle.send_signal(signal.SIGKILL)

    def test_an_unmodelled_wait_is_refused_by_name(self):
        for fault in ("sigwait", "flock"):
            run = self.search(fault, "--sanitizer", "none", expect=3)
            self.assertIn(fault, run.result["unjudged"])

    def test_a_subject_that_is_not_deterministic_is_not_judged(self):
        for fault in ("remembers", "fails-once"):
            run = self.search(fault, "--sanitizer", "none", runs=500, expect=3)
            self.assertIn("not deterministic", run.result["unjudged"])

    def test_what_fibers_cannot_do_moves_to_real_threads(self):
        run = self.search("pthread-exit", "--sanitizer", "none", runs=300, expect=0)
        self.assertIn("carrying on with real threads", run.text)

    def test_a_run_that_executed_nothing_exits_3(self):
        self.assertIn("nothing ran", self.search("none", runs=0, expect=3).text)
        self.assertIn("nothing ran", self.search("none", "--time", "0s", expect=3).text)
        self.assertIn("set FAULT", self.search("no-such-fault", expect=3).text)

    def test_keep_going_uses_the_budget_and_reports_each_rule_once(self):
        flags = ["--keep-going", "--sanitizer", "none", "--no-shrink"]
        run = self.search("two-rules", *flags, runs=300, expect=1)
        self.assertEqual(sorted(run.rules), ["crash", "value-lost"])
        self.assertEqual(run.result["runs"], 300)
        self.assertTrue(all(finding["hits"] > 1 for finding in run.result["findings"]))

    def test_only_and_ignore_pass_over_other_findings(self):
        flags = ["--sanitizer", "none", "--no-shrink"]
        for option, rule, found in (
            ("--only", "value-lost", "value-lost"),
            ("--only", "crash", "crash"),
            ("--ignore", "crash", "value-lost"),
        ):
            run = self.search("two-rules", option, rule, *flags, expect=1)
            self.assertEqual(run.rules, [found])
        run = self.search("two-rules", "--only", "deadlock", *flags, runs=200, expect=0)
        self.assertEqual(run.result["runs"], 200)
        self.assertGreater(run.result["passed_over"], 0)

    def test_a_unit_test_that_leaks_fails(self):
        leaky = BUILD / "unit" / "unit-leaky"
        self.need(leaky.exists(), "Criterion")
        self.assertIn("the test leaked memory", self.command(leaky, expect=1).text)
