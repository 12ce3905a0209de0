"""Every modelled call answers under riffle as it does natively, on whatever libc is loaded."""

import collections
import re
import subprocess

from support import BUILD, RiffleTest, fixture

PROGRAMS = BUILD / "fixtures" / "programs"
PROGRAM = PROGRAMS / "differential"
RUNTIME = BUILD / "lib" / "riffle" / "libriffle-run.so"

# These wait for real processes in every run.
SLOW = {"children", "shared-futex", "waits-for-children"}
# The sections that a sanitizer's own interceptors answer differently, or report, natively too.
UNSANITIZED = {"attributes", "joins", "locks-set-up-again", "robust-mutexes"}


class DifferentialTest(RiffleTest):
    def transcripts(self, wanted=("program", "target")):
        listed = [line.split() for line in self.command(PROGRAM, expect=0).stdout.splitlines()]
        names = [name for name, where in listed if where in wanted]
        self.assertGreater(len(names), 10)
        for name in names:
            yield name, self.command(PROGRAM, name, stdin=subprocess.DEVNULL, expect=0).stdout

    def run_section(self, name, transcript, runs, expect):
        words = ["run", "--runs", runs, "--seed", 1, "--no-shrink", "--json", "--", PROGRAM, name]
        env = {"TRANSCRIPT": transcript}
        return self.riffle(*words, env=env, stdin=subprocess.DEVNULL, expect=expect)

    def test_a_whole_program_gets_the_native_answers(self):
        for name, transcript in self.transcripts():
            with self.subTest(name):
                runs = 3 if name in SLOW else 20
                self.assertEqual(self.run_section(name, transcript, runs, 0).result["runs"], runs)

    def test_a_target_gets_the_native_answers(self):
        for name, transcript in self.transcripts(["target"]):
            with self.subTest(name):
                words = ["fuzz", "--runs", 40, "--seed", 1, "--fresh", fixture("differential")]
                words += ["--sanitizer", "none"] if name in UNSANITIZED else []
                self.riffle(*words, env={"SECTION": name, "TRANSCRIPT": transcript}, expect=0)

    def test_a_different_answer_is_noticed(self):
        transcript = self.command(PROGRAM, "semaphores", expect=0).stdout
        run = self.run_section("semaphores", transcript.replace("EOVERFLOW", "EINVAL"), 1, 1)
        self.assertIn("here:     sem_post(&tokens) = -1 EOVERFLOW", run.text)


class CompletenessTest(RiffleTest):
    def symbols(self, path, *flags):
        lines = self.command("nm", "--dynamic", *flags, path, expect=0).stdout.splitlines()
        return [line.split() for line in lines if "GLIBC_PRIVATE" not in line]

    def functions(self, path):
        """The sets of names that `path` has for each function."""
        names = collections.defaultdict(set)
        for address, kind, name in self.symbols(path, "--defined-only"):
            if kind in "TWi":
                names[address].add(name.split("@")[0])
        return list(names.values())

    def test_every_interposed_function_is_called_by_a_probe(self):
        called = {
            name.split("@")[0]
            for program in ("differential", "outside", "library", "libloaded.so")
            for _, name in self.symbols(PROGRAMS / program, "--undefined-only")
        }
        interposed = [
            names
            for names in self.functions(RUNTIME)
            if not all(re.match(r"rf_|__sanitizer_|__(a|t|ub)san_", name) for name in names)
        ]
        self.assertGreater(len(interposed), 150)
        self.assertEqual([names for names in interposed if not names & called], [])

    def test_every_name_that_libc_has_for_an_interposed_function_is_interposed(self):
        libc = re.search(r"\S+/libc\.so\.6", self.command("ldd", PROGRAM, expect=0).stdout)[0]
        interposed = set().union(*self.functions(RUNTIME))
        variants = {
            form.format(name.lstrip("_"))
            for name in interposed
            for form in ("{}64", "__{}", "__{}64", "__{}_chk", "__{}64_chk", "__{}_2", "__{}64_2")
        }
        wanted = set()
        for names in self.functions(libc):
            wanted |= names if names & interposed else names & variants
        self.assertIn("__ppoll_chk", wanted)
        # The runtime reaches the real sysconf by this name, and no header counts cores with it.
        # Another preloaded allocator reaches glibc's by the names with __libc_.
        missing = {
            name for name in wanted - interposed if not re.match("__libc_.*(alloc|align)", name)
        }
        self.assertEqual(missing, {"__sysconf"})
