import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import tagferry

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared():
    """The directory of evaluation data beside the checkout. Tests that need it skip without it."""
    directory = ROOT.parent / "shared" / "data"
    if not directory.is_dir():
        pytest.skip("needs ../shared/data")
    return directory


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def example_options(examples):
    """The keywords of `build` for the English-Spanish example."""
    return {
        "bitext": [(examples / "en.txt", examples / "es.txt")],
        "dictionary": [examples / "es.tsv"],
    }


@pytest.fixture(scope="session")
def example_tagger(example_options):
    return tagferry.build(**example_options)


@pytest.fixture
def download_server(tmp_path, monkeypatch):
    """Serve `tmp_path` on the loopback address, as both eBible and kaikki.org."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        for variable in "TAGFERRY_EBIBLE_URL", "TAGFERRY_KAIKKI_URL":
            monkeypatch.setenv(variable, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("TAGFERRY_CACHE_DIR", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield
        server.shutdown()
