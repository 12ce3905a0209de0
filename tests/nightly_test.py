"""ci/nightly on one or two targets, and `riffle nightly` on a user's plan."""

import hashlib
import json
import os
import random
import shutil
import signal
import subprocess
import time

from support import BUILD, RIFFLE, ROOT, RiffleTest, fixture

NIGHTLY = [ROOT / "ci/nightly", "--build", BUILD, "--corpus", "carried", "--jobs", "1"]
BUG = "chunk-state-failed-after-release"


class NightlyTest(RiffleTest):
    def nightly(self, *words, **options):
        return self.command(*NIGHTLY, "--runs", 40, "--seed", 1, *words, **options)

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
        self.assertEqual(target["growth"][-1][1], target["interleavings"])
        records = map(json.loads, (self.dir / "a/results.jsonl").read_text().splitlines())
        self.assertTrue(any(record.get("growth") for record in records))
        first, second = report["shards"]
        self.assertEqual(first["canaries"], [BUG])
        self.assertIn((8, 1), [(s.get("threads"), s.get("cores")) for s in first["searches"]])
        seeds = [s["seed"] for s in first["searches"] + second["searches"] if "seed" in s]
        self.assertEqual(len(seeds), len(set(seeds)))

    def test_minimising_prunes_neither_an_input_that_fails_nor_a_seed(self):
        carried, dice = self.dir / "carried/faulty", random.Random(1)
        carried.mkdir(parents=True)
        for content in (dice.randbytes(size) for size in range(50, 70)):
            (carried / hashlib.sha1(content).hexdigest()).write_bytes(content)
        env, binary = {"FAULT": "crash"}, f"{fixture('faulty')}/faulty-none"
        before = set(os.listdir(carried))
        failing = {name for name in before if self.command(binary, carried / name, env=env).code}
        self.assertGreater(len(failing), 1)
        (carried / ("0" * 40)).write_bytes(b"\0")
        (self.dir / "riffle.plan").write_text(f"target {fixture('faulty')}")
        self.riffle("nightly", "--runs", 4, "--corpus", "carried", env=env, expect=1)
        after = set(os.listdir(carried))
        self.assertLessEqual(failing | {"0" * 40}, after)
        self.assertTrue(before - after)

        self.riffle("report", "out/nightly", "--corpus", "gathered", expect=1)
        self.assertEqual(set(os.listdir(self.dir / "gathered/faulty")), after - {"0" * 40})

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
            (["--time", "0"], "nothing would run"),
            (["--also", "arrow-nothing-*"], "arrow-nothing-*"),
            (["--also", "marge"], "marge"),
            (["--known", "known"], "known:2"),
            (["--out", "known"], "takes a folder"),
            (["--target", "pool", "--out", "known/out"], "--out"),
            (["--target", "pool", "--out", "a", "--corpus", "known/carried"], "--corpus"),
            (["--target", "pool", "--out", "a", "--jobs", "257"], "256"),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, self.nightly(*words, expect=2).stderr)


class PlanTest(RiffleTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "docs/examples/nightly", self.dir, dirs_exist_ok=True)
        self.compile("good")
        self.command("patch", "-p1", "--fuzz=0", "-i", "bug.patch", expect=0)
        self.compile("bad")

    def compile(self, name):
        self.command("cc", "-g", "-pthread", "tickets.c", "-o", name, expect=0)

    def night(self, plan, *words, expect, **options):
        (self.dir / "riffle.plan").write_text(plan)
        words = ["nightly", "--runs", 60, "--seed", 1, "--jobs", 1, "--json", *words]
        return self.riffle(*words, expect=expect, **options)

    def page(self):
        return (self.dir / "out/nightly/shard-1/report.html").read_text()

    def test_each_line_has_its_own_name_and_its_kind_a_canary(self):
        plan = f"run -- ./good 2\nrun -- ./good 3\nclient --name mine -- {BUILD}/bin/riffle-fetch"
        report = self.night(plan, "--runs", 3, expect=0).result
        runs = {target["target"]: target["runs"] for target in report["targets"]}
        self.assertEqual(runs, {"good": 3, "good-2": 3, "mine": 3})
        self.assertEqual(report["shards"][0]["canaries"], ["lost-update", "empty-download"])
        self.assertIn("fewer than 10 runs", report["notes"][0])
        report = self.night(plan, "--target", "good-2", expect=0).result
        self.assertEqual([target["target"] for target in report["targets"]], ["good-2"])

    def test_a_finding_appears_stays_and_goes_and_its_command_replays_elsewhere(self):
        plan = "run --name sale --check 'grep -q sold' -- ./{} 2 < bug.patch"
        self.assertNotIn("changes", self.night(plan.format("good"), expect=0).result)
        (finding,) = self.night(plan.format("bad"), expect=1).result["findings"]
        self.assertTrue(finding["appeared"])
        self.assertIn("Appeared: sale: ", self.page())
        self.assertRegex(self.page(), r"<mark> *if \(left &#60; 0\) abort\(\);</mark>")
        self.assertIn("<polyline", self.page())

        copy = shutil.copytree(self.dir, self.dir / "elsewhere")
        (self.dir / "bug.patch").rename(self.dir / "moved")
        replayed = self.command("sh", "-c", finding["replay"], cwd=copy, expect=1)
        self.assertIn("reproduced exactly", replayed.text)
        (self.dir / "moved").rename(self.dir / "bug.patch")

        (again,) = self.night(plan.format("bad"), expect=1).result["findings"]
        self.assertFalse(again["appeared"])
        (gone,) = self.night(plan.format("good"), expect=0).result["changes"]["gone"]
        self.assertEqual((gone["target"], gone["rule"]), ("sale", finding["rule"]))

    def test_a_committed_case_is_replayed_and_a_known_finding_is_green(self):
        self.riffle("run", "--runs", 200, "--seed", 1, "--out", "cases", "--", "./bad", 2, expect=1)
        plan = "run --cases cases/bad --name 'big sale' -- ./bad 2\n"
        report = self.night(plan, "--runs", 1, expect=1).result
        journal = self.dir / "out/nightly/shard-1/results.jsonl"
        records = map(json.loads, journal.read_text().splitlines())
        self.assertIn("replay", [each["command"] for each in records if each.get("findings")])
        (finding,) = report["findings"]
        self.command("sh", "-c", finding["replay"], expect=1)
        (self.dir / "known").write_text(f'"big sale" {finding["rule"]} *')
        self.night(plan + "known known", expect=0)

    def test_a_plans_own_canary_must_be_found(self):
        report = self.night("run -- ./good 2\ncanary run -- ./bad 2", expect=0).result
        self.assertIn("bad", report["shards"][0]["canaries"])
        report = self.night(
            "run -- ./good 2\ncanary run --only deadlock -- ./bad 0", expect=3
        ).result
        self.assertIn("bad went unfound", "".join(report["problems"]))

    def test_a_line_that_cannot_be_judged_costs_the_others_nothing_and_is_never_green(self):
        self.command("cc", "-static", "-pthread", "tickets.c", "-o", "static", expect=0)
        report = self.night("run -- ./static 2\nrun -- ./good 2", expect=3).result
        self.assertIn("riffle.plan:1", report["problems"][0])
        self.assertEqual(report["runs"], 60)

    def test_a_commands_own_refusal_comes_with_the_line_before_anything_runs(self):
        for line, cause in [
            ("run --fualts all -- ./good", "--fualts"),
            ("run --faults-in libc -- ./good", "only narrow --faults"),
            ("run -- ./missing", "./missing"),
            ("run ./good", 'after "--"'),
            ("client --retries many -- ./good", "many"),
            ("known missing", "missing"),
            ("run -- ./good \x01", "UTF-8"),
        ]:
            with self.subTest(line):
                said = self.night(f"run -- ./good 2\n\n{line}", expect=2).stderr
                self.assertRegex(said, r"^riffle: riffle.plan:3: [^\n]*\n$")
                self.assertIn(cause, said)
        stray = self.night("run -- ./good 2 \\\nrun -- ./bad 2", expect=2).stderr
        self.assertIn("riffle.plan:2: the line before", stray)
        self.assertIn("nothing to search", self.night("time 1h", expect=2).stderr)
        self.night("run -- ./good 2", "--dry-run", expect=0)
        self.assertIn("no length", self.riffle("nightly", expect=2).stderr)
        self.assertFalse((self.dir / "out").exists())

    def test_what_a_command_says_in_passing_is_no_mistake_of_the_plans(self):
        # With no package manager in PATH and nothing cached, a driver cannot be fetched.
        (self.dir / "bin").mkdir()
        for tool in ("bash", "dirname", "mkdir", "flock"):
            (self.dir / "bin" / tool).symlink_to(shutil.which(tool))
        env = {"PATH": str(self.dir / "bin"), "XDG_CACHE_HOME": str(self.dir / "cache")}
        run = self.night("client --driver boto3\nrun -- ./good 2", env=env, expect=3)
        self.assertIn("riffle.plan:1: could not fetch boto3", run.stderr)
        self.assertEqual(run.result["runs"], 60)

    def test_a_refused_night_does_not_leave_the_last_ones_green(self):
        self.night("run -- ./good 2", expect=0)
        self.night("run -- ./gone 2", expect=2)
        self.riffle("report", "out/nightly", expect=3)
        self.assertFalse((self.dir / "out/nightly/shard-1/summary.md").exists())
        self.assertTrue((self.dir / "out/nightly/shard-1/results-1.jsonl").exists())

    def test_a_night_with_no_results_does_not_erase_the_one_before(self):
        for folder, code in (("out/nightly", 1), ("mistyped", 3), ("out/nightly", 1)):
            self.night("run -- ./bad 2", expect=1)
            report = self.riffle("report", folder, "--json", expect=code).result
        self.assertFalse(report["findings"][0]["appeared"])

    def test_a_narrowed_night_says_so(self):
        report = self.night("run -- ./good 2\nrun -- ./bad 2", "--target", "good", expect=0).result
        self.assertIn("only part of the plan", "".join(report["notes"]))

    def test_an_input_whose_name_needs_quotes_is_named_from_the_checkout(self):
        (self.dir / "in put").write_text("")
        (self.dir / "known").write_text("bad crash * # not yet fixed\n")
        report = self.night("known known\nrun -- ./bad 2 < 'in put'", expect=0).result
        self.assertTrue(report["findings"][0]["replay"].endswith(" < 'in put'"))

    def test_time_is_shared_by_weight_and_an_interrupted_night_is_incomplete(self):
        (self.dir / "riffle.plan").write_text(
            "time 10m\nrun --weight 3 -- ./good 2\nrun -- ./good 3"
        )
        journal = self.dir / "out/nightly/shard-1/results.jsonl"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([RIFFLE, "nightly", "--json"], cwd=self.dir, **pipes) as job:
            command = next(line for line in job.stderr if line.startswith("$ "))
            while '"command":"run"' not in journal.read_text() and job.poll() is None:
                time.sleep(0.01)
            job.send_signal(signal.SIGINT)
            report = json.loads(job.communicate()[0])
        self.assertAlmostEqual(float(command.split("--time=")[1].split("s")[0]), 400, delta=50.1)
        self.assertEqual(job.returncode, 3)
        self.assertIn("interrupted", "".join(report["problems"]))

    def test_without_llvm_a_finding_has_the_same_lines(self):
        self.need(shutil.which("addr2line"), "binutils")
        for folder in "bin", "lib":
            shutil.copytree(BUILD / folder, self.dir / "small" / folder)
        (self.dir / "small/bin/addr2line").symlink_to(shutil.which("addr2line"))
        words = ["run", "--runs", 200, "--seed", 1, "--json", "--", "./bad", 2]
        (usual,) = self.riffle(*words, expect=1).result["findings"]
        env = {"PATH": str(self.dir / "small/bin")}
        (found,) = self.command("small/bin/riffle", *words, env=env, expect=1).result["findings"]
        self.assertIn("tickets.c:", found["timeline"])
        self.assertEqual((found["timeline"], found["trace"]), (usual["timeline"], usual["trace"]))
