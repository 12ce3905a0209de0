"""Every run of a whole program starts from the same files, and leaves the real ones alone."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from program_test import PROGRAMS, ProgramTest
from support import BUILD, RIFFLE, ROOT

FILES = PROGRAMS / "files"
SOURCE = ROOT / "tests" / "files" / "files.c"
XZ = ("xz", "-T2", "-0", "--block-size=32k", "input")
NOBODY = 65534


class FilesTest(ProgramTest):
    """Commands run in `work`, which no test may change, with `temporary` as TMPDIR."""

    def setUp(self):
        super().setUp()
        self.dir = self.dir.resolve()
        self.work, self.temporary = self.dir / "work", self.dir / "tmp"
        self.work.mkdir()
        self.temporary.mkdir()
        (self.work / "input").write_text("".join(f"{each}\n" for each in range(20000)))
        (self.work / "other").write_text("old")
        self.before = self.snapshot()

    def tearDown(self):
        self.assertEqual(self.snapshot(), self.before)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def snapshot(self):
        return {
            path: (path.lstat().st_ctime_ns, path.is_file() and path.read_bytes())
            for path in [self.work, *self.work.rglob("*")]
        }

    def command(self, *words, env=None, **options):
        env = {"TMPDIR": str(self.temporary), **(env or {})}
        return super().command(*words, env=env, **{"cwd": self.work, **options})

    def search(self, *words, flags=(), **options):
        return super().search(*words, flags=("--out", self.dir / "out", *flags), **options)

    def shell_passes(self, script, **options):
        return self.passes(FILES, "shell", f"set -e; {script}", **{"runs": 4, **options})

    def shell_fails(self, script, **options):
        run = self.finds("exit-status", FILES, "shell", f"{script}; false", **options)
        return run, run.result["findings"][0]


class IsolationTest(FilesTest):
    def test_compressors_find_their_input_and_no_old_output_in_every_run(self):
        for words in [
            ("pigz", "-k", "-p2", "-b32", "input"),
            ("zstd", "-T2", "input", "-o", "packed"),
            XZ,
        ]:
            with self.subTest(words[0]):
                self.need(shutil.which(words[0]), words[0])
                self.passes(*words, runs=30, flags=("--jobs", 2))

    def test_children_see_the_runs_changes_and_no_others(self):
        self.shell_passes(
            f'test "$(cat other)" = old; echo new > {self.work}/other; test "$(cat other)" = new;'
            "mkdir -p a/b; mv input a/b; cd a/b; test -s input; test ! -e ../../input;"
            f'test "$(/bin/pwd)" = {self.work}/a/b; test "$(ls ../..)" = "$(printf "a\\nother")";'
            "mkdir /dev/shm/riffle-test; echo seen > /dev/stdout",
            runs=20,
            flags=("--jobs", 2),
        )
        self.assertFalse(Path("/dev/shm/riffle-test").exists())

    def test_git_and_tar_work_on_the_view(self):
        self.need(shutil.which("git"), "git")
        self.shell_passes(
            "mkdir first; cd first; git init -q; cp ../input .; ln -s input link; git add .;"
            "git -c user.name=riffle -c user.email= commit -qm one; git gc -q; cd ..;"
            "git clone -q first second; mkdir third; tar c second | tar x -C third;"
            "cmp third/second/link input; rm -rf first second third",
            runs=2,
            env={"HOME": str(self.work)},
        )

    def test_no_workers_scratch_folder_is_listed(self):
        self.shell_passes('test -z "$(ls "$TMPDIR")"', flags=("--jobs", 2))

    def test_explore_starts_each_run_afresh_too(self):
        words = ["--out", self.dir / "out", "--json", "--", FILES, "shell", "rm other"]
        self.assertGreater(self.riffle("explore", *words, input="", expect=0).result["runs"], 1)

    def test_inodes_are_the_same_in_every_search(self):
        runs = [self.finds("exit-status", FILES, "inodes", "other") for _ in range(2)]
        first, second = ([x for x in run.text.splitlines() if "  made " in x] for run in runs)
        self.assertEqual(len(first), 1)
        self.assertEqual(first, second)

    def test_a_wait_on_its_own_named_socket_is_a_deadlock(self):
        run = self.search(FILES, "wait-for-self", "socket")
        self.need("pidfd_getfd" not in run.stderr, "pidfd_getfd")
        self.assertEqual(run.rules, ["deadlock"], run.text)

    def test_it_needs_no_root_and_keeps_to_permissions(self):
        riffle, options = RIFFLE, {}
        (self.work / "other").chmod(0o444)
        program = shutil.copy(FILES, self.dir)
        if os.geteuid() == 0:
            for part in ("bin/riffle", "lib/riffle/libriffle-run.so"):
                (self.dir / part).parent.mkdir(parents=True)
                shutil.copy(BUILD / part, self.dir / part)
            for path in [self.dir, *self.dir.rglob("*")]:
                os.chown(path, NOBODY, NOBODY)
            riffle = self.dir / "bin/riffle"
            options = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        self.before = self.snapshot()
        script = (
            "rm input && ! (echo > other) && ! mkdir /riffle && chmod u+w other && echo > other"
        )
        words = ["run", "--runs", 4, "--out", self.dir / "out", "--", program, "shell", script]
        self.command(riffle, *words, input="", expect=0, **options)


class KeptFilesTest(FilesTest):
    def kept(self, finding, name):
        return Path(finding["files"] + str(self.work / name))

    def test_a_failing_runs_files_lie_beside_its_case(self):
        run, finding = self.shell_fails("mkdir d; echo new > d/f; ln -s f d/l; rm other; :>t; rm t")
        self.assertEqual(finding["files"], finding["case"].removesuffix("case") + "files")
        self.assertEqual(
            [(each["path"], each["change"], each["kept"]) for each in finding["changes"]],
            [
                (f"{self.work}/d", "folder", True),
                (f"{self.work}/d/f", "file", True),
                (f"{self.work}/d/l", "symlink", True),
                (f"{self.work}/other", "removed", False),
            ],
        )
        self.assertEqual(self.kept(finding, "d/l").read_text(), "new\n")
        self.assertEqual(Path(finding["files"]).stat().st_mode & 0o777, 0o700)
        self.assertIn(f"files:  {finding['files']}\n", run.stderr)
        self.assertIn(f"removed {self.work}/other\n", self.replay(run).text)

    def test_replaying_the_folder_takes_no_kept_file_for_a_case(self):
        script = "echo > made.case; false"
        self.finds("exit-status", FILES, "shell", script)
        words = [self.dir / "out", "--", FILES, "shell", script]
        self.assertIn(
            "0 passed, 1 failed\n", self.riffle("replay", *words, input="", expect=1).text
        )

    def test_files_that_were_kept_before_are_not_written_over(self):
        _, first = self.shell_fails("echo one > f")
        for case in (self.dir / "out").rglob("*.case"):
            case.unlink()
        _, second = self.shell_fails("echo two > f")
        self.assertEqual(second["case"], first["case"])
        self.assertEqual(
            [self.kept(x, "f").read_text() for x in (first, second)], ["one\n", "two\n"]
        )

    def test_what_is_over_the_limit_is_named_and_not_kept(self):
        run, finding = self.shell_fails("truncate -s 65M large; echo > small")
        self.assertEqual([each["kept"] for each in finding["changes"]], [False, True])
        self.assertIn("1 not kept: riffle keeps 1000 readable files and 64 MiB", run.stderr)


class ToolsTest(FilesTest):
    def build(self, *flags):
        self.need(shutil.which("gcc"), "gcc")
        self.command("gcc", "-pthread", *flags, SOURCE, "-o", "built", cwd=self.dir, expect=0)
        return self.dir / "built"

    def test_coverage_reaches_real_files_even_in_new_folders(self):
        env = {"GCOV_PREFIX": str(self.dir / "new/er")}
        run = self.finds("exit-status", self.build("--coverage"), "shell", "! rm other", env=env)
        (counts,) = (self.dir / "new/er").rglob("*.gcda")
        self.assertGreater(counts.stat().st_size, 0)
        self.assertEqual(len(run.result["findings"][0]["changes"]), 1)

    def test_coverage_of_clang_and_of_sanitizers_does_too(self):
        self.shell_passes("echo run >> ../a.profraw; echo run >> ../a.1.sancov", runs=1)
        self.assertEqual((self.dir / "a.profraw").read_text(), "run\n")
        self.assertEqual((self.dir / "a.1.sancov").read_text(), "run\n")

    def test_a_sanitizers_report_is_shown_whatever_its_log_path(self):
        self.riffle("cc", "-fsanitize=address", SOURCE, "-o", "built", cwd=self.dir, expect=0)
        env = {"ASAN_OPTIONS": "log_path=log"}
        run = self.finds("memory-error", self.dir / "built", "overflow", "text", env=env)
        self.assertIn("heap-buffer-overflow", run.result["findings"][0]["report"])

    def test_under_gdb_the_program_has_the_view_and_gdb_the_real_files(self):
        self.need(shutil.which("gdb"), "gdb")
        self.riffle("cc", SOURCE, "-o", "built", cwd=self.dir, expect=0)
        words = ["--", self.dir / "built", "inodes", "missing"]
        case = self.finds("assertion", *words[1:]).result["findings"][0]["case"]
        orders = "set logging file ../gdb.txt\nset logging enabled on\nbacktrace\nquit\n"
        (self.dir / ".gdbinit").write_text(f"set confirm off\ndefine hook-stop\n{orders}end\n")
        env = {"HOME": str(self.dir), "XDG_CONFIG_HOME": str(self.dir)}
        self.riffle("replay", "--gdb", case, *words, input="", env=env, expect=1)
        self.assertIn("inodes", (self.dir / "gdb.txt").read_text())


class RefusalTest(FilesTest):
    def test_real_files_are_changed_only_when_asked_and_replay_asks_too(self):
        run, finding = self.shell_fails("echo > ../real", flags=("--real-files",))
        self.assertNotIn("files", finding)
        (self.dir / "real").unlink()
        self.replay(run)
        self.assertTrue((self.dir / "real").exists())

    def test_what_the_keeper_cannot_follow_is_no_finding(self):
        self.refuses(f"execute {self.work}/copy.", FILES, "shell", "cp /bin/true copy && ./copy")

    def test_a_call_that_a_signal_interrupts_is_no_finding(self):
        run = self.search(FILES, "look-under-signals", "other", runs=2, flags=("--no-shrink",))
        self.assertEqual(run.rules, [], run.text)

    def test_a_kernel_that_refuses_the_filter_is_named(self):
        words = [FILES, "without-seccomp", RIFFLE, "run", "--runs", 2, "--out", self.dir / "out"]
        program = ["--", FILES, "shell", "true"]
        run = self.command(*words, *program, input="", expect=3)
        self.assertRegex(run.stderr, "refuses a seccomp listener: Operation not.*--real-files")
        self.command(*words, "--real-files", *program, input="", expect=0)

    def test_a_missing_temporary_folder_is_named(self):
        run = self.search(FILES, "shell", "true", env={"TMPDIR": "/missing"}, expect=3)
        self.assertIn("TMPDIR, /missing", run.stderr)


def stat_of(process):
    return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()


class KillTest(FilesTest):
    def start(self):
        """Gives riffle and the ids of its processes, once a run has changed its files."""
        reader, writer = os.pipe()
        words = ["run", "--runs", "1", "--out", self.dir / "out", "--", FILES, "wreck-and-linger"]
        riffle = subprocess.Popen(
            [RIFFLE, *words, str(writer)],
            cwd=self.work,
            env={**os.environ, "TMPDIR": str(self.temporary)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            pass_fds=[writer],
        )
        os.close(writer)
        self.addCleanup(riffle.communicate)
        self.addCleanup(riffle.kill)
        with os.fdopen(reader) as lines:
            run, worker = map(int, lines.readline().split())
        (scratch,) = self.temporary.iterdir()
        self.assertEqual(scratch.stat().st_mode & 0o777, 0o700)
        self.assertEqual(self.snapshot(), self.before)
        guard = int(stat_of(worker)[1])
        return riffle, {"riffle": riffle.pid, "guard": guard, "worker": worker, "run": run}

    def test_nothing_is_left_when_any_one_process_is_killed(self):
        for victim in ("riffle", "guard", "worker", "run"):
            with self.subTest(victim):
                riffle, ids = self.start()
                os.kill(ids[victim], signal.SIGKILL)
                self.assertEqual(riffle.wait(), -signal.SIGKILL if victim == "riffle" else 3)
                deadline = time.monotonic() + 60
                while any(self.temporary.iterdir()) and time.monotonic() < deadline:
                    time.sleep(0.01)
                self.tearDown()

    def test_the_next_search_clears_up_when_all_were_killed_at_once(self):
        riffle, ids = self.start()
        os.kill(ids["riffle"], signal.SIGSTOP)
        while stat_of(ids["riffle"])[0] != "T":
            time.sleep(0.01)
        os.kill(ids["guard"], signal.SIGKILL)
        while stat_of(ids["guard"])[0] != "Z":
            time.sleep(0.01)
        riffle.kill()
        riffle.wait()
        self.assertEqual(len(list(self.temporary.iterdir())), 1)
        self.shell_passes("true")
