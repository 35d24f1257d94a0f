import pytest

from tagferry.errors import InputError, OutputError

COLUMNS = [
    [("ñöñö", "ñöñö", "dog", "n")],
    [("nimatä,", "ni-", "1SG-", "pfx-"), ("", "ma", "go", "v"), ("", "-tä", "-PST", "-sfx")],
    [("äöü", "äöü", "", "")],
    [("su.", "su", "water", "n")],
]
WORDS = [("ñöñö", "dog", "n"), ("nimatä", "1SG-go-PST", "v"), ("äöü", "", ""), ("su", "water", "n")]


def format_bundle(words, measure):
    lines = ["\\tx ", "\\mb ", "\\ge ", "\\ps "]
    for word in words:
        cells = [word[0][0], "", "", ""]
        for morpheme in word:
            width = max(map(measure, morpheme[1:])) + 1
            for index in 1, 2, 3:
                cells[index] += morpheme[index] + " " * (width - measure(morpheme[index]))
        width = max(measure(cells[0]) + 1, measure(cells[1]))
        lines = [a + b + " " * (width - measure(b)) for a, b in zip(lines, cells, strict=True)]
    return "\n".join(line.rstrip() for line in lines)


def format_text(measure=len):
    return (
        f"\\_sh v3.0  400  Text\n\n\\id Story\n\\ref 1\n{format_bundle(COLUMNS, measure)}\n\n"
        f"{format_bundle(COLUMNS[::-1], measure)}\n\n\\ft My dog went\nto the water.\n"
        "\\fn Mi perro.\n\\nt A note.\n\n\\ref 2\n\\tx su li"
    )


@pytest.mark.parametrize("measure", [len, lambda text: len(text.encode())], ids=["chars", "bytes"])
def test_wrapped_bundles_with_empty_columns_are_aligned(read_content, list_words, measure):
    document = read_content(format_text(measure))
    assert list_words(document) == [*WORDS, *WORDS[::-1], ("su", "", ""), ("li", "", "")]
    assert not document.warnings
    assert [sentence.translations for sentence in document.sentences] == [
        {"\\ft": "My dog went to the water.", "\\fn": "Mi perro."},
        {},
    ]


@pytest.mark.parametrize("space", [" ", "\t"])
def test_unaligned_lines_are_matched_by_boundary_marks(read_content, list_words, space):
    content = "\\ref 1\n\\t nimata su\n\\m ni- ma -ta su\n\\g 1SG- go -PST water\n\\p x- v -x n\n"
    expected = [("nimata", "1SG-go-PST", "v"), ("su", "water", "n")]
    assert list_words(read_content(content.replace(" ", space))) == expected


def test_lines_that_cannot_be_matched_give_no_analysis(read_content, list_words):
    content = "\\ref 1\n\\tx nimata su li\n\\ge 1SG.go.PST water\n\\ps v n\n"
    document = read_content(content)
    assert list_words(document) == [("nimata", "", ""), ("su", "", ""), ("li", "", "")]
    assert "corpus:2: the morphemes, glosses or labels do not line up" in document.warnings[0]


def test_a_correction_is_not_lost_when_the_words_change(read_content, render_label):
    content = "\\ref 1\n\\tx su li ka\n\\psg *n *v\n"
    assert render_label(read_content(content), "X").endswith(b"\\psg *X *X *X\n")
    with pytest.raises(InputError, match="corpus:3: there are 2 labels for 3 words"):
        read_content(content.replace("*v", "v"))


def test_failure_marks_and_root_guesses_are_not_labels(read_content, list_words):
    content = "\\ref 1\n\\tx su  li  ka\n\\ge *** eat dog\n\\ps *** *v  n\n"
    expected = [("su", "", ""), ("li", "eat", ""), ("ka", "dog", "n")]
    assert list_words(read_content(content)) == expected


@pytest.mark.parametrize(
    "content", ["\\tx a\n\\ft A\n\\tx b\n\\ft B\n", "\\ft A\n\\tx a\n\\ft B\n\\tx b\n"]
)
def test_sentences_without_references_keep_their_translations(read_content, content):
    sentences = read_content(content).sentences
    assert [(s.text, s.translations["\\ft"]) for s in sentences] == [("a", "A"), ("b", "B")]


def test_other_markers_are_named_by_tiers(read_content):
    content = "\\_sh v3.0  400  Text\n\\ref 1\n\\zz su li\n\\yy Water flows.\n"
    with pytest.raises(InputError, match="Its markers are _sh, ref, zz, yy"):
        read_content(content)
    [sentence] = read_content(content, tiers={"word": "\\zz", "translation": "yy"}).sentences
    assert (sentence.text, sentence.translations) == ("su li", {"\\yy": "Water flows."})


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_writing_adds_one_line_to_each_bundle(read_content, render_label, newline, encoding):
    content = format_text().replace("\n", newline)
    output = render_label(read_content(content.encode(encoding), encoding=encoding), "X")
    lines = output.decode(encoding).split(newline)
    assert [lines[8], lines[-1]] == ["\\psg *X   *X           *X  *X", "\\psg *X *X"]
    unchanged = newline.join(line for line in lines if not line.startswith("\\psg"))
    assert unchanged.encode(encoding) == content.encode(encoding)
    assert output[:2] == content.encode(encoding)[:2]


def test_a_second_run_keeps_corrections_and_replaces_guesses(
    read_content, render_label, list_words
):
    first = render_label(read_content(format_text()), "long label")
    assert list_words(read_content(first)) == list_words(read_content(format_text()))
    corrected = b"IDEO".join(first.rsplit("*long\xa0label".encode(), 1))
    second = render_label(read_content(corrected), "Y")
    assert second.endswith(b"\\tx su li\n\\psg *Y IDEO")
    assert b"long" not in second
    assert list_words(read_content(second))[-1] == ("li", "", "IDEO")


def test_a_label_outside_the_encoding_is_an_error(read_content, render_label):
    document = read_content(format_text().encode("cp1252"), encoding="cp1252")
    with pytest.raises(OutputError, match=r"'ŋ'.*cp1252"):
        render_label(document, "ŋ")


def test_real_text_is_read(shared, read_content, list_words):
    document = read_content((shared / "samples" / "toolbox-pemon-text.txt").read_bytes())
    assert [len(sentence.words) for sentence in document.sentences] == [14, 13]
    assert all(gloss and label for _, gloss, label in list_words(document))
