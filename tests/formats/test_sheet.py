import csv
import io
import shutil
import subprocess

import pytest

from tagferry.core.tagset import UPOS, TagSet
from tagferry.errors import InputError, OutputError
from tagferry.formats.sheet import Row, Sheet, read_sheet, validate_not_sheets, write_sheet
from tagferry.formats.sheet.answers import format_answer, parse_answer
from tagferry.formats.sheet.hints import get_notes, update_hints
from tagferry.formats.sheet.word_cells import TEXT_PREFIX

NOUN, VERB = UPOS.to_mask(["NOUN"]), UPOS.to_mask(["VERB"])
WORDS = [
    "=x", "-ka", "+1", "@a", "'yan", "TRUE", "false", "1/2", "007", "1e3", "mar-1", "#N/A",
    "ɗan", "ƙan", "été", "łza", "ẹ̀kọ́", "של", "的", "𞤀𞤣", 'a"b', "a,b", "a;b", "?",
]  # fmt: skip
OWN_TAGS = TagSet.from_mapping(
    {"n": "NOUN", "N": "PROPN", "n v": None, "v": "VERB", "v/aux": "VERB", ",": "PUNCT"}
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sheet.csv"


def write_answered_sheet(path, words=WORDS):
    sheet = Sheet()
    for word in words:
        sheet.rows.append(Row(word, "NOUN"))
        update_hints(sheet, sheet.rows[-1], {"example 1": f"=1+1; [{word}]", "count": "1200"})
    write_sheet(sheet, path)


def read_records(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def write_records(path, records, *, encoding="utf-8", separator=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0])[::-1], delimiter=separator)
    writer.writeheader()
    writer.writerows(records)
    path.write_bytes(text.getvalue().encode(encoding, "replace"))


def parse_masks(path, text, tagset=UPOS):
    path.write_text(text, encoding="utf-8")
    return read_sheet(path, tagset).to_masks()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251", "ascii"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_words_survive_any_encoding_and_separator(path, encoding, separator):
    write_answered_sheet(path)
    write_records(path, read_records(path), encoding=encoding, separator=separator)
    assert read_sheet(path).to_masks() == dict.fromkeys(WORDS, NOUN)


def test_no_cell_is_a_formula(path):
    write_answered_sheet(path)
    records = read_records(path)
    assert not [cell for row in records for cell in row.values() if cell.startswith(tuple("=+-@"))]
    assert records[5]["word"] == f"{TEXT_PREFIX}TRUE"


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_round_trip(path, tmp_path):
    def convert_file(source, format, *options):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", *options, "--convert-to", format]
        subprocess.run([*command, "--outdir", tmp_path / "out", source], check=True, timeout=180)

    write_answered_sheet(path)
    write_sheet(original := read_sheet(path), path)
    workbook, saved = tmp_path / "out" / "sheet.ods", tmp_path / "out" / "sheet.csv"
    # Commas and semicolons both split, quoted cells need not be text, and dates are detected.
    convert_file(path, "ods", "--infilter=CSV:44/59,34,76,1,,0,false,true")
    convert_file(workbook, "csv:Text - txt - csv (StarCalc):59,34,76")
    assert read_sheet(saved).rows == read_sheet(workbook).rows == original.rows
    assert [row["word"].removeprefix(TEXT_PREFIX) for row in read_records(saved, ";")] == WORDS
    convert_file(workbook, "csv:Text - txt - csv (StarCalc):44,34,1")  # cp1252
    assert read_sheet(saved).to_masks() == dict.fromkeys(WORDS, NOUN)


def test_the_worksheet_with_answers_is_read_from_a_workbook(tmp_path):
    workbook = pytest.importorskip("openpyxl").Workbook()
    workbook.active.append(["Instructions", "for Awa"])
    worksheet = workbook.create_sheet("Round 1")
    for cells in ["Wolof"], ["Word", "Answer"], ["ba", "noun, verb"], [], [12, "NUM"]:
        worksheet.append(cells)
    workbook.save(path := tmp_path / "sheet.xlsx")
    sheet = read_sheet(path)
    assert sheet.to_masks() == {"ba": NOUN | VERB, "12": UPOS.to_mask(["NUM"])}
    assert [row.line for row in sheet.rows] == [3, 5]


@pytest.mark.parametrize(
    ("word", "corrupted"),
    [("'yan", "yan"), ("-ka", "#NAME?"), ("1/2", "2-Jan"), ("falso", "FALSO"), ("été", "Ã©tÃ©"),
     ("łza", "lza"), ("ɗan", "")],
)  # fmt: skip
def test_the_key_restores_a_word_that_a_spreadsheet_corrupted(path, word, corrupted):
    write_answered_sheet(path, [word])
    write_records(path, [read_records(path)[0] | {"word": corrupted, "example 1": ""}])
    assert read_sheet(path).to_masks() == {word: NOUN}


@pytest.mark.parametrize(
    ("word", "typed"),
    [("bá", "ba"), ("ɗan", "kan"), ("-ka", "-ko"), ("Rosa", "rosa"), ("的", "了")],
)
def test_a_copied_row_annotates_the_word_that_was_typed(path, word, typed):
    write_answered_sheet(path, [word])
    (record,) = read_records(path)
    write_records(path, [record, record | {"word": typed, "answer": "VERB"}])
    assert read_sheet(path).to_masks() == {word: NOUN, typed: VERB}


@pytest.mark.parametrize(
    "text",
    [
        "word,answer\nba,NOUN VERB\nko,\n",
        "word,answer\nba,noun, verb\nko,?\n",
        "word,answer,\nba,noun,verb\n",
        "word,answer,note\nba,noun,verb,both\n",
        'Wolof, round 1\n\n Answer ; WORD \n\n"Noun, verb"; ba \n;\n-;ko',
        "sep=;\r\nword;answer\r\nba;verb/noun\r\nba;\r\nba;NOUN VERB\r\n",
        "word\tanswer\nba\tnoun, verb\n",
        "word,answer,dictionary,\nba,noun verb,ADJ,my note\nko,,ADP,\n",
        "word,answer,my guess\nba,noun verb,\nko,,ADP\n",
        "word,answer,current tags,translations\nba,noun verb,,\nko,,ADP 90%,part\n",
    ],
)
def test_typed_sheets(path, text):
    assert parse_masks(path, text) == {"ba": NOUN | VERB}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,answer\nba,NOUN\n\nko,vreb\n", r"csv:4: .*'ko'.*Did you mean VERB"),
        ("word,answer\nba,NOUN\nba,VERB\n", r"csv:3: .*'NOUN' in row 2.*answer NOUN VERB"),
        ("word,answer\n,NOUN\n", r"csv:2: .*has no word"),
        ("word,answer\n?an,NOUN\n", r"csv:2: '\?an' has lost letters"),
        ("word,answer,answer\nba,,NOUN\n", r"csv:1: two columns"),
        ("ba,NOUN\n", "no row names the columns"),
        ("", "no row names the columns"),
        ('word,answer,note\nba,NOUN,"two\nlines"\nko,vreb,\n', "csv:3: "),
        ("word,answer,current tags\nba,NOUN,\nko,,pron\n", r"csv:3: .*'pron'.*'current tags'"),
        ("word,answer,translations\nko,,PRON\n", r"csv:2: .*'PRON'.*'translations'"),
        ("word,answer,tag\nko,,PRON\n", r"csv:2: .*'PRON' in the column 'tag'"),
    ],
)
def test_mistakes_are_refused_with_their_row_number(path, text, message):
    with pytest.raises(InputError, match=message):
        parse_masks(path, text)


def test_checksums_reveal_a_tag_typed_over_a_dictionary_hint(path):
    sheet = Sheet(rows=[Row("ko")])
    update_hints(sheet, sheet.rows[0], {"dictionary": "DET"})
    write_sheet(sheet, path)
    assert read_sheet(path).to_masks() == {}
    write_records(path, [read_records(path)[0] | {"dictionary": "PRON"}])
    with pytest.raises(InputError, match="'PRON' in the column 'dictionary'"):
        read_sheet(path)


def test_updating_hints_keeps_the_cells_that_the_user_edited():
    sheet, row = Sheet(), Row("ko")
    update_hints(sheet, row, {"translations": "him", "translation 1": "I saw [him]", "count": "1"})
    row.cells[sheet.ensure_column("translations")] = "also her"
    for _ in range(2):
        update_hints(sheet, row, {"translations": "it", "translation 1": "Eat [it]", "count": "2"})
        assert [cell for cell in row.cells.values() if cell] == ["also her", "2", "Eat [it]"]
        assert get_notes(sheet, row) == {"translations": "also her"}


def test_every_subset_of_own_labels_survives_formatting():
    for mask in range(OWN_TAGS.full_mask + 1):
        answer = format_answer(OWN_TAGS.to_labels(mask), OWN_TAGS)
        assert parse_answer(answer, OWN_TAGS) == (mask, [])


def test_own_labels_match_in_any_case_and_upos_stands_for_its_labels(path):
    masks = parse_masks(path, "word,answer\nba,V/AUX\nko,verb\nni,N\n", OWN_TAGS)
    labels = {word: OWN_TAGS.to_labels(mask) for word, mask in masks.items()}
    assert labels == {"ba": ("v/aux",), "ko": ("v", "v/aux"), "ni": ("N",)}


def test_rewriting_keeps_the_layout_and_the_notes(path):
    path.write_text('Round 1\nnote;Answer;word\n"a; b";noun;ba;extra\nask Awa\n', encoding="utf-8")
    write_sheet(read_sheet(path), path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert [cells[:5] for cells in csv.reader(file, delimiter=";")] == [
            ["Round 1", "", "", ""],
            ["note", "Answer", "word", "", "word key"],
            ["a; b", "noun", "ba", "extra", "w:ba"],
            ["ask Awa", "", "", "", ""],
        ]


def test_only_sheets_are_refused_as_outputs(path, tmp_path):
    path.write_bytes(b"\x00\xff no sheet")
    validate_not_sheets([path, None, tmp_path / "new.csv"])
    path.write_text("answer;word\nmistyped;ba\n", encoding="utf-16")
    with pytest.raises(OutputError, match="may hold answers"):
        validate_not_sheets([path])
