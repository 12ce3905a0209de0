"""The chunk rules on real threads, and on a downloader that is not ours."""

from pathlib import Path

from support import ROOT, RiffleTest, fixture

SEEDED = ("--seed", 1, "--jobs", 1, "--json")


class StressTest(RiffleTest):
    def test_stress_alone_catches_a_release_before_the_join(self):
        words = ("--runs", 20000, "--sanitizer", "none", *SEEDED)
        run = self.riffle("stress", "download-release-before-join", *words, expect=1)
        self.assertEqual(run.rules, ["work-after-close"])

    def test_many_more_threads_than_chunks_raise_no_alarm(self):
        words = ("--runs", 20, "--threads", 64, *SEEDED)
        self.riffle("stress", "download", "chunk-state", *words, expect=0)


class RealSocketsTest(RiffleTest):
    def setUp(self):
        super().setUp()
        self.need(Path(fixture("short-body")).exists(), "libcurl, liblz4 or libmicrohttpd")

    def test_a_close_during_the_retry_of_a_short_body_is_clean_and_does_not_wait(self):
        run = self.riffle("stress", fixture("short-body"), "--runs", 40, *SEEDED, expect=0)
        self.assertGreater(run.result["reached"]["close during backoff"], 0)
        self.assertGreater(run.result["reached"]["close during the retry"], 0)

    def test_a_token_sent_to_storage_and_a_descriptor_left_open_are_found(self):
        for flaw, rule in [("token", "credential-leaked"), ("descriptor", "leak")]:
            words = (fixture("short-body"), "--runs", 1, "--sanitizer", "none", *SEEDED)
            run = self.riffle("stress", *words, env={"FLAW": flaw}, expect=1)
            self.assertEqual(run.rules, [rule])

    def test_the_downloader_survives_the_servers_faults(self):
        run = self.riffle("stress", "download-http", "--runs", 300, *SEEDED, expect=0)
        for variation in ("result read to its end", "result fails", "consumer closes early"):
            self.assertGreater(run.result["reached"][variation], 0)


class AnotherDownloaderTest(RiffleTest):
    def fuzz(self, flaw, *flags, expect):
        words = ("--runs", 20000, "--fresh", "--sanitizer", "none", *SEEDED, *flags)
        target = fixture("serial-download")
        return self.riffle("fuzz", target, *words, env={"FLAW": flaw}, expect=expect)

    def test_a_correct_one_of_another_design_passes(self):
        self.assertEqual(self.fuzz("", expect=0).result["runs"], 20000)

    def test_each_flaw_is_found_by_its_rule(self):
        for flaw, rule in [
            ("never-interrupts", "close-stalls"),
            ("never-gives-up", "retry-unbounded"),
            ("keeps-link", "needless-failure"),
            ("claims-backoff", "backoff-wrong"),
            ("claims-renewal", "link-stale"),
            ("names-link", "credential-leaked"),
        ]:
            with self.subTest(flaw):
                self.assertEqual(self.fuzz(flaw, "--only", rule, expect=1).rules, [rule])

    def test_a_case_from_when_these_rules_were_assertions_is_reproduced(self):
        for flaw, rule in [("claims-backoff", "backoff-wrong"), ("claims-renewal", "link-stale")]:
            case = ROOT / "tests" / "serial_download" / f"{flaw}.case"
            words = ("replay", case, "--target", fixture("serial-download"), "--json")
            run = self.riffle(*words, env={"FLAW": flaw}, expect=1)
            self.assertEqual((run.result["verdict"], run.rules), ("reproduced", [rule]))
