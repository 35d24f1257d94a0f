"""The review app in Chromium."""

import pytest

import tagferry
from tagferry.review.session import ReviewSession

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)


@pytest.fixture
def open_app(context, start_server):
    def open_app(**options):
        page = context.new_page()
        page.goto(start_server(**options))
        return page

    return open_app


def press_keys(page, *keys):
    """Press each key, and wait for any request that it starts."""
    for key in keys:
        page.keyboard.press(key)
        expect(page.locator("[aria-busy]")).to_have_count(0)


def get_word(page):
    expect(page.locator(".word")).to_be_visible()
    return page.inner_text(".word")


def read_annotations(project):
    return [(query.word, tags) for query, tags in ReviewSession(project, jobs=1).list_annotations()]


def test_from_dropped_files_to_an_exported_model(open_app, options, tmp_path):
    page = open_app(jobs=1)
    files = {
        name: (tmp_path / name).read_text("utf-8") for name in ("en.txt", "es.txt", "news.txt")
    }
    transfer = page.evaluate_handle(
        """(files) => {
          const transfer = new DataTransfer();
          for (const name in files) transfer.items.add(new File([files[name]], name));
          return transfer;
        }""",
        files,
    )
    page.dispatch_event(".drop-zone", "drop", {"dataTransfer": transfer})
    expect(page.locator("#uploads .summary").last).to_contain_text("60 segments")
    page.get_by_label("Content of news.txt").select_option("source")
    page.click("#build")
    expect(page.locator("#error")).to_contain_text("Each text needs one translation")
    page.get_by_label("Content of news.txt").select_option("text")
    page.click("#build")

    word = get_word(page)
    press_keys(page, "i", "Enter", "5")
    with page.expect_download() as download:
        page.get_by_text("Export the model").click()
    assert tagferry.load(download.value.path()).predict([[word]]) == [["INTJ"]]
    with page.expect_download() as download:
        page.get_by_text("Export news.txt, tagged").click()
    assert download.value.path().read_text("utf-8").count("# text") == 60


def test_several_rounds_from_the_keyboard(open_app, options, project):
    page = open_app(**options)
    words = []
    for keys in ["x", "Enter"], ["Space"], ["ArrowRight"], ["Enter", "y", "Enter"]:
        words.append(get_word(page))
        press_keys(page, *keys)
        expect(page.locator("#training-status")).to_contain_text("Model up to date")
    press_keys(page, "Backspace")
    assert get_word(page) == words[3]
    annotations = dict(read_annotations(project))
    assert annotations.keys() == set(words[:3])
    assert (annotations[words[0]], annotations[words[2]]) == (("X",), ())

    press_keys(page, "4")
    expect(page.locator(".token mark")).to_be_visible()
    assert page.locator(".evidence .tag").count() == 0
    press_keys(page, "y", "y", "y")
    expect(page.locator(".accuracy")).to_contain_text("0% measured accuracy")
    expect(page.locator(".accuracy")).to_contain_text("from 3 random tokens")


def test_search_correct_and_revise_from_the_keyboard(open_app, options, project):
    page = open_app(**options)
    get_word(page)
    press_keys(page, "2")
    expect(page.locator("#text .sentence")).to_have_count(20)
    press_keys(page, "/")
    page.keyboard.type("en la")
    press_keys(page, "Enter")
    expect(page.locator(".token:focus mark")).to_have_text("en")
    press_keys(page, "ArrowRight", "Enter")
    assert get_word(page) == "la"
    press_keys(page, "y", "Enter")
    expect(page.locator(".token.annotated:focus .tag")).to_have_text("SYM")

    press_keys(page, "Enter")
    get_word(page)
    press_keys(page, "ArrowUp")
    expect(page.locator(".caption")).to_have_text("All occurrences of this word")
    press_keys(page, "d", "Enter", "3")
    expect(page.locator("#contradictions tr")).to_have_count(1)
    press_keys(page, "ArrowDown", "Enter")
    get_word(page)
    press_keys(page, "Delete")
    expect(page.locator("#contradictions")).to_have_count(0)
    assert read_annotations(project) == [("la", ("DET",))]
    press_keys(page, "Control+z")
    expect(page.locator("#contradictions tr")).to_have_count(1)


def test_a_failed_save_is_shown_and_can_be_repeated(open_app, options, project, monkeypatch):
    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    page = open_app(**options)
    word = get_word(page)
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", raise_disk_full)
        press_keys(page, "x", "Enter")
    expect(page.locator("#error")).to_be_in_viewport()
    assert "Not saved." in page.inner_text("#error") and "No space left" in page.inner_text(
        "#error"
    )

    page.route("**/api/annotations", lambda route: route.abort(), times=1)
    press_keys(page, "Enter")
    expect(page.locator("#error")).to_contain_text("The server does not answer")
    assert (get_word(page), read_annotations(project)) == (word, [])
    press_keys(page, "Enter")
    expect(page.locator("#error")).to_be_hidden()
    assert read_annotations(project) == [(word, ("X",))]


def test_a_stale_tab_neither_skips_nor_undoes_the_answer_of_another(open_app, options, project):
    first = open_app(**options)
    second = first.context.new_page()
    second.goto(first.url)
    assert (word := get_word(first)) == get_word(second)
    press_keys(first, "x", "Enter")
    press_keys(second, "ArrowRight", "Backspace", "x", "y", "Enter")
    press_keys(first, "Backspace")
    expect(first.locator("#error")).to_contain_text("edited since")
    assert read_annotations(project) == [(word, ("SYM",))]


def test_right_to_left_markup_in_the_dark_on_a_phone(open_app):
    target = ["Tom", "קורא", "<img/src=x>", "ספר", "טוב", "מאוד", "."]
    page = open_app(
        pairs=[[(["Tom", "reads", "a", "very", "good", "book", "."], target)] * 3], jobs=1
    )
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 390, "height": 700})
    ready_selectors = ".word", "#text .token", "#annotations .panel", ".token mark", "#pairs"
    for key, selector in zip("12345", ready_selectors, strict=True):
        get_word(page) if key == "1" else press_keys(page, key)
        expect(page.locator(selector).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert page.locator("img").count() == 0
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 22, 28)"
    press_keys(page, "2", "ArrowLeft", "ArrowLeft")
    expect(page.locator(".token:focus .form")).to_have_text(target[1])
