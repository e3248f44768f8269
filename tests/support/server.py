"""A web server on loopback that can be told to misbehave."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, unquote(urlsplit(self.path).path)
        server.requests.append((path, self.headers))
        fault = server.faults.pop(0) if server.faults else None
        if isinstance(fault, int):
            fault = (fault, {})
        elif path[1:].partition("/resolve/")[0] in server.gated:
            fault = (401, {"X-Error-Code": "GatedRepo"})
        elif path not in server.files:
            fault = (401, {"X-Error-Code": "RepoNotFound"}) if path.startswith("/api/models/") else (404, {})
        if isinstance(fault, tuple):
            self.send_response(fault[0])
            for name, value in {**fault[1], "Content-Length": 0}.items():
                self.send_header(name, value)
            self.end_headers()
            return
        body = server.files[path]
        tag, start = f'"{hashlib.sha256(body).hexdigest()}"', 0
        if server.ranges and "Range" in self.headers and self.headers.get("If-Range", tag) == tag:
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            if start >= len(body):
                self.send_error(416)
                return
        self.send_response(206 if start else 200)
        self.send_header("ETag", tag)
        if fault == "page":
            self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", len(body) - start)
        if "/resolve/" in path:
            self.send_header("X-Repo-Commit", server.commits[path[1:].partition("/resolve/")[0]])
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[start:][:100_000] if fault == "cut" else body[start:])

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    """Each request takes the next of `faults`.

    That is a status, alone or with headers, "cut" to hang up early, or "page" for a web page.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.requests, self.faults, self.ranges = {}, [], [], True
        self.commits, self.gated = {}, set()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def publish_model(self, name, commit, folder):
        """Serve a folder as the Hugging Face hub serves a model."""
        files = [file for file in folder.iterdir() if file.is_file()]
        siblings = ", ".join(f'{{"rfilename": "{file.name}"}}' for file in files)
        info = f'{{"id": "{name}", "sha": "{commit}", "siblings": [{siblings}]}}'
        self.commits[name] = commit
        for revision in (commit, "main"):
            self.files[f"/api/models/{name}/revision/{revision}"] = info.encode()
            self.files |= {f"/{name}/resolve/{revision}/{file.name}": file.read_bytes() for file in files}

    def publish_dump(self, date, body):
        """Serve a dump of xxwiki as Wikimedia serves its latest, in place of all other files."""
        name = f"xxwiki-{date}-pages-articles.xml.bz2"
        listing = f"{'0' * 40}  xxwiki-{date}-pages-articles-multistream.xml.bz2\n"
        listing += f"{hashlib.sha1(body).hexdigest()}  {name}\n"
        self.files = {f"/xxwiki/{date}/{name}": body}
        self.files |= {f"/xxwiki/{v}/xxwiki-{v}-sha1sums.txt": listing.encode() for v in (date, "latest")}
