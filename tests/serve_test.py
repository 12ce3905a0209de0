"""`riffle serve` keeps to the protocol, and its faults are real on the wire."""

import contextlib
import http.client
import json
import random
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import client_support as draw
from client_support import DRIVER, ServerTest
from support import RIFFLE, ROOT

# Written by pyarrow: a dictionary column, in batches of 3 and 4 rows.
ARROW = (ROOT / "tests" / "driver" / "seven-rows.arrows").read_bytes()
ROWS = b"".join(b"a,%07d\n" % row for row in range(200))


def get(url, headers=None, connection=None):
    """Gives the response, with its body as `.body`."""
    host = urlsplit(url).netloc
    used = connection or http.client.HTTPConnection(host, timeout=120)
    try:
        used.request("GET", url.split(host)[1], headers=headers or {})
        response = used.getresponse()
        response.body = response.read()
        return response
    finally:
        if connection is None:
            used.close()


class Served:
    def __init__(self, test, *words):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([RIFFLE, "serve", *words], **pipes)
        test.addCleanup(self.stop)
        self.env = dict(self.process.stdout.readline().strip().split("=") for _ in range(2))
        self.url = self.env["RIFFLE_URL"]
        self.credential = {"Authorization": "Bearer " + self.env["RIFFLE_TOKEN"]}

    def ask(self, path=""):
        return json.loads(get(self.url + path, self.credential).body)

    def link(self, index=0):
        return self.ask(f"/result/chunks/{index}")["external_links"][0]

    def stop(self):
        """Gives the log."""
        self.process.terminate()
        return self.process.communicate()[1] if self.process.returncode is None else ""


class Protocol(ServerTest):
    def test_the_manifest_links_and_bodies_agree(self):
        served = Served(self, self.case({"extra-chunks": 2, "extra-links-a-page": 1}))
        statement = served.ask()
        manifest, links = statement["manifest"], statement["result"]["external_links"]
        self.assertEqual((manifest["total_row_count"], manifest["total_byte_count"]), (600, 6000))
        self.assertEqual([chunk["row_offset"] for chunk in manifest["chunks"]], [0, 200, 400])
        self.assertEqual([link["next_chunk_index"] for link in links], [1, 2])
        self.assertTrue(links[1]["next_chunk_internal_link"].endswith("/result/chunks/2"))
        self.assertNotIn("next_chunk_index", served.link(2))
        self.assertRegex(links[0]["expiration"], r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$")
        self.assertEqual(get(links[0]["external_link"]).body, ROWS)

    def test_lz4_sizes_come_in_each_of_the_three_shapes(self):
        for shape in range(3):
            served = Served(self, self.case({"lz4": 1, "wire-sizes": shape}))
            manifest, link = served.ask()["manifest"], served.link()
            decoded, wire = len(ROWS), len(get(link["external_link"]).body)
            expected = [(decoded, decoded), (decoded, wire), (wire, wire)][shape]
            self.assertEqual((manifest["chunks"][0]["byte_count"], link["byte_count"]), expected)
            self.assertEqual(manifest["total_byte_count"], expected[0])

    def test_it_listens_on_loopback_only(self):
        served = Served(self)
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        for url in (served.url, served.link()["external_link"]):
            port = f":{urlsplit(url).port:04X}"
            listening = [row[1] for row in sockets if row[1].endswith(port) and row[3] == "0A"]
            self.assertEqual(listening, ["0100007F" + port])

    def test_bad_requests_are_refused_and_the_log_holds_no_secret(self):
        served = Served(self, self.case({"link-headers": 1}))
        link = served.link()
        url, headers = link["external_link"], link["http_headers"]
        for request, status in (
            ((served.url,), 401),
            ((served.url + "/result/chunks/1", served.credential), 404),
            ((served.url + "/result/chunks/" + "9" * 30, served.credential), 404),
            ((url,), 403),
            ((url[:-1], headers), 403),
            ((url, {**headers, **served.credential}), 200),
        ):
            self.assertEqual(get(*request).status, status)
        log = served.stop()
        self.assertEqual(served.process.returncode, 0)
        self.assertIn("chunk 0, attempt 3: 200, ok (it carried the API's credential)", log)
        self.assertNotRegex(log, r"[0-9a-f]{32}|http://")

    def test_a_seed_fixes_the_result_and_its_faults(self):
        def log_of(seed):
            served = Served(self, "--seed", str(seed), "--stall", "0")
            # Whether a short-lived link is still good depends on the clock, so none is used.
            for path in ["", *(f"/result/chunks/{index}" for index in range(8))]:
                with contextlib.suppress(OSError, http.client.HTTPException):
                    get(served.url + path, served.credential)
            return tuple(line.split(" s  ")[-1] for line in served.stop().splitlines())

        logs = [[log_of(seed) for seed in range(6)] for _ in range(2)]
        self.assertEqual(logs[0], logs[1])
        self.assertGreater(len(set(logs[0])), 2)


class Faults(ServerTest):
    def link_with(self, fault, **more):
        draws = {"chunk.0.fault": fault, **{k.replace("_", "-"): v for k, v in more.items()}}
        return Served(self, self.case(draws)).link()["external_link"]

    def test_resets_are_true_resets_and_the_next_attempt_is_whole(self):
        for fault in (draw.RESET, draw.RESET_IN_BODY, draw.STALL):
            url = self.link_with(fault)
            with self.assertRaises(ConnectionResetError) as caught:
                get(url)
            self.assertNotIsInstance(caught.exception, http.client.RemoteDisconnected)
            self.assertEqual(get(url).body, ROWS)

    def test_a_short_body_ends_127_bytes_early(self):
        with self.assertRaises(http.client.IncompleteRead) as caught:
            get(self.link_with(draw.SHORT_BODY))
        self.assertEqual(caught.exception.partial, ROWS[:-127])

    def test_a_trickle_is_whole(self):
        self.assertEqual(get(self.link_with(draw.TRICKLE)).body, ROWS)

    def test_only_a_reused_connection_goes_stale(self):
        draws = {"chunk.0.fault": draw.STALE, "chunk.0.hits": draw.FOR_EVER}
        url = Served(self, self.case(draws)).link()["external_link"]
        connection = http.client.HTTPConnection(urlsplit(url).netloc)
        self.addCleanup(connection.close)
        self.assertEqual(get(url, connection=connection).body, ROWS)
        self.assertRaises(ConnectionResetError, get, url, connection=connection)

    def test_each_store_refuses_an_expired_link_until_it_is_renewed(self):
        for store, status in enumerate((403, 403, 400)):
            served = Served(self, self.case({"store": store, "chunk.0.link": 1}))
            expired, renewed = (served.link()["external_link"] for _ in range(2))
            self.assertEqual([get(expired).status, get(renewed).status], [status, 200])

    def test_a_link_that_was_turned_down_stays_dead_before_its_expiry(self):
        served = Served(self, self.case({"chunk.0.fault": draw.EXPIRED}))
        url = served.link()["external_link"]
        self.assertEqual([get(url).status, get(url).status], [403, 403])
        self.assertEqual(get(served.link()["external_link"]).body, ROWS)

    def test_faults_follow_the_chunk_whatever_the_order(self):
        throttled = {"chunk.1.fault": draw.THROTTLED, "chunk.1.status": 2, "store": 2}
        case = self.case({"extra-chunks": 1, **throttled, "chunk.1.retry-after": 1})
        for order in ([0, 1, 1], [1, 0, 1]):
            served = Served(self, case)
            replies = [get(served.link(index)["external_link"]) for index in order]
            first = replies.pop(order.index(1))
            self.assertEqual((first.status, first.headers["Retry-After"]), (429, "1"))
            self.assertEqual([reply.status for reply in replies], [200, 200])

    def test_damage_always_shows_in_the_size_or_a_checksum(self):
        for fault in (draw.CORRUPT, draw.OVERSIZED, draw.CUT_AT_FRAME):
            for shape in ({}, {"lz4": 1}, {"lz4": 1, "chunk.0.extra-frames": 2}):
                case = self.case({"chunk.0.fault": fault, **shape})
                served = Served(self, case)
                self.assertEqual(self.command(DRIVER, env=served.env).stdout, ROWS.decode())
                self.assertIn("chunk 0, attempt 2: 200, ok", served.stop())


class OwnFiles(ServerTest):
    def folder(self, files):
        folder = self.dir / "chunks"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for name, content in files.items():
            (folder / name).write_bytes(content)
        return folder

    def test_files_are_served_in_numeric_order(self):
        folder = self.folder({f"part-{i}.csv": b"%d\n" % i * i for i in range(40)})
        run = self.command(draw.FETCH, env=Served(self, "--chunks", folder).env, expect=0)
        self.assertEqual(run.stdout, "".join(f"{i}\n" * i for i in range(40)))

    def test_the_manifest_has_their_format_and_rows(self):
        for files, form, rows in (
            ({"a": ARROW, "b": ARROW * 2}, "ARROW_STREAM", [7, 14]),
            ({"a.json": b'[["1"],["2"]]'}, "JSON_ARRAY", [2]),
            ({"a": b"1\n2\n3", "b": b""}, "CSV", [3, 0]),
        ):
            manifest = Served(self, "--chunks", self.folder(files)).ask()["manifest"]
            self.assertEqual(manifest["format"], form)
            self.assertEqual([chunk["row_count"] for chunk in manifest["chunks"]], rows)

    def test_a_case_puts_its_faults_on_them(self):
        case = self.case({"chunk.0.fault": draw.SHORT_BODY, "lz4": 1})
        served = Served(self, case, "--chunks", self.folder({"a": b"one\n", "b": b"two\n"}))
        self.assertEqual(self.command(DRIVER, env=served.env).stdout, "one\ntwo\n")
        self.assertIn("127 bytes short", served.stop())

    def test_what_cannot_be_served_is_named(self):
        for files, words in (
            ({}, "no files"),
            ({"a": ARROW[:-20]}, "whole Arrow stream"),
            ({"a.json": b"{"}, "JSON array"),
            ({"a": ARROW, "b": b"1\n"}, "format differs"),
        ):
            run = self.riffle("serve", "--time", "0", "--chunks", self.folder(files), expect=2)
            self.assertIn(words, run.stderr)

    def test_a_damaged_arrow_stream_is_served_or_refused(self):
        generator = random.Random(1)
        codes = set()
        for _ in range(60):
            damaged = bytearray(ARROW)
            for _ in range(8):
                damaged[generator.randrange(4, len(damaged))] = generator.choice((0, 127, 128, 255))
            folder = self.folder({"a": damaged})
            codes.add(self.riffle("serve", "--time", "0", "--chunks", folder).code)
        self.assertEqual(codes, {0, 2})
