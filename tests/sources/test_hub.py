"""`hf://` names, against a loopback server that implements the Hub's download API."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from tagferry.errors import DownloadError
from tagferry.sources.hub import download_hub_model

constants = pytest.importorskip("huggingface_hub.constants")

COMMIT = "a" * 40
REPOSITORIES = {
    "lab/one": {"wo.model": b"Wolof", "README.md": b"A card"},
    "lab/two": {"wo.model": b"Wolof", "all/yo.model": b"Yoruba"},
    "lab/none": {"README.md": b"A card"},
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        owner, name, *rest = urlsplit(self.path).path.removeprefix("/api/models")[1:].split("/", 4)
        action, revision, path = [*rest, "", "", ""][:3]
        files = REPOSITORIES.get(f"{owner}/{name}")
        if files is None:
            self.send_body(404, b"", error_code="RepoNotFound")
        elif revision not in ("", "main", "v1", COMMIT):
            self.send_body(404, b"", error_code="RevisionNotFound")
        elif action == "resolve":
            status, error_code = (200, "") if path in files else (404, "EntryNotFound")
            self.send_body(status, files.get(path, b""), error_code=error_code)
        elif action == "tree":
            tree = [
                {"type": "file", "path": path, "size": len(body), "oid": hash_body(body)}
                for path, body in files.items()
            ]
            self.send_body(200, json.dumps(tree).encode())
        else:
            siblings = [{"rfilename": path} for path in files]
            info = {"id": f"{owner}/{name}", "sha": COMMIT, "siblings": siblings}
            self.send_body(200, json.dumps(info).encode())

    def do_HEAD(self):
        self.do_GET()

    def send_body(self, status, body, error_code=""):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", f'"{hash_body(body)}"')
        if error_code:
            self.send_header("X-Error-Code", error_code)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def hash_body(body):
    return hashlib.sha1(body).hexdigest()


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        endpoint = f"http://127.0.0.1:{server.server_port}"
        # The library derives both from HF_ENDPOINT when it is imported.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", constants.DEFAULT_ETAG_TIMEOUT)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hf://lab/one", b"Wolof"),
        ("hf://models/lab/one@v1", b"Wolof"),
        ("hf://lab/two@v1/all/yo.model", b"Yoruba"),
    ],
)
def test_model_is_downloaded_and_then_available_offline(name, expected, monkeypatch):
    assert download_hub_model(name).read_bytes() == expected
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert download_hub_model(name).read_bytes() == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("hf://one", "Write it like hf://owner/repository"),
        ("hf://buckets/lab/one/wo.model", "is a bucket"),
        ("hf://lab/missing", "does not exist, or it needs a token"),
        ("hf://lab/one@v2", "no such revision"),
        ("hf://lab/one/yo.model", "no such file"),
        ("hf://lab/two", "found all/yo.model, wo.model"),
        ("hf://lab/none", "found none"),
    ],
)
def test_unusable_name_is_an_error(name, message):
    with pytest.raises(DownloadError, match=message):
        download_hub_model(name)


def test_uncached_model_is_an_error_offline(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(DownloadError, match="not cached"):
        download_hub_model("hf://lab/one")
