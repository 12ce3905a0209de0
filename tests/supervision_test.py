"""What surrounds a run: inherited sanitizer options, its processes, and the files it is given."""

import os
import random
import select
import signal
import subprocess
from pathlib import Path

from support import RIFFLE, ROOT, RiffleTest, fixture

SILENCERS = (
    "exitcode=0:halt_on_error=0:abort_on_error=1:log_path=/dev/null:print_summary=0:detect_leaks=0:"
    "report_bugs=0:poison_heap=0:malloc_context_size=0"
)
SILENCED = {f"{name}SAN_OPTIONS": SILENCERS for name in ("A", "L", "T", "UB", "M")}


class SanitizerOptionsTest(RiffleTest):
    def build(self, *flags):
        self.riffle("cc", ROOT / "tests/supervised/reports.c", "-o", "p", *flags, expect=0)

    def search(self, error, **options):
        words = ["run", "--runs", 2, "--seed", 1, "--no-shrink", "--json", "--", "./p", error]
        return self.riffle(*words, stdin=subprocess.DEVNULL, **options)

    def fuzz(self, fault, sanitizer, runs=2000, **options):
        words = ["--sanitizer", sanitizer, "--runs", runs, "--seed", 1, "--no-shrink", "--json"]
        options["env"] = {"FAULT": fault, **options["env"]}
        return self.riffle("fuzz", fixture("faulty"), *words, **options)

    def test_inherited_options_hide_no_report_of_a_program(self):
        for sanitizer, rules in (
            ("thread", ["data-race"]),
            ("address,undefined", ["memory-error", "leak", "undefined-behavior"]),
        ):
            self.build(f"-fsanitize={sanitizer}", "-fsanitize-recover=all")
            self.search("nothing", env=SILENCED, expect=0)
            for rule in rules:
                self.assertEqual(self.search(rule, env=SILENCED, expect=1).rules, [rule])

    def test_inherited_options_hide_no_report_of_a_target(self):
        for fault, sanitizer, rule in (
            ("race", "thread", "data-race"),
            ("use-after-free", "address", "memory-error"),
            ("leak", "address", "leak"),
        ):
            self.assertEqual(self.fuzz(fault, sanitizer, env=SILENCED, expect=1).rules, [rule])

    def test_options_that_are_compiled_in_hide_no_report(self):
        self.build("-fsanitize=thread", f'-DOPTIONS="{SILENCERS}"')
        self.assertEqual(self.search("data-race", expect=1).rules, ["data-race"])

    def test_suppressions_apply(self):
        (self.dir / "races").write_text("race:write_number\nrace:^race$\n")
        (self.dir / "leaks").write_text("leak:lose_blocks\n")
        env = {"TSAN_OPTIONS": "suppressions=races", "LSAN_OPTIONS": "suppressions=leaks"}
        self.build("-fsanitize=address")
        self.search("leak", env=env, expect=0)
        self.build("-fsanitize=thread")
        self.search("data-race", env=env, expect=0)
        self.fuzz("race", "thread", runs=200, env=env, expect=0)
        self.build("-fsanitize=thread", '-DSUPPRESSIONS="race:write_number"')
        self.search("data-race", expect=0)


class ProcessesTest(RiffleTest):
    SEARCHES = (
        ["run", "--runs", "1", "--", fixture("programs/family")],
        ["fuzz", "--runs", "1", "--sanitizer", "none", fixture("family")],
    )

    def start(self, words, **env):
        """Gives riffle, and a FIFO that ends when the last of the family has."""
        (self.dir / "alive").unlink(missing_ok=True)
        os.mkfifo(self.dir / "alive")
        alive = os.open(self.dir / "alive", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, alive)
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        env = {**os.environ, **env}
        return subprocess.Popen([RIFFLE, *words], cwd=self.dir, env=env, **quiet), alive

    def read(self, alive):
        self.assertTrue(select.select([alive], [], [], 30)[0], "a process lives on")
        return os.read(alive, 1)

    def test_none_outlives_a_killed_riffle(self):
        for words in self.SEARCHES:
            for ending in (signal.SIGKILL, signal.SIGTERM):
                riffle, alive = self.start(words)
                with riffle:
                    self.assertEqual([self.read(alive) for _ in range(3)], [b"x"] * 3)
                    riffle.send_signal(ending)
                self.assertEqual(self.read(alive), b"")

    def test_none_outlives_a_search_that_ends(self):
        for words in self.SEARCHES:
            riffle, alive = self.start(words, LEAVE="1")
            self.assertEqual(riffle.wait(), 0)
            while self.read(alive):
                continue


class FilesTest(RiffleTest):
    def test_saved_standard_input_is_for_its_owner_alone(self):
        for _ in range(2):
            words = ["run", "--no-shrink", "--", "false"]
            self.riffle(*words, input="secret", umask=0, expect=1)
            (saved,) = self.dir.glob("out/false/stdin*")
            self.assertEqual((saved.read_text(), saved.stat().st_mode & 0o777), ("secret", 0o600))
            saved.chmod(0o644)

    def test_a_target_txt_reads_the_same_after_any_editor(self):
        lines = (Path(fixture("faulty")) / "target.txt").read_text().splitlines()
        described = self.dir / "targets/faulty/target.txt"
        described.parent.mkdir(parents=True)

        def listing(text):
            described.write_bytes(text.encode())
            return self.riffle("list", "--json", env={"RIFFLE_TARGETS": "targets"}).results

        clean = listing("\n".join(lines))
        self.assertIn("faulty", [entry["target"] for entry in clean])
        dice = random.Random(1)
        for _ in range(20):
            text = dice.choice(["", "\ufeff"])
            for line in lines:
                text += line.replace(" ", dice.choice([" ", "\t", "  "]), 1)
                text += dice.choice(["\r\n", "\n", "\r", " \r\n", "\n\n "])
            self.assertEqual(listing(text), clean, repr(text))
