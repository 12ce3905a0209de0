"""`--faults`, and judging a program's output."""

import re
import shlex
import shutil
import signal
import subprocess

from support import BUILD, ROOT, RiffleTest, fixture

FAILING = BUILD / "fixtures/programs/failing"
FAILING_CXX = BUILD / "fixtures/programs/failing-cxx"
PRINTING = BUILD / "fixtures/programs/printing"
TEXT = "".join(f"line {number}\n" for number in range(40))
# The subject, the faults that show its bug, and the rule.
BUGS = [
    ("reads", "read", "error-lost"),
    ("reads_lines", "read", "error-lost"),
    ("reads_until_the_end", "read", "livelock"),
    ("prints", "write", "error-lost"),
    ("writes_once", "write", "error-lost"),
    ("saves", "write", "error-lost"),
    ("closes", "write", "error-lost"),
    ("syncs", "write", "error-lost"),
    ("feeds_a_child", "write", "error-lost"),
    ("lists", "open", "error-lost"),
    ("downloads", "open", "error-lost"),
    ("downloads", "read", "error-lost"),
    ("allocates_rarely", "alloc", "crash"),
    ("allocates_to_recover", "alloc", "crash"),
    ("maps", "alloc", "crash"),
    ("needs_one_worker", "thread", "deadlock"),
    ("prints_in_any_order", "write", "error-lost"),
]


class InjectionTest(RiffleTest):
    def search(self, flags, *words, expect, runs=60, program=FAILING, **options):
        """Standard input is a file, unless `input` makes it a pipe."""
        (self.dir / "in.txt").write_text(TEXT)
        with (self.dir / "in.txt").open() as text:
            if "input" not in options:
                options["stdin"] = text
            flags = ["--runs", runs, "--seed", 1, "--json", *shlex.split(flags)]
            return self.riffle("run", *flags, "--", program, *words, expect=expect, **options)

    def finds(self, rule, flags, *words, **options):
        run = self.search(flags, *words, expect=1, **options)
        self.assertEqual(run.rules, [rule], run.text)
        return run.result["findings"][0]

    def replay(self, finding, expect, **options):
        command = finding["replay"]
        return self.command("sh", "-c", command, expect=expect, stdin=subprocess.DEVNULL, **options)


class Failures(InjectionTest):
    def test_each_bug_is_found_and_replays(self):
        for subject, kind, rule in BUGS:
            with self.subTest(subject=subject, kind=kind):
                finding = self.finds(rule, f"--faults {kind}", subject)
                self.assertEqual(len(finding["faults"]), 1 + (subject == "allocates_to_recover"))
                self.assertIn("reproduced", self.replay(finding, 1).stdout)

    def test_each_twin_is_clean_whatever_fails(self):
        for subject in sorted({subject for subject, _, _ in BUGS}):
            with self.subTest(subject=subject):
                faults = self.search("--faults all", subject, "right", expect=0).result["faults"]
                self.assertEqual(faults["failed"], faults["seen"])

    def test_a_case_passes_once_the_error_is_delivered(self):
        finding = self.finds("error-lost", "--faults read", "reads")
        case = self.dir / finding["case"]
        case.write_text(re.sub(r"(?m)^build .*\n", "", case.read_text()))
        words = ["replay", "--runs", 20, case, "--", FAILING, "reads", "right"]
        with (self.dir / "in.txt").open() as text:
            self.assertIn("delivered the error", self.riffle(*words, stdin=text, expect=0).stdout)

    def test_a_lost_error_names_the_failure_its_stack_and_the_first_difference(self):
        finding = self.finds("error-lost", "--faults read", "reads")
        self.assertRegex(finding["message"], rf"read fails with EIO.*ends after 0 of {len(TEXT)}")
        self.assertRegex(finding["timeline"], r"EIO.* copy\n.*called from +failing.c:\d+ reads\n")
        self.assertEqual(finding["place"], finding["faults"][0]["stack"][0])

    def test_a_file_that_is_missing_is_named(self):
        self.assertIn("saved.", self.finds("error-lost", "--faults write", "saves")["message"])

    def test_a_rare_call_is_failed_as_soon_as_a_busy_one(self):
        self.finds("crash", "--faults alloc", "allocates_rarely", runs=8)

    def test_each_of_a_sites_few_visits_is_failed_as_often_as_a_site_of_its_own(self):
        for seed in range(1, 6):
            flags = f"--faults alloc --no-shrink --seed {seed}"
            self.finds("crash", flags, "allocates_among_many", runs=1200)

    def test_without_faults_the_summary_says_so(self):
        run = self.search("", "prints_in_any_order", expect=0)
        self.assertIn("no failure was injected", run.stderr)

    def test_standard_error_is_left_alone_and_no_fault_at_all_is_not_green(self):
        run = self.search("--faults write", "only_complains", expect=3)
        self.assertIn("made no call", run.result["unjudged"])

    def test_what_the_cxx_library_flushes_at_exit_is_left_alone(self):
        run = self.search("--faults write", program=PRINTING, expect=3)
        self.assertIn("made no call", run.result["unjudged"])
        self.finds("error-lost", "--faults write", "itself", program=PRINTING)

    def test_a_breakpoint_delivers_an_error_as_an_abort_does(self):
        run = self.search("--faults open", "stops_at_a_breakpoint", "right", expect=0)
        self.assertGreater(run.result["faults"]["delivered"], 0)
        self.finds("crash", "--faults open", "stops_at_a_breakpoint")

    def test_faults_keep_to_the_library_or_path_that_is_named(self):
        self.finds("error-lost", "--faults write --faults-in failing", "closes")
        self.search("--faults write --faults-in libz", "closes", expect=3)
        self.finds("error-lost", "--faults all --faults-on ./saved.txt", "closes")
        self.search("--faults all --faults-on saved", "closes", expect=3)
        self.finds("error-lost", "--faults all --faults-on /dev/stdout", "prints")


class Disturbances(InjectionTest):
    def test_piped_input_may_be_read_short_and_a_file_may_not(self):
        finding = self.finds("output-differs", "--faults short", "reads_whole_blocks", input=TEXT)
        self.replay(finding, 1)
        self.search("--faults all", "reads_whole_blocks", "right", input=TEXT, expect=0)
        self.search("--faults all", "reads_lines", "right", input=TEXT, expect=0)
        self.search("--faults short", "reads_whole_blocks", expect=3)

    def test_eintr_needs_a_handler_and_respects_sa_restart(self):
        for subject, restarts in (
            ("waits_in_read", True),
            ("waits_in_poll", False),
            ("sleeps", False),
        ):
            for handled, fails in (signal.SIGUSR1, True), (-signal.SIGUSR1, not restarts):
                env = {"HANDLED": str(int(handled))}
                run = self.search("--faults eintr", subject, expect=int(fails), env=env)
                self.assertEqual(run.rules, ["exit-status"] * fails)
                self.search("--faults eintr", subject, "right", expect=0, env=env)
            self.search("--faults eintr", subject, expect=3)

    def test_a_program_may_give_up_at_what_could_only_be_a_request_to_end(self):
        env = {"HANDLED": str(int(signal.SIGTERM))}
        run = self.search("--faults eintr", "waits_in_read", expect=0, env=env)
        self.assertGreater(run.result["faults"]["delivered"], 0)


class Output(InjectionTest):
    def test_output_that_varies_with_no_fault_raises_no_alarm_and_is_named(self):
        run = self.search("--faults all", "prints_in_any_order", "right", expect=0)
        self.assertEqual(run.result["output_reordered"], "standard output")
        run = self.search("--faults all", "prints_its_id", expect=0)
        self.assertIn("standard output varies, so it is not compared", run.stderr)

    def test_a_check_judges_what_cannot_be_compared(self):
        flags = """--faults write --check 'grep "^[0-9][0-9]*$" || { echo no id; false; }'"""
        finding = self.finds("error-lost", flags, "prints_its_id")
        self.assertIn("--check exited 1: no id", finding["message"])
        self.replay(finding, 1)
        self.assertNotIn("grep", (self.dir / finding["case"]).read_text())
        run = self.riffle("replay", finding["case"], "--", FAILING, "prints_its_id", expect=2)
        self.assertIn("add --check", run.stderr)
        self.search(flags, "prints_its_id", "right", expect=0)

    def test_a_check_sees_the_runs_files(self):
        flags = "--faults write --check 'grep -q precious saved.txt'"
        self.finds("error-lost", flags, "saves")
        self.search(flags, "saves", "right", expect=0)

    def test_same_output_makes_a_difference_between_schedules_a_finding(self):
        finding = self.finds("output-differs", "--same-output", "prints_in_any_order")
        self.assertRegex(finding["message"], r'line \d has "\w+" for "\w+"')
        self.replay(finding, 1)

    def test_exit_0_is_a_lost_error_where_the_input_must_fail(self):
        for status in "4", "error":
            self.replay(self.finds("error-lost", f"--expect-exit {status}", "rejects_its_input"), 1)
            self.search(f"--expect-exit {status}", "rejects_its_input", "right", expect=0)
        self.finds("exit-status", "--expect-exit 5", "rejects_its_input", "right")

    def test_bad_use_names_the_cause(self):
        for flags, subject, cause in [
            ("--faults read,wirte", "reads", "read, write, open"),
            ("--faults waiter", "reads", "read, write, open"),
            ("--faults-in libz", "reads", "give that too"),
            ("--expect-exit 256", "reads", "0 to 255"),
            ("--check ''", "reads", "shell command"),
            ("--faults all --check ./absent", "reads", "not found"),
            ("--faults all --check false", "reads", "even for a run with no fault"),
            ("--faults all", "floods", "256 MiB"),
        ]:
            self.assertIn(cause, self.search(flags, subject, expect=2).stderr)
        self.assertIn("its own", self.riffle("fuzz", "merge", "--faults", "all", expect=2).stderr)


FORGOTTEN = ["open", "iostream", "stdio", "new", "malloc", "thread"]


class Builds(InjectionTest):
    def assert_sees_all(self, search):
        for forgotten in FORGOTTEN:
            with self.subTest(forgotten=forgotten):
                self.assertEqual(search(1, {"FORGETS": forgotten}).rules, ["deadlock"])
        search(0, {})

    def test_a_cxx_program_with_and_without_sanitizers(self):
        programs = [FAILING_CXX]
        for sanitizer in "address", "thread":
            programs.append(self.dir / sanitizer)
            source = ROOT / "tests/failing/failing.cc"
            self.riffle("c++", f"-fsanitize={sanitizer}", source, "-o", sanitizer, expect=0)
        for program in programs:
            self.assert_sees_all(
                lambda expect, env, program=program: self.search(
                    "--faults all --no-shrink", program=program, runs=100, expect=expect, env=env
                )
            )

    def test_a_test_of_ones_own_in_each_build(self):
        for sanitizer in "address", "thread", "none":
            words = ["fuzz", fixture("failing"), "--faults", "all", "--sanitizer", sanitizer]
            words += ["--runs", 1000, "--seed", 1, "--fresh", "--json"]
            self.assert_sees_all(
                lambda expect, env, words=words: self.riffle(*words, expect=expect, env=env)
            )
        env = {"FORGETS": "stdio"}
        (finding,) = self.riffle(*words, expect=1, env=env).result["findings"]
        self.assertIn("reproduced exactly", self.replay(finding, 1, env=env).stdout)

    def test_a_compressor_delivers_every_error(self):
        self.need(shutil.which("xz"), "xz")
        run = self.search("--faults all", "-T2", "-0", "in.txt", program="xz", runs=200, expect=0)
        self.assertGreater(run.result["faults"]["failed"], 20)
        self.assertEqual((self.dir / "in.txt").read_text(), TEXT)
