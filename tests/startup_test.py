"""Starting late, threads that libraries start, wrappers, forked children and long runs."""

import shutil
import sys
from functools import partial
from pathlib import Path

from program_test import PROGRAMS, ProgramTest

STARTUP = PROGRAMS / "startup"
LINKED = PROGRAMS / "startup-linked"
POOL = {"POOL": str(PROGRAMS / "libpool.so")}
BUG = {"BUG": "1"}


class LateStartTest(ProgramTest):
    def starts(self, *words, runs=60, flags=(), env=None, rule=None):
        """How often the start-up ran in a search that is clean, or finds `rule`."""
        search = partial(self.finds, rule) if rule else self.passes
        with open(self.dir / "starts", "wb") as starts:
            env = {"STARTS": str(starts.fileno()), **(env or {})}
            search(*words, runs=runs, flags=flags, env=env, pass_fds=[starts.fileno()])
        return (self.dir / "starts").stat().st_size

    def test_runs_share_a_long_start_up(self):
        for name in ("plain", "reads_on", "keeps_a_pipe", "writes_before", "knows_its_id"):
            with self.subTest(name):
                self.assertEqual(self.starts(STARTUP, name), 1)

    def test_a_run_that_dies_costs_no_new_start_up(self):
        for name, rule in (("crashes", "crash"), ("deadlocks", "deadlock")):
            with self.subTest(name):
                flags = ("--keep-going", "--no-shrink")
                few = self.starts(STARTUP, name, runs=5, flags=flags, rule=rule)
                self.assertEqual(self.starts(STARTUP, name, flags=flags, rule=rule), few)

    def test_runs_share_what_comes_before_the_first_call_that_could_fail(self):
        (self.dir / "input").write_text("text")
        for kinds in ("read", "open", "read,open"):
            with self.subTest(kinds):
                flags = ("--faults", kinds)
                self.assertEqual(self.starts(STARTUP, "reads_its_input", flags=flags), 1)

    def test_a_fault_at_that_very_call_is_found_and_replays(self):
        (self.dir / "input").write_text("text")
        words, env = (STARTUP, "reads_its_input"), {"CARELESS": "1"}
        run = self.finds("error-lost", *words, runs=60, flags=("--faults", "read"), env=env)
        case = run.result["findings"][0]["case"]
        run = self.riffle("replay", case, "--", *words, input="", env=env, expect=1)
        self.assertIn("reproduced exactly", run.text)

    def test_a_lasting_fault_at_that_call_befalls_the_runs_own_output(self):
        words = STARTUP, "crashes_if_output_stays_broken"
        for seed in range(1, 5):
            with self.subTest(seed):
                flags = ("--faults", "write", "--seed", seed)
                run = self.finds("crash", *words, runs=60, flags=flags)
                self.assertEqual(len(run.result["findings"][0]["faults"]), 1)

    def test_a_long_search_gets_other_start_ups(self):
        self.assertEqual(self.starts(STARTUP, "plain", runs=1100), 3)

    def test_runs_start_early_where_they_would_share_more_than_the_past(self):
        for name in ("shares_memory", "writes_before_and_after", "tells_a_child_its_id"):
            with self.subTest(name):
                self.assertGreater(self.starts(STARTUP, name, runs=20), 20)

    def test_a_librarys_thread_goes_on_in_each_run(self):
        for program in (STARTUP, LINKED):
            with self.subTest(program.name):
                for seed in range(1, 7):
                    starts = self.starts(program, "uses_a_pool", flags=("--seed", seed), env=POOL)
                    self.assertLess(starts, 20)
                self.finds("assertion", program, "uses_a_pool", env=POOL | BUG)

    def test_output_is_judged_where_late_runs_follow_early_ones(self):
        for seed in range(1, 9):
            with self.subTest(seed):
                flags = ("--same-output", "--seed", seed)
                self.passes(LINKED, "uses_a_pool", runs=8, flags=flags, env=POOL)

    def test_a_crash_of_the_fork_server_is_not_held_against_the_program(self):
        self.refuses("riffle's fault", STARTUP, "crashes_the_server")

    def test_a_race_with_the_first_steps_of_such_a_thread_is_found(self):
        for program in (STARTUP, LINKED):
            with self.subTest(program.name):
                self.finds("assertion", program, "trusts_its_pool", env=POOL)

    def test_an_edit_to_the_start_up_moves_no_decision(self):
        case = self.finds("assertion", STARTUP, "plain", env=BUG).result["findings"][0]["case"]
        words = ["replay", case, "--", STARTUP, "plain"]
        run = self.riffle(*words, input="", env={"MORE": "7", **BUG}, expect=1)
        self.assertIn("reproduced exactly", run.text)

    def test_a_python_case_replays_beside_a_new_file_and_under_gdb(self):
        self.need(shutil.which("gdb"), "gdb")
        script = self.dir / "script" / "race.py"
        script.parent.mkdir()
        script.write_text(
            "import threading, time\n"
            "seen = []\n"
            "threading.Thread(target=lambda: seen.append(1)).start()\n"
            "time.sleep(0)\n"
            "assert seen\n"
        )
        python = Path(sys.executable).resolve()
        case = self.finds("exit-status", python, script).result["findings"][0]["case"]
        (script.parent / "other.py").touch()
        run = self.riffle("replay", case, "--", python, script, input="", expect=1)
        self.assertIn("reproduced exactly", run.text)
        run = self.riffle("replay", "--gdb", case, "--", python, script, input="", expect=1)
        self.assertIn("AssertionError", run.text.partition("Starting program")[2] or run.stdout)


class WrapperTest(ProgramTest):
    def test_the_program_behind_wrappers_is_searched_and_replays(self):
        wrapper = self.dir / "wrapper"
        wrapper.write_text(f'#!/bin/sh\nname=$(echo plain)\nexec env BUG=1 {STARTUP} "$name"\n')
        wrapper.chmod(0o700)
        self.replay(self.finds("assertion", wrapper))

    def test_it_sees_the_environment_that_its_wrapper_gave(self):
        script = f'test -z "$LD_PRELOAD$RIFFLE_WORKER" && exec {STARTUP} plain'
        self.passes("env", "-i", "sh", "-c", script)

    def test_a_wrapper_gets_no_faults(self):
        words = [STARTUP, "barely_meets"]
        direct, wrapped = (
            self.passes(*each, flags=("--faults", "all")).result["faults"]
            for each in (words, ["env", *words])
        )
        self.assertEqual(wrapped["kinds"], direct["kinds"])

    def test_what_cannot_be_followed_is_named(self):
        source = self.dir / "still.c"
        source.write_text("int main(void) { return 0; }\n")
        self.command("cc", "-static", source, "-o", "still", expect=0)
        self.refuses("./still is a static binary", "env", "./still")
        self.refuses("replaces itself with ./still, which", "sh", "-c", "exec ./still")
        self.refuses("a pipe to read", "bash", "-c", f"exec {STARTUP} plain < <(echo)")
        script = f": > made; exec {STARTUP} writes_before_and_after"
        self.refuses("both the program and its wrapper change files", "sh", "-c", script)


class ShapeTest(ProgramTest):
    def test_a_forked_childs_threads_are_scheduled(self):
        self.replay_with_bug(self.finds("exit-status", STARTUP, "forks_and_races", env=BUG))
        self.passes(STARTUP, "forks_and_races")

    def replay_with_bug(self, run):
        command = run.result["findings"][0]["replay"]
        self.command("sh", "-c", command, input="", env=BUG, expect=1)

    def test_its_threads_find_the_locks_that_were_held_at_the_fork(self):
        run = self.finds("deadlock", STARTUP, "forks_beside_a_holder")
        self.assertIn("held by a thread of its parent", run.result["findings"][0]["message"])

    def test_hundreds_of_threads_run(self):
        self.passes(STARTUP, "has_many_threads", runs=3)

    def test_a_race_late_in_a_long_run_is_found_shrunk_and_shown(self):
        run = self.finds("assertion", STARTUP, "runs_long", runs=40, env=BUG)
        self.assertLessEqual(run.result["findings"][0]["preemptions"], 2)
        self.assertRegex(run.stderr, r"unlock A +startup.c:\d+ add_one\n.*-- preempted")
        self.assertLess(len(run.stderr.splitlines()), 40)
        self.replay_with_bug(run)

    def test_a_search_that_saw_few_schedules_says_so(self):
        self.assertIn("little was tested", self.passes(STARTUP, "barely_meets", runs=200).stderr)
        self.assertNotIn("few_schedules", self.passes(STARTUP, "plain", runs=200).result)
