"""riffle-fetch against a small scripted server, over HTTP and HTTPS."""

import contextlib
import email.utils
import json
import os
import pty
import shutil
import ssl
import struct
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import BUILD, RiffleTest

FETCH = BUILD / "bin" / "riffle-fetch"
STATEMENT = "/api/2.0/sql/statements/s1"
TOKEN = "token-hush"
CHUNKS = [b"first\n" * 100, b"", b"third\n" * 50000]
WHOLE = b"".join(CHUNKS).decode()
A_DAY_MS = 86_400_000


def lz4_frame(data):
    """A frame of stored blocks, which needs no compressor."""
    blocks = [data[at : at + 65536] for at in range(0, len(data), 65536)]
    stored = b"".join(struct.pack("<I", len(block) | 1 << 31) + block for block in blocks)
    return bytes.fromhex("04224d18604082") + stored + bytes(4)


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
            self.send(server.encode(CHUNKS[int(index)]))


class Server(ThreadingHTTPServer):
    """`script` maps a path to what its first requests get in place of the usual answer."""

    request_queue_size = 32

    def __init__(self, script, lz4, tls):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.lz4, self.requests = script, lz4, []
        self.base = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)

    def handle_error(self, *_):
        """The client hangs up on purpose."""

    def encode(self, data):
        return lz4_frame(data[:7]) + lz4_frame(data[7:]) if self.lz4 else data

    def page(self, index):
        link = {
            "chunk_index": index,
            "byte_count": len(CHUNKS[index]),
            "external_link": f"{self.base}/store/{index}?signature=hush",
            "expiration": "2999-01-01T00:00:00.000Z",
            "http_headers": {"x-key": "hush"},
        }
        return {"external_links": [link]}

    def statement(self):
        manifest = {
            "total_chunk_count": len(CHUNKS),
            "chunks": [{"chunk_index": i, "byte_count": len(c)} for i, c in enumerate(CHUNKS)],
            "result_compression": "LZ4_FRAME" if self.lz4 else None,
        }
        return {
            "status": {"state": "SUCCEEDED"},
            "manifest": manifest,
            "result": self.page(0),
        }

    def times(self, path):
        return [when for asked, _, _, when in self.requests if asked == path]


def status(code, **headers):
    return lambda handler: handler.send(b"<Error>hush</Error>", code, **headers)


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

    def serve(self, script=None, lz4=False, tls=None):
        self.server = Server(script or {}, lz4, tls)
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)
        self.env = {"RIFFLE_URL": self.server.base + STATEMENT, "RIFFLE_TOKEN": TOKEN}

    def fetch(self, *words, expect=0, **env):
        env = {**self.env, **env}
        run = self.command(FETCH, "--backoff-ms=1", *words, expect=expect, env=env, timeout=120)
        self.assertNotIn("hush", run.stderr)
        return run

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
            (["--threads=0"], {}, "--threads takes a number from 1"),
            (["--cacert=missing.pem"], {}, "certificates cannot be read"),
            ([], {"RIFFLE_TOKEN": "hush\n"}, "token holds a space or a line break"),
            ([], {"RIFFLE_CLOSE_AFTER": "two"}, "RIFFLE_CLOSE_AFTER takes a number"),
        ]:
            self.assertIn(cause, self.fetch(*words, expect=2, **env).stderr)
        self.assertEqual(self.server.requests, [])
