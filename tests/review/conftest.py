import shutil
import socket
import threading
from contextlib import ExitStack, contextmanager

import pytest

from tagferry.review.server.app import create_server, open_workspace
from tagferry.review.session import ReviewSession

PAIR_COUNT = 120
CHROMIUM_ARGUMENTS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def sides(examples):
    """The English and the Spanish sentences of the example."""
    return [(examples / name).read_text("utf-8").splitlines() for name in ("en.txt", "es.txt")]


@pytest.fixture
def options(sides, tmp_path):
    """The options of a small build, whose `text` is not part of its bitext."""
    english, spanish = sides
    contents = {"en": english[:PAIR_COUNT], "es": spanish[:PAIR_COUNT], "news": spanish[-60:]}
    for name, lines in contents.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    bitext = [(tmp_path / "en.txt", tmp_path / "es.txt")]
    return {"bitext": bitext, "text": [tmp_path / "news.txt"], "jobs": 1}


@pytest.fixture
def project(tmp_path):
    return tmp_path / "project"


@pytest.fixture
def session(project, options):
    return ReviewSession(project, **options)


@contextmanager
def run_server(directory, options):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server, url = create_server(open_workspace(directory, options), listener)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def start_server(project):
    """Starts a server for the project on a free loopback port, and returns its address."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(run_server(project, options))


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (executable := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with (
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=executable, args=CHROMIUM_ARGUMENTS) as browser,
    ):
        yield browser


@pytest.fixture
def context(browser):
    """A browser profile. No page may raise an error, violate its CSP or use the network."""
    problems = []

    def check_request(request):
        if not request.url.startswith(("file:", "blob:", "http://127.0.0.1:")):
            problems.append(request.url)

    def check_message(message):
        if not message.text.startswith("Failed to load resource"):
            problems.append(message.text)

    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(60_000)
        context.on("weberror", lambda error: problems.append(error.error))
        context.on("console", check_message)
        context.on("request", check_request)
        yield context
    assert not problems
