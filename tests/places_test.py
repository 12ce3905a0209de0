"""Where steps and findings are placed in code that has no debug information."""

from program_test import PROGRAMS, ProgramTest

PLUGIN = PROGRAMS / "libplugin.so"


class PlacesTest(ProgramTest):
    def timeline(self, rule, host, function):
        run = self.finds(rule, PROGRAMS / host, PLUGIN, function, runs=1)
        return run.result["findings"][0]["timeline"]

    def test_a_library_is_placed_at_its_callers_line_and_a_plugin_in_itself(self):
        waits = r"main +waits on a condition +"
        self.assertRegex(self.timeline("deadlock", "host-linked", "hangs"), waits + r"host.c:\d+")
        self.assertRegex(self.timeline("deadlock", "host", "hangs"), waits + r"libplugin\S+ hangs")

    def test_a_thread_whose_code_was_inlined_into_std_thread_has_a_place(self):
        timeline = self.timeline("deadlock", "host", "hangs")
        self.assertRegex(timeline, r"thread-1 +waits on a condition +libplugin\.so\+0x")

    def test_a_failed_check_is_placed_where_it_was_made_and_not_in_its_log_message(self):
        self.assertRegex(self.timeline("crash", "host", "fails_a_check"), r"<-- crash .* fails_a_")
