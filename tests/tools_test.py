"""ci/corpus, ci/coverage, ci/mutate and the build for fuzzing services."""

import hashlib
import os
import random
import re
import shutil
import zipfile

from support import BUILD, ROOT, RiffleTest, fixture

BUG = "chunk-state-failed-after-release"


class ToolTest(RiffleTest):
    def tool(self, name, *words, **options):
        return self.command(ROOT / "ci" / name, "--build", BUILD, *words, **options)


class CorpusTest(ToolTest):
    def corpus(self, *words, target="chunk-state", **options):
        return self.tool("corpus", *words, "--corpus", "kept", "--target", target, **options)

    def scatter(self, folder, count):
        dice = random.Random(1)
        (self.dir / folder).mkdir(parents=True, exist_ok=True)
        for content in (dice.randbytes(80) for _ in range(count)):
            (self.dir / folder / hashlib.sha1(content).hexdigest()).write_bytes(content)

    def kept(self, target="chunk-state"):
        return set(os.listdir(self.dir / "kept" / target))

    def test_minimising_prunes_no_case_and_no_hand_written_seed(self):
        self.scatter("kept/chunk-state", 200)
        mine = {"seed", "same-again", "0" * 40, "old.case"}
        for name in mine:
            (self.dir / "kept/chunk-state" / name).write_bytes(b"\0")
        self.corpus("minimise", expect=0)
        self.assertLess(mine, self.kept())
        self.assertLess(len(self.kept()), 60)

    def test_an_input_that_fails_is_not_pruned(self):
        self.scatter("kept/faulty", 8)
        env = {"FAULT": "crash"}
        binary = f"{fixture('faulty')}/faulty-none"
        failing = {
            name
            for name in self.kept("faulty")
            if self.command(binary, f"kept/faulty/{name}", env=env).code != 0
        }
        self.assertGreater(len(failing), 1)
        self.corpus("minimise", target=fixture("faulty"), env=env, expect=0)
        self.assertLessEqual(failing, self.kept("faulty"))

    def test_promoting_adds_only_what_reaches_new_code(self):
        self.scatter("night/shard-1/chunk-state/corpus", 200)
        self.corpus("promote", "night", expect=0)
        promoted = self.kept()
        self.assertTrue(0 < len(promoted) < 60)
        self.corpus("promote", "night", expect=0)
        self.assertEqual(self.kept(), promoted)
        self.assertEqual(len(os.listdir(self.dir / "night/shard-1/chunk-state/corpus")), 200)

    def test_merging_gathers_the_shards_inputs(self):
        self.scatter("night/shard-2/chunk-state/corpus", 200)
        self.corpus("merge", "night", expect=0)
        self.assertTrue(0 < len(self.kept()) < 200)
        self.assertIn("no folder", self.corpus("merge", "nigth", expect=2).stderr)

    def test_a_bugs_case_passes_on_the_correct_code_and_fails_on_the_bug(self):
        self.corpus("bugs", expect=0)
        self.riffle("replay", f"kept/chunk-state/{BUG}.case", expect=0)
        self.riffle("replay", f"kept/chunk-state/{BUG}.case", "--target", BUG, expect=1)


class CoverageTest(ToolTest):
    def test_the_corpus_reaches_the_floors(self):
        run = self.tool("coverage", "--out", "pages", expect=0)
        for file in ("src/lib/stream/merge.c", "src/lib/chunk/worker.c"):
            self.assertIn(file, run.stdout)
        self.assertTrue((self.dir / "pages/index.html").exists())

    def test_a_thin_corpus_does_not(self):
        shutil.copytree(ROOT / "corpus/chunk-state", self.dir / "thin/chunk-state")
        run = self.tool("coverage", "--corpus", "thin", "--out", "pages", expect=1)
        self.assertRegex(run.stdout, r"src/lib/stream/merge.c +0/")


class MutateTest(ToolTest):
    def mutate(self, *names, **options):
        (self.dir / "harmless").touch()
        words = [word for name in names for word in ("--match", name)]
        return self.tool("mutate", *words, "--runs", 300, "--harmless", "harmless", **options)

    def test_the_sample_follows_the_seed_and_has_every_kind_of_mistake(self):
        first, again, other = (
            self.tool("mutate", "--list", "--seed", seed, expect=0).stdout for seed in (1, 1, 2)
        )
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)
        kinds = {line.split()[2] for line in first.splitlines()}
        self.assertEqual(
            kinds, {"drop-lock:", "past-unlock:", "drop-signal:", "negate:", "drop-statement:"}
        )

    def test_a_survivor_is_red_until_it_has_a_reason_and_never_counts_as_caught(self):
        survivor = "rf_chunks_publish past-unlock: pthread_cond_broadcast(&d->readable);"
        run = self.mutate("rf_chunk_move drop-lock", survivor, expect=1)
        self.assertRegex(run.stdout, r"caught +src/lib/chunk/state.c rf_chunk_move drop-lock")
        self.assertIn("caught 1 of 2", run.stdout)
        self.assertRegex(run.stdout, r"survived .* \(second search\)")
        (self.dir / "harmless").write_text(
            f"src/lib/chunk/window.c {survivor}\n  It may come late.\n"
        )
        run = self.mutate(survivor, expect=0)
        self.assertIn("It may come late.", run.stdout)
        self.assertIn("caught 0 of 1", run.stdout)


class LintTest(RiffleTest):
    def test_a_file_that_is_not_there_is_no_pass(self):
        self.assertIn("absent.c", self.command(ROOT / "ci/lint", "absent.c", expect=2).stderr)

    def test_an_include_that_breaks_the_table_is_named(self):
        for header in ("src/protocol/case.h", "src/worker/sched/sched.h"):
            (self.dir / header).parent.mkdir(parents=True)
            (self.dir / header).touch()
        source = self.dir / "src/supervisor/a.c"
        source.parent.mkdir()
        check = ("env", "-C", self.dir, "python3", ROOT / "ci/layout.py", source)
        source.write_text('#include "protocol/case.h"\n#include <sched.h>\n')
        self.command(*check, expect=0)
        for name in (
            '"worker/sched/sched.h"',
            '"../worker/sched/sched.h"',
            "<src/worker/sched/sched.h>",
        ):
            source.write_text(f"\n#include {name}\n")
            self.assertIn(
                "a.c:2: supervisor/ may not include worker/", self.command(*check, expect=1).stderr
            )
        source = self.dir / "src/supervisor/search/a.c"
        source.parent.mkdir()
        source.write_text('#include "supervisor/process/child.h"\n')
        self.assertIn("below the executor", self.command(*check[:-1], source, expect=1).stderr)


class FuzzingServiceTest(RiffleTest):
    def test_the_contracts_variables_give_a_target_that_runs_from_out_alone(self):
        cache = (BUILD / "CMakeCache.txt").read_text()
        cc = re.search(r"(?m)^CMAKE_C_COMPILER:\w+=(.*)|^RIFFLE_CLANG:\w+=(.*)", cache)
        cc = cc[1] or cc[2]
        flags = "-O1 -gline-tables-only -fsanitize=address -fsanitize=fuzzer-no-link"
        env = {"CC": cc, "CXX": re.sub(r"clang(-\d+)?$", r"clang++\1", cc), "CFLAGS": flags}
        env |= {"CXXFLAGS": flags, "LIB_FUZZING_ENGINE": "-fsanitize=fuzzer"}
        env |= {"OUT": str(self.dir / "out"), "WORK": str(self.dir / "work")}
        self.command(ROOT / ".clusterfuzzlite/build.sh", "chunk-state", cwd=ROOT, env=env, expect=0)

        def is_instrumented(name):
            return b"__asan_report" in next((self.dir / "work").rglob(name)).read_bytes()

        self.assertTrue(is_instrumented("state.c.o"))
        self.assertFalse(is_instrumented("step.c.o"))
        shutil.rmtree(self.dir / "work")
        with zipfile.ZipFile(self.dir / "out/chunk-state_seed_corpus.zip") as seeds:
            self.assertIn(f"{BUG}.case", seeds.namelist())
            seeds.extractall(self.dir / "seeds")
        self.assertIn("[libfuzzer]", (self.dir / "out/chunk-state.options").read_text())
        run = self.command(self.dir / "out/chunk-state", "-runs=500", "-seed=1", "seeds", expect=0)
        self.assertIn("Done 500 runs", run.stderr)
