"""Just enough of Databricks' Thrift service, or of Snowflake's, for the drivers' reproducers.

    service.py thrift|snowflake none|short|gone COMMAND...

It serves the ids 0 to 299 in three chunks on port 8443, until the command ends. The fault befalls
the second chunk: its first body is cut short, or it answers 404.
"""

import json
import ssl
import struct
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

PROTOCOL, FAULT, *COMMAND = sys.argv[1:]
PORT = 8443
URL = f"{'https' if PROTOCOL == 'thrift' else 'http'}://127.0.0.1:{PORT}"
IDS = [range(first, first + 100) for first in (0, 100, 200)]


class I64(int):
    """A plain int is encoded as an i32."""


def encode(value: Any) -> tuple[int, bytes]:
    """Thrift's type and binary form. A dict is a struct, and a list is of structs."""
    if isinstance(value, bool):
        return 2, bytes([value])
    if isinstance(value, int):
        return (
            (10, value.to_bytes(8, "big")) if type(value) is I64 else (8, value.to_bytes(4, "big"))
        )
    if isinstance(value, bytes):
        return 11, struct.pack(">i", len(value)) + value
    if isinstance(value, list):
        return 15, struct.pack(">bi", 12, len(value)) + b"".join(encode(each)[1] for each in value)
    fields = ((number, *encode(field)) for number, field in value.items())
    return 12, b"".join(struct.pack(">bh", kind, n) + data for n, kind, data in fields) + b"\0"


def arrow_stream(ids: range) -> tuple[bytes, bytes]:
    """Its schema's message, and the whole of it."""
    import pyarrow as pa

    table, sink = pa.table({"id": list(ids)}), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return table.schema.serialize().to_pybytes(), sink.getvalue().to_pybytes()


def chunk(index: int) -> bytes:
    if PROTOCOL == "thrift":
        return arrow_stream(IDS[index])[1]
    return ",".join(f'["{each}"]' for each in IDS[index]).encode()


def thrift_reply(request: bytes) -> bytes:
    name_end = 8 + int.from_bytes(request[4:8], "big")
    ok = {1: {1: 0}}
    handle = {1: {1: bytes(6) + b"\x40\0\x80" + bytes(7), 2: bytes(16)}}
    column = {1: b"id", 2: {1: [{1: {1: 4}}]}, 3: 1}
    metadata = {**ok, 2: {1: [column]}, 1281: 3, 1282: False, 1283: arrow_stream(IDS[0])[0]}
    links = [
        {
            1: f"{URL}/chunk/{index}".encode(),
            2: I64((time.time() + 3600) * 1000),
            3: I64(ids.start),
            4: I64(len(ids)),
            5: I64(len(chunk(index))),
        }
        for index, ids in enumerate(IDS)
    ]
    responses: dict[bytes, dict[int, Any]] = {
        b"OpenSession": {2: 0xA508, 3: handle},
        b"ExecuteStatement": {2: {**handle, 2: 0, 3: True}},
        b"GetOperationStatus": {2: 2},
        b"GetResultSetMetadata": metadata,
        b"FetchResults": {2: False, 3: {1: I64(0), 2: [], 1282: links}, 1281: metadata},
    }
    response = ok | responses.get(request[8:name_end], {})
    return b"\x80\x01\x00\x02" + request[4 : name_end + 4] + encode({0: response})[1]


def snowflake_reply(path: str) -> bytes:
    data: dict[str, Any] = {"token": "t", "masterToken": "t", "sessionId": 1, "parameters": []}
    if "query-request" in path:
        sizes = {"rowCount": 100, "uncompressedSize": 800, "compressedSize": 800}
        data = {
            "queryId": "01234567-0123-4123-8123-0123456789ab",
            "statementTypeId": 4096,
            "queryResultFormat": "json",
            "rowtype": [
                {"name": "id", "type": "fixed", "precision": 18, "scale": 0, "nullable": True}
            ],
            "rowset": [],
            "total": 300,
            "returned": 300,
            "chunkHeaders": {},
            "chunks": [{"url": f"{URL}/chunk/{index}", **sizes} for index in range(len(IDS))],
        }
    return json.dumps({"success": True, "data": data}).encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    has_cut = False

    def answer(self, status: int, body: bytes = b"", missing: int = 0) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) - missing])
        self.close_connection = missing > 0

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if PROTOCOL == "snowflake":
            self.answer(200, snowflake_reply(self.path))
        elif request.startswith(b"\x80\x01"):
            self.answer(200, thrift_reply(request))
        else:
            self.answer(404)

    def do_GET(self) -> None:
        fault = FAULT if self.path == "/chunk/1" else "none"
        if fault == "gone" or not self.path.startswith("/chunk/"):
            self.answer(404)
        elif fault == "short" and not Handler.has_cut:
            Handler.has_cut = True
            self.answer(200, chunk(1), missing=100)
        else:
            self.answer(200, chunk(int(self.path[-1])))


server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
if PROTOCOL == "thrift":
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.exit(subprocess.call(COMMAND))
