"""`riffle client` tells sound download clients from flawed ones, and cleans up after both."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

from client_support import (
    CORRUPT,
    DRIVER,
    EVERY_RETRY,
    FETCH,
    FOR_EVER,
    GONE,
    ONE_TOO_MANY,
    SHORT_BODY,
    STALL,
    THROTTLED,
    ServerTest,
    draws_in,
)
from support import RIFFLE, ROOT

QUICK = ("--stall", "50ms", "--seed", "1", "--json")
# Its default pauses would take minutes in all.
QUICK_FETCH = (FETCH, "--backoff-ms", "10", "--retry-after-ms", "200")


class ClientTest(ServerTest):
    def search(self, options, *command, expect):
        return self.riffle("client", *QUICK, *options.split(), "--", *command, expect=expect)

    def replay(self, case, *command, expect):
        return self.riffle("replay", "--json", case, "--", *command, expect=expect)


class SoundClients(ClientTest):
    def test_riffle_fetch_meets_every_fault_and_shape_in_100_runs(self):
        result = self.search("--close-early", *QUICK_FETCH, expect=0).result
        self.assertEqual(result["runs"], 100)
        self.assertGreater(len(result["reached"]), 30)
        self.assertNotIn(0, result["reached"].values(), result["reached"])

    def test_another_sound_client_passes_and_the_summary_names_its_limits(self):
        run = self.search("--runs 150", DRIVER, expect=0)
        self.assertEqual(run.result["runs"], 150)
        for rule in ("illegal-transition", "evicted-in-use", "work-after-close"):
            self.assertIn(rule, run.stderr)
            self.assertIn(rule, run.result["not_judged"])

    def test_failing_is_right_once_the_faults_outlast_the_retries(self):
        for draws in (
            {"chunk.0.fault": THROTTLED, "chunk.0.hits": ONE_TOO_MANY},
            {"chunk.0.fault": THROTTLED, "chunk.0.hits": EVERY_RETRY, "chunk.0.link": 1},
            {"chunk.0.fault": GONE, "chunk.0.hits": EVERY_RETRY},
            {"chunk.0.fault": CORRUPT, "chunk.0.hits": EVERY_RETRY},
        ):
            flaws = [] if draws["chunk.0.fault"] == THROTTLED else ["one-retry"]
            self.replay(self.case(draws), DRIVER, *flaws, expect=0)

    def test_exactly_max_attempts_is_not_unbounded(self):
        draws = {"chunk.0.fault": THROTTLED, "chunk.0.hits": FOR_EVER}
        self.replay(self.case(draws, {"max-attempts": 3}), DRIVER, expect=0)
        run = self.replay(self.case(draws, {"max-attempts": 2, "retries": 1}), DRIVER, expect=1)
        self.assertEqual(run.rules, ["retry-unbounded"])

    def test_a_stall_longer_than_the_timeout_is_no_hang(self):
        case = self.case({"chunk.0.fault": STALL}, {"stall-ms": 1200, "timeout-ms": 400})
        self.replay(case, DRIVER, expect=0)

    def test_obeying_a_long_retry_after_is_a_hang_only_for_a_client_that_caps_it(self):
        patient = (FETCH, "--backoff-ms", "10", "--retry-after-ms", "86400000")
        draws = {"chunk.0.fault": THROTTLED, "chunk.0.retry-after": 4}
        for options, code in (({"may-wait-a-day": 1}, 0), ({}, 1)):
            case = self.case(draws, {"timeout-ms": 200, "repeats": 1, **options})
            self.replay(case, *patient, expect=code)
        for options, value in (("", 1), ("--caps-retry-after", 0)):
            (found,) = self.search(options, DRIVER, "leaks-token", expect=1).result["findings"]
            self.assertIn(f"may-wait-a-day {value}", (self.dir / found["case"]).read_text())

    def test_a_slow_start_is_no_hang(self):
        self.search("--runs 1 --timeout 300ms", DRIVER, "starts-slowly", expect=0)

    def test_a_request_made_as_it_closes_is_no_work_after_close(self):
        case = self.case({"extra-chunks": 1, "close-after": 1}, {"repeats": 5})
        self.replay(case, DRIVER, "asks-as-it-closes", expect=0)

    def test_a_late_request_that_never_comes_again_is_dismissed(self):
        once = f'[ "$RIFFLE_CLOSE_AFTER" ] && mkdir once && set works-after-close; {DRIVER} "$@"'
        run = self.search("--runs 12 --close-early", "sh", "-c", once, expect=0)
        self.assertEqual((run.result["dismissed"], run.result["runs"]), (1, 12))

    def test_a_proxy_and_stale_variables_do_not_reach_the_command(self):
        script = f'echo "$no_proxy $NO_PROXY ${{RIFFLE_CLOSE_AFTER-unset}}" >seen; exec {DRIVER}'
        env = {"no_proxy": "a", "NO_PROXY": "b", "RIFFLE_CLOSE_AFTER": "0", "RIFFLE_TOKEN": "old"}
        self.riffle("client", "--runs", "1", "--", "sh", "-c", script, env=env, expect=0)
        self.assertEqual((self.dir / "seen").read_text(), "a,127.0.0.1 b,127.0.0.1 unset\n")


class FlawedClients(ClientTest):
    def caught(self, flaw, rule, options=""):
        """Finds the flaw, and replays it with the printed command. Gives the case's draws."""
        run = self.search(options, DRIVER, flaw, expect=1)
        self.assertEqual(run.rules, [rule], run.text)
        (finding,) = run.result["findings"]
        self.assertIn("statement, attempt 1: 200, ok", run.stderr)
        again = self.command(*shlex.split(finding["replay"]), expect=1)
        self.assertRegex(again.stdout, rf"FAIL client: {rule} \(.*failed [1-9]\d* of \d+\)")
        return draws_in(self.dir / finding["case"])

    def test_a_failure_taken_for_the_end_is_data_truncated(self):
        draws = self.caught("failure-as-end", "data-truncated")
        self.assertEqual(set(draws), {"chunk.0.fault", "chunk.0.hits"})

    def test_keeping_a_short_body_is_data_wrong(self):
        self.assertEqual(self.caught("keeps-partial", "data-wrong"), {"chunk.0.fault": SHORT_BODY})

    def test_too_few_retries_is_needless_failure(self):
        self.assertEqual(self.caught("one-retry", "needless-failure")["chunk.0.hits"], EVERY_RETRY)

    def test_one_budget_for_all_chunks_is_needless_failure_whatever_the_seed(self):
        run = self.search("--runs 90", DRIVER, "shares-budget", expect=1)
        self.assertEqual(run.rules, ["needless-failure"])

    def test_knowing_only_decoded_sizes_is_needless_failure_unless_that_is_all_it_needs(self):
        draws = self.caught("expects-decoded-sizes", "needless-failure")
        self.assertEqual(set(draws), {"lz4", "wire-sizes"})
        self.search("--decoded-sizes", DRIVER, "expects-decoded-sizes", expect=0)

    def test_never_giving_up_is_retry_unbounded(self):
        self.assertEqual(self.caught("never-gives-up", "retry-unbounded")["chunk.0.hits"], FOR_EVER)

    def test_sending_the_token_to_storage_is_credential_leaked(self):
        self.assertEqual(self.caught("leaks-token", "credential-leaked"), {})

    def test_a_download_after_close_is_work_after_close(self):
        draws = self.caught("works-after-close", "work-after-close", "--close-early --runs 12")
        self.assertEqual(draws, {"extra-chunks": 1, "close-after": 1})

    def test_waiting_for_ever_is_a_hang(self):
        draws = self.caught("waits-for-ever", "hang", "--timeout 400ms")
        self.assertEqual(draws, {"chunk.0.fault": SHORT_BODY})

    def test_the_other_flaws_get_their_rules(self):
        short = {"chunk.0.fault": SHORT_BODY}
        lost = {"no-chunks": 1, "statement.fault": THROTTLED, "statement.hits": FOR_EVER}
        for flaw, rule, draws in (
            ("spins", "hang", short),
            ("crashes", "crash", short),
            ("never-renews", "needless-failure", {"chunk.0.link": 1}),
            ("failure-as-end", "error-lost", lost),
        ):
            case = self.case(draws, {"timeout-ms": 400, "repeats": 1}, rule)
            self.assertEqual(self.replay(case, DRIVER, flaw, expect=1).rules, [rule])

    def test_endless_output_is_cut_short(self):
        run = self.search("", "sh", "-c", f"{DRIVER}; exec yes", expect=1)
        self.assertEqual(run.rules, ["data-wrong"])

    def test_a_report_reads_the_result_folder(self):
        self.search("", DRIVER, "leaks-token", expect=1)
        report = self.riffle("report", "out", expect=1).stdout
        self.assertIn("replay out/client/credential-leaked.case -- COMMAND", report)

    def test_a_logged_line_is_an_assertion_only_if_it_matches(self):
        run = self.search("--fail-on Invalid.(state|mood)", DRIVER, "logs", expect=1)
        self.assertEqual(run.rules, ["assertion"])
        self.replay(run.result["findings"][0]["case"], DRIVER, "logs", expect=1)
        case = self.case({"chunk.0.fault": SHORT_BODY}, {"fail-on": "/ Invalid/"})
        self.replay(case, DRIVER, "logs", expect=0)

    def test_a_logged_line_of_any_bytes_makes_a_case_that_opens(self):
        command = ("sh", "-c", rf"printf '\tat \033[31m\377\0 %0900d \r\n' 1 >&2; exec {DRIVER}")
        run = self.search("--fail-on at", *command, expect=1)
        self.assertNotIn("\033", run.text)
        self.replay(run.result["findings"][0]["case"], *command, expect=1)

    def test_a_match_at_the_end_of_a_long_line_counts(self):
        command = ("sh", "-c", f"printf '%0100000d late\\n' 1 >&2; exec {DRIVER}")
        self.assertEqual(self.search("--fail-on late$", *command, expect=1).rules, ["assertion"])

    def test_secrets_stay_out_of_what_riffle_prints(self):
        case = self.case({"chunk.0.fault": SHORT_BODY, "link-headers": 1}, {"fail-on": "/state/"})
        run = self.replay(case, DRIVER, "logs", expect=1)
        self.assertIn("[link], Authorization: Bearer [token], x-riffle-key: [header]", run.stdout)
        self.assertNotRegex(run.text, r"[0-9a-f]{32}|http://")

    def test_keep_going_reports_each_rule_once_and_loses_no_run(self):
        options = "--runs 30 --keep-going --ignore credential-leaked"
        run = self.search(options, DRIVER, "leaks-token", "crashes", "one-retry", expect=1)
        self.assertCountEqual(run.rules, ["crash", "needless-failure"])
        self.assertEqual((run.result["runs"], run.result["passed_over"]), (30, 29))


class Cases(ClientTest):
    def test_a_case_from_the_first_release_still_fails_and_passes_once_fixed(self):
        case = ROOT / "tests" / "driver" / "version-1.case"
        run = self.replay(case, DRIVER, "logs", expect=1)
        self.assertEqual(run.result["verdict"], "reproduced")
        self.assertIn("chunk 1, attempt 1: 200, body 127 bytes short", run.stderr)
        self.assertIn("failed 0 of 5", self.replay(case, DRIVER, expect=0).stderr)

    def test_a_flaky_failure_is_counted(self):
        twice = f'mkdir 0 || {{ mkdir 1 || mkdir 2; }} && set keeps-partial; {DRIVER} "$@"'
        case = self.case({"chunk.0.fault": SHORT_BODY}, {"repeats": 6}, "data-wrong")
        self.assertIn("failed 2 of 6", self.replay(case, "sh", "-c", twice, expect=1).stderr)

    def test_runs_overrides_the_repeats(self):
        case = self.case({})
        self.assertIn("0 of 7", self.riffle("replay", "--runs", "7", case, "--", DRIVER).stdout)
        self.riffle("replay", "--runs", "0", case, "--", DRIVER, expect=3)

    def test_shrink_writes_the_fewest_chunks_and_faults_beside_the_case(self):
        noise = {"extra-chunks": 2, "many-chunks": 3, "lz4": 1, "link-headers": 1}
        faults = {"chunk.1.fault": THROTTLED, "chunk.2.link": 1, "statement.fault": THROTTLED}
        draws = {**noise, **faults, "chunk.4.fault": SHORT_BODY, "chunk.4.hits": EVERY_RETRY}
        case = self.case(draws, rule="crash")
        run = self.riffle("shrink", "--json", case, "--", DRIVER, "crashes", expect=1)
        smaller = Path(run.result["findings"][0]["case"])
        self.assertEqual(draws_in(smaller), {"chunk.0.fault": SHORT_BODY})
        self.assertEqual((smaller, draws_in(case)), (self.dir / "given.min.case", draws))
        self.assertIn("nothing to shrink", self.riffle("shrink", case, "--", DRIVER, expect=0).text)

    def test_a_case_runs_no_command_by_itself(self):
        case = self.case({}, {"command": "touch ran"})
        for command in ("replay", "shrink"):
            self.assertIn("-- COMMAND", self.riffle(command, case, expect=2).stderr)
        self.assertFalse((self.dir / "ran").exists())

    def test_a_bad_option_or_unused_draw_in_a_case_is_named(self):
        for name, value in (("retries", "-1"), ("repeats", "0"), ("fail-on", "/(/")):
            self.assertIn(name, self.replay(self.case({}, {name: value}), DRIVER, expect=2).stderr)
        run = self.replay(self.case({"chunk.7.fault": 1}), DRIVER, expect=3)
        self.assertIn("chunk.7.fault was not drawn", run.stderr)


class Unjudged(ClientTest):
    def test_failing_with_no_fault_is_exit_3_with_its_own_words(self):
        broken = ("sh", "-c", "echo usage; printf 'no such class' >&2; exit 7")
        case = self.case({"chunk.0.fault": THROTTLED}, rule="needless-failure")
        for run in (self.search("", *broken, expect=3), self.replay(case, *broken, expect=3)):
            self.assertEqual(run.stderr.count("no such class"), 1)
            self.assertIn("exited 7 with no fault", run.result["unjudged"])

    def test_nothing_tested_is_never_green(self):
        for options, command, words in (
            ("", ["./absent"], "No such file"),
            ("", ["true"], "no request"),
            ("--runs 0", [DRIVER], "nothing ran"),
            ("--close-early", [DRIVER, "closes-silently"], "riffle: closed"),
        ):
            self.assertIn(words, self.search(options, *command, expect=3).result["unjudged"])

    def test_a_search_cut_off_by_a_signal_is_not_green(self):
        os.mkfifo(self.dir / "second")
        script = f"mkdir first && exec {DRIVER}; echo >second; exec sleep 600"
        words = [RIFFLE, "client", "--json", "--jobs", "1", "--", "sh", "-c", script]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "cwd": self.dir}
        for number in (signal.SIGTERM, signal.SIGHUP):
            with subprocess.Popen(words, **pipes) as riffle:
                (self.dir / "second").read_text()
                riffle.send_signal(number)
                self.assertIn(number.name.encode(), riffle.stdout.read())
            self.assertEqual(riffle.returncode, 3)
            (self.dir / "first").rmdir()

    def test_bad_usage_names_the_cause(self):
        for options, words in (
            ("--retries 20", "--max-attempts"),
            ("--timeout 0", "--timeout"),
            ("--fail-on (", "--fail-on"),
            ("--only evicted-in-use", "from outside"),
            ("--only work-after-close", "--close-early"),
            ("--ignore hnag", "unknown rule"),
        ):
            self.assertIn(words, self.search(options, DRIVER, expect=2).stderr)
        self.assertIn("-- COMMAND", self.riffle("client", DRIVER, expect=2).stderr)


class Processes(ClientTest):
    # Every process keeps the pipe open, so it ends only when the last of them has died.
    FAMILY = "exec 3>alive; sleep 600 & (setsid sh -c 'echo up >&3; exec sleep 600' &); "

    def outlived(self, rest, end):
        os.mkfifo(self.dir / "alive")
        words = [RIFFLE, "client", "--runs", "1", "--timeout", "10m", "--", "sh", "-c"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": self.dir}
        with subprocess.Popen([*words, self.FAMILY + rest], start_new_session=True, **quiet) as one:
            self.addCleanup(one.kill)
            with open(self.dir / "alive", "rb", buffering=0) as alive:
                self.assertEqual(alive.read(3), b"up\n")
                end(one)
                self.command("timeout", "60", "cat", stdin=alive, expect=0)
        return one.returncode

    def test_nothing_outlives_a_command_that_ends(self):
        os.mkfifo(self.dir / "go")
        code = self.outlived(f"cat go; {DRIVER}", lambda _: (self.dir / "go").write_text(""))
        self.assertEqual(code, 0)

    def test_nothing_outlives_ctrl_c(self):
        self.assertEqual(self.outlived("wait", lambda one: os.killpg(one.pid, signal.SIGINT)), 3)

    def test_nothing_outlives_a_killed_riffle(self):
        self.assertEqual(self.outlived("wait", lambda one: os.killpg(one.pid, signal.SIGKILL)), -9)
