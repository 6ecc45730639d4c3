"""As much of the Hub's API as a push and a pull need."""

import base64
import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlsplit

COMMIT = "0" * 40


def hub_handler(repositories):
    """A request handler that keeps `repositories`, {id: {file name: bytes}}, up to date."""

    class Hub(BaseHTTPRequestHandler):
        def do_POST(self):
            path, body = urlsplit(self.path).path, self.rfile.read(int(self.headers["Content-Length"]))
            address = f"http://{self.headers['Host']}"
            if path == "/api/repos/create":
                name = "{organization}/{name}".format(**json.loads(body))
                repositories.setdefault(name, {})
                self.reply({"url": f"{address}/{name}"})
            elif path.endswith("/preupload/main"):
                plain = {"uploadMode": "regular", "shouldIgnore": False}
                self.reply({"files": [file | plain for file in json.loads(body)["files"]]})
            elif match := re.fullmatch("/api/models/(.+)/commit/main", path):
                for line in map(json.loads, body.splitlines()):
                    if line["key"] == "file":
                        repositories[match[1]][line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                    elif line["key"] == "deletedFile":
                        del repositories[match[1]][line["value"]["path"]]
                self.reply({"commitUrl": f"{address}/{match[1]}/commit/{COMMIT}", "commitOid": COMMIT})
            else:
                self.reply({}, 200 if path == "/api/validate-yaml" else 404)

        def do_GET(self):
            path = urlsplit(self.path).path
            file = re.fullmatch(r"/([^/]+/[^/]+)/resolve/\w+/(.+)", path)
            about = re.fullmatch(r"/api/models/([^/]+/[^/]+)(/revision/\w+)?(/tree/\w+)?", path)
            if file and file[2] in repositories[file[1]]:
                self.reply(repositories[file[1]][file[2]])
            elif about and about[3]:
                files = repositories[about[1]].items()
                self.reply(
                    [{"type": "file", "path": name, "size": len(body), "oid": etag(body)} for name, body in files]
                )
            elif about:
                siblings = [{"rfilename": name} for name in repositories[about[1]]]
                self.reply({"id": about[1], "sha": COMMIT, "siblings": siblings})
            else:
                self.reply({}, 404)

        do_HEAD = do_GET

        def reply(self, content, status=200):
            body = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response(status)
            headers = {"Content-Length": len(body), "ETag": f'"{etag(body)}"', "X-Repo-Commit": COMMIT}
            for name, value in (headers | ({"X-Error-Code": "EntryNotFound"} if status == 404 else {})).items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

    return Hub


def etag(body):
    return hashlib.sha1(body).hexdigest()
