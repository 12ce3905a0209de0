"""Real drivers, at riffle's pinned versions, run whole against the server."""

import re
import shutil

from client_support import ServerTest
from support import ROOT

CASES = ROOT / "docs" / "drivers"
CONFIRMED = ROOT / "docs" / "findings"
TOOLS = ("mvn", "javac", "npm", "python3")


class DriversTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.need(all(map(shutil.which, TOOLS)), "Maven, a JDK or Node.js")
        self.need(self.command("unshare", "-rn", "true").code == 0, "a network namespace")

    def replay(self, case, driver, runs=1, *, expect):
        words = ["replay", "--json", "--runs", runs, f"{case}.case", "--driver", driver]
        return self.riffle(*words, expect=expect)

    def test_every_adapter_passes_with_no_fault_in_each_form(self):
        listed = self.riffle("client", "--driver", "", expect=2).stderr
        drivers = re.findall(r"^  (\S+)@(\S+)$", listed, re.MULTILINE)
        self.assertEqual(len(drivers), 10)
        manual = (ROOT / "docs" / "drivers.md").read_text()
        for name, version in drivers:
            with self.subTest(name):
                run = self.riffle("client", "--driver", name, "--runs", 3, "--json", expect=0)
                self.assertIn("each confined to loopback", run.stderr)
                self.assertEqual(
                    (run.result["runs"], run.result.get("unknown_requests")), (3, None)
                )
                self.assertTrue(f"`{name}`" in manual and version in manual)

    def test_javas_decoder_takes_large_lz4_frames(self):
        draws = {"large-chunks": 1, "lz4": 1}
        case = self.case(draws, {"protocol": "databricks", "repeats": 1})
        self.riffle("replay", case, "--driver", "databricks-jdbc-rest", expect=0)

    def test_the_reported_race_shows_on_its_own_release_and_not_on_the_newest(self):
        run = self.replay(CASES / "jdbc-released", "databricks-jdbc@3.3.1", 5, expect=1)
        (finding,) = run.result["findings"]
        self.assertIn("CHUNK_RELEASED -> DOWNLOAD_FAILED", finding["message"])
        self.assertGreaterEqual(finding["failed"], 4)
        self.assertIn("Premature end of Content-Length", run.stderr)
        self.replay(CASES / "jdbc-released", "databricks-jdbc", expect=0)

    def test_a_documented_finding_comes_again_on_each_protocol(self):
        for case, driver in (
            (CONFIRMED / "databricks-node-short-body/data-truncated", "databricks-node"),
            (CONFIRMED / "databricks-python-fetch-again/rest/error-lost", "databricks-python-rest"),
            (CONFIRMED / "snowflake-python-fetch-again/error-lost", "snowflake-python"),
            (CASES / "s3-short-range", "boto3"),
        ):
            with self.subTest(driver):
                self.assertEqual(
                    self.replay(case, driver, expect=1).result["verdict"], "reproduced"
                )

    def test_the_manual_lists_every_case_and_each_opens(self):
        page = (ROOT / "docs/findings/searches.md").read_text()
        linked = re.findall(r"\(\.\./drivers/(\S+\.case)\)", page)
        self.assertCountEqual(linked, [path.name for path in CASES.iterdir()])
        for name in linked:
            self.assertNotIn(
                "note:", self.riffle("serve", "--time", 0, CASES / name, expect=0).text
            )

    def test_a_version_that_does_not_exist_is_not_green(self):
        env = {"XDG_CACHE_HOME": str(self.dir)}
        run = self.riffle("client", "--driver", "snowflake-node@0.0.0-none", env=env, expect=3)
        self.assertIn("could not fetch snowflake-sdk 0.0.0-none", run.stderr)
