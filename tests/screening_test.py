"""The quick race check, which stands in for TSan in most runs of `riffle fuzz`."""

from support import RiffleTest, fixture

FIRST_RUNS = 4096


class GeneratedTest(RiffleTest):
    def compare(self, kind, count):
        return self.command(fixture("programs/generated"), kind, count, expect=0).result

    def test_it_suspects_every_run_in_which_tsan_sees_a_race(self):
        seen = self.compare("wild", 8000)
        self.assertEqual(seen["tsan"], 0, seen)
        self.assertGreater(min(seen["both"], seen["neither"]), 2000, seen)
        # TSan keeps four accesses to a word, and so misses a few races.
        self.assertLess(seen["quick"], seen["both"] / 10, seen)

    def test_neither_sees_a_race_in_a_correct_program_even_with_fences(self):
        self.assertEqual(self.compare("disciplined", 3000)["neither"], 3000)


class SearchTest(RiffleTest):
    def fuzz(self, late, runs, expect, target="late", **env):
        (self.dir / "begun").unlink(missing_ok=True)
        words = ["fuzz", fixture(target), "--runs", runs, "--seed", 1, "--fresh", "--json"]
        return self.riffle(*words, env={"LATE": late, **env}, expect=expect)

    def test_tsan_keeps_the_first_runs_and_a_share_of_the_rest(self):
        self.assertNotIn("screened", self.fuzz("never", FIRST_RUNS - 1, 0).result)
        screened = self.fuzz("never", FIRST_RUNS + 16384, 0).result["screened"]
        self.assertAlmostEqual(screened, 15360, delta=2)

    def test_a_late_race_is_a_race_whatever_it_leads_to(self):
        for late in "race", "crash", "deadlock":
            with self.subTest(late):
                run = self.fuzz(late, 6000, 1)
                self.assertEqual(run.rules, ["data-race"])
                self.assertGreater(run.result["screened"], 0)
                self.assertIn("write_number", run.stderr)

    def test_a_race_in_a_lazy_set_up_that_is_met_late_is_found(self):
        run = self.fuzz("lazy", 400000, 1)
        self.assertEqual(run.rules, ["data-race"])
        self.assertGreater(run.result["screened"], 0)

    def test_a_suppressed_race_is_no_finding(self):
        (self.dir / "known").write_text("race:write_number\n")
        run = self.fuzz("race", 6000, 0, TSAN_OPTIONS="suppressions=known")
        self.assertLess(run.result["screened"], 5000 - FIRST_RUNS)

    def test_tsan_keeps_every_run_if_the_check_would_not_hear_of_all(self):
        for late, target in ("outsider", "late"), ("race", "late-in-library"):
            with self.subTest(target):
                run = self.fuzz(late, 6000, 1, target)
                self.assertEqual(run.rules, ["data-race"])
                self.assertNotIn("screened", run.result)
