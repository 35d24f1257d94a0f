import pytest

import tagferry
from tagferry.core.tagset import UPOS
from tagferry.formats.sheet import read_sheet

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def open_report(context, tmp_path):
    page = context.new_page()

    def open_report(**options):
        tagferry.build(**{"report": tmp_path / "report.html", "jobs": 1} | options)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    return open_report


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def download_sheet(page, path):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(path)
    return path


def test_the_next_round_starts_at_the_first_word_that_was_not_reached(
    open_report, options, tmp_path
):
    page = open_report(**options, review_size=4, language="es")
    words = page.locator("#words button").all_inner_texts()
    press_keys(page, "n", "v", "j", "j", "Enter", "Enter")
    path = download_sheet(page, tmp_path / "round-1.csv")
    assert read_sheet(path).to_masks() == {words[0]: UPOS.to_mask(["NOUN", "VERB"])}

    page.evaluate("localStorage.clear()")
    open_report(**options, review_size=1, language="es", corrections=path)
    assert page.inner_text(".word") == words[2]
    assert page.inner_text("h1") == "tagferry es"
    assert page.inner_text("#build").endswith(f"with 1 answer from {path}.")
    assert "expected accuracy" in page.inner_text(".accuracy")

    press_keys(page, "Enter", "Enter")
    assert page.inner_text(".caption") == "Word 5 of 5: the last word"
    press_keys(page, "Enter")
    expect(page.locator("#save")).to_be_focused()


def test_on_a_phone_the_word_is_in_view_whenever_it_can_be_answered(open_report, options):
    page = open_report(**options)
    page.set_viewport_size({"width": 390, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.locator("#words").scroll_into_view_if_needed()
    page.locator(".actions").evaluate("actions => actions.scrollIntoView()")
    press_keys(page, "n")
    assert page.inner_text("#progress") == "0 of 50 answered"
    page.click("[name=next]")
    expect(page.locator(".word")).to_be_in_viewport()


def test_answers_are_saved_where_the_browser_has_no_storage(
    open_report, options, context, tmp_path
):
    context.add_init_script("Storage.prototype.setItem = () => { throw new Error('quota'); }")
    page = open_report(**options)
    press_keys(page, "n")
    expect(page.locator("#notices")).to_contain_text("does not keep the answers")
    assert len(read_sheet(download_sheet(page, tmp_path / "sheet.csv")).to_masks()) == 1


def test_a_large_tag_set_is_answered_by_typing(open_report, options, tmp_path):
    tagset = {f"{tag.lower()} {n}": tag for tag in UPOS.labels for n in ("(a)", "=b")}
    page = open_report(**options, tagset=tagset)
    word = page.inner_text(".word")
    for typed in "verb =", "noun":
        page.keyboard.type(typed)
        press_keys(page, "Enter")
    press_keys(page, "Enter")
    assert page.inner_text(".word") != word
    path = download_sheet(page, tmp_path / "sheet.csv")
    sheet = read_sheet(path, tagferry.TagSet.from_mapping(tagset))
    assert set(sheet.parse_labels(sheet.rows[0])) == {"verb =b", "noun (a)"}
    assert sheet.rows[0].revision.earliest == sheet.rows[0].revision.latest > 0


def test_only_a_shifted_span_is_marked(open_report, sides):
    english, spanish = sides
    page = open_report(bitext=[sides], dictionary=[{"y": "NOUN", "perro": "NOUN"}])
    assert page.locator(".plot g:not(.used)").count() == 0
    assert page.locator("#disagreements td:first-child").all_inner_texts() == ["y"]

    shifted = spanish[:200] + spanish[203:250] + spanish[200:203] + spanish[250:]
    titles = open_report(bitext=[(english, shifted)]).locator(".plot g:not(.used) title")
    starts = [int(title.split()[1]) for title in titles.all_text_contents()]
    assert len(starts) >= 5
    assert all(190 < start < 260 for start in starts)


def test_markup_stays_text(open_report):
    markup = ["</script><script>alert(1)</script>", "<img/src=x>", "<!--", "$data", "&amp;"]
    source = ["The", "<b>dog</b>", "is", "in", "the", "house"]
    page = open_report(pairs=[[(source, markup)] * 3], credit=markup[0])
    assert page.locator("#pairs .form").all_inner_texts()[:11] == source + markup
    assert markup[0] in page.inner_text("footer")
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_right_to_left_text_runs_right_to_left(open_report):
    pairs = [("Tom reads a book .", "Tom קורא ספר טוב ."), ("Tom eats .", "Tom אוכל לחם טוב .")]
    page = open_report(pairs=[pairs])
    assert set(page.eval_on_selector_all(".example", "all => all.map(p => p.dir)")) == {"rtl"}
    words = page.locator("#pairs figure").first.locator(".target-row .form").all()
    offsets = [word.bounding_box()["x"] for word in words]
    assert len(offsets) == 5 and offsets == sorted(offsets, reverse=True)


def test_a_build_without_bitext_has_no_alignment_sections(open_report, examples):
    page = open_report(text=[examples / "es.txt"], dictionary=[examples / "es.tsv"])
    assert page.locator("nav a").all_inner_texts() == ["Review", "Inputs"]
    assert page.locator(".example").count() > 0
