"""The commands' options, messages and files, and the targets as plain libFuzzer binaries."""

import json
import os
import pty
import signal
import subprocess
from pathlib import Path

from support import BUILD, RIFFLE, ROOT, RiffleTest, fixture, listed, lost_error_case

BUG = "merge-lost-error"
QUICK = ["--sanitizer", "none", "--seed", 1, "--no-shrink"]


def binary(target, sanitizer):
    return BUILD / "targets" / target / f"{target}-{sanitizer}"


def without_times(result):
    findings = [{**f, "first_seconds": 0} for f in result["findings"]]
    return {**result, "seconds": 0, "findings": findings}


class UsageTest(RiffleTest):
    def test_every_command_has_help(self):
        usage = self.riffle("--help", expect=0).stdout
        commands = [line.split()[0] for line in usage.splitlines() if line.startswith("  ")]
        self.assertLessEqual({"list", "fuzz", "stress", "replay"}, set(commands))
        for command in commands:
            self.assertIn(f"riffle {command}", self.riffle(command, "--help", expect=0).stdout)

    def test_bad_usage_exits_2_and_names_the_cause(self):
        (self.dir / "file").write_text("")
        (self.dir / "mine").symlink_to(fixture("faulty"))
        for words, cause in (
            (["fuz"], '"fuz"'),
            (["fuzz", "no-such-target"], '"no-such-target"'),
            (["fuzz", "mine"], "./mine"),
            (["fuzz", "--time", "soon"], '"soon"'),
            (["fuzz", "--runs", "-1"], '"-1"'),
            (["fuzz", "--runs"], '"--runs"'),
            (["fuzz", "--run", "5"], '"--run"'),
            (["fuzz", "--jobs", "0"], "--jobs"),
            (["fuzz", "--sanitizer", "memory"], '"memory"'),
            (["fuzz", "--only", "eror-lost"], '"eror-lost"'),
            (["fuzz", "--only", "error-lost/typo"], '"error-lost/typo"'),
            (["fuzz", "--only", "leak", "--ignore", "leak"], "both"),
            (["fuzz", "--only", "data-race", "--sanitizer", "address"], "thread sanitizer"),
            (["fuzz", "--out", "file"], '"file"'),
            (["explore", BUG, "--out", "file/out"], "cannot write to the folder"),
            (["stress", "--threads", "0"], "--threads"),
            (["replay", "absent.case"], "No such file"),
            (["replay", "file"], "empty"),
        ):
            with self.subTest(words):
                self.assertIn(cause, self.riffle(*words, expect=2).stderr)

    def test_an_empty_folder_is_not_a_pass(self):
        (self.dir / "nothing").mkdir()
        self.assertIn("empty", self.riffle("replay", "nothing", expect=3).stderr)

    def test_list_puts_the_name_first(self):
        names = [line.split()[0] for line in self.riffle("list", expect=0).stdout.splitlines()]
        self.assertLessEqual({"future", "pool", "merge", "chunk-state", "download"}, set(names))
        bugs = [line.split()[0] for line in self.riffle("list", "--bugs").stdout.splitlines()]
        self.assertEqual(sorted(bugs), sorted(p.stem for p in (ROOT / "fuzz/bugs").glob("*.patch")))

    def test_summaries_are_phrases_in_lower_case(self):
        for target in listed():
            self.assertRegex(target["summary"], r"^([a-z]|Apache ).*[^.]$")

    def test_replay_says_what_its_filter_passed_over(self):
        run = self.riffle("replay", lost_error_case(), "--only", "deadlock", "--json", expect=0)
        self.assertIn("passed exactly; passed over 1 of other rules", run.stderr)
        self.assertEqual(run.result["passed_over"], 1)


class SearchTest(RiffleTest):
    def test_a_parser_has_no_count_of_interleavings(self):
        run = self.riffle("fuzz", "case", "--runs", 50, "--fresh", "--json", *QUICK, expect=0)
        self.assertNotIn("interleavings", run.result)
        self.assertRegex(run.stderr, r"\ncase +50 +- ")
        self.riffle("report", "out", expect=0)
        self.assertRegex((self.dir / "out/report/summary.md").read_text(), r"\| case .*\| - \|")

    def test_a_slash_after_out_is_not_doubled(self):
        run = self.riffle("fuzz", BUG, "--fresh", "--out", "here/", "--json", *QUICK, expect=1)
        self.assertEqual(run.result["findings"][0]["case"], f"here/{BUG}/error-lost.case")

    def test_it_searches_and_records_with_standard_descriptors_closed(self):
        for closing in ("<&-", ">&-", "2>&-", "<&- >&- 2>&-"):
            words = [RIFFLE, "fuzz", BUG, "--fresh", *QUICK]
            self.command("sh", "-c", f'"$@" {closing}', "sh", *words, expect=1)
        lines = (self.dir / "out/results.jsonl").read_text().splitlines()
        self.assertEqual([json.loads(line)["record"] for line in lines].count("end"), 4)

    def test_with_no_target_it_takes_all_but_those_that_must_be_named(self):
        run = self.riffle("fuzz", "--runs", 1, "--fresh", "--json", *QUICK, expect=0)
        wanted = [t["target"] for t in listed() if t["fuzz"] and not t["named_only"]]
        self.assertEqual([result["target"] for result in run.results], wanted)

    def test_a_seed_repeats_a_search(self):
        words = ["fuzz", BUG, "--fresh", "--keep-going", "--runs", 3000, "--json", *QUICK]
        first, second = (without_times(self.riffle(*words, expect=1).result) for _ in range(2))
        self.assertEqual(first, second)

    def test_jobs_share_the_runs(self):
        run = self.riffle("fuzz", "merge", "--runs", 1001, "--jobs", 3, "--json", expect=0)
        self.assertEqual(run.result["runs"], 1001)

    def test_threads_sets_the_pool_size(self):
        words = ["stress", BUG, "--threads", 5, "--runs", 2000000, "--json", *QUICK]
        cases = self.riffle(*words, expect=1).result["findings"]
        self.assertIn("draw threads 4\n", (self.dir / cases[0]["case"]).read_text())

    def test_fuzzing_writes_new_inputs_to_out_and_never_to_the_corpus(self):
        (self.dir / "seeds/merge").mkdir(parents=True)
        (self.dir / "seeds/merge/one").write_bytes(b"\0" * 30)
        self.riffle("fuzz", "merge", "--runs", 500, "--corpus", "seeds", *QUICK, expect=0)
        self.assertEqual(os.listdir(self.dir / "seeds/merge"), ["one"])
        self.assertGreater(len(os.listdir(self.dir / "out/merge/corpus")), 1)
        self.riffle("replay", "out", "--sanitizer", "none", expect=0)

    def test_a_new_case_never_overwrites_an_old_one(self):
        folder = self.dir / "out" / BUG
        folder.mkdir(parents=True)
        (folder / "error-lost.case").write_text("precious")
        run = self.riffle("fuzz", BUG, "--fresh", "--json", *QUICK, expect=1)
        self.assertEqual((folder / "error-lost.case").read_text(), "precious")
        self.riffle("replay", run.result["findings"][0]["case"], expect=1)

    def test_ctrl_c_keeps_what_was_found(self):
        words = [RIFFLE, "fuzz", BUG, "--keep-going", "--time", "1h", *map(str, QUICK)]
        with subprocess.Popen(words, cwd=self.dir, stdout=subprocess.PIPE, text=True) as riffle:
            replay = next(line for line in riffle.stdout if "replay: " in line)
            riffle.send_signal(signal.SIGINT)
            self.assertIn("interrupted", riffle.stdout.read())
            self.assertEqual(riffle.wait(), 1)
        self.command("sh", "-c", replay.split("replay: ")[1], expect=1)

    def test_a_search_cut_off_by_sigterm_is_not_green(self):
        words = [RIFFLE, "fuzz", "merge", "--time", "1h"]
        with subprocess.Popen(words, cwd=self.dir, stdout=subprocess.PIPE) as riffle:
            riffle.stdout.readline()
            riffle.terminate()
            self.assertEqual(riffle.wait(), 3)

    def test_two_signals_at_once_count_as_one(self):
        """`timeout` sends two. Stopped, riffle takes the second just as it has taken the first."""
        words = [RIFFLE, "fuzz", "merge", "pool", "--time", "1h"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(words, cwd=self.dir, **pipes) as riffle:
            riffle.stdout.readline()
            riffle.send_signal(signal.SIGSTOP)
            os.waitpid(riffle.pid, os.WUNTRACED)
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGCONT):
                riffle.send_signal(number)
            text = riffle.stdout.read()
        self.assertRegex(text, r"\npool .* not judged; interrupted")
        self.assertNotIn("could not judge pool", text)

    def test_a_terminal_gets_a_progress_line(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        words = [RIFFLE, "fuzz", "merge", "--time", "1h", "--sanitizer", "none"]
        with subprocess.Popen(
            words, cwd=self.dir, stdout=theirs, stderr=theirs, env={"TERM": "xterm"}
        ) as riffle:
            os.close(theirs)
            seen = b""
            while b" runs, " not in seen:
                seen += os.read(ours, 4096)
            riffle.send_signal(signal.SIGINT)
        self.assertIn(b"\rmerge (none): ", seen)


class LibFuzzerTest(RiffleTest):
    def test_each_build_takes_libfuzzers_own_flags(self):
        for sanitizer in ("address", "thread", "none"):
            run = self.command(binary("merge", sanitizer), "-runs=300", "-seed=1", expect=0)
            self.assertIn("Done 300 runs", run.stderr)

    def test_a_damaged_case_is_refused_by_name_and_noted_in_a_corpus(self):
        (self.dir / "inputs").mkdir()
        cut = self.dir / "inputs/cut.case"
        for text, cause in ("", "line 1"), (lost_error_case().read_text()[:-4], "cut off"):
            cut.write_text(text)
            self.assertIn(cause, self.command(binary(BUG, "none"), cut, expect=2).stderr)
        run = self.command(binary("merge", "none"), "inputs", "-runs=100", expect=0)
        self.assertEqual(run.stderr.count("a damaged case runs as raw bytes"), 1)

    def test_a_parser_runs_the_input_of_a_named_case(self):
        for name in ("a.case", "bytes"):
            (self.dir / name).write_text("riffle-case 1\ntarget faulty\ninput 21\nend\n")
        parser, env = f"{fixture('faulty')}/faulty-none", {"FAULT": "misreads"}
        self.assertIn("riffle: assertion", self.command(parser, "a.case", env=env).stderr)
        self.command(parser, "bytes", env=env, expect=0)

    def test_its_timer_signal_does_not_disturb_a_run(self):
        self.command(binary("download", "none"), "-timeout=2", "-max_total_time=2", expect=0)

    def test_an_artifact_of_one_build_replays_on_another(self):
        for seed in range(1, 7):
            self.command(binary(BUG, "none"), "-runs=20000", f"-seed={seed}")
        run = self.riffle("replay", ".", "--target", BUG, "--no-shrink", "--json", expect=1)
        self.assertEqual(run.rules, ["error-lost"] * 6)

    def test_its_artifact_replays_alone_and_through_riffle(self):
        fuzzer = binary(BUG, "address")
        self.assertIn("error-lost", self.command(fuzzer, "-runs=20000", "-seed=1").stderr)
        (artifact,) = self.dir.glob("crash-*")
        self.assertIn("error-lost", self.command(fuzzer, artifact).stderr)
        self.assertIn("--target", self.riffle("replay", artifact, expect=2).stderr)
        run = self.riffle("replay", artifact, "--target", BUG, "--json", expect=1)
        self.assertEqual(run.rules, ["error-lost"])
        self.riffle("replay", artifact, "--target", "merge", expect=0)
        case = Path(run.result["findings"][0]["case"])
        self.assertIn("error-lost", self.command(fuzzer, case).stderr)
