"""`riffle test`, on a suite of each framework and on a CTest build."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import xml.etree.ElementTree as ElementTree

from support import BUILD, RIFFLE, ROOT, RiffleTest, fixture

SOURCES = ROOT / "tests/suites"
PROJECT = ROOT / "tests/projects/discover"
GOOGLE = fixture("suites/google")
PLAIN = fixture("suites/plain")
LONG_NAME = "AnInstanceWhoseNameIsLongerThanTheTargetLineOfACase/Buyers.GetOneTicket/"


def verdict(result):
    if result["findings"]:
        return result["findings"][0]["rule"]
    if result.get("fails_natively"):
        return "native"
    return "unjudged" if "unjudged" in result else "skipped" if "skipped" in result else "ok"


def verdicts(run):
    return {result["target"]: verdict(result) for result in run.results}


def result_of(run, name):
    return next(result for result in run.results if result["target"] == name)


def line_with(source, text):
    lines = (SOURCES / source).read_text().splitlines()
    number = next(number for number, line in enumerate(lines, 1) if text in line)
    return f"{os.path.basename(source)}:{number}"


class SuiteTest(RiffleTest):
    def search(self, *words, runs=60, expect=1, **options):
        flags = ["--json", "--seed", 1, "--runs", runs]
        return self.riffle("test", *flags, *words, expect=expect, **options)

    def assert_replays(self, result, **options):
        """The command that it gave shows the same finding, under the test's name."""
        (finding,) = result["findings"]
        command = finding["replay"].replace(" replay ", " replay --json ", 1)
        run = self.command("sh", "-c", command, expect=1, **options)
        self.assertIn("reproduced exactly", run.stderr)
        self.assertNotIn("mismatches", run.result)
        self.assertEqual(run.result["target"], result["target"])
        self.assertEqual(run.result["findings"][0]["message"], finding["message"])


class GoogleTest(SuiteTest):
    def setUp(self):
        super().setUp()
        self.need(os.path.exists(GOOGLE), "GoogleTest")

    def google(self, *words, **options):
        return self.search(*words, "--", GOOGLE, **options)

    def test_each_test_gets_its_own_verdict_row_and_junit_case(self):
        run = self.google("--exclude", "Busy.*", "--jobs", 2, "--junit", "new/junit.xml")
        expected = {
            "Plain.NoThread": "skipped",
            "Plain.DISABLED_NotYet": "skipped",
            "Plain.SkipsLate": "skipped",
            "Sound.OneBuyer": "ok",
            "Sound.EightBuyers": "ok",
            "SoundDeathTest.Forked": "ok",
            "SoundDeathTest.Executed": "ok",
            "Racy.Oversells": "assertion",
            "Skipping.MostSchedules": "assertion",
            "Racy.ReturnsPastItsThread": "assertion",
            "Racy.Deadlocks": "deadlock",
            LONG_NAME + "0": "ok",
            LONG_NAME + "1": "assertion",
            "Broken.Always": "native",
            "Broken.OnlyUnderRiffle": "unjudged",
            "Broken.Unmodelled": "unjudged",
            "Faults.TrustsOpen": "skipped",
            "Faults.ChecksOpen": "skipped",
        }
        self.assertEqual(verdicts(run), expected)
        self.assertEqual(len(run.results), len(expected))
        for name in expected:
            self.assertRegex(run.stderr, rf"\n{re.escape(name)} +\d+ ")
        self.assertEqual(result_of(run, "Plain.NoThread")["runs"], 1)
        self.assertEqual(result_of(run, "Sound.OneBuyer")["runs"], 60)
        self.assertEqual(result_of(run, "Plain.SkipsLate")["runs"], 60)

        (finding,) = result_of(run, "Racy.Oversells")["findings"]
        self.assertEqual(finding["place"], line_with("google.cc", "<sold>"))
        self.assertRegex(finding["message"], "Expected equality.*Which is: 2.*<sold> & gone")
        for result in run.results:
            if result["findings"]:
                self.assert_replays(result)

        cases = list(ElementTree.parse(self.dir / "new/junit.xml").iter("testcase"))
        tags = {"ok": "system-out", "skipped": "skipped", "native": "error", "unjudged": "error"}
        self.assertEqual(
            sorted((case.get("name"), case[0].tag) for case in cases),
            sorted((name, tags.get(each, "failure")) for name, each in expected.items()),
        )
        records = map(json.loads, (self.dir / "out/results.jsonl").read_text().splitlines())
        journal = {each["target"]: verdict(each) for each in records if each["record"] == "result"}
        self.assertEqual(journal, expected)

    def test_a_case_picks_its_test_and_never_passes_on_one_that_is_gone(self):
        case = self.dir / self.google("--filter", "Racy.Oversells").result["findings"][0]["case"]
        self.assertIn("reproduced exactly", self.riffle("replay", case, "--", GOOGLE).text)
        text = re.sub(r"build .*\n", "", case.read_text())
        case.write_text(text.replace("option test Racy.Oversells", "option test Racy.Renamed"))
        self.assertIn("no such test", self.riffle("replay", case, "--", GOOGLE, expect=3).stderr)
        case.write_text(text.replace("option test Racy.Oversells", "option test Plain.NoThread"))
        self.assertIn("no thread", self.riffle("replay", case, "--", GOOGLE, expect=3).stderr)

    def test_it_is_green_only_if_something_was_searched_and_all_was_judged(self):
        self.google("--filter", "Plain", "--filter", "OneBuyer", expect=0)
        self.google("--filter", "Broken.Always", "--filter", "OneBuyer", expect=3)
        self.assertIn("every test was skipped", self.google("--filter", "Plain", expect=3).stderr)
        run = self.google("--filter", "OneBuyer", "--filter", "Misspelt", expect=3)
        self.assertIn('no test matches --filter "Misspelt"', run.stderr)
        self.google("--filter", "OneBuyer", "--shard", "2/2", expect=3)

    def test_the_suites_own_filter_and_the_shards_choose_tests(self):
        words = ["--", GOOGLE, "--gtest_filter=Racy.*:Sound.One*"]
        shards = [self.riffle("test", "--list", "--shard", f"{i}/2", *words) for i in (1, 2)]
        self.assertEqual(shards[0].stdout, "Sound.OneBuyer\nRacy.ReturnsPastItsThread\n")
        self.assertEqual(shards[1].stdout, "Racy.Oversells\nRacy.Deadlocks\n")
        self.search("--filter", "OneBuyer", *words, expect=0)

    def test_googletests_own_shards_hide_no_test(self):
        shard = {"GTEST_TOTAL_SHARDS": "2", "GTEST_SHARD_INDEX": "1"}
        run = self.google("--filter", "Racy.Oversells", env=shard)
        self.assert_replays(run.result, env=shard)

    def test_a_test_that_has_run_dry_leaves_the_rest_of_its_time(self):
        words = ["--time", "1h", "--seed", 1, "--json", "--filter", "OneBuyer", "--", GOOGLE]
        result = self.riffle("test", *words, expect=0).result
        self.assertTrue(result["dry"])
        self.assertGreater(result["runs"], 2000)

    def test_jobs_share_one_tests_runs_and_keep_going_counts_its_finding(self):
        result = self.google("--jobs", 3, "--keep-going", "--filter", "Oversells", runs=100).result
        (finding,) = result["findings"]
        self.assertEqual(result["runs"], 100)
        self.assertTrue(1 < finding["hits"] < 100, finding["hits"])

    def test_however_short_the_time_each_test_gets_a_run(self):
        run = self.google("--time", "1ms", "--filter", "Sound.*", expect=0)
        self.assertEqual([result["runs"] > 0 for result in run.results], [True, True])

    def test_a_failed_call_may_fail_a_test_but_not_crash_it(self):
        run = self.google("--faults", "open", "--filter", "Faults.*", "--filter", "NoThread")
        self.assertEqual(
            verdicts(run),
            {"Plain.NoThread": "skipped", "Faults.TrustsOpen": "crash", "Faults.ChecksOpen": "ok"},
        )
        self.assertGreater(result_of(run, "Faults.ChecksOpen")["faults"]["delivered"], 0)
        self.assert_replays(result_of(run, "Faults.TrustsOpen"))

    def test_a_busy_loop_is_made_to_yield_and_a_computation_is_not(self):
        run = self.google("--filter", "Busy.Sound", "--filter", "Busy.Racy")
        self.assertEqual(verdicts(run), {"Busy.Sound": "ok", "Busy.Racy": "assertion"})
        self.assert_replays(result_of(run, "Busy.Racy"))
        case = self.dir / result_of(run, "Busy.Racy")["findings"][0]["case"]
        self.assertIn("\ndraw scheduler.loop.main.x", case.read_text())
        self.google("--filter", "Busy.Computes", runs=1, expect=0)

    def test_a_test_that_lets_its_threads_work_for_an_hour_is_cut_short(self):
        result = self.google("--filter", "Busy.WorksForAnHour", runs=3, expect=0).result
        self.assertLess(result["steps"], 1_000_000)

    def test_a_terminal_shows_progress_and_ctrl_c_keeps_what_was_done(self):
        ours, theirs = pty.openpty()
        words = [RIFFLE, "test", "--json", "--time", "1h", "--filter", "Eight", "--", GOOGLE]
        with subprocess.Popen(
            words, cwd=self.dir, env={"TERM": "xterm"}, stdout=subprocess.PIPE, stderr=theirs
        ) as process:
            os.close(theirs)
            shown = b""
            while not re.search(rb"1 of 1 tests begun, 0 done, 0 failed; [1-9]\d* runs", shown):
                shown += os.read(ours, 4096)
            process.send_signal(signal.SIGINT)
            self.assertTrue(json.loads(process.stdout.read())["interrupted"])
        os.close(ours)
        self.assertEqual(process.returncode, 0)

    def test_ctrl_c_in_the_first_run_is_not_green(self):
        ours, theirs = pty.openpty()
        words = [RIFFLE, "test", "--json", "--filter", "NeverEnds", "--", GOOGLE]
        with subprocess.Popen(
            words, cwd=self.dir, env={"TERM": "xterm"}, stdout=subprocess.PIPE, stderr=theirs
        ) as process:
            os.close(theirs)
            shown = b""
            while shown.count(b"1 of 1 tests begun") < 4:
                shown += os.read(ours, 4096)
            process.send_signal(signal.SIGINT)
            self.assertEqual(json.loads(process.stdout.read())["unjudged"], "nothing ran")
        os.close(ours)
        self.assertEqual(process.returncode, 3)

    def test_the_suites_own_report_is_left_alone(self):
        report = self.dir / "report.xml"
        report.write_text("mine")
        words = ["--filter", "Broken.Always", "--", GOOGLE, "--gtest_output=xml:report.xml"]
        self.assertEqual(verdict(self.search(*words, expect=3).result), "native")
        self.riffle("test", "--list", "--", GOOGLE, env={"GTEST_OUTPUT": "xml:report.xml"})
        self.assertEqual(report.read_text(), "mine")

    def test_a_wrapper_needs_its_framework_named(self):
        words = ["--filter", "Oversells", "--", "sh", "-c", 'exec "$0" "$@"', GOOGLE]
        self.assertIn("--framework", self.search(*words, expect=2).stderr)
        self.assert_replays(self.search("--framework", "googletest", *words).result)

    def test_bad_usage_names_its_cause(self):
        (self.dir / "notes.txt").write_text("mine")
        for words, cause in [
            ([], "a build folder, or a suite"),
            ([GOOGLE], 'goes after "--"'),
            (["."], "no CTestTestfile.cmake"),
            (["--", "./missing"], "cannot run ./missing"),
            (["--shard", "0/2", "--", GOOGLE], "--shard takes I/N"),
            (["--framework", "jest", "--", GOOGLE], "--framework takes"),
            (["--junit", "notes.txt", "--", GOOGLE], "would write over notes.txt"),
        ]:
            self.assertIn(cause, self.riffle("test", *words, expect=2).stderr)
        run = self.riffle("test", "--framework", "googletest", "--", "false", expect=3)
        self.assertIn("did not list its googletest tests, and exited with status 1", run.stderr)


class OtherFrameworks(SuiteTest):
    def test_catch2(self):
        suite = fixture("suites/catch2")
        self.need(os.path.exists(suite), "Catch2")
        racy = "-oversells, [at] times"
        run = self.search("--", suite, "[racy],[sound],no*")
        self.assertEqual(
            verdicts(run),
            {"no thread": "skipped", 'sells one, [even] to "two"': "ok", racy: "assertion"},
        )
        (finding,) = result_of(run, racy)["findings"]
        self.assertEqual(finding["place"], line_with("catch2.cc", "(2, true)"))
        self.assertIn("with expansion: 2 == 1", finding["message"])
        self.assert_replays(result_of(run, racy))

    def test_criterion(self):
        suite = fixture("suites/criterion")
        self.need(os.path.exists(suite), "Criterion")
        run = self.search("--", suite)
        kinds = {"plain": "skipped", "sound": "ok", "racy": "assertion", "broken": "native"}
        found = verdicts(run)
        self.assertEqual(found.pop("some/buyers[0]"), "ok")
        self.assertEqual(found.pop("some/buyers[1]"), "assertion")
        self.assertEqual(found, {name: kinds[name.split("/")[0]] for name in found})
        self.assertEqual(len(found), 13)
        for name, words in [
            ("racy/oversells", line_with("criterion.c", "it sold two") + ": it sold two"),
            ("racy/new_style", "actual: 2; expected: 1"),
            ("racy/aborts", "did not get signal 6"),
            ("racy/exits", "did not exit with 1"),
            ("some/buyers[1]", "is false"),
        ]:
            self.assertIn(words, result_of(run, name)["findings"][0]["message"])
            self.assert_replays(result_of(run, name))

    def test_a_sanitizer_judges_whatever_options_the_test_sets(self):
        self.need(os.path.exists(fixture("suites/criterion")), "Criterion")
        self.need(shutil.which("gcc"), "gcc")
        flags = ["-g", "-fsanitize=address", "-lcriterion", "-o", "suite"]
        self.command("gcc", SOURCES / "sanitized.c", *flags, expect=0)
        options = "ASAN_OPTIONS=halt_on_error=0:exitcode=0"
        run = self.search("--no-shrink", "--", "env", options, "./suite", runs=10)
        self.assertEqual(verdicts(run), {"tickets/sound": "ok", "tickets/racy": "memory-error"})


class Pytest(SuiteTest):
    def setUp(self):
        super().setUp()
        self.pytest = shutil.which("pytest-3") or shutil.which("pytest")
        self.need(self.pytest, "pytest")
        shutil.copytree(SOURCES / "python", self.dir / "tests")

    def test_its_tests_share_one_start_up(self):
        os.mkfifo(self.dir / "starts")
        starts = os.open(self.dir / "starts", os.O_RDWR)
        self.addCleanup(os.close, starts)
        words = ["--", self.pytest, "-k", "not racy and not broken"]
        run = self.search(*words, runs=5, env={"STARTS": "starts"}, expect=0)
        self.assertEqual(list(verdicts(run).values()), ["skipped"] * 6 + ["ok"] * 3)
        self.assertEqual(os.read(starts, 100), b"xx", "one start to list, and one to search")

    def test_a_unittest_failure_names_the_tests_own_line(self):
        run = self.search("--no-shrink", "--filter=racy_as_unittest", "--", self.pytest)
        place = line_with("python/test_tickets.py", "self.assertEqual(")
        self.assertIn(f"{place}: AssertionError: 2 != 1", run.result["findings"][0]["message"])

    def test_failures_are_told_apart(self):
        (self.dir / "tests/test_unreadable.py").write_text("import no_such_module\n")
        racy = "tests/test_tickets.py::TestRacy::test_oversells"
        wanted = ["--filter=oversells", "--filter=broken", "--filter=unreadable"]
        run = self.search("--no-shrink", *wanted, "--", self.pytest)
        self.assertEqual(
            verdicts(run),
            {
                racy: "assertion",
                "tests/test_tickets.py::test_broken": "native",
                "tests/test_unreadable.py": "unjudged",
            },
        )
        place = line_with("python/test_tickets.py", "tickets_sold(2, True)")
        self.assertIn(f"{place}: assert 2 == 1", result_of(run, racy)["findings"][0]["message"])
        self.assert_replays(result_of(run, racy))


CTEST_FILE = """
function(plain name words)
  add_test(${{name}} {plain} ${{words}})
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "WITH")
  set_tests_properties(${{name}} PROPERTIES LABELS plain ${{arg_WITH}})
endfunction()
plain(sound "sound;0")
plain(racy "racy;0")
plain(broken "sound;1")
plain(will-fail "sound;1" WITH WILL_FAIL ON)
plain(may-pass "racy;255" WITH WILL_FAIL ON)
plain(homeless "sound;0" WITH WORKING_DIRECTORY "{home}/gone")
plain(disabled "sound;1" WITH DISABLED ON)
plain(skip-code "sound;77" WITH SKIP_RETURN_CODE 77)
plain(prints "sound;1;sold{{1}}" WITH PASS_REGULAR_EXPRESSION "sold{{1}}\n")
plain(misprints "racy;0;fine" WITH PASS_REGULAR_EXPRESSION fine)
plain(warns "racy;0;fine" WITH FAIL_REGULAR_EXPRESSION "never;oversold" RUN_SERIAL ON)
plain(at-home "racy;0" WITH WORKING_DIRECTORY "{home}" ENVIRONMENT "FOLDER={home};LIST=a b"
      ENVIRONMENT_MODIFICATION "LIST=path_list_append:c;GONE=unset:" FIXTURES_REQUIRED file)
add_test(set-up touch "{home}/fixture")
add_test(clean-up mv "{home}/fixture" "{home}/cleaned")
set_tests_properties(set-up PROPERTIES FIXTURES_SETUP file)
set_tests_properties(clean-up PROPERTIES FIXTURES_CLEANUP file)
add_test(unbuilt ./unbuilt)
add_test(wrapped cmake -E env A=1 cmake -E chdir / {plain} racy 0)
add_test(script sh -c "{plain} racy 0 || true")
add_test(threadless-script sh -c "/bin/true && /bin/true; exit")
add_test(whole {google} --gtest_filter=Racy.Oversells:Plain.NoThread)
add_test(one {google} --gtest_filter=Sound.OneBuyer)
"""


class CTest(SuiteTest):
    def test_each_test_is_run_and_judged_as_ctest_would(self):
        self.need(os.path.exists(GOOGLE), "GoogleTest")
        home = self.dir.resolve() / "it's home"
        home.mkdir()
        (self.dir / "build").mkdir()
        text = CTEST_FILE.format(plain=PLAIN, google=GOOGLE, home=home)
        (self.dir / "build/CTestTestfile.cmake").write_text(text)
        run = self.search("--jobs", 2, "build", env={"GONE": "1"})
        self.assertEqual(
            verdicts(run),
            {
                **dict.fromkeys(["sound", "will-fail", "prints", "one"], "ok"),
                **dict.fromkeys(["racy", "may-pass", "misprints", "warns"], "exit-status"),
                **dict.fromkeys(["disabled", "skip-code", "set-up", "clean-up"], "skipped"),
                "at-home": "exit-status",
                "wrapped": "exit-status",
                "broken": "native",
                "unbuilt": "unjudged",
                "script": "unjudged",
                "threadless-script": "skipped",
                "homeless": "unjudged",
                "whole/Racy.Oversells": "assertion",
                "whole/Plain.NoThread": "skipped",
            },
        )
        self.assertIn(f"no folder {home}/gone", result_of(run, "homeless")["unjudged"])
        self.assertIn("threads are in a child process", result_of(run, "script")["unjudged"])
        (home / "cleaned").rename(home / "fixture")
        self.assertIn("status 1", result_of(run, "at-home")["findings"][0]["message"])
        for result in run.results:
            if result["findings"]:
                self.assert_replays(result, env={"GONE": "1"})


class Discovery(RiffleTest):
    def build(self, *flags):
        env = {"CC": "gcc", "CMAKE_GENERATOR": "Ninja", "CMAKE_PREFIX_PATH": self.dir / "prefix"}
        flags = f"-DCMAKE_C_FLAGS=-I{PROJECT} {' '.join(flags)}"
        self.command("cmake", "-B", "build", flags, env=env, expect=0)
        self.command("cmake", "--build", "build", expect=0)

    def ctest(self):
        run = self.command("ctest", "--test-dir", "build")
        return dict(re.findall(r"Test +#\d+: riffle\.(\S+) \.*[ *]*(\w+)", run.stdout))

    def test_a_gcc_project_searches_each_test_and_replays_its_cases(self):
        self.need(os.path.exists(fixture("suites/criterion")), "Criterion")
        self.need(shutil.which("gcc"), "gcc")
        shutil.copytree(PROJECT, self.dir, dirs_exist_ok=True)
        install = ["--install", BUILD, "--component", "riffle", "--prefix", "prefix"]
        self.command("cmake", *install, expect=0)
        self.build()
        expected = {
            "tickets/no_thread": "Skipped",
            "tickets/sell[0]": "Passed",
            "tickets/sell[1]": "Failed",
        }
        self.assertEqual(self.ctest(), expected)

        (self.dir / "corpus/tickets").mkdir(parents=True)
        (case,) = self.dir.glob("build/riffle-out/tickets/*/assertion.case")
        shutil.copy(case, self.dir / "corpus/tickets/oversold.case")
        expected["replay.tickets/oversold.case"] = "Failed"
        self.assertEqual(self.ctest(), expected)

        self.build("-DIS_RACY=false")
        fixed = {name: each.replace("Failed", "Passed") for name, each in expected.items()}
        self.assertEqual(self.ctest(), fixed)

        (self.dir / "build/tickets").unlink()
        self.assertEqual(self.ctest()["tickets_NOT_LISTED"], "Failed")
