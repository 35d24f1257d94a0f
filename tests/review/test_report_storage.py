"""The offline page's answers across saves, rebuilds and tabs, in Chromium and in Firefox."""

import json
import shutil
import socket
import subprocess
import time
from types import SimpleNamespace

import pytest

import tagferry
from tagferry.formats.sheet import read_sheet, write_sheet

pytest.importorskip("playwright.sync_api")

FIREFOX_PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "security.fileuri.strict_origin_policy": True,  # The default, which Marionette would change.
}
WEBDRIVER_KEYS = {"Enter": "\ue007", "Delete": "\ue017"}
CAPTURE_DOWNLOAD = """async () => {
  const blob = await new Promise((resolve) => {
    URL.createObjectURL = (file) => (resolve(file), "#");
    HTMLAnchorElement.prototype.click = () => {};
    document.querySelector("#save").click();
  });
  return blob.text();
}"""


class FirefoxTab:
    """The part of Playwright's `Page` that these tests use. Playwright needs a patched Firefox."""

    def __init__(self, send_command):
        self._send_command = send_command
        self._handle = send_command("NewWindow", type="tab")["handle"]
        self.keyboard = SimpleNamespace(press=self._press_key)

    def bring_to_front(self):
        self._send_command("SwitchToWindow", handle=self._handle)

    def goto(self, url):
        self._send_to_tab("Navigate", url=url)

    def reload(self):
        self._send_to_tab("Refresh")

    def evaluate(self, function):
        return self._send_to_tab("ExecuteScript", script=f"return ({function})()", args=[])["value"]

    def inner_text(self, selector):
        return self.evaluate(f"() => document.querySelector({selector!r}).innerText")

    def _press_key(self, key):
        value = WEBDRIVER_KEYS.get(key, key)
        actions = [{"type": event, "value": value} for event in ("keyDown", "keyUp")]
        self._send_to_tab(
            "PerformActions", actions=[{"type": "key", "id": "k", "actions": actions}]
        )

    def _send_to_tab(self, command, **parameters):
        self.bring_to_front()
        return self._send_command(command, **parameters)


def wait_until(predicate):
    deadline = time.monotonic() + 30
    while not predicate():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    """Starts Firefox, and returns a function that sends it a WebDriver command over Marionette."""
    if not (executable := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox")
    profile = tmp_path_factory.mktemp("firefox")
    lines = (f'user_pref("{name}", {json.dumps(v)});' for name, v in FIREFOX_PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))

    def receive_message():
        return json.loads(stream.read(int(b"".join(iter(lambda: stream.read(1) or b":", b":")))))

    def send_command(command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters])
        connection.sendall(f"{len(message)}:{message}".encode())
        _, _, error, result = receive_message()
        assert not error, error
        return result

    command = [executable, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT) as process:
        try:
            port_file = profile / "MarionetteActivePort"
            wait_until(lambda: port_file.exists() and port_file.read_text())
            address = "127.0.0.1", int(port_file.read_text())
            with socket.create_connection(address, 120) as connection:
                stream = connection.makefile("rb")
                receive_message()
                send_command("NewSession")
                yield send_command
        finally:
            process.terminate()


@pytest.fixture(params=["chromium", "firefox"])
def open_tab(request):
    """Firefox keeps the storage of each file apart, and each test has its own report."""
    if request.param == "chromium":
        return request.getfixturevalue("context").new_page
    send_command = request.getfixturevalue("firefox")
    return lambda: FirefoxTab(send_command)


@pytest.fixture
def open_report(open_tab, options, tmp_path):
    """Builds the report, and loads it in `page` or in a new tab."""

    def open_report(page=None, **overrides):
        path, page = tmp_path / "report.html", page or open_tab()
        tagferry.build(**options | {"report": path, "review_size": 4} | overrides)
        page.goto(path.as_uri())
        return page

    return open_report


@pytest.fixture
def save_sheet(tmp_path):
    def save_sheet(page):
        path = tmp_path / "download.csv"
        path.write_text(page.evaluate(CAPTURE_DOWNLOAD), encoding="utf-8", newline="")
        return path

    return save_sheet


def read_answers(path):
    sheet = read_sheet(path)
    return {row.word: " ".join(sheet.parse_labels(row)) for row in sheet.rows if row.answer}


def answer_words(page, *keys):
    """Press each key on one word, from the current one, and return those words."""
    words = []
    page.bring_to_front()
    for key in keys:
        words.append(page.inner_text(".word"))
        page.keyboard.press(key)
        page.keyboard.press("Enter")
    return words


def click_element(page, selector):
    page.evaluate(f"() => document.querySelector({selector!r}).click()")


def go_to_word(page, index):
    page.bring_to_front()
    click_element(page, f"#words button:nth-child({index + 1})")


def test_answers_that_are_blanked_or_deleted_in_the_sheet_stay_so(open_report, save_sheet):
    page = open_report()
    words = answer_words(page, "n", "v", "j")
    sheet = read_sheet(path := save_sheet(page))
    sheet.rows[0].answer = ""
    del sheet.rows[1]
    write_sheet(sheet, path)

    open_report(page, corrections=path)
    page.reload()
    assert read_answers(save_sheet(page)) == {words[2]: "ADJ"}
    click_element(page, "#restore")
    assert read_answers(save_sheet(page)) == {words[1]: "VERB", words[2]: "ADJ"}


def test_a_cleared_answer_stays_cleared_with_the_previous_round_open(open_report, save_sheet):
    old_tab = open_report()
    words = answer_words(old_tab, "n", "v")
    new_tab = open_report(corrections=save_sheet(old_tab))
    go_to_word(new_tab, 0)
    new_tab.keyboard.press("Delete")
    wait_until(lambda: old_tab.inner_text("#progress") == "1 of 4 answered, 1 unsaved")
    assert "A newer report" in old_tab.inner_text("#notices")
    new_tab.reload()
    for tab in old_tab, new_tab:
        assert read_answers(save_sheet(tab)) == {words[1]: "VERB"}


def test_a_change_after_saving_survives_a_rebuild_as_unsaved(open_report, save_sheet):
    page = open_report()
    (word,) = answer_words(page, "n")
    path = save_sheet(page)
    go_to_word(page, 0)
    answer_words(page, "v")
    open_report(page, corrections=path)
    assert page.inner_text("#progress") == "1 of 8 answered, 1 unsaved"
    assert read_answers(save_sheet(page)) == {word: "NOUN VERB"}
    assert page.inner_text("#progress") == "1 of 8 answered"


def test_unsaved_answers_survive_a_corrected_text_and_stay_in_their_project(
    open_report, save_sheet, sides, tmp_path
):
    page = open_report()
    go_to_word(page, 3)
    (word,) = answer_words(page, "i")
    for path in tmp_path / "es.txt", tmp_path / "news.txt":
        path.write_text(path.read_text("utf-8").replace("a", "á", 1), "utf-8")
    assert read_answers(save_sheet(open_report(page, review_size=1))) == {word: "INTJ"}
    other_project = {"bitext": [[side[150:250] for side in sides]], "text": []}
    assert read_answers(save_sheet(open_report(page, **other_project))) == {}


def test_a_changed_earlier_answer_replaces_the_one_in_the_sheet(open_report, save_sheet, tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text('note;word;answer\n"a; ""b""";-ɗa;part\n', "utf-8")
    page = open_report(corrections=sheet, review=sheet)
    go_to_word(page, 0)
    page.keyboard.press("Delete")
    answer_words(page, "x")
    open_report(page, corrections=save_sheet(page), review=sheet)
    assert read_answers(sheet) == {"-ɗa": "X"}
    assert read_sheet(sheet).rows[0].cells[0] == 'a; "b"'


def test_a_newer_answer_in_the_sheet_wins_and_the_page_says_so(open_report, save_sheet, tmp_path):
    page = open_report(review=(path := tmp_path / "sheet.csv"))
    (word,) = answer_words(page, "n")
    sheet = read_sheet(shutil.copy(path, edited := tmp_path / "edited.csv"))
    sheet.rows[0].answer = "X"
    write_sheet(sheet, edited)
    open_report(page, corrections=edited)
    assert f"{word}NOUN" in page.inner_text("#notices")
    assert read_answers(save_sheet(page)) == {word: "X"}
