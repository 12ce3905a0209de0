"""--signal, and alarms in virtual time."""

from program_test import PROGRAMS, ProgramTest

STOPPING = PROGRAMS / "stopping"
TERM = ("--signal", "TERM")


class SignalTest(ProgramTest):
    def test_shutdown_bugs_need_the_signal_and_replay_without_the_option(self):
        self.passes(STOPPING, "locks_in_its_handler")
        for name in ("locks_in_its_handler", "pauses_too_late"):
            with self.subTest(name):
                run = self.finds("deadlock", STOPPING, name, runs=300, flags=TERM)
                self.assertIn("-- SIGTERM arrives --", self.replay(run).text)

    def test_dying_of_it_or_stopping_in_any_way_is_no_finding(self):
        for name in (
            "work_on_two_threads",
            "exits_with_a_status",
            "serves_until_told",
            "ticks_until_told",
        ):
            with self.subTest(name):
                run = self.passes(STOPPING, name, runs=200, flags=("--signal", "sigterm"))
                self.assertGreater(run.result["signalled"], 100)

    def test_a_program_that_waits_to_be_stopped_is_told_apart_from_a_deadlock(self):
        self.refuses("add --signal TERM", STOPPING, "serves_until_told")

    def test_a_search_that_it_never_came_to_is_not_green(self):
        run = self.search("true", flags=TERM, expect=3)
        self.assertIn("the signal never came", run.stderr)

    def test_a_timer_does_not_count_as_a_thread_to_test(self):
        self.refuses("started no thread", "timeout", "20", STOPPING, "work_on_two_threads")

    def test_a_signal_that_cannot_be_handled_is_refused(self):
        run = self.search("true", flags=("--signal", "KILL"), expect=2)
        self.assertIn('not "KILL"', run.stderr)

    def test_an_alarm_that_fires_only_after_a_delay_is_excused(self):
        self.assertGreater(self.passes(STOPPING, "has_a_watchdog", runs=200).result["gave_up"], 0)
        run = self.finds("crash", STOPPING, "outsleeps_its_watchdog")
        self.assertIn("own alarm", run.result["findings"][0]["message"])
