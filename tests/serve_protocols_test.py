"""`riffle serve --protocol` answers as the real services do, and refuses bad requests at once."""

import gzip
import http.client
import json
import random
import socket
import ssl
import struct
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

from client_support import RESET, SHORT_BODY, ServerTest
from support import RIFFLE

STATEMENTS = "/api/2.0/sql/statements/"
EXECUTE = {"format": "ARROW_STREAM", "disposition": "EXTERNAL_LINKS"}


class Served:
    def __init__(self, test, protocol, draws=None):
        case = test.case(draws or {}, {"protocol": protocol})
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([RIFFLE, "serve", "--json", case], **pipes)
        test.addCleanup(self.stop)
        self.told = json.loads(self.process.stdout.readline())
        token = self.told["token"]
        scheme = f'Snowflake Token="{token}"' if protocol == "snowflake" else f"Bearer {token}"
        self.credential = {"Authorization": scheme}

    def connect(self, url=None):
        host = urlsplit(url or self.told["url"]).netloc
        if "ca" not in self.told:
            return http.client.HTTPConnection(host, timeout=120)
        trust = ssl.create_default_context(cafile=self.told["ca"])
        return http.client.HTTPSConnection(host, timeout=120, context=trust)

    def ask(self, method, target, body=None, **headers):
        """Gives the response, with its body as `.body`. A whole URL is storage's."""
        is_link = not target.startswith("/")
        connection = self.connect(target if is_link else None)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        try:
            path = "/" + target.split("/", 3)[3] if is_link else target
            connection.request(
                method, path, body, {**({} if is_link else self.credential), **headers}
            )
            response = connection.getresponse()
            response.body = response.read()
            return response
        finally:
            connection.close()

    def call(self, path, request=None):
        method, body = ("GET", None) if request is None else ("POST", json.dumps(request))
        return json.loads(self.ask(method, path, body).body)

    def thrift(self, method, fields=b""):
        head = struct.pack(">II", 0x80010001, len(method)) + method + struct.pack(">I", 7)
        return self.ask("POST", "/any", head + b"\x0c\x00\x01" + fields + b"\0\0")

    def stop(self):
        """Gives the log."""
        self.process.terminate()
        return self.process.communicate()[1] if self.process.returncode is None else ""


class Databricks(ServerTest):
    def test_a_running_statement_gives_no_links_until_a_poll_says_it_is_done(self):
        served = Served(self, "databricks", {"still-running": 2})
        states = [served.call(STATEMENTS, EXECUTE)["status"]["state"]]
        self.assertIn(
            "still running", served.call(STATEMENTS + "riffle/result/chunks/0")["message"]
        )
        states += [served.call(STATEMENTS + "riffle")["status"]["state"] for _ in range(3)]
        self.assertEqual(states, ["PENDING", "RUNNING", "SUCCEEDED", "SUCCEEDED"])

    def test_lz4_goes_only_to_a_client_that_asks_for_it(self):
        served = Served(self, "databricks", {"lz4": 1})
        for asked, start in (
            ({}, b"\xff" * 4),
            ({"result_compression": "LZ4_FRAME"}, b'\x04"M\x18'),
        ):
            reply = served.call(STATEMENTS, {**EXECUTE, **asked})
            self.assertEqual(
                reply["manifest"].get("result_compression"), asked.get("result_compression")
            )
            (link,) = reply["result"]["external_links"]
            self.assertEqual(served.ask("GET", link["external_link"]).body[:4], start)

    def test_a_form_that_it_does_not_serve_is_named(self):
        reply = Served(self, "databricks").call(STATEMENTS, {"disposition": "INLINE"})
        self.assertIn("ARROW_STREAM through EXTERNAL_LINKS", reply["message"])

    def test_thrifts_cursor_moves_on_though_a_reply_is_lost(self):
        served = Served(self, "databricks-thrift", {"extra-chunks": 2, "page.0.fault": RESET})
        self.assertRaises(OSError, served.thrift, b"FetchResults")
        self.assertIn(b"/storage/1?", served.thrift(b"FetchResults").body)
        from_row_400 = b"\x0a\x05\x02" + struct.pack(">q", 400)
        self.assertIn(b"/storage/2?", served.thrift(b"FetchResults", from_row_400).body)
        from_the_start = b"\x08\x00\x02" + struct.pack(">i", 4)
        self.assertIn(b"/storage/0?", served.thrift(b"FetchResults", from_the_start).body)

    def test_a_page_that_is_asked_for_by_row_holds_a_row(self):
        served = Served(self, "databricks-thrift", {"extra-chunks": 2, "chunk.1.size": 1})
        from_row_200 = b"\x0a\x05\x02" + struct.pack(">q", 200)
        self.assertIn(b"/storage/2?", served.thrift(b"FetchResults", from_row_200).body)

    def test_an_unknown_thrift_method_gets_thrifts_own_exception_and_is_logged(self):
        served = Served(self, "databricks-thrift")
        certificate = Path(served.told["ca"])
        self.assertEqual(served.thrift(b"GetTables").body[:4], b"\x80\x01\x00\x03")
        self.assertIn("POST /any GetTables", served.stop())
        self.assertFalse(certificate.parent.exists())


class Snowflake(ServerTest):
    def test_arrow_goes_only_to_a_driver_that_reads_it(self):
        wants = {"SESSION_PARAMETERS": {"JDBC_QUERY_RESULT_FORMAT": "JSON"}}
        for login, form in (
            ({"CLIENT_APP_ID": "JavaScript"}, "json"),
            ({"CLIENT_APP_ID": "JDBC"}, "arrow"),
            ({"CLIENT_APP_ID": "JDBC", **wants}, "json"),
        ):
            served = Served(self, "snowflake", {"arrow": 1})
            served.call("/session/v1/login-request", {"data": login})
            result = served.call("/queries/v1/query-request", {"sqlText": "SELECT"})["data"]
            body = served.ask("GET", result["chunks"][0]["url"]).body
            self.assertEqual(
                (result["queryResultFormat"], body[:1] == b"["), (form, form == "json")
            )


class S3(ServerTest):
    def test_ranges_make_up_the_object(self):
        served = Served(self, "s3", {"extra-chunks": 1})
        head, whole = served.ask("HEAD", "/bucket/key"), served.ask("GET", "/bucket/key").body
        self.assertEqual(int(head.headers["Content-Length"]), len(whole))
        part = served.ask(
            "GET", "/bucket/key", Range="bytes=199995-200004", If_Match=head.headers["ETag"]
        )
        self.assertEqual((part.status, part.body), (206, whole[199995:200005]))
        self.assertEqual(part.headers["Content-Range"], "bytes 199995-200004/400000")
        for headers, status in (({"Range": "bytes=400000-"}, 416), ({"If_Match": '"2"'}, 412)):
            self.assertEqual(served.ask("GET", "/bucket/key", **headers).status, status)

    def test_a_listing_has_the_object_and_its_size(self):
        served = Served(self, "s3")
        self.assertIn(b"<Size>200000</Size>", served.ask("GET", "/bucket?prefix=k").body)
        self.assertNotIn(b"<Key>", served.ask("GET", "/bucket?prefix=key/").body)

    def test_a_fault_strikes_the_range_that_holds_its_chunks_middle(self):
        served = Served(self, "s3", {"extra-chunks": 1, "chunk.1.fault": SHORT_BODY})
        self.assertEqual(served.ask("GET", "/bucket/key", Range="bytes=0-299999").status, 206)
        with self.assertRaises(http.client.IncompleteRead):
            served.ask("GET", "/bucket/key", Range="bytes=300000-")

    def test_an_answer_that_waits_for_its_turn_gets_it(self):
        served = Served(self, "s3", {"chunk.0.turn": 3, "chunk.0.waits-in-body": 1})
        self.assertEqual(len(served.ask("GET", "/bucket/key").body), 200000)
        self.assertIn("its answer goes on", served.stop())


class BadRequests(ServerTest):
    def test_a_body_past_the_limit_is_refused_before_it_is_sent(self):
        served = Served(self, "databricks")
        self.assertEqual(served.ask("POST", STATEMENTS, Content_Length=str(1 << 40)).status, 413)
        bomb = gzip.compress(b" " * (64 << 20))
        self.assertEqual(served.ask("POST", STATEMENTS, bomb, Content_Encoding="gzip").status, 400)
        endless = iter(lambda: b" " * 65536, None)
        self.assertRaises(OSError, served.ask, "POST", STATEMENTS, endless)
        sound = gzip.compress(json.dumps(EXECUTE).encode())
        self.assertEqual(served.ask("POST", STATEMENTS, sound, Content_Encoding="gzip").status, 200)
        self.assertEqual(served.stop().count("1 MiB"), 3)

    def test_bytes_that_are_not_http_end_their_connection_alone(self):
        served = Served(self, "s3")
        with socket.create_connection(("127.0.0.1", urlsplit(served.told["url"]).port), 120) as raw:
            raw.sendall(b"nonsense\r\n\r\n")
            self.assertNotIn(b" 200 ", raw.recv(4096))
        self.assertEqual(served.ask("HEAD", "/bucket/key").status, 200)

    def test_any_body_on_any_route_is_answered_and_logged_as_plain_text(self):
        generator = random.Random(1)
        paths = [STATEMENTS, "/session/v1/login-request", "/queries/v1/query-request", "/%1b%ff"]
        paths += ["/api/2.0/sql/warehouses/w/sessions/" + "x" * 900, "/bucket/key"]
        bodies = [b"", b"[]", b"{", b"[" * 9000, b'{"data":{"SESSION_PARAMETERS":3},"sqlText":1}']
        for protocol in ("databricks", "databricks-thrift", "snowflake", "s3"):
            served = Served(self, protocol)
            for _ in range(40):
                body = generator.choice([*bodies, b"\x80\x01\x00\x01" + generator.randbytes(20)])
                method = generator.choice(("POST", "POST", "GET", "DELETE"))
                self.assertLess(served.ask(method, generator.choice(paths), body).status, 500)
            self.assertRegex(served.stop(), r"\A[ -~\n]+\Z")
            self.assertEqual(served.process.returncode, 0)
