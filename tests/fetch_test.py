"""riffle-fetch against a small scripted server, over HTTP and HTTPS."""

import contextlib
import email.utils
import json
import os
import pty
import shutil
import signal
import ssl
import struct
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from support import BUILD, ROOT, RiffleTest

FETCH = BUILD / "bin" / "riffle-fetch"
STATEMENT = "/api/2.0/sql/statements/s1"
TOKEN = "token-hush"
CHUNKS = [b"first\n" * 100, b"", b"third\n" * 50000]
WHOLE = b"".join(CHUNKS).decode()
A_DAY_MS = 86_400_000
# With LZ4, whether `byte_count` is the size on the wire: in the manifest, and in links.
SHAPES = DECODED, WIRE_IN_LINKS, WIRE = (False, False), (False, True), (True, True)

# Written by pyarrow: a schema, a dictionary, batches of 3 and 4 rows, and the end marker.
ARROW = (ROOT / "tests" / "driver" / "seven-rows.arrows").read_bytes()
ARROW_END = bytes.fromhex("ffffffff00000000")
SCHEMA = ARROW[: 8 + struct.unpack_from("<I", ARROW, 4)[0]]
BATCHES = ARROW[len(SCHEMA) : -len(ARROW_END)]


def lz4_frame(data):
    """A frame of stored blocks, which needs no compressor."""
    blocks = [data[at : at + 65536] for at in range(0, len(data), 65536)]
    stored = b"".join(struct.pack("<I", len(block) | 1 << 31) + block for block in blocks)
    return bytes.fromhex("04224d18604082") + stored + bytes(4)


def lz4_run(byte, blocks):
    """A frame that decodes to `blocks` times 64 KiB of one byte, from a 240th of that."""
    whole, rest = divmod(65536 - 1 - 5 - 4 - 15, 255)
    block = b"\x1f" + byte + b"\x01\x00" + b"\xff" * whole + bytes([rest]) + b"\x50" + byte * 5
    return lz4_frame(b"")[:7] + (struct.pack("<I", len(block)) + block) * blocks + bytes(4)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def send(self, body, status=200, length=None, **headers):
        self.send_response(status)
        self.send_header("Content-Length", len(body) if length is None else length)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        server, path = self.server, self.path.split("?")[0]
        server.requests.append((path, self.headers, self.client_address, time.monotonic()))
        index = path.rpartition("/")[2]
        if server.script.get(path):
            server.script[path].pop(0)(self)
        elif path == STATEMENT:
            self.send(json.dumps(server.statement()).encode())
        elif path.startswith(STATEMENT):
            self.send(json.dumps(server.page(int(index))).encode())
        else:
            self.send(server.encode(server.chunks[int(index)]))


class Server(ThreadingHTTPServer):
    """`script` maps a path to what its first requests get in place of the usual answer."""

    request_queue_size = 32

    def __init__(self, script, lz4, tls):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.lz4, self.requests = script, lz4, []
        self.chunks, self.shape, self.manifest, self.row_count = CHUNKS, DECODED, {}, None
        self.base = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)

    def handle_error(self, *_):
        """The client hangs up on purpose."""

    def encode(self, data):
        return lz4_frame(data[:7]) + lz4_frame(data[7:]) if self.lz4 else data

    def size(self, index, on_wire):
        return len(self.encode(self.chunks[index]) if on_wire else self.chunks[index])

    def page(self, index):
        link = {
            "chunk_index": index,
            "byte_count": self.size(index, self.shape[1]),
            "external_link": f"{self.base}/store/{index}?signature=hush",
            "expiration": "2999-01-01T00:00:00.000Z",
            "http_headers": {"x-key": "hush"},
        }
        return {"external_links": [link]}

    def statement(self):
        chunks = [
            {
                "chunk_index": i,
                "byte_count": self.size(i, self.shape[0]),
                "row_count": self.row_count,
            }
            for i in range(len(self.chunks))
        ]
        manifest = {
            "total_chunk_count": len(chunks),
            "chunks": chunks,
            "result_compression": "LZ4_FRAME" if self.lz4 else None,
            **self.manifest,
        }
        return {
            "status": {"state": "SUCCEEDED"},
            "manifest": manifest,
            "result": self.page(0) if chunks else {},
        }

    def times(self, path):
        return [when for asked, _, _, when in self.requests if asked == path]


def status(code, **headers):
    return lambda handler: handler.send(b"<Error>hush</Error>", code, **headers)


def reply(body):
    return lambda handler: handler.send(
        body if isinstance(body, bytes) else json.dumps(body).encode()
    )


def with_no_length(body):
    def answer(handler):
        handler.send_response(200)
        handler.end_headers()
        handler.wfile.write(body)
        handler.close_connection = True

    return answer


def short_by_127(handler):
    handler.send(CHUNKS[2][:-127], length=len(CHUNKS[2]))
    handler.close_connection = True


def stall(length):
    def answer(handler):
        handler.send(b"x", length=length)
        handler.rfile.read(1)

    return answer


class FetchTest(RiffleTest):
    def setUp(self):
        super().setUp()
        self.need(FETCH.exists(), "riffle-fetch")

    def serve(self, script=None, lz4=False, tls=None, **result):
        self.server = Server(script or {}, lz4, tls)
        vars(self.server).update(result)
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)
        self.env = {"RIFFLE_URL": self.server.base + STATEMENT, "RIFFLE_TOKEN": TOKEN}

    def fetch(self, *words, expect=0, **env):
        env = {**self.env, **env}
        run = self.command(FETCH, "--backoff-ms=1", *words, expect=expect, env=env, timeout=120)
        self.assertNotIn("hush", run.stderr)
        return run

    def fetch_bytes(self, *words, expect=0):
        env = {**os.environ, **self.env}
        words = [FETCH, "--backoff-ms=1", *words]
        done = subprocess.run(words, capture_output=True, env=env, check=False, timeout=120)
        self.assertEqual(done.returncode, expect, done.stderr)
        return done.stdout


class Transfers(FetchTest):
    def test_chunks_come_in_order_and_the_token_goes_to_the_api_alone(self):
        for lz4 in (False, True):
            self.serve(lz4=lz4)
            run = self.fetch()
            self.assertEqual((run.stdout, run.stderr), (WHOLE, ""))
            for path, headers, _, _ in self.server.requests:
                secrets = (headers["Authorization"], headers["x-key"])
                on_api = path.startswith(STATEMENT)
                self.assertEqual(secrets, (f"Bearer {TOKEN}", None) if on_api else (None, "hush"))

    def test_a_connection_is_reused_even_after_an_error_status(self):
        self.serve({"/store/1": [status(503)]})
        self.fetch("--threads=1")
        self.assertEqual(len({address for _, _, address, _ in self.server.requests}), 1)

    def test_a_short_body_is_retried_and_an_expired_link_renewed(self):
        self.serve({"/store/2": [short_by_127, status(403)]})
        self.assertEqual(self.fetch().stdout, WHOLE)
        self.assertEqual(len(self.server.times(f"{STATEMENT}/result/chunks/2")), 2)

    def test_a_failure_names_its_cause_after_the_chunks_before_it(self):
        self.serve({"/store/2": [short_by_127] * 5})
        run = self.fetch(expect=1)
        self.assertEqual(run.stdout, CHUNKS[0].decode())
        self.assertEqual(
            run.stderr,
            "riffle-fetch: chunk 2 failed on attempt 5: "
            "the body ended after 299873 of its 300000 bytes\n",
        )

    def test_a_result_that_is_gone_is_not_retried(self):
        self.serve({STATEMENT: [status(404)]})
        self.assertIn("manifest failed on attempt 1: HTTP status 404", self.fetch(expect=1).stderr)

    def test_a_redirect_is_not_followed(self):
        self.serve({STATEMENT: [status(302, Location="/store/0")]})
        self.assertIn("HTTP status 302", self.fetch(expect=1).stderr)

    def test_lz4_cut_at_a_frame_boundary_is_not_taken_for_the_whole(self):
        self.serve({"/store/0": [lambda h: h.send(lz4_frame(CHUNKS[0][:7]))]}, lz4=True)
        self.assertIn("holds 7 of the 600 bytes", self.fetch("--attempts=1", expect=1).stderr)

    def test_retry_after_is_honoured_up_to_the_cap(self):
        tomorrow = email.utils.formatdate(time.time() + 86400, usegmt=True)
        waits = [status(429, Retry_After=value) for value in ("86400", tomorrow, "soon")]
        self.serve({"/store/0": waits})
        self.assertEqual(self.fetch("--retry-after-ms=100").stdout, WHOLE)
        first, second, third, _ = self.server.times("/store/0")
        self.assertGreaterEqual(min(second - first, third - second), 0.1)

    def test_a_stall_times_out(self):
        self.serve({STATEMENT: [stall(2)]})
        self.assertIn("nothing came", self.fetch("--stall-ms=50", "--attempts=1", expect=1).stderr)

    def test_a_body_past_its_limit_is_refused_without_waiting_for_it(self):
        for path in (STATEMENT, "/store/0"):
            self.serve({path: [stall(1 << 40)]})
            run = self.fetch(f"--stall-ms={A_DAY_MS}", "--attempts=1", expect=1)
            self.assertIn("longer than the limit", run.stderr)

    def test_closing_early_waits_for_neither_a_backoff_nor_a_stall(self):
        struck = threading.Semaphore(0)

        def then_tell(fault):
            return lambda handler: (fault(handler), struck.release())

        self.serve(
            {
                "/store/0": [lambda h: (struck.acquire(), struck.acquire(), h.send(CHUNKS[0]))],
                "/store/1": [then_tell(status(503))],
                "/store/2": [then_tell(lambda h: h.send(b"x", length=len(CHUNKS[2])))],
            }
        )
        waits = (f"--backoff-ms={A_DAY_MS}", f"--stall-ms={A_DAY_MS}")
        run = self.fetch(*waits, RIFFLE_CLOSE_AFTER="1")
        self.assertEqual((run.stdout, run.stderr), (CHUNKS[0].decode(), "riffle: closed\n"))

    def test_https_is_verified(self):
        self.need(shutil.which("openssl"), "openssl")
        make_certificate = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
            "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
        )
        self.command(*make_certificate.split(), expect=0)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.dir / "cert.pem", self.dir / "key.pem")
        self.serve(tls=tls)
        other_name = self.env["RIFFLE_URL"].replace("127.0.0.1", "localhost")
        for words in ([], ["--cacert=cert.pem", other_name]):
            self.assertRegex(self.fetch(*words, expect=1).stderr, "attempt 1: .*certificate")
        self.assertEqual(self.server.requests, [])
        self.assertEqual(self.fetch("--cacert=cert.pem").stdout, WHOLE)

    def fetch_into(self, path, stderr):
        with open(path, "wb") as out:
            env = {**os.environ, **self.env}
            return subprocess.run([FETCH], stdout=out, stderr=stderr, env=env, check=False)

    def test_progress_shows_on_a_terminal(self):
        self.serve()
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.fetch_into(self.dir / "out", terminal)
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while piece := os.read(screen, 4096):
                shown += piece
        self.assertIn(b"3 of 3 chunks, 0.3 MB", shown)

    def test_a_full_disk_is_a_failure(self):
        self.serve()
        done = self.fetch_into("/dev/full", subprocess.PIPE)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"cannot write the result: No space", done.stderr)

    def test_bad_usage_names_the_cause(self):
        self.serve()
        for words, env, cause in [
            ([], {"RIFFLE_URL": ""}, "set RIFFLE_URL"),
            (["example/hush"], {}, "must start with https://"),
            (["ftp://127.0.0.1/hush"], {}, "must start with https://"),
            (["http://127.0.0.1:port/hush"], {}, "well formed"),
            (["http://127.0.0.1/hush hush"], {}, "well formed"),
            (["--threads=0"], {}, "--threads takes a number from 1"),
            (["--cacert=missing.pem"], {}, "certificates cannot be read"),
            ([], {"RIFFLE_TOKEN": "hush\n"}, "token holds a space or a line break"),
            ([], {"RIFFLE_CLOSE_AFTER": "two"}, "RIFFLE_CLOSE_AFTER takes a number"),
        ]:
            self.assertIn(cause, self.fetch(*words, expect=2, **env).stderr)
        self.assertEqual(self.server.requests, [])

    def test_a_page_keeps_the_statements_query_and_loses_its_fragment(self):
        asked = []

        def note(handler):
            asked.append(handler.path)
            reply(self.server.page(1))(handler)

        self.serve({f"{STATEMENT}/result/chunks/1": [note]})
        self.server.script[STATEMENT + "/"] = [reply(self.server.statement())]
        self.assertEqual(self.fetch(self.env["RIFFLE_URL"] + "/?o=a%2Fb#c?d").stdout, WHOLE)
        self.assertEqual(asked, [f"{STATEMENT}/result/chunks/1?o=a%2Fb"])

    def test_loopback_bypasses_a_proxy_however_the_url_is_written(self):
        self.serve()
        proxy = self.server
        self.serve()
        for host in ("user:word@127.0.0.1", "LOCALHOST", "127.1"):
            url = self.env["RIFFLE_URL"].replace("127.0.0.1", host)
            self.fetch(url, http_proxy=proxy.base, no_proxy="", NO_PROXY="")
        self.assertEqual(proxy.requests, [])


class Sizes(FetchTest):
    def test_each_shape_gives_the_whole_result_with_or_without_a_content_length(self):
        for shape in SHAPES:
            self.serve(lz4=True, shape=shape)
            self.server.script["/store/2"] = [with_no_length(self.server.encode(CHUNKS[2]))]
            self.assertEqual(self.fetch("--attempts=1").stdout, WHOLE, shape)

    def test_no_shape_hides_a_short_or_long_body(self):
        first, second = lz4_frame(CHUNKS[0][:7]), lz4_frame(CHUNKS[0][7:])
        bodies = (b"", first, second, (first + second)[:-1], first + second + lz4_frame(b"x"))
        for shape in SHAPES:
            self.serve(lz4=True, shape=shape)
            for answer in (send(body) for body in bodies for send in (reply, with_no_length)):
                self.server.script["/store/0"] = [answer]
                run = self.fetch("--attempts=1", expect=1)
                self.assertIn("chunk 0 failed on attempt 1: the body", run.stderr)

    def test_when_the_sizes_differ_both_must_hold(self):
        same_on_the_wire = lz4_frame(CHUNKS[0] + b"x" * 15)
        for body in (same_on_the_wire, lz4_frame(CHUNKS[0])):
            self.serve({"/store/0": [reply(body)]}, lz4=True, shape=WIRE_IN_LINKS)
            self.assertIn("declare", self.fetch("--attempts=1", expect=1).stderr)

    def test_a_cut_that_matches_the_other_meaning_of_the_size_shows_in_the_rows(self):
        rows = b"1234\n" * 7
        for form, whole, cut in (
            ("ARROW_STREAM", ARROW, SCHEMA + ARROW_END),
            ("CSV", rows * 9, rows[:-5]),
            ("JSON_ARRAY", json.dumps([['"]]' * 9]] * 7).encode(), b'[["a"],["b"]'),
        ):
            self.serve(lz4=True, chunks=[whole], manifest={"format": form}, row_count=7)
            # A skippable frame brings the cut body to just the declared length.
            padding = len(whole) - len(lz4_frame(cut)) - 8
            body = lz4_frame(cut) + struct.pack("<II", 0x184D2A50, padding) + bytes(padding)
            self.server.script["/store/0"] = [reply(body)]
            self.assertEqual(self.fetch_bytes(), whole)
            self.assertEqual(len(self.server.times("/store/0")), 2, form)

    def test_memory_stays_bounded_when_only_the_wire_size_is_declared(self):
        chunk_mib, count = 32, 16
        packed = lz4_run(b"x", chunk_mib * 16)
        self.serve(chunks=[packed] * count, manifest={"result_compression": "LZ4_FRAME"})
        env = {**os.environ, **self.env}
        words = [FETCH, "--memory-mib=40"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, env=env) as fetch:
            total, peak_kib = 0, 0
            while piece := fetch.stdout.read(1 << 20):
                total += piece.count(b"x")
                if total == (count - 1) * chunk_mib << 20:
                    report = (Path("/proc") / str(fetch.pid) / "status").read_text()
                    peak_kib = int(report.split("VmHWM:")[1].split()[0])
        self.assertEqual((fetch.returncode, total), (0, count * chunk_mib << 20))
        self.assertTrue(0 < peak_kib < 5 * chunk_mib << 10, peak_kib)

    def test_a_body_that_decodes_past_the_limit_is_refused(self):
        self.serve(chunks=[lz4_run(b"x", 16385)], manifest={"result_compression": "LZ4_FRAME"})
        self.assertIn("attempt 1: the body decodes past the limit", self.fetch(expect=1).stderr)


class Statements(FetchTest):
    def test_it_waits_for_a_statement_and_each_answer_renews_the_attempts(self):
        pending, running = (reply({"status": {"state": s}}) for s in ("PENDING", "RUNNING"))
        self.serve({STATEMENT: [pending, status(503)] * 3 + [running] * 6})
        self.assertEqual(self.fetch("--attempts=2").stdout, WHOLE)
        self.assertEqual(len(self.server.times(STATEMENT)), 13)

    def test_a_failed_statement_gives_its_code_and_message(self):
        error = {"error_code": "BAD_REQUEST", "message": f"\nSyntax error near 'INSER' {TOKEN}"}
        self.serve({STATEMENT: [reply({"status": {"state": "FAILED", "error": error}})]})
        self.assertIn("FAILED: BAD_REQUEST: Syntax error near 'INSER'", self.fetch(expect=1).stderr)

    def test_an_inline_result_is_called_inline(self):
        chunk = {"chunk_index": 0, "row_count": 1}
        manifest = {"total_chunk_count": 1, "chunks": [chunk]}
        for rows in ({"data_array": [["1"]]}, {"attachment": "AAAA"}, {}):
            statement = {"status": {"state": "SUCCEEDED"}, "manifest": manifest}
            self.serve({STATEMENT: [reply({**statement, "result": {**chunk, **rows}})]})
            self.assertIn("attempt 1: the result is inline", self.fetch(expect=1).stderr)

    def test_a_truncated_result_fails_unless_it_is_accepted(self):
        self.serve(manifest={"truncated": True})
        refused, accepted = self.fetch(expect=1), self.fetch("--accept-truncated")
        self.assertEqual((refused.stdout, accepted.stdout), ("", WHOLE))
        self.assertIn("--accept-truncated", refused.stderr)
        self.assertIn("truncated", accepted.stderr)


class Documents(FetchTest):
    def joined(self, form, chunks, *words, expect=0, script=None):
        self.serve(script, chunks=chunks, manifest={"format": form})
        return self.fetch_bytes(*words, expect=expect)

    def test_arrow_chunks_make_one_stream(self):
        chunks = [ARROW, b"", SCHEMA + ARROW_END, ARROW * 2, SCHEMA + BATCHES]
        self.assertEqual(self.joined("ARROW_STREAM", chunks), SCHEMA + BATCHES * 4 + ARROW_END)
        self.assertEqual(self.joined("ARROW_STREAM", chunks, "--raw"), b"".join(chunks))

    def test_json_chunks_make_one_array(self):
        chunks = [b"[]", b' [["a]"],\n[null]]\n', b"", b"[ ]", b'[["b"]]']
        self.assertEqual(json.loads(self.joined("JSON_ARRAY", chunks)), [["a]"], [None], ["b"]])

    def test_csv_rows_stay_apart_and_a_row_like_the_header_is_kept(self):
        self.assertEqual(self.joined("CSV", [b"id\n1", b"", b"id\n", b"2"]), b"id\n1\nid\n2")

    def test_a_result_with_no_chunks_is_a_document_too(self):
        self.assertEqual(self.joined("JSON_ARRAY", []), b"[]")
        empty = self.joined("ARROW_STREAM", [])
        marker, table_bytes = struct.unpack_from("<iI", empty)
        self.assertEqual((marker, empty[8 + table_bytes :]), (-1, ARROW_END))
        self.assertEqual(self.joined("ARROW_STREAM", [empty, empty]), empty)

    def test_chunks_that_cannot_be_joined_are_a_failure(self):
        self.joined("JSON_ARRAY", [b"[]", b"{}"], expect=1)
        other_schema = self.joined("ARROW_STREAM", [])
        for chunks in ([ARROW, other_schema], [BATCHES], [ARROW, ARROW[:-20]], [b"id\n"]):
            self.joined("ARROW_STREAM", chunks, expect=1)

    def test_what_a_failure_leaves_in_a_pipe_is_no_valid_document(self):
        def left(form, chunk):
            return self.joined(form, [chunk] * 2, expect=1, script={"/store/1": [status(404)]})

        self.assertEqual(left("ARROW_STREAM", ARROW), (SCHEMA + BATCHES)[:-1])
        self.assertEqual(left("JSON_ARRAY", b'[["a"]]'), b'[["a"]')

    def test_a_failure_takes_back_what_it_wrote_to_a_file(self):
        out = self.dir / "out"
        for words, left in (("> out", ""), (">> out", "old"), ("--raw > out", CHUNKS[0].decode())):
            self.serve({"/store/2": [status(404)]})
            out.write_text("old")
            self.command("sh", "-c", f'"$0" {words}', FETCH, env=self.env, expect=1)
            self.assertEqual(out.read_text(), left)

    def test_so_does_a_signal(self):
        self.serve({"/store/2": [stall(len(CHUNKS[2]))]})
        path = self.dir / "out"
        env = {**os.environ, **self.env}
        with open(path, "wb") as out, subprocess.Popen([FETCH], stdout=out, env=env) as fetch:
            while path.stat().st_size == 0 and fetch.poll() is None:
                time.sleep(0.01)
            fetch.terminate()
        self.assertEqual((fetch.returncode, path.read_bytes()), (-signal.SIGTERM, b""))
