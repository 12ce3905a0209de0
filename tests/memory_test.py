"""Weak memory, in code that is built with preemption."""

import functools
import os
import platform
import shutil
import sys
from collections import defaultdict

from program_test import ProgramTest, build_compiler
from support import ROOT, fixture

FOLDER = ROOT / "tests" / "memory"
sys.path.insert(0, str(FOLDER))
import axioms  # noqa: E402
import litmus  # noqa: E402

PROGRAMS = litmus.programs()
USUAL = 3 * len(litmus.SHAPES)
# Each structure, and how many of its orderings can be made too weak.
STRUCTURES = {"seqlock": 4, "peterson": 4, "spinlock": 2, "deque": 4}
STRUCTURES |= {"stack": 2, "references": 2, "sleeper": 2, "mailbox": 2, "crowd": 2}
# `RIFFLE_CLEAN_RUNS=100000 ci/test -R memory` makes a longer check of their correct forms.
CLEAN_RUNS = int(os.environ.get("RIFFLE_CLEAN_RUNS", "600"))


@functools.cache
def expected(number):
    return axioms.outcomes(PROGRAMS[number], litmus.PLACES)


def usual(shape, orders):
    """The number of a usual program, with relaxed, release and acquire, or seq_cst orderings."""
    return 3 * list(litmus.SHAPES).index(shape) + orders


class MemoryTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.need(platform.machine() == "x86_64", "x86-64")

    def build(self, *words, compiler="cc"):
        self.riffle(compiler, *words, "-o", "built", expect=0)
        return "./built"

    def structure(self, name, weakened, *flags):
        return self.build(FOLDER / "structures.c", f"-DTEST={name}", f"-DWEAKEN={weakened}", *flags)

    def fails(self, *words):
        return self.search(*words, runs=200, flags=["--no-shrink"], expect=1).rules


class LitmusTest(MemoryTest):
    def outcomes(self, *words, **env):
        file = self.dir / "outcomes"
        file.write_text("")
        self.riffle(*words, fixture("litmus"), env={"OUTCOMES": str(file), **env}, expect=0)
        found = defaultdict(set)
        for line in file.read_text().splitlines():
            number, x, y, z, *threads = map(int, line.split())
            results = [byte for all in threads for byte in all.to_bytes(8, "big").lstrip(b"\0")[1:]]
            found[number].add((*results, x, y, z))
        return found

    def sample(self, runs, *flags):
        return self.outcomes("fuzz", "--fresh", "--seed", 1, "--runs", runs, *flags)

    def test_the_enumeration_agrees_with_what_is_known_of_the_usual_programs(self):
        weak_up_to = {"MP": 0, "SB": 1, "IRIW": 1, "2+2W": 1, "WRC": 0, "R": 1, "S": 0, "CoRR": -1}
        for shape, strongest in weak_up_to.items():
            for orders in range(3):
                allowed, sequential = expected(usual(shape, orders))
                self.assertEqual(allowed > sequential, orders <= strongest, (shape, orders))

    def test_no_outcome_is_forbidden_and_most_that_are_allowed_show(self):
        found = self.sample(1500000)
        weak = shown = 0
        for number, threads in enumerate(PROGRAMS):
            allowed, sequential = expected(number)
            self.assertEqual(found[number] - allowed, set(), f"program {number}: {threads}")
            if number < USUAL:
                self.assertEqual(allowed - found[number], set(), f"program {number}: {threads}")
            if not any(op.foreign or op.kind == "lock" for ops in threads for op in ops):
                weak += len(allowed - sequential)
                shown += len(found[number] - sequential)
        self.assertGreater(weak, 300)
        self.assertGreater(shown, 0.75 * weak)

    def test_with_memory_sc_every_outcome_is_sequential(self):
        found = self.sample(100000, "--memory", "sc")
        for number in range(litmus.COUNT):
            self.assertEqual(found[number] - expected(number)[1], set(), f"program {number}")
            self.assertTrue(found[number])

    def test_exploring_enumerates_them(self):
        for shape in ("MP", "SB", "R", "2+2W", "WRC"):
            for orders in range(3):
                number = usual(shape, orders)
                for way in ("--no-reduction", "--reduce"):
                    found = self.outcomes("explore", way, "--preemptions", 3, PROGRAM=str(number))
                    self.assertEqual(found[number], expected(number)[0], (shape, orders, way))


class StructuresTest(MemoryTest):
    def test_each_ordering_that_is_too_weak_is_found_and_the_correct_forms_pass(self):
        for name, orderings in STRUCTURES.items():
            for weakened in range(1, orderings + 1):
                with self.subTest(name, weakened=weakened):
                    self.fails(self.structure(name, weakened, f"-O{weakened % 2 * 2}"))
            with self.subTest(name):
                self.passes(
                    self.structure(name, 0), runs=CLEAN_RUNS // (20 if name == "crowd" else 1)
                )

    def test_fences_order_memory_for_tsan_and_only_as_far_as_they_should(self):
        for name in ("references", "stack", "mailbox", "peterson"):
            with self.subTest(name):
                self.passes(self.structure(name, 0, "-fsanitize=thread"), runs=100)
                for weakened in (1, 2):
                    program = self.structure(name, weakened, "-fsanitize=thread")
                    self.assertEqual(self.fails(program), ["data-race"])

    def test_a_sanitizers_checks_order_nothing(self):
        for flags in (
            "-O1 -fsanitize=undefined",
            "-O1 -fsanitize=address,undefined",
            "-O0 -fsanitize=address -fsanitize-address-use-after-return=never",
        ):
            with self.subTest(flags):
                program = self.build(FOLDER / "standard.cc", *flags.split(), compiler="c++")
                self.assertEqual(self.fails(program, "publish"), ["assertion"])

    def test_the_standard_library_of_cxx(self):
        for level in ("-O0", "-O2"):
            program = self.build(FOLDER / "standard.cc", level, compiler="c++")
            self.command(program, "integer", expect=0)
            self.passes(program, "none", runs=200)
            for mistake in ("publish", "buffer", "integer", "pointer", "struct"):
                with self.subTest(level, mistake=mistake):
                    self.assertEqual(self.fails(program, mistake), ["assertion"])
                    self.passes(program, mistake, runs=20, flags=["--memory", "sc"])

    def test_our_own_futures_need_their_release(self):
        words = ["fuzz", fixture("future-relaxed"), "--fresh", "--seed", 1, "--runs", 20000]
        self.assertIn("-- stale read --", self.riffle(*words, expect=1).text)
        self.riffle(*words, "--memory", "sc", expect=0)


class HandoffsTest(MemoryTest):
    MEANS = "library gives takes pointer callback jump callbacks assembly volatile semaphore pipe"
    MEANS += " futex mutex split moves barrier"

    def test_what_has_no_hooks_orders_memory(self):
        for level, kind, library in [("-O0", "-c", "library.o"), ("-O2", "-shared", "library.so")]:
            words = [build_compiler(), "-O2", "-fPIC", kind, FOLDER / "library.c", "-o", library]
            self.command(*words, expect=0)
            program = self.build(FOLDER / "handoffs.c", level, self.dir / library)
            for means in ("none", "signal_fence"):
                self.assertEqual(self.fails(program, means), ["assertion"])
            for means in self.MEANS.split():
                with self.subTest(level, means=means):
                    self.passes(program, means, runs=150)

    def test_calls_between_instrumented_modules_order_nothing(self):
        library = self.dir / "library.so"
        weakened = ["-w", "-U__ATOMIC_RELEASE", "-D__ATOMIC_RELEASE=0"]
        self.riffle(
            "cc", "-shared", "-fPIC", *weakened, FOLDER / "library.c", "-o", library, expect=0
        )
        self.fails(self.build(FOLDER / "handoffs.c", library), "library")


class CasesTest(MemoryTest):
    def find(self):
        run = self.finds("assertion", self.structure("seqlock", 2), runs=200)
        return run, run.result["findings"][0]["case"]

    def test_a_case_keeps_the_one_stale_load_that_it_needs_and_shows_its_stores(self):
        run, case = self.find()
        lines = (self.dir / case).read_text().splitlines()
        self.assertEqual([line.split()[2] for line in lines if "choose" in line], ["stale-load"])
        text = self.replay(run).text
        self.assertIn("reproduced exactly", text)
        self.assertRegex(text, r"-- stale load --\s+structures.c:\d+ read_halves")
        self.assertRegex(
            text, r"saw \d.*\n.*missed \d from thread-1\s+structures.c:\d+ write_halves"
        )

    def test_it_outlasts_a_rebuild_and_passes_once_fixed_or_with_memory_sc(self):
        case = self.find()[1]
        replay = ["replay", "--runs", 100, case]
        rebuilt = self.structure("seqlock", 2, "-O2")
        self.riffle(*replay, "--", rebuilt, input="", expect=1)
        self.riffle(*replay, "--memory", "sc", "--", rebuilt, input="", expect=0)
        self.riffle(*replay, "--", self.structure("seqlock", 0), input="", expect=0)

    def test_it_replays_under_gdb_with_a_breakpoint_on_the_way(self):
        self.need(shutil.which("gdb"), "gdb")
        case = self.find()[1]
        source = (FOLDER / "structures.c").read_text().splitlines()
        line = next(n for n, text in enumerate(source, 1) if "unsigned first = " in text)
        (self.dir / ".gdbinit").write_text(
            f"set breakpoint pending on\nbreak structures.c:{line} if 0\n"
        )
        words = ["replay", "--gdb", case, "--", "./built"]
        run = self.riffle(*words, input="", env={"HOME": str(self.dir)}, expect=1)
        self.assertIn("SIGABRT", run.text)

    def test_another_model_is_refused(self):
        run = self.riffle("run", "--memory", "tso", "--", "true", expect=2)
        self.assertIn("weak or sc", run.stderr)


class CompilingTest(MemoryTest):
    def test_an_exchange_means_what_it_did_in_each_dialect(self):
        strict = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-pedantic", "-Werror"]
        for dialect in ("c89", "gnu17", "c++98", "c++20"):
            with self.subTest(dialect):
                language = "c++" if "+" in dialect else "c"
                words = [f"-std={dialect}", *strict, "-x", language, FOLDER / "exchanges.c"]
                self.command(self.build(*words), expect=0)

    def test_what_clang_compiles_still_compiles(self):
        sources = {
            "weak.c": "#include <stdatomic.h>\n"
            "int f(atomic_int *p) { return atomic_compare_exchange_weak(p, &(int){0}, 1); }",
            "literal.c": "struct two { int a, b; } __attribute__((aligned(8))) x, y;\n"
            "int f(void) { return __atomic_compare_exchange(&x, &y, &(struct two){1, 2}, 1,0,0); }",
            "plain.cc": "int f(int *p) { return __atomic_compare_exchange_n(p, p, 1, 1, 0, 0); }",
            "unit.cppm": "export module unit;",
        }
        for name, text in sources.items():
            (self.dir / name).write_text(text + "\n")
        for words in (
            "cc -c weak.c literal.c",
            "cc -E weak.c -o weak.i",
            "cc -c weak.i",
            "c++ -E plain.cc -o plain.ii",
            "c++ -c plain.ii",
            "c++ -g0 -save-temps -c plain.cc",
            "c++ -std=c++20 --precompile unit.cppm",
        ):
            self.riffle(*words.split(), "-Wall", "-Werror", expect=0)

    def test_preprocessed_c_and_assembly_gain_no_text(self):
        for language in ("c", "assembler-with-cpp"):
            run = self.riffle("cc", "-E", "-P", "-x", language, "-", input="word\n", expect=0)
            self.assertEqual(run.stdout.split(), ["word"])
