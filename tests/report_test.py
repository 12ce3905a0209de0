"""`riffle report`, on a stored pair of shards of format version 1 and on damaged copies of them."""

import json
import random
import shlex
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

from support import BUILD, ROOT, RiffleTest, fixture

SAMPLE = ROOT / "tests" / "results-v1"
RED, GREEN = "shard-1", "shard-2"
HOSTILE = (
    '</pre><script>alert(1)</script> ]]> & "q" ```` \n```\n# h [x](http://y) | \x1b[2J\0\uffff'
)

# A part of what Jenkins's junit-10.xsd accepts: required attributes, others, and children.
JUNIT = {
    "testsuites": ("", "name time tests failures errors", "testsuite"),
    "testsuite": ("name tests failures errors", "time skipped", "properties testcase system-out"),
    "properties": ("", "", "property"),
    "property": ("name value", "", ""),
    "testcase": ("name", "classname time", "skipped error failure system-out"),
    "system-out": ("", "", ""),
    **dict.fromkeys(("skipped", "error", "failure"), ("", "type message", "")),
}


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


class ReportTest(RiffleTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(SAMPLE, self.dir, dirs_exist_ok=True)

    def report(self, *words, expect):
        report = self.riffle("report", *words, "--json", expect=expect).result
        self.assertEqual(report, json.loads(self.written("report.json")))
        self.assertEqual(report["verdict"], {0: "green", 1: "red", 3: "incomplete"}[expect])
        root = ElementTree.fromstring(self.written("junit.xml"))
        self.assert_jenkins_accepts(root)
        suite = root.find("testsuite")
        for key, tag in [("tests", "testcase"), ("failures", "failure"), ("errors", "error")]:
            self.assertEqual(int(suite.get(key)), len(list(suite.iter(tag))))
        self.assertEqual(suite.get("failures") == suite.get("errors") == "0", expect == 0)
        return report

    def assert_jenkins_accepts(self, element):
        required, optional, children = (set(words.split()) for words in JUNIT[element.tag])
        self.assertLessEqual(required, set(element.attrib), element.tag)
        self.assertLessEqual(set(element.attrib), required | optional, element.tag)
        self.assertRegex(element.get("time", "0"), r"^\d+(\.\d{1,3})?$")
        for child in element:
            self.assertIn(child.tag, children)
            self.assert_jenkins_accepts(child)

    def written(self, name):
        return (self.dir / "out/report" / name).read_text()

    def records(self, shard):
        lines = (self.dir / shard / "results.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]

    def rewrite(self, shard, records):
        text = "".join(json.dumps(record) + "\n" for record in records)
        (self.dir / shard / "results.jsonl").write_text(text)

    def change(self, shard, begin=None, result=None, finding=None):
        records = self.records(shard)
        records[0].update(begin or {})
        for record in (record for record in records if record["record"] == "result"):
            record.update(result or {})
            for each in record["findings"]:
                each.update(finding or {})
        self.rewrite(shard, records)

    def assert_problem(self, report, text):
        self.assertIn(text, "\n".join(report["problems"]))
        self.assertIn(text, Page(self.written("report.html")).text)

    def test_every_format_shows_the_finding_with_its_timeline_command_and_commit(self):
        report = self.report(RED, GREEN, expect=1)
        (finding,) = report["findings"]
        self.assertEqual((finding["target"], finding["rule"]), ("merge-lost-error", "error-lost"))
        self.assertTrue(report["complete"])
        junit = ElementTree.fromstring(self.written("junit.xml"))
        for text in (
            Page(self.written("report.html")).text,
            self.written("summary.md"),
            "".join(junit.itertext()) + self.written("junit.xml"),
        ):
            for part in ("timeline", "replay", "place"):
                self.assertIn(finding[part], text)
            self.assertIn(report["commits"][0], text)
            self.assertIn(str(report["shards"][0]["seed"]), text)

    def test_a_folder_of_shards_stands_for_them(self):
        self.assertEqual(len(self.report(".", expect=1)["shards"]), 2)

    def test_a_missing_shard_is_never_green(self):
        self.report("--partial", GREEN, expect=0)
        self.assert_problem(self.report(GREEN, expect=3), "shard 1 of 2 is missing")
        self.assert_problem(
            self.report("--partial", GREEN, "gone", expect=3), "gone: it is missing"
        )
        self.assert_problem(self.report(GREEN, GREEN, expect=3), "given more than once")

    def test_an_empty_shard_is_never_green(self):
        (self.dir / "empty").mkdir()
        self.assert_problem(self.report("--partial", GREEN, "empty", expect=3), "it is empty")
        self.rewrite(GREEN, [each for each in self.records(GREEN) if each["record"] != "result"])
        self.assert_problem(self.report("--partial", GREEN, expect=3), "nothing ran")

    def test_a_shard_cut_off_anywhere_is_never_green(self):
        path = self.dir / GREEN / "results.jsonl"
        whole = path.read_bytes()
        line_ends = [at + 1 for at, byte in enumerate(whole[:-1]) if byte == ord("\n")]
        for size in [0, *line_ends, *random.Random(1).sample(range(len(whole) - 1), 20)]:
            with self.subTest(size=size):
                path.write_bytes(whole[:size])
                self.report("--partial", GREEN, expect=3)

    def test_a_cut_off_shard_keeps_its_findings(self):
        records = self.records(RED)
        first = next(at for at, record in enumerate(records) if record.get("findings"))
        self.rewrite(RED, records[: first + 1])
        self.assert_problem(self.report(RED, GREEN, expect=1), "cut off")
        self.rewrite(RED, records[:first])
        self.assertIn("error-lost.case", "".join(self.report(RED, GREEN, expect=3)["notes"]))

    def test_any_key_may_be_of_the_wrong_type(self):
        dice, original = random.Random(1), json.dumps(self.records(RED))
        for _ in range(60):
            records = json.loads(original)
            parts = records + [each for record in records for each in record.get("findings", [])]
            for part in dice.sample(parts, 6):
                part[dice.choice(list(part))] = dice.choice([None, -1, 2**62, "", [0], {}, 1e300])
            self.rewrite(RED, records)
            self.assertIn(self.riffle("report", RED, GREEN).code, (1, 3))
            ElementTree.fromstring(self.written("junit.xml"))

    def test_results_of_a_newer_version_or_another_commit_are_not_green(self):
        self.change(RED, result={"findings": []})
        self.report(RED, GREEN, expect=0)
        self.change(RED, begin={"commit": "0123456789ab"})
        self.assert_problem(self.report(RED, GREEN, expect=3), "different commits")
        self.change(RED, begin={"version": 2})
        self.assert_problem(self.report("--partial", RED, expect=3), "version 2")

    def test_findings_are_grouped_by_target_rule_and_place(self):
        self.change(RED, finding={"place": "a.c:1"})
        (alone,) = self.report(RED, GREEN, expect=1)["findings"]
        shutil.copytree(self.dir / RED, self.dir / GREEN, dirs_exist_ok=True)
        self.change(GREEN, begin={"shard": 2})
        (both,) = self.report(RED, GREEN, expect=1)["findings"]
        self.assertEqual((both["hits"], both["folders"]), (2 * alone["hits"], [RED, GREEN]))
        self.change(GREEN, finding={"place": "b.c:2"})
        self.assertEqual(len(self.report(RED, GREEN, expect=1)["findings"]), 2)

    def test_an_interleaving_that_two_shards_met_counts_once(self):
        for out in ("a", "b"):
            words = ["chunk-state", "--runs", 300, "--sanitizer", "none", "--fresh", "--seed", 1]
            result = self.riffle("fuzz", *words, "--out", out, "--json", expect=0).result
        (target,) = self.report("a", "b", expect=0)["targets"]
        self.assertEqual(target["runs"], 600)
        self.assertAlmostEqual(target["interleavings"], result["interleavings"], delta=30)

    def test_a_known_finding_is_green_only_for_the_listed_version(self):
        known = [{"target": "merge-lost-error", "rule": "error-lost", "subject": "Lib 1.*"}]
        self.change(RED, begin={"known": known}, result={"subject": "Lib 1.4"})
        report = self.report(RED, GREEN, expect=0)
        self.assertEqual([finding["known"] for finding in report["findings"]], [True])
        self.assertEqual(report["disappeared"], [])
        self.change(RED, result={"subject": "Lib 2.0"})
        self.report(RED, GREEN, expect=1)
        self.change(RED, result={"subject": "Lib 1.5", "findings": []})
        self.assertEqual(self.report(RED, GREEN, expect=0)["disappeared"], known)
        self.assertIn("has disappeared", self.written("summary.md"))

    def test_a_known_finding_may_name_a_rules_form_as_riffle_prints_it(self):
        known = [{"target": "merge-lost-error", "rule": "terminal-overtakes/error", "subject": "*"}]
        self.change(RED, begin={"known": known}, finding={"rule": "terminal-overtakes"})
        self.assertEqual(self.report(RED, GREEN, expect=1)["disappeared"], known)
        self.change(RED, finding={"form": "error"})
        self.assertEqual(self.report(RED, GREEN, expect=0)["disappeared"], [])

    def test_text_from_a_subject_stays_text(self):
        self.report(RED, GREEN, expect=1)
        plain_tags = Page(self.written("report.html")).tags
        fields = dict.fromkeys(["message", "timeline", "report", "place", "rule"], HOSTILE)
        self.change(RED, result={"subject": HOSTILE, "target": HOSTILE}, finding=fields)
        self.report(RED, GREEN, expect=1)
        page = Page(self.written("report.html"))
        self.assertEqual(page.tags, plain_tags)
        self.assertIn("</pre><script>alert(1)</script>", page.text)
        outside_fences = "".join(self.written("summary.md").split("\n`````")[::2])
        for markup in ("<script", "\n# h", "[x]", "http://", "````"):
            self.assertNotIn(markup, outside_fences)
        self.assertNotIn("\x1b", self.riffle("report", RED, GREEN).text)

    def test_a_file_outside_the_folder_stays_out_of_the_report(self):
        (self.dir / "private").write_text("not for the page")
        self.change(RED, finding={"case": "../private"})
        self.assert_problem(self.report(RED, GREEN, expect=1), "is not in the folder")
        self.assertNotIn("not for the page", self.written("report.json"))

    def test_the_command_names_a_target_that_was_given_by_path(self):
        env = {"FAULT": "deadlock"}
        self.riffle("fuzz", fixture("faulty"), "--fresh", "--out", "it's here", env=env, expect=1)
        (finding,) = self.report("it's here", expect=1)["findings"]
        self.assertIn(
            "deadlock", self.command("sh", "-c", finding["replay"], env=env, expect=1).text
        )

    def test_a_finding_of_explore_is_reported(self):
        self.riffle("explore", "merge-lost-error", "--no-shrink", "--out", "explored", expect=1)
        report = self.report("explored", expect=1)
        self.assertTrue(report["complete"])
        self.command("sh", "-c", report["findings"][0]["replay"], expect=1)

    def test_the_command_for_a_whole_program_asks_for_that_program(self):
        program = BUILD / "libexec/riffle-bench/reorder"
        words = ["run", "--runs", 300, "--seed", 1, "--no-shrink", "--out", "ran", "--", program]
        self.riffle(*words, input="", expect=1)
        (finding,) = self.report("ran", expect=1)["findings"]
        command = finding["replay"].replace("PROGRAM ARGS", shlex.quote(str(program)))
        self.command("sh", "-c", command, input="", expect=1)

    def test_a_full_disk_is_never_green(self):
        (self.dir / "full").mkdir()
        (self.dir / "full/results.jsonl").symlink_to("/dev/full")
        run = self.riffle("fuzz", "chunk-state", "--runs", 10, "--fresh", "--out", "full", expect=3)
        self.assertIn("No space left", run.stderr)
        (self.dir / "full/junit.xml").symlink_to("/dev/full")
        self.riffle("report", "--partial", GREEN, "--out", "full", expect=3)
