"""ci/findings, on a subject that every build machine has, and the table that it reads."""

import re
import shutil

from support import BUILD, ROOT, RiffleTest

FOLDERS = ROOT / "docs/findings"
SUBJECT = "pigz-read-hang"


class FindingsTest(RiffleTest):
    def setUp(self):
        super().setUp()
        self.need(shutil.which("pigz") and shutil.which("dpkg-query"), "Debian's pigz")
        (self.dir / "bin").symlink_to(BUILD / "bin")

    def findings(self, *words, expect):
        return self.command(ROOT / "ci/findings", "--build", self.dir, *words, expect=expect)

    def test_each_folder_has_a_row_its_files_and_a_known_finding(self):
        table = (ROOT / "docs/findings.md").read_text()
        rows = re.findall(r"\(findings/(\S+)/README.md\).*\| `riffle (\w+) ", table)
        folders = [path.parent.name for path in FOLDERS.glob("*/README.md")]
        self.assertCountEqual([name for name, _ in rows], folders)
        known = (ROOT / "ci/known-findings").read_text()
        for name, command in rows:
            with self.subTest(name):
                for file in ("prepare.sh", "reproduce.sh", "*.case"):
                    self.assertTrue(list((FOLDERS / name).glob(file)), file)
                if command != "fuzz":
                    self.assertRegex(known, rf"(?m)^{name}[ /]")

    def test_a_fault_is_found_again_and_is_then_known_to_the_night(self):
        self.assertNotIn(SUBJECT, self.findings("--plan", expect=0).stdout)
        self.assertRegex(self.findings(SUBJECT, expect=0).stdout, rf"{SUBJECT} +found in run \d")
        night = [ROOT / "ci/nightly", "--build", self.dir, "--runs", 20, "--jobs", 1, "--seed", 1]
        words = ["--out", "night", "--corpus", "carried", "--target", SUBJECT, "--json"]
        (finding,) = self.command(*night, *words, expect=0).result["findings"]
        self.assertEqual((finding["target"], finding["known"]), (SUBJECT, True))

    def test_a_search_that_finds_nothing_or_cannot_judge_is_not_green(self):
        (self.dir / "bin").unlink()
        (self.dir / "bin").mkdir()
        other = f'{{"first_run":1,"case":"{FOLDERS}/zstd-open-crash/crash.case"}}'
        for status, expect, words in ((0, 1, "NOT FOUND"), (1, 1, "another"), (3, 3, "NOT JUDGED")):
            (self.dir / "bin/riffle").write_text(f"#!/bin/sh\necho '{other}'\nexit {status}\n")
            (self.dir / "bin/riffle").chmod(0o755)
            self.assertIn(words, self.findings(SUBJECT, expect=expect).stdout)
        self.assertIn("no finding's name", self.findings("nonesuch", expect=2).stderr)
