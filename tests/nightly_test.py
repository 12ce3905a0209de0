"""ci/nightly, for a few seconds on one or two targets."""

import json
import os
import shutil
import signal
import subprocess

from support import BUILD, RIFFLE, ROOT, RiffleTest, fixture

NIGHTLY = [ROOT / "ci/nightly", "--build", BUILD, "--corpus", "carried", "--jobs", "1"]
BUG = "chunk-state-failed-after-release"


class NightlyTest(RiffleTest):
    def nightly(self, *words, **options):
        return self.command(*NIGHTLY, "--time", "1s", "--seed", 1, *words, **options)

    def report(self, *words, expect):
        return self.riffle("report", *words, "--json", expect=expect).result

    def own_target(self, name, like):
        """A target in RIFFLE_TARGETS that has this name, and another target's binaries."""
        folder = self.dir / "targets" / name
        folder.mkdir(parents=True)
        shutil.copy(BUILD / "targets" / name / "target.txt", folder)
        for sanitizer in ("address", "thread", "none"):
            binary = BUILD / "targets" / like / f"{like}-{sanitizer}"
            (folder / f"{name}-{sanitizer}").symlink_to(binary)
        return {"RIFFLE_TARGETS": str(folder.parent)}

    def test_two_shards_merge_into_one_green_report_and_the_corpus_carries_over(self):
        carried = self.dir / "carried/chunk-state"
        shutil.copytree(ROOT / "corpus/chunk-state", carried)
        self.nightly("--target", "chunk-state", "--shard", "1/2", "--out", "a", expect=0)
        self.report("a", expect=3)
        self.nightly("--target", "chunk-state", "--shard", "2/2", "--out", "b", expect=0)
        inputs = set(os.listdir(self.dir / "b/chunk-state/corpus"))
        self.assertTrue(inputs)
        self.assertEqual(set(os.listdir(carried)), inputs | {f"{BUG}.case"})

        report = self.report("a", "b", expect=0)
        (target,) = report["targets"]
        for key in ("fuzz_runs", "stress_runs", "replay_runs", "interleavings"):
            self.assertGreater(target[key], 0, key)
        first, second = report["shards"]
        self.assertEqual(first["canaries"], [BUG])
        self.assertIn((8, 1), [(s.get("threads"), s.get("cores")) for s in first["searches"]])
        seeds = [s["seed"] for s in first["searches"] + second["searches"] if "seed" in s]
        self.assertEqual(len(seeds), len(set(seeds)))

    def test_a_canary_that_goes_unfound_is_exit_3(self):
        env = self.own_target(BUG, like="chunk-state")
        description = self.dir / "targets" / BUG / "target.txt"
        lines = [line for line in description.read_text().splitlines() if "sanitizer" not in line]
        description.write_text("\n".join([*lines, "sanitizer none"]))
        run = self.nightly("--target", "chunk-state", "--out", "a", env=env, expect=3)
        self.assertIn(f"{BUG} went unfound", run.stdout)

    def test_a_failing_case_in_the_corpus_is_red_and_travels_with_the_results(self):
        env = self.own_target("chunk-state", like=BUG)
        (self.dir / "targets/chunk-state/corpus").mkdir()
        shutil.copy(
            ROOT / f"corpus/chunk-state/{BUG}.case", self.dir / "targets/chunk-state/corpus"
        )
        self.nightly("--target", "chunk-state", "--out", "a", env=env, expect=1)
        records = map(json.loads, (self.dir / "a/results.jsonl").read_text().splitlines())
        (finding,) = [f for r in records if r.get("command") == "replay" for f in r["findings"]]
        self.riffle("replay", f"a/{finding['case']}", env=env, expect=1)

    def test_a_case_that_passes_but_no_longer_fits_is_listed(self):
        env = self.own_target("chunk-state", like="chunk-state")
        corpus = self.dir / "targets/chunk-state/corpus"
        corpus.mkdir()
        for name, lines in (("fits", "fair 1\n"), ("aged", "preempt 0:9999 lock -> 1\n")):
            (corpus / f"{name}.case").write_text(f"riffle-case 2\ntarget chunk-state\n{lines}end\n")
        self.nightly("--target", "chunk-state", "--out", "a", env=env, expect=0)
        listed = self.report("a", "--out", "report", expect=0)["diverged"]
        self.assertEqual(listed, [{"target": "chunk-state", "case": "aged.case"}])
        for page in ("report.html", "summary.md"):
            self.assertIn("aged.case", (self.dir / "report" / page).read_text())

    def test_a_killed_shard_is_incomplete_and_its_finding_replays_from_a_copy(self):
        words = [*NIGHTLY, "--time", "10m", "--target", BUG, "--out", "a"]
        with subprocess.Popen(words, cwd=self.dir, stderr=subprocess.PIPE, text=True) as job:
            next(line for line in job.stderr if "replay:" in line)
            while '"findings":[{' not in (self.dir / "a/results.jsonl").read_text():
                self.assertIsNone(job.poll())
            job.send_signal(signal.SIGKILL)
            job.stderr.read()  # ends only once riffle has gone too
        report = self.report("a", expect=1)
        self.assertIn("cut off", report["problems"][0])
        (self.dir / "elsewhere").mkdir()
        shutil.move(self.dir / "a", self.dir / "elsewhere")
        command = report["findings"][0]["replay"]
        self.assertTrue(command.startswith(str(RIFFLE)))
        run = self.command("sh", "-c", command, cwd=self.dir / "elsewhere", expect=1)
        self.assertIn("illegal-transition", run.stdout)

    def test_a_known_finding_is_green_and_one_that_has_gone_is_reported(self):
        (self.dir / "known").write_text(
            "# two\r\nfaulty value-lost *\r\nfaulty crash *\r\nfaulty leak *"
        )
        words = ["--target", "chunk-state", "--also", fixture("faulty"), "--known", "known"]
        run = self.nightly(*words, "--out", "a", env={"FAULT": "crash"}, expect=0)
        self.assertIn("KNOWN faulty: crash", run.stdout)
        self.assertIn("leak in faulty (*) has disappeared", run.stdout)

    def test_bad_usage_names_the_cause(self):
        (self.dir / "known").write_text("\nmerge error-lost\n")
        for words, cause in [
            (["--time", "soon"], "soon"),
            (["--shard", "0/2"], "0/2"),
            (["--also", "marge"], "marge"),
            (["--known", "known"], "known:2"),
            (["--out", "known"], "takes a folder"),
            (["--target", "pool", "--out", "known/out"], "--out"),
            (["--target", "pool", "--out", "a", "--corpus", "known/carried"], "--corpus"),
            (["--target", "pool", "--out", "a", "--jobs", "257"], "256"),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, self.nightly(*words, expect=2).stderr)
