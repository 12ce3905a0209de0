"""Cases as people keep them, and as they age."""

import gzip
import io
import re
import shutil
import tarfile
import zipfile

from support import BUILD, ROOT, RiffleTest, fixture, lost_error_case

LOST_ERROR = lost_error_case()


class CaseTest(RiffleTest):
    def setUp(self):
        super().setUp()
        self.text = LOST_ERROR.read_text()

    def write(self, content, name="some.case"):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def edit(self, key, value):
        self.text = re.sub(rf"(?m)^{key} .*", f"{key} {value}", self.text, count=1)

    def replay(self, *words, **options):
        return self.riffle("replay", *words, "--no-shrink", "--json", **options).result


class ReadingTest(CaseTest):
    def test_version_1_opens_for_ever(self):
        words = [ROOT / "tests/cases/version-1.case", "--target", fixture("faulty")]
        result = self.replay(*words, env={"FAULT": "deadlock"}, expect=1)
        self.assertEqual(result["verdict"], "reproduced")
        self.assertNotIn("diverged_at", result)

    def test_version_2_opens_for_ever(self):
        words = [ROOT / "tests/cases/version-2.case", "--target", fixture("faulty")]
        result = self.replay(*words, "--runs", 0, env={"FAULT": "deadlock"}, expect=1)
        self.assertEqual(result["verdict"], "reproduced")

    def test_it_reads_the_same_however_it_was_kept(self):
        text = self.text
        expected = self.replay(self.write(text), expect=1)["findings"][0]["hash"]
        for form, content in {
            "Windows": "\ufeff" + text.replace("\n", "\r\n"),
            "UTF-16": text.encode("utf-16"),
            "fenced": f"It fails:\n\n```text\n{text}```\n\nAny ideas?",
            "quoted": "".join(f">     {line}\n>\n" for line in text.splitlines()),
            "comments": "# from the nightly job\n" + text.replace("\nend", "  # why?\nend"),
            "capitals": text.upper(),
            "no final newline": text.rstrip(),
        }.items():
            with self.subTest(form):
                result = self.replay(self.write(content, "pasted"), expect=1)
                self.assertEqual(result["findings"][0]["hash"], expected)
                self.assertNotIn("diverged_at", result)

    def test_a_case_that_cannot_be_used_gets_the_cause(self):
        for content, cause in (
            ("", "the case is empty"),
            ("riffle-c", "cut off"),
            (self.text[: len(self.text) // 2], "cut off"),
            (self.text.replace("riffle-case 2", "riffle-case 3"), "version 3 is newer"),
            (re.sub("target .*", "target nonesuch", self.text), 'unknown target "nonesuch"'),
            (self.text.replace("\nend", "\ndraw sources 2\nend"), r"line \d+: a second draw"),
            (self.text + "#" * (64 << 20), "at most 64 MiB"),
        ):
            with self.subTest(cause):
                self.assertRegex(self.riffle("replay", self.write(content), expect=2).stderr, cause)

    def test_nothing_but_fuzzer_bytes_is_taken_for_them(self):
        packed, tarred = io.BytesIO(), io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr("a.case", self.text)
        with tarfile.open(fileobj=tarred, mode="w") as archive:
            archive.add(LOST_ERROR, "a.case")
        for content, cause in (
            (packed.getvalue(), "archive"),
            (tarred.getvalue(), "archive"),
            (gzip.compress(self.text.encode()), "archive"),
            (self.text.split("\n", 1)[1], "lost its beginning"),
            (self.text.replace("draw", "d\0aw", 1), "zero byte"),
            ("FAIL merge: error-lost (run 13)\n  Source 0 failed.\n", "report"),
            ('{"target":"merge","runs":13,"findings":[]}', "report"),
        ):
            with self.subTest(cause):
                words = ["replay", self.write(content, "download"), "--target", "merge"]
                self.assertIn(cause, self.riffle(*words, expect=2).stderr)
        self.replay(self.write(bytes(range(200)), "download"), "--target", "merge", expect=0)

    def test_what_libfuzzer_makes_of_a_case_is_still_an_input(self):
        self.write(self.text.replace("draw", "dr@w"), "out/merge/corpus/" + "a" * 40)
        self.write(re.sub("target .*", "target mergf", self.text), "out/merge/corpus/" + "b" * 40)
        self.assertIn("2 passed", self.riffle("replay", "out", expect=0).stdout)

    def test_a_file_dropped_into_a_targets_folder_is_a_regression_for_it(self):
        self.write(self.text, "corpus/merge/attached.case.txt")
        self.assertEqual(self.replay("corpus", expect=0)["target"], "merge")


class AgeingTest(CaseTest):
    def test_after_an_unrelated_edit_it_diverges_and_still_exposes_the_bug(self):
        run = self.riffle("replay", LOST_ERROR, "--target", fixture("edited-merge"), expect=1)
        self.assertRegex(
            run.stdout, r"error-lost \(diverged at step \d+, reproduced at its anchors"
        )
        self.assertRegex(run.stdout, r"unlock \w +merge.c:\d+")

    def test_shrink_then_writes_a_case_that_fits(self):
        edited = ["--target", fixture("edited-merge")]
        self.riffle("shrink", self.write(self.text), *edited, expect=1)
        self.assertNotIn("diverged_at", self.replay("some.min.case", *edited, expect=1))

    def test_after_the_fix_it_searches_a_fixed_number_of_schedules(self):
        once, again = (
            self.riffle("replay", LOST_ERROR, "--target", "merge", expect=0) for _ in "12"
        )
        self.assertRegex(once.stdout, r"diverged at step \d+ and not reproduced in \d{5} schedules")
        self.assertEqual(once.stdout, again.stdout)
        result = self.replay(LOST_ERROR, "--target", "merge", "--runs", 150, expect=0)
        self.assertEqual((result["verdict"], result["searched"]), ("diverged", 150))

    def test_a_fix_that_moves_no_step_passes_exactly(self):
        words = ["fuzz", fixture("faulty"), "--fresh", "--runs", 2000, "--seed", 1, "--json"]
        found = self.riffle(*words, "--sanitizer", "address", env={"FAULT": "crash"}, expect=1)
        replay = ["replay", found.result["findings"][0]["case"], "--target", fixture("faulty")]
        fixed = {"env": {"FAULT": "race"}}
        self.assertIn("this very build", self.riffle(*replay, **fixed, expect=3).stderr)
        run = self.riffle(*replay, "--sanitizer", "none", **fixed, expect=0)
        self.assertIn("passed exactly", run.stdout)

    def test_a_case_whose_scenario_cannot_be_run_is_not_a_pass(self):
        for line, cause in (("sorces 1", "sorces was not drawn"), ("threads 99", "at most 63")):
            name = self.write(f"riffle-case 2\ntarget merge\ndraw {line}\nend\n")
            result = self.replay(name, expect=3)
            self.assertEqual(result["verdict"], "unjudged")
            self.assertIn(cause, result["unjudged"])

    def test_it_names_every_mismatch(self):
        self.edit("commit", "0ld")
        self.edit("sanitizer", "thread\nsubject version 0.1\ndraw sorces 1\ndraw threads 99")
        words = [self.write(self.text), "--sanitizer", "none"]
        shown = self.riffle("replay", *words, "--runs", 1, "--no-shrink").stdout
        for phrase in (
            "commit was 0ld",
            "sanitizer was thread and is now none",
            "subject was version 0.1",
            "sorces was not drawn",
            "threads is at most 63, not 99",
        ):
            self.assertIn(phrase, " ".join(shown.split()))


class WalkthroughTest(RiffleTest):
    def test_the_manuals_walk_ends_in_a_committed_regression(self):
        """Runs each `sh` block of the walk. A comment `# exit N` gives a command's status."""
        self.need(shutil.which("git") and shutil.which("gdb"), "git or gdb")
        walk = (ROOT / "docs/failures.md").read_text().split("## From a red night")[1]
        commands = "".join(re.findall(r"```sh\n(.*?) *```", walk, re.S)).splitlines()
        self.assertGreater(len(commands), 6)
        (self.dir / "build").symlink_to(BUILD)
        (self.dir / "corpus/merge").mkdir(parents=True)
        env = {"GIT_CONFIG_GLOBAL": "/dev/null", "EMAIL": "test@localhost"}
        env |= {"GIT_AUTHOR_NAME": "test", "GIT_COMMITTER_NAME": "test"}
        self.command("git", "init", env=env, expect=0)
        for command in commands:
            status = int((re.findall(r"# exit (\d)", command) or [0])[0])
            self.command("sh", "-c", command, env=env, input="", expect=status)
        committed = self.command("git", "ls-tree", "-r", "--name-only", "HEAD", expect=0).stdout
        self.assertEqual(committed, "corpus/merge/error-after-broken.case\n")
