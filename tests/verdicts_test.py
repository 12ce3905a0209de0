"""No red for a slow machine, no green with the bug intact, and one finding for each bug."""

import os
import re
import shutil
import subprocess

from support import BUILD, ROOT, RiffleTest, fixture

DEADLINES = BUILD / "fixtures/programs/deadlines"
FINDINGS = BUILD / "fixtures/programs/findings"
SOURCES = ROOT / "tests/verdicts"
# `RIFFLE_DEADLINE_RUNS=5000 ci/test -R verdicts` makes a longer check.
DEADLINE_RUNS = int(os.environ.get("RIFFLE_DEADLINE_RUNS", "200"))


def places(source, text):
    lines = (SOURCES / source).read_text().splitlines()
    return [f"{source}:{number}" for number, line in enumerate(lines, 1) if text in line]


class VerdictTest(RiffleTest):
    def run_program(self, *words, runs=2000, seed=1, flags=(), expect):
        limits = ["--runs", runs, "--seed", seed, "--json", *flags]
        return self.riffle("run", *limits, "--", *words, stdin=subprocess.DEVNULL, expect=expect)

    def replay(self, case, *words, flags=(), expect):
        words = ["replay", case, "--json", *flags, "--", *words]
        return self.riffle(*words, stdin=subprocess.DEVNULL, expect=expect)

    def compile(self, source, *flags, output="program"):
        self.need(shutil.which("gcc"), "gcc")
        self.command("gcc", "-g", "-pthread", source, *flags, "-o", output, expect=0)


class DelayTest(VerdictTest):
    def test_correct_programs_with_deadlines_are_clean_though_timers_fire(self):
        names = self.command(DEADLINES, expect=0).stdout.split()
        self.assertEqual(len(names), 10)
        gave_up = {}
        for name in names:
            with self.subTest(name):
                run = self.run_program(DEADLINES, name, runs=DEADLINE_RUNS, expect=0)
                gave_up[name] = run.result.get("gave_up", 0)
                self.assertLess(gave_up[name], DEADLINE_RUNS / 3)
                self.assertEqual("gave up after a long delay" in run.stderr, gave_up[name] > 0)
        self.assertGreaterEqual(sum(map(bool, gave_up.values())), 7, gave_up)

    def test_a_finding_that_needs_a_delay_says_which_thread_and_how_long(self):
        run = self.run_program(DEADLINES, "short_deadline", expect=1)
        delay = run.result["findings"][0]["delay"]
        self.assertAlmostEqual(delay["seconds"], 0.2, places=2)
        self.assertRegex(delay["thread"], "loader|thread-1")
        self.assertRegex(run.stderr, f"{delay['thread']} was held up for (199.*|200) ms")
        self.run_program(
            DEADLINES, "short_deadline", runs=200, flags=["--max-delay", "50ms"], expect=0
        )

    def test_a_case_keeps_its_allowance_unless_replay_gives_another(self):
        run = self.run_program(DEADLINES, "hour", flags=["--max-delay", "2h"], expect=1)
        case = run.result["findings"][0]["case"]
        self.replay(case, DEADLINES, "hour", expect=1)
        excused = self.replay(
            case, DEADLINES, "hour", flags=["--max-delay=1s", "--runs=50"], expect=0
        )
        self.assertEqual(excused.result["gave_up"], 1)

    def test_no_delay_excuses_a_hang_or_bad_memory(self):
        for name, rule in (
            ("stuck_after_timeout", "deadlock"),
            ("fault_after_timeout", "crash"),
            ("double_free_after_timeout", "crash"),
        ):
            with self.subTest(name):
                (finding,) = self.run_program(DEADLINES, name, expect=1).result["findings"]
                self.assertEqual(
                    (finding["rule"], round(finding["delay"]["seconds"])), (rule, 3600)
                )

    def test_time_spent_waiting_excuses_nothing(self):
        for name in ("bug_after_sleep", "bug_after_spin"):
            with self.subTest(name):
                run = self.run_program(DEADLINES, name, flags=["--no-shrink"], expect=1)
                self.assertIn("total == 2", run.result["findings"][0]["message"])

    def test_a_search_in_which_every_run_gives_up_is_not_green(self):
        run = self.run_program(DEADLINES, "always_late", runs=2, expect=3)
        self.assertIn("every run gave up", run.stderr)

    def fuzz(self, reaction, *flags, expect):
        words = ["fuzz", fixture("impatient"), "--fresh", "--runs", 150, "--seed", 1, "--json"]
        words += ["--sanitizer", "address", *flags]
        return self.riffle(*words, env={"REACTION": reaction}, expect=expect)

    def test_a_target_may_give_up_but_not_break_a_stream_rule(self):
        for reaction in ("assert", "fail", "abort", "leak"):
            with self.subTest(reaction):
                self.assertGreater(self.fuzz(reaction, expect=0).result["gave_up"], 0)
        self.assertEqual(self.fuzz("lose", expect=1).rules, ["error-lost"])

    def test_each_call_of_rf_fail_is_a_finding(self):
        run = self.fuzz("twice", "--max-delay", "2m", "--keep-going", expect=1)
        once, twice = run.result["findings"]
        self.assertEqual([once["place"]], places("impatient.c", "Once."))
        self.assertEqual([twice["place"]], places("impatient.c", "Twice."))
        self.assertEqual(once["hits"], twice["hits"])
        self.assertGreater(once["hits"], 1)


class PlaceTest(VerdictTest):
    def test_keep_going_reports_one_rule_at_each_of_its_places(self):
        for kind, text in (
            ("assertions", "assert(seen"),
            ("aborts", ") abort()"),
            ("exits", ") exit(1)"),
            ("faults", "*nothing ="),
            ("deadlocks", ".lock()"),
        ):
            with self.subTest(kind):
                run = self.run_program(FINDINGS, kind, runs=200, flags=["--keep-going"], expect=1)
                findings = run.result["findings"]
                found = sorted(finding["place"] for finding in findings)
                self.assertEqual(found, places("findings.cc", text))
                # Each case is still of its own place after shrinking.
                for finding in findings:
                    again = self.replay(finding["case"], FINDINGS, kind, expect=1).result
                    self.assertEqual(again["findings"][0]["place"], finding["place"])

    def test_riffles_own_frames_are_not_known_by_their_paths(self):
        for folder in ("src/base", "src/run", "src/sched", "src/check"):
            with self.subTest(folder):
                (self.dir / folder).mkdir(parents=True)
                self.compile(shutil.copy(SOURCES / "edited.c", self.dir / folder))
                run = self.run_program("./program", runs=20000, expect=1)
                self.assertRegex(run.result["findings"][0]["timeline"], r"edited\.c:\d+ read_tick")

    def test_a_sanitizers_headline_names_the_subjects_line(self):
        (self.dir / "freed.c").write_text(
            "#include <pthread.h>\n#include <stdlib.h>\n"
            "static void *use(void *lock) { pthread_mutex_lock(lock); return 0; }\n"
            "int main(void) { void *lock = calloc(1, 64); free(lock); pthread_t t;\n"
            "  pthread_create(&t, 0, use, lock); pthread_join(t, 0); }\n"
        )
        for sanitizer in ("address", "thread"):
            with self.subTest(sanitizer):
                self.compile("freed.c", f"-fsanitize={sanitizer}")
                message = self.run_program("./program", expect=1).result["findings"][0]["message"]
                self.assertRegex(message, r"Sanitizer: heap-use-after-free freed\.c:3 in use$")


class ChoiceTest(VerdictTest):
    def test_which_waiter_wakes_is_found_shrunk_shown_and_anchored(self):
        self.compile(SOURCES / "waiters.c")
        (finding,) = self.run_program("./program", expect=1).result["findings"]
        case = self.dir / finding["case"]
        self.assertRegex(finding["timeline"], r"wakes a later waiter +waiters\.c:\d+ open_door")
        choices = re.findall(r"(?m)^(?:choose|spurious|wake) .*", case.read_text())
        self.assertEqual(choices, ["choose 0:1 waiter -> 1 at open_door 1"])
        self.assertIn("reproduced exactly", self.riffle("replay", case, "--", "./program").text)
        self.compile(SOURCES / "waiters.c", "-DSIGNAL_FIRST")
        run = self.replay(case, "./program", flags=["--runs", 0, "--no-shrink"], expect=1)
        self.assertEqual(run.result["verdict"], "reproduced")


class EditTest(VerdictTest):
    def setUp(self):
        super().setUp()
        self.compile(SOURCES / "edited.c")
        found = self.run_program("./program", runs=20000, expect=1).result
        self.case = self.dir / found["findings"][0]["case"]

    def replay_after(self, *flags, runs=None, expect):
        self.compile(SOURCES / "edited.c", *flags)
        limit = [] if runs is None else ["--runs", runs]
        return self.replay(self.case, "./program", flags=[*limit, "--no-shrink"], expect=expect)

    def test_anchors_carry_a_case_over_edits_with_no_search(self):
        all_edits = ["-DLOG_IN_WORKER", "-DLOG_IN_LOOP", "-DHELPER", "-O2"]
        for flags in [[edit] for edit in all_edits] + [all_edits]:
            with self.subTest(flags):
                run = self.replay_after(*flags, runs=0, expect=1)
                self.assertEqual(run.result["verdict"], "reproduced")

    def test_a_search_near_the_schedule_finds_what_anchors_miss(self):
        self.assertLess(self.replay_after("-DLOCK_IN_PLACE", expect=1).result["searched"], 200)

    def test_a_case_of_format_1_gets_that_search_too(self):
        text = self.case.read_text().replace("riffle-case 2", "riffle-case 1")
        self.case.write_text(re.sub(r"(?m) at \S+ \d+$|^(thread|place|cores|clock) .*\n", "", text))
        self.assertEqual(
            self.replay_after("-DLOCK_IN_PLACE", expect=1).result["verdict"], "reproduced"
        )

    def test_a_pass_on_another_build_is_searched(self):
        run = self.replay_after("-DFIXED", runs=300, expect=0)
        self.assertEqual((run.result["verdict"], run.result["searched"]), ("passed", 300))

    def test_another_assertion_is_not_the_fixed_one_reproduced(self):
        run = self.replay_after("-DFIXED", "-DOTHER_BUG", expect=1)
        self.assertEqual(run.result["verdict"], "failed")

    def test_the_build_includes_what_dlopen_loads(self):
        (self.dir / "host.c").write_text(
            "#include <dlfcn.h>\n"
            'int main(void) { void *plugin = dlopen("./plugin.so", RTLD_NOW);\n'
            '  ((int (*)(void))dlsym(plugin, "test"))(); return dlclose(plugin); }\n'
        )
        self.compile("host.c", output="host")
        plugin = [SOURCES / "edited.c", "-shared", "-fPIC", "-Dmain=test", "-Wl,--build-id=none"]
        self.compile(*plugin, output="plugin.so")
        (finding,) = self.run_program("./host", runs=20000, expect=1).result["findings"]
        self.assertRegex(finding["timeline"], r"edited\.c:\d+ read_tick")
        self.compile(*plugin, "-DFIXED", output="plugin.so")
        self.replay(finding["case"], "./host", flags=["--runs", 50], expect=0)
