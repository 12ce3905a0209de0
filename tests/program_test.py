"""`riffle run`, `riffle cc` and replaying a whole program."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

from support import BUILD, RIFFLE, ROOT, RiffleTest

PROGRAMS = BUILD / "fixtures" / "programs"
BUGS_SOURCE = ROOT / "tests" / "program" / "bugs.c"
STRATEGIES = ("random", "pct", "pos", "surw")


def build_compiler():
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    return next(each["command"].split()[0] for each in commands if each["file"].endswith(".c"))


class ProgramTest(RiffleTest):
    def search(self, *words, runs=50, flags=(), **options):
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        limits = ["--runs", runs, "--seed", 1, "--json"]
        return self.riffle("run", *limits, *flags, "--", *words, **options)

    def passes(self, *words, runs=50, **options):
        run = self.search(*words, runs=runs, expect=0, **options)
        self.assertEqual(run.result["runs"], runs)
        return run

    def finds(self, rule, *words, runs=3000, **options):
        run = self.search(*words, runs=runs, expect=1, **options)
        self.assertEqual(run.rules, [rule], run.text)
        return run

    def refuses(self, cause, *words):
        self.assertIn(cause, self.search(*words, expect=3).stderr)

    def replay(self, run):
        """Pastes the printed command into a shell."""
        command = run.result["findings"][0]["replay"]
        return self.command("sh", "-c", command, stdin=subprocess.DEVNULL, expect=1)


class BugsTest(ProgramTest):
    def test_each_bug_is_found_and_replays_and_its_twin_passes(self):
        for build, bug, rule in [
            ("bugs", "lock-order", "deadlock"),
            ("bugs", "lost-wakeup", "deadlock"),
            ("bugs", "spurious-wakeup", "assertion"),
            ("bugs", "early-timeout", "assertion"),
            ("bugs", "write-under-read-lock", "assertion"),
            ("bugs", "sleep-after-yields", "deadlock"),
            ("bugs", "lost-append", "assertion"),
            ("bugs", "store-after-write", "assertion"),
            ("bugs-cc", "sleep-after-spins", "deadlock"),
            ("bugs-cc", "two-atomics", "assertion"),
            ("bugs-cc", "unlocked-increment", "assertion"),
            ("bugs-cc", "increment-on-stack", "assertion"),
        ]:
            with self.subTest(bug):
                run = self.finds(rule, PROGRAMS / build, bug)
                self.assertIn("bugs.c:", run.result["findings"][0]["timeline"])
                self.assertIn(f"FAIL {build}: {rule}", self.replay(run).text)
                self.passes(PROGRAMS / build, bug, "fixed", runs=400)

    def test_exploring_reaches_the_sleep_that_follows_a_spin(self):
        words = ["explore", "--json", "--", PROGRAMS / "bugs-cc", "sleep-after-spins"]
        self.assertEqual(self.riffle(*words, input="", expect=1).rules, ["deadlock"])
        self.assertTrue(self.riffle(*words, "fixed", input="", expect=0).result["exhausted"])

    def test_the_case_names_the_disturbance_that_the_bug_needs(self):
        for bug, word in [("spurious-wakeup", "spurious"), ("early-timeout", "timer")]:
            run = self.finds("assertion", PROGRAMS / "bugs", bug)
            lines = (self.dir / run.result["findings"][0]["case"]).read_text().splitlines()
            self.assertTrue(any(line.startswith(word) for line in lines), lines)

    def test_the_summary_says_what_counted_as_a_point(self):
        plain = self.passes(PROGRAMS / "bugs", "unlocked-increment")
        self.assertIn("no points at plain memory accesses", plain.stderr)
        built = self.passes(PROGRAMS / "bugs-cc", "unlocked-increment", "fixed")
        self.assertIn("atomics and shared memory accesses", built.stderr)

    def test_a_case_runs_no_command_by_itself_and_passes_on_the_fix(self):
        case = self.finds("deadlock", PROGRAMS / "bugs", "lock-order").result["findings"][0]["case"]
        self.assertIn("add -- PROGRAM", self.riffle("replay", case, expect=2).stderr)
        twin = ["--", PROGRAMS / "bugs-cc", "lock-order", "fixed"]
        self.riffle("replay", case, *twin, stdin=subprocess.DEVNULL, expect=0)

    def test_jobs_keep_going_and_count_each_hit(self):
        flags = ["--jobs", 2, "--keep-going"]
        run = self.finds("deadlock", PROGRAMS / "bugs", "lock-order", runs=100, flags=flags)
        self.assertEqual(run.result["runs"], 100)
        self.assertGreater(run.result["findings"][0]["hits"], 1)

    def test_the_example_deadlocks_until_it_is_fixed(self):
        source = ROOT / "docs" / "examples" / "program" / "prefetch.c"
        self.command("cc", "-g", "-pthread", source, "-o", "prefetch", expect=0)
        self.finds("deadlock", "./prefetch")
        self.command("cc", "-g", "-pthread", "-DFIXED", source, "-o", "prefetch", expect=0)
        self.passes("./prefetch", runs=400)


class HabitsTest(ProgramTest):
    habits = PROGRAMS / "habits"

    def test_every_run_has_fresh_state_and_the_users_environment(self):
        self.passes(self.habits, "fresh-state", env={"CORES": str(len(os.sched_getaffinity(0)))})

    def test_every_run_reads_the_same_input_from_a_file_or_a_pipe(self):
        (self.dir / "in").write_text("hello\n")
        with (self.dir / "in").open() as file:
            self.passes(self.habits, "reads-input", stdin=file, flags=["--jobs", 2])
        self.passes(self.habits, "reads-input", input="hello\n")

    def test_a_slow_pipe_is_awaited_only_if_the_program_reads_it(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.passes(PROGRAMS / "bugs", "lock-order", "fixed", stdin=reader)
        words = [RIFFLE, "run", "--runs", "20", "--", self.habits, "reads-input"]
        with subprocess.Popen(words, stdin=reader, stdout=subprocess.PIPE, cwd=self.dir) as riffle:
            self.assertIn(b"waiting for standard input", riffle.stdout.readline())
            os.write(writer, b"hello\n")
            os.close(writer)
            riffle.communicate()
        self.assertEqual(riffle.returncode, 0)

    def test_only_the_failing_runs_output_is_shown_and_piped_input_replays(self):
        run = self.finds("exit-status", self.habits, "exits-by-schedule", input="hello\n")
        for text in (run.text, self.replay(run).text):
            self.assertIn("status 7", text)
            self.assertIn("thread 2 won", text)
            self.assertNotIn("thread 1 won", text)
        self.assertNotIn("won", self.passes(self.habits, "exits-by-schedule").text)

    def test_a_failure_on_every_schedule_is_said_to_be_no_race(self):
        note = "may not depend on the schedule"
        self.assertIn(note, self.finds("lock-misuse", self.habits, "unlocks-twice").text)
        self.assertNotIn(note, self.finds("crash", self.habits, "crashes-by-schedule").text)

    def test_bad_habits_are_findings(self):
        for habit, rule in [
            ("tears-down-under-a-thread", "crash"),
            ("polls-for-ever", "livelock"),
            ("reads-a-silent-pipe", "deadlock"),
        ]:
            with self.subTest(habit):
                self.finds(rule, self.habits, habit)

    def test_the_exit_may_come_last_under_any_strategy(self):
        flags = ["--strategy", "random"]
        self.replay(self.finds("crash", self.habits, "leaves-work-behind", runs=20, flags=flags))

    def test_surw_lets_the_last_of_many_threads_go_first(self):
        flags = ["--strategy", "surw", "--no-shrink"]
        self.finds("crash", self.habits, "starts-a-crowd", runs=1000, flags=flags)

    def test_a_heartbeat_does_not_hide_a_hang(self):
        run = self.finds("livelock", PROGRAMS / "habits-cc", "hangs-under-a-heartbeat")
        self.assertIn("main waits in sem-wait", run.text)

    def test_an_alarm_that_repeats_does_not_hide_a_hang(self):
        flags = ["--no-shrink"]
        run = self.finds("livelock", self.habits, "hangs-under-an-alarm", runs=1, flags=flags)
        self.assertIn("main waits on a condition", run.text)

    def test_a_crash_is_placed_where_it_struck_and_not_in_the_programs_handler(self):
        places = [
            self.finds("crash", self.habits, habit, runs=1).result["findings"][0]["place"]
            for habit in ("crashes-on-many-threads", "crashes-under-its-own-handler")
        ]
        self.assertEqual(*places)

    def test_good_habits_raise_no_alarm(self):
        for habit, runs in [
            ("returns-with-threads-alive", 50),
            ("main-exits-first", 50),
            ("many-threads-in-turn", 3),
            ("works-for-long", 1),
            ("yields-as-it-works", 1),
            ("joins-a-slow-worker", 1),
            ("watches-the-clock", 20),
            ("uses-a-pipe", 30),
            ("uses-a-socket", 30),
            ("starts-processes", 10),
            ("polls-for-a-child", 4),
            ("handles-urgent-data", 1),
            ("locks-a-stream", 50),
        ]:
            for build in ("habits", "habits-cc"):
                with self.subTest(habit=habit, build=build):
                    self.passes(PROGRAMS / build, habit, runs=runs)

    def test_a_spin_wait_starves_nobody_under_any_strategy(self):
        for habit in ("spins-on-an-atomic", "spins-on-its-own-stack", "spins-on-an-exchange"):
            for strategy in STRATEGIES:
                with self.subTest(habit=habit, strategy=strategy):
                    flags = ["--strategy", strategy]
                    self.passes(PROGRAMS / "habits-cc", habit, runs=20, flags=flags)

    def test_a_spin_wait_ends_without_riffle_cc_too(self):
        self.need(os.uname().machine == "x86_64", "x86-64")
        for habit in ("spins-on-an-atomic", "spins-on-an-exchange"):
            self.passes(self.habits, habit, runs=6)

    def test_what_cannot_be_judged_is_refused_by_name(self):
        self.refuses("asynchronous pthread_cancel", self.habits, "cancels")
        self.refuses("replaces itself with true", self.habits, "replaces-itself")
        self.refuses("started no thread", self.habits, "starts-no-thread")
        self.command("cc", "-static", "-pthread", BUGS_SOURCE, "-o", "still", expect=0)
        self.refuses("./still is a static binary", "./still")

    def test_bad_usage_names_the_cause(self):
        self.assertIn('after "--"', self.riffle("run", "./prog", expect=2).stderr)
        self.assertIn("cannot run ./prog", self.search("./prog", expect=2).stderr)


class SystemTest(ProgramTest):
    def test_each_call_answers_as_it_does_natively(self):
        names = self.command(PROGRAMS / "system", expect=0).stdout.split()
        self.assertEqual(len(names), 7)
        for name in names:
            with self.subTest(name):
                self.command(PROGRAMS / "system", name, expect=0)
                self.passes(PROGRAMS / "system", name, runs=30)

    def test_a_case_keeps_the_random_numbers_that_its_failure_needs(self):
        (self.dir / "dice.cc").write_text(
            "#include <random>\n#include <thread>\nint main() {\n"
            "  std::thread([] {}).join();\n  return std::random_device()() % 64 == 7;\n}\n"
        )
        self.command("c++", "-pthread", "dice.cc", "-o", "dice", expect=0)
        self.assertIn(
            "FAIL dice: exit-status", self.replay(self.finds("exit-status", "./dice")).text
        )

    def test_the_kernels_uuids_vary_replay_and_never_fail(self):
        (self.dir / "uuid.cc").write_text(
            "#include <cassert>\n#include <fstream>\n#include <thread>\n"
            "std::string uuid() {\n  std::string text;\n"
            '  std::getline(std::ifstream("/proc/sys/kernel/random/uuid"), text);\n'
            "  assert(text.size() == 36 && text[13] == '-' && text[14] == '4');\n"
            "  return text;\n}\n"
            "int main(int count, char **) {\n  std::thread([] {}).join();\n"
            "  assert(uuid() != uuid());\n"
            '  return count == 1 && uuid().compare(0, 2, "7a") == 0;\n}\n'
        )
        self.command("c++", "-pthread", "uuid.cc", "-o", "uuid", expect=0)
        self.assertIn("reproduced", self.replay(self.finds("exit-status", "./uuid")).text)
        run = self.search("./uuid", "any", runs=5, flags=("--faults", "read"), expect=3)
        self.assertIn("made no call", run.result["unjudged"])


class CompressorsTest(ProgramTest):
    def compresses(self, size, *words):
        self.need(shutil.which(words[0]), words[0])
        path = self.dir / "input"
        path.write_bytes((random.Random(1).randbytes(3000).hex().encode() * 400)[:size])
        with path.open() as file:
            run = self.passes(*words, "-c", runs=200, stdin=file)
        self.assertGreater(run.result["interleavings"], 150)

    def test_xz(self):
        self.compresses(70_000, "xz", "-T3", "-0", "--block-size=16K")

    def test_zstd(self):
        self.compresses(2_000_000, "zstd", "-T3", "-1", "-B524288")

    def test_pigz(self):
        self.compresses(500_000, "pigz", "-p3", "-1")


class CompilerTest(ProgramTest):
    def cc(self, *words):
        self.assertEqual(self.riffle("cc", *words, expect=0).stderr, "")

    def test_separate_steps_give_a_program_that_also_runs_natively(self):
        self.cc("-Werror", "-O2", "-c", BUGS_SOURCE, "-o", "bugs.o")
        self.cc("-Werror", "-no-pie", "bugs.o", "-o", "bugs")
        self.command("./bugs", "two-atomics", "fixed", expect=0)
        self.finds("assertion", "./bugs", "two-atomics")

    def test_it_serves_as_a_build_systems_compiler_with_a_shared_library(self):
        (self.dir / "main.cc").write_text(
            'extern "C" int bugs(int, char **);\nint main(int n, char **w) { return bugs(n, w); }\n'
        )
        (self.dir / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.20)\nproject(own C CXX)\n"
            f'add_library(bugs SHARED "{BUGS_SOURCE}")\n'
            "target_compile_definitions(bugs PRIVATE main=bugs)\n"
            "add_executable(own main.cc)\ntarget_link_libraries(own bugs)\n"
        )
        compilers = {"CC": f"{RIFFLE} cc", "CXX": f"{RIFFLE} c++"}
        self.command("cmake", "-B", "build", "-G", "Ninja", env=compilers, expect=0)
        self.command("ninja", "-C", "build", expect=0)
        self.finds("assertion", Path("build/own"), "unlocked-increment")

    def test_it_precompiles_a_header(self):
        self.cc("-x", "c-header", BUGS_SOURCE.with_name("answers.h"), "-o", "answers.pch")

    def test_a_program_and_its_shared_library_link_with_tsan(self):
        (self.dir / "main.c").write_text(
            "int bugs(int, char **);\nint main(int n, char **w) { return bugs(n, w); }\n"
        )
        self.cc("-fsanitize=thread", "-shared", "-fPIC", "-Dmain=bugs", BUGS_SOURCE, "-o", "b.so")
        self.cc("-fsanitize=thread", "main.c", "./b.so", "-o", "own")
        self.assertIn("atomics and", self.passes("./own", "two-atomics", "fixed", runs=3).stderr)

    def test_sanitizers_report_under_the_scheduler(self):
        for sanitizer, bug, rule in [
            ("address", "use-after-post", "memory-error"),
            ("thread", "unlocked-increment", "data-race"),
        ]:
            with self.subTest(sanitizer):
                self.cc("-O1", f"-fsanitize={sanitizer}", BUGS_SOURCE, "-o", sanitizer)
                self.assertIn("Sanitizer", self.finds(rule, f"./{sanitizer}", bug).text)
                self.passes(f"./{sanitizer}", bug, "fixed", runs=10)

    def test_tsan_sees_no_race_in_a_wait_on_a_pipe_and_finishes_reporting_a_crash(self):
        source = BUGS_SOURCE.with_name("habits.c")
        self.command("cc", "-D_GNU_SOURCE", "-fsanitize=thread", source, "-o", "habits", expect=0)
        self.passes("./habits", "uses-a-pipe", runs=5)
        flags = ["--strategy", "random", "--keep-going", "--no-shrink"]
        self.finds("crash", "./habits", "crashes-on-many-threads", runs=4, flags=flags)

    def test_a_program_with_its_own_copy_of_asan_is_scheduled(self):
        words = ["-g", "-fsanitize=address", "-pthread", BUGS_SOURCE, "-o", "bugs"]
        self.command(build_compiler(), *words, expect=0)
        self.finds("memory-error", "./bugs", "use-after-post")
        self.passes("./bugs", "use-after-post", "fixed", runs=10)
