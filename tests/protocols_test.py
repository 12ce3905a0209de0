"""`riffle client --protocol` judges a driver by its rows, and keeps it to loopback."""

import os
import shlex
import sys
from pathlib import Path

from client_support import (
    CORRUPT,
    CUT_AT_FRAME,
    EVERY_RETRY,
    FOR_EVER,
    GONE,
    RESET,
    SHORT_BODY,
    THROTTLED,
    ServerTest,
    draws_in,
)
from support import RIFFLE, ROOT

SCRIPT = (sys.executable, "-BS", ROOT / "tests" / "driver" / "script.py")
QUICK = ("--stall", "50ms", "--seed", "1", "--json")


class ProtocolTest(ServerTest):
    def search(self, protocol, options, *flaws, expect):
        words = ["client", "--protocol", protocol, *QUICK, *options.split()]
        return self.riffle(*words, "--", *SCRIPT, protocol, *flaws, expect=expect)

    def replay(self, protocol, draws, *flaws, expect, **options):
        case = self.case(draws, {"protocol": protocol, "repeats": 1, **options})
        return self.riffle("replay", "--json", case, "--", *SCRIPT, protocol, *flaws, expect=expect)

    def shell(self, script, *options, expect):
        words = ["client", "--protocol", "snowflake", "--runs", 1, *options, "--json", "--"]
        script = script.replace("DRIVER", shlex.join(map(str, [*SCRIPT, "snowflake"])))
        return self.riffle(*words, "sh", "-c", script, expect=expect)


class SoundDrivers(ProtocolTest):
    def test_one_for_snowflake_meets_every_fault_over_tls(self):
        result = self.search("snowflake", "--tls --close-early --fetch-again", expect=0).result
        missed = [name for name, runs in result["reached"].items() if runs == 0]
        self.assertEqual((result["runs"], missed), (100, ["stale connection", "Arrow"]))

    def test_one_for_s3_passes_whatever_its_ranges(self):
        self.assertEqual(self.search("s3", "--runs 70", expect=0).result["runs"], 70)
        both = {f"chunk.{i}.{k}": v for i in (0, 1) for k, v in (("fault", RESET), ("hits", 1))}
        run = self.replay("s3", {"extra-chunks": 1, **both}, "one-range", expect=0)
        self.assertEqual(run.result["verdict"], "passed")

    def test_an_answer_held_past_a_drivers_timeout_counts_as_one_fault(self):
        self.replay(
            "snowflake", {"chunk.0.delay": 3}, "impatient", "never-retries", retries=0, expect=0
        )
        run = self.replay("snowflake", {"chunk.0.delay": 3}, "impatient", "never-retries", expect=1)
        self.assertIn("one request was 1", " ".join(run.stderr.split()))

    def test_an_object_needs_no_head_and_damage_that_cannot_be_told_is_not_sent(self):
        whole = 'curl -sf "$RIFFLE_URL/bucket/key"'
        ranged = (
            'curl -s -r 0- -o /dev/null -w "%{http_code}" "$RIFFLE_URL/bucket/key" | grep -q 416'
        )
        for draws, script in (
            ({"chunk.0.fault": CORRUPT}, whole),
            ({"no-chunks": 1}, f"{ranged} || {whole}"),
        ):
            case = self.case(draws, {"protocol": "s3"})
            self.riffle("replay", case, "--", "sh", "-c", script, expect=0)

    def test_many_unknown_requests_are_no_retries(self):
        self.shell('curl -s "$RIFFLE_URL/metrics/[1-30]" >/dev/null; DRIVER', expect=0)

    def test_giving_up_is_right_only_where_a_call_may_have_had_its_effect(self):
        for draws, code in (
            ({"statement.fault": RESET}, 0),
            ({"close.fault": THROTTLED}, 0),
            ({"statement.fault": THROTTLED}, 1),
            ({"still-running": 1, "poll.fault": RESET}, 1),
        ):
            self.replay("snowflake", draws, "never-retries", expect=code)


class FlawedDrivers(ProtocolTest):
    def caught(self, flaw, options, rule, words):
        """Finds the flaw, and replays it with the printed command. Gives the case's draws."""
        (finding,) = self.search("snowflake", options, flaw, expect=1).result["findings"]
        self.assertEqual(finding["rule"], rule)
        again = self.command(*shlex.split(finding["replay"]), expect=1)
        self.assertRegex(" ".join(again.stdout.split()), words)
        return draws_in(self.dir / finding["case"])

    def test_rows_in_the_order_of_their_answers_come_out_of_order_every_time(self):
        draws = {"extra-chunks": 2, "chunk.0.turn": 2, "chunk.1.turn": 1, "chunk.2.turn": 3}
        run = self.replay("snowflake", draws, "keeps-arrival-order", repeats=6, expect=1)
        (finding,) = run.result["findings"]
        self.assertEqual(finding["message"], "Rows 0 to 199 (chunk 0) were out of order.")
        self.assertEqual(finding["failed"], 6)
        released = [line.split()[3] for line in finding["requests"] if "goes on" in line]
        self.assertEqual(released, ["1,", "0,", "2,"])

    def test_an_order_of_answers_is_shrunk_like_any_draw(self):
        draws = {"extra-chunks": 2, "chunk.0.turn": 3, "chunk.1.turn": 2, "chunk.1.delay": 1}
        draws |= {"chunk.2.turn": 1, "chunk.2.fault": SHORT_BODY, "chunk.2.hits": EVERY_RETRY}
        case = self.case(draws, {"protocol": "snowflake"}, "data-wrong")
        self.riffle("shrink", case, "--", *SCRIPT, "snowflake", "keeps-arrival-order", expect=1)
        self.assertLessEqual(len(draws_in(self.dir / "given.min.case")), 3)

    def test_skipping_a_chunk_after_its_error_is_error_lost(self):
        draws = self.caught("skips-after-error", "--fetch-again", "error-lost", "After an error")
        self.assertEqual(draws["fetch-again"], 1)

    def test_what_a_real_server_could_cause_does_not_shrink_into_damage(self):
        draws = {"fetch-again": 1, "chunk.0.fault": GONE, "chunk.0.hits": FOR_EVER}
        case = self.case(draws, {"protocol": "snowflake"}, "error-lost")
        flaws = ("skips-after-error", "minds-only-the-content")
        self.riffle("shrink", case, "--", *SCRIPT, "snowflake", *flaws, expect=1)
        self.assertEqual(draws_in(self.dir / "given.min.case")["chunk.0.fault"], GONE)

    def test_taking_a_running_statement_for_an_empty_one_is_data_truncated(self):
        words = r"after 0 of 200 rows\. Rows 0 to 199 \(chunk 0\) were lost"
        draws = self.caught("never-polls", "", "data-truncated", words)
        self.assertEqual(draws, {"still-running": 1})

    def test_taking_a_failed_statement_for_an_empty_one_is_error_lost(self):
        run = self.replay("snowflake", {"statement-fails": 1}, "ignores-failure", expect=1)
        self.assertEqual(run.rules, ["error-lost"])

    def test_a_cut_between_batches_loses_rows_and_is_marked_as_no_sound_servers(self):
        draws = {"extra-chunks": 1, "chunk.0.fault": CUT_AT_FRAME}
        run = self.replay("snowflake", draws, "trusts-the-count", expect=1)
        self.assertIn("Rows 100 to 199 (chunk 0) were lost.", run.stderr)
        self.assertIn("No sound server", run.stderr)

    def test_a_full_search_names_each_fault_that_led_to_a_rule(self):
        options = "--keep-going --no-shrink --runs 60"
        result = self.search("s3", options, "trusts-the-count", expect=1).result
        self.assertCountEqual(
            result["lone_faults"]["data-wrong"], ["chunk: corrupt body", "chunk: oversized body"]
        )

    def test_endless_output_with_no_id_is_data_wrong(self):
        self.assertEqual(self.shell('DRIVER; yes ""', expect=1).rules, ["data-wrong"])

    def test_going_round_ranges_for_ever_is_retry_unbounded(self):
        ask = 'curl -so /dev/null -r $r "$RIFFLE_URL/bucket/key"'
        loop = f"while :; do for r in 0-9 10-19; do {ask}; done; done"
        words = [
            "client",
            "--protocol",
            "s3",
            "--max-attempts",
            3,
            "--json",
            "--",
            "sh",
            "-c",
            loop,
        ]
        self.assertEqual(self.riffle(*words, expect=1).rules, ["retry-unbounded"])

    def test_repeated_rows_are_named(self):
        (finding,) = self.shell("DRIVER; seq 3 5", expect=1).result["findings"]
        self.assertEqual(finding["message"], "Rows 3 to 5 (chunk 0) were repeated.")


class Unjudged(ProtocolTest):
    def test_a_command_that_ignores_fetch_again_is_not_green(self):
        run = self.search("snowflake", "--fetch-again --runs 25", "mute", expect=3)
        self.assertIn("riffle: error", run.result["unjudged"])

    def test_an_unknown_request_is_named_whether_or_not_the_command_survives_it(self):
        ask = 'curl -s "$RIFFLE_URL/monitoring/$RIFFLE_TOKEN" >&2; '
        run = self.shell(ask + "DRIVER", expect=0)
        self.assertEqual(run.result["unknown_requests"], ["GET /monitoring/[token]"])
        self.assertIn("refused as unknown: GET /monitoring/[token]", run.stderr)
        self.assertIn("GET /monitoring/[token]", self.shell(ask + "false", expect=3).stderr)

    def test_a_failed_handshake_is_explained(self):
        run = self.shell('curl -s "$RIFFLE_URL"', "--tls", expect=3)
        self.assertIn("trust RIFFLE_CA", run.result["unjudged"])
        run = self.shell('curl -sm 5 "https${RIFFLE_URL#http}"', expect=3)
        self.assertIn("--tls", run.result["unjudged"])

    def test_bad_usage_names_the_cause(self):
        thrift = self.case({}, {"protocol": "databricks-thrift"})
        for words, cause in (
            (["client", "--protocol", "oracle", "--", "true"], "snowflake, s3"),
            (["serve", "--protocol", "s3", "--chunks", "."], "--chunks"),
            (["client", "--protocol", "s3", "--only", "credential-leaked", "--", "true"], "apply"),
            (["serve", thrift, "--protocol", "s3"], "the case is for databricks-thrift"),
            (["client", "--driver", "oracle"], "boto3@"),
            (["client", "--driver", "boto3@../1"], "takes a version"),
            (["client", "--driver", "boto3", "--protocol", "snowflake"], "speaks s3"),
            (["client", "--driver", "boto3", "--", "true"], "a command or a driver"),
            (["replay", thrift, "--driver", "boto3"], "not a case for s3"),
        ):
            self.assertIn(cause, self.riffle(*words, expect=2).stderr)


class Confinement(ProtocolTest):
    NOTE = "ip -brief link show up >links; readlink /proc/self/ns/net >seen; DRIVER"

    def as_an_ordinary_user(self, script, prepare="true"):
        """In a user namespace of the test's own, with no power over any network."""
        self.need(self.command("unshare", "-rn", "true").code == 0, "user namespaces")
        script = script.replace("DRIVER", shlex.join(map(str, [*SCRIPT, "snowflake"])))
        riffle = [
            RIFFLE,
            "client",
            "--protocol",
            "snowflake",
            "--runs",
            1,
            "--",
            "sh",
            "-c",
            script,
        ]
        outer = f'ip link set lo up; {prepare}; exec setpriv --bounding-set -sys_admin "$@"'
        return self.command("unshare", "-rn", "sh", "-c", outer, "sh", *riffle, expect=0)

    def test_each_run_has_a_network_with_only_loopback(self):
        self.assertIn("confined to loopback", self.shell(self.NOTE, expect=0).stderr)
        self.assertRegex((self.dir / "links").read_text(), r"\Alo .*\n\Z")
        self.assertNotIn(os.readlink("/proc/self/ns/net"), (self.dir / "seen").read_text())

    def test_so_it_has_for_an_ordinary_user(self):
        note = "readlink /proc/self/ns/net >outer"
        run = self.as_an_ordinary_user(self.NOTE, note)
        self.assertIn("each confined to loopback", run.stdout)
        self.assertNotIn((self.dir / "outer").read_text(), (self.dir / "seen").read_text())

    def test_it_says_so_where_the_system_allows_none(self):
        run = self.as_an_ordinary_user("DRIVER", "echo 0 >/proc/sys/user/max_net_namespaces")
        self.assertIn("NOT confined", run.stderr)

    def test_a_runs_folder_holds_no_key_and_goes_with_it(self):
        self.shell('cp -r "$TMPDIR" kept; echo "$TMPDIR" >path; DRIVER', "--tls", expect=0)
        (certificate,) = (self.dir / "kept").iterdir()
        self.assertRegex(certificate.read_text(), r"\A-----BEGIN CERTIFICATE-----[^-]*-----END")
        self.assertNotIn("PRIVATE", certificate.read_text())
        self.assertFalse(Path((self.dir / "path").read_text().strip()).exists())
