"""A stand-in for the Hugging Face Hub on loopback. Its one model can break off, or never end."""

import hashlib
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL, WEIGHTS, COMMIT = "someone/model", "model.safetensors", "c" * 40
FILES = {"config.json": b"{}", "vocab.json": b"{ }", WEIGHTS: bytes(range(256)) * 1000}
_ENDLESS = 10**9


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        if path.startswith(f"/api/models/{MODEL}/tree/"):
            files = [{"type": "file", "path": n, "size": self._size(n), "oid": _oid(n)} for n in FILES]
            self._send(json.dumps(files).encode())
        elif path.startswith(f"/api/models/{MODEL}"):
            self._send(json.dumps({"id": MODEL, "sha": COMMIT}).encode())
        elif path.startswith(f"/{MODEL}/resolve/"):
            self._file(path.rpartition("/")[2])
        else:
            self.send_error(404)

    do_HEAD = do_GET

    def _size(self, name):
        return _ENDLESS if (name, self.server.fault) == (WEIGHTS, "endless") else len(FILES[name])

    def _file(self, name):
        fault = self.server.fault if name == WEIGHTS else None
        self._send(FILES[name][:1000] if fault else FILES[name], self._size(name), _oid(name))
        if self.command == "GET":
            self.server.sent.append(name)
            with suppress(ConnectionError):
                while fault == "endless" and not self.server.closing.wait(0.05):
                    self.wfile.write(bytes(2**20))

    def _send(self, body, size=None, tag=""):
        self.send_response(200)
        for name, value in {
            "Content-Length": size or len(body),
            "ETag": tag,
            "X-Repo-Commit": COMMIT,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def _oid(name):
    return hashlib.sha1(FILES[name]).hexdigest()


@contextmanager
def mock_hub():
    """Its `fault` may be set to "broken" or "endless". `sent` lists the files that were asked for."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as hub:
        hub.url = f"http://127.0.0.1:{hub.server_port}"
        hub.fault, hub.sent, hub.closing = None, [], threading.Event()
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield hub
        finally:
            hub.closing.set()
            hub.shutdown()
