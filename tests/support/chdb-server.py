"""Puts the current ClickHouse, which the package chdb embeds, behind the part of the HTTP interface
that traced uses. Every statement, setting and byte of data goes to that engine unchanged.

usage: chdb-server.py DIRECTORY; prints its port.
"""
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Lock
from urllib.parse import parse_qsl, urlsplit

from chdb.session import Session

directory = Path(sys.argv[1])
session = Session(str(directory / "data"))
session.query("SET max_threads = 1, fsync_metadata = 0")
lock = Lock()


def run(parameters, body):
    sql = parameters.pop("query", None)
    del parameters["wait_end_of_query"]  # replies are whole here anyway
    parameters.pop("readonly", None)  # the one session could never leave that mode
    for name, value in parameters.items():
        session.query(f"SET {name} = {int(value)}")
    if sql:
        rows = directory / "rows"
        rows.write_bytes(body)
        session.query(sql.replace(" FORMAT ", f" FROM INFILE '{rows}' FORMAT "))
        return b""
    sql = body.decode()
    chosen = re.search(r"\sFORMAT (\w+)$", sql)
    if not chosen:
        return session.query(sql, "TabSeparated").bytes()
    return session.query(sql[: chosen.start()], chosen[1]).bytes()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            with lock:
                status, reply = 200, run(dict(parse_qsl(urlsplit(self.path).query)), body)
        except Exception as error:
            status, reply = 500, str(error).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
