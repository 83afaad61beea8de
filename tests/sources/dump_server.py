"""A local server with the layouts of Wikimedia's, which can be told to misbehave."""

import contextlib
import hashlib
import json
import socket
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def is_open(connection):
    try:
        return connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT) != b""
    except OSError as error:
        return isinstance(error, BlockingIOError)


class DumpServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.listings = True
        # By the end of a path: what to do with its next requests.
        self.faults = defaultdict(list)
        self.requests = []
        self.connections = []
        self.most_connections = 0

    def process_request(self, request, client_address):
        # Asks the sockets themselves, since a handler's thread may be slow to notice that its client has hung up.
        self.connections = [*filter(is_open, self.connections), request]
        self.most_connections = max(self.most_connections, len(self.connections))
        super().process_request(request, client_address)

    def add_export(self, wiki, day, parts, complete=True):
        folder = f"/other/mediawiki_content_current/{wiki}/{day}/xml/bzip2/"
        files = {f"{wiki}-{day}-{name}": content for name, content in parts.items()}
        self.files |= {folder + name: content for name, content in files.items()}
        if complete:
            lines = [f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in files.items()]
            self.files[folder + "SHA256SUMS"] = "".join(lines).encode()

    def add_legacy(self, wiki, day, jobs, unfinished=(), state="in-progress"):
        status = {}
        for job, parts in jobs.items():
            files = {f"{wiki}-{day}-{name}": content for name, content in parts.items()}
            self.files |= {f"/{wiki}/{day}/{name}": content for name, content in files.items()}
            described = {
                name: {"size": len(data), "sha1": hashlib.sha1(data).hexdigest()} for name, data in files.items()
            }
            status[job] = {"status": state if job in unfinished else "done", "files": described}
        self.files[f"/{wiki}/{day}/dumpstatus.json"] = json.dumps({"version": "0.8", "jobs": status}).encode()

    def content(self, path):
        inside = {name.removeprefix(path).split("/")[0] for name in self.files if name.startswith(path)}
        if path.endswith("/") and inside and self.listings:
            return "".join(f'<a href="{name}/">{name}/</a>\n' for name in ["..", "latest", *inside]).encode()
        return self.files.get(path)

    def ranges_asked(self, ending):
        return [headers["Range"] for path, headers in self.requests if path.endswith(ending)]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        fault = next((due.pop(0) for end, due in self.server.faults.items() if self.path.endswith(end) and due), None)
        content = self.server.content(self.path)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if fault != "ignore range" else 0
        if isinstance(fault, tuple):
            self.reply(*fault)
        elif content is None:
            self.reply(404, {})
        elif start >= len(content):
            self.reply(416, {})
        else:
            start = start // 2 if fault == "wrong range" else start
            body = (content[::-1] if fault == "corrupt" else content + b"more" * (fault == "too long"))[start:]
            headers = {"Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"} if start else {}
            headers |= {"Content-Encoding": "gzip"} if fault == "label as gzip" else {}
            self.reply(206 if start else 200, headers, body, cut=fault == "cut")

    def reply(self, status, headers, body=b"", cut=False):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[:10] if cut else body)
        self.close_connection = cut

    def log_message(self, *_):
        pass
