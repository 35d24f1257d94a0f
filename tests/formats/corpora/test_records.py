"""Text and pairs from JSON Lines, CSV, Parquet, DataFrames and datasets."""

import json

import pytest

from tagferry.errors import InputError
from tagferry.formats.read import ReadOptions, read_bitext, read_pairs, read_text

ENGLISH, SPANISH = ["Hello, friend.", "", "Good night."], ["Hola, amigo.", "", "Buenas noches."]
COLUMNS = {"id": ["a1", "a2", "a3"], "es": ["Hola, amigo.", None, "Buenas noches."], "en": ENGLISH}
RECORDS = [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)]
NESTED = [{"id": r["id"], "translation": {"es": r["es"], "en": r["en"]}} for r in RECORDS]


def format_jsonl(records):
    return "\n".join(map(json.dumps, records))


def get_sides(bitext):
    return bitext.source.segments, bitext.target.segments


@pytest.mark.parametrize(
    ("name", "text", "field"),
    [
        ("a.jsonl", format_jsonl(RECORDS), "es"),
        ("a.txt", format_jsonl(NESTED), "translation.es"),
        ("a.txt", format_jsonl({"url": "x", "text": text} for text in SPANISH), None),
        ("a.jsonl", format_jsonl({"tokens": text.split()} for text in SPANISH), "tokens"),
        ("a.csv", 'id,es,en\n1,"Hola, amigo.",a\n2,,b\n3,"Buenas\nnoches.",c\n', "es"),
        ("a.txt", 'id,es,en\n1,"Hola, amigo.",a\n2,,b\n3,Buenas noches.,c\n', "es"),
        ("a.csv", 'text\n"Hola, amigo."\n""\nBuenas noches.\n', None),
        ("a.csv", "Hola, amigo.\n\nBuenas noches.\n", None),
        ("a.tsv", "1\tHola, amigo.\n2\t\n3\tBuenas noches.\n", None),
        ("a.txt", "Hola, amigo.\n\nBuenas noches.\n", "es"),
    ],
)
def test_text_is_one_field(write_file, name, text, field):
    assert read_text(write_file(name, text), ReadOptions(field=field)).segments == SPANISH


def test_spreadsheet_as_text(write_workbook):
    rows = [["ID", "Sentence"], *([number, text] for number, text in enumerate(SPANISH))]
    assert read_text(write_workbook(Texts=rows)).segments == SPANISH


@pytest.mark.parametrize(
    ("field", "message"),
    [(None, r'(?s)which column is the text.*\(es\).*`field="es"`'), ("fr", "'fr' does not name")],
)
def test_ambiguous_or_missing_field_lists_the_fields(write_file, field, message):
    with pytest.raises(InputError, match=message):
        read_text(write_file("a", format_jsonl(RECORDS)), ReadOptions(field=field))


def test_field_selects_the_object_of_translations(write_file):
    records = ({"pair": record["translation"], "note": "x"} for record in NESTED)
    bitext = read_pairs(write_file("a", format_jsonl(records)), ReadOptions(field="pair"))
    assert get_sides(bitext) == (ENGLISH, SPANISH)


@pytest.mark.parametrize(("records", "field"), [(RECORDS, "es"), (NESTED, "translation.es")])
def test_parquet(tmp_path, records, field):
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    path = tmp_path / "data"
    pq.write_table(pa.Table.from_pylist(records), path)
    assert read_text(path, ReadOptions(field=field)).segments == SPANISH
    assert get_sides(read_pairs(path)) == (ENGLISH, SPANISH)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="Parquet file cannot be read"):
        read_pairs(path)


@pytest.mark.parametrize("records", [RECORDS, NESTED])
@pytest.mark.parametrize(
    ("library", "create"),
    [
        ("pandas", lambda pd, records: pd.DataFrame(records)),
        ("polars", lambda pl, records: pl.DataFrame(records)),
        ("polars", lambda pl, records: pl.LazyFrame(records)),
        ("pyarrow", lambda pa, records: pa.Table.from_pylist(records)),
        ("datasets", lambda datasets, records: datasets.Dataset.from_list(records)),
        ("datasets", lambda hf, records: hf.Dataset.from_list(records).to_iterable_dataset()),
        ("json", lambda _, records: records),
    ],
)
def test_pairs_in_memory(library, create, records):
    pytest.importorskip("narwhals")
    table = create(pytest.importorskip(library), records)
    assert get_sides(read_pairs(table)) == (ENGLISH, SPANISH)


def test_dataframe_without_column_names_has_the_source_first():
    pytest.importorskip("narwhals")
    frame = pytest.importorskip("pandas").DataFrame(zip(ENGLISH, SPANISH, strict=True))
    assert get_sides(read_pairs(frame)) == (ENGLISH, SPANISH)


@pytest.mark.parametrize(
    ("library", "constructor"),
    [("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "table")],
)
def test_columns_are_texts(library, constructor):
    pytest.importorskip("narwhals")
    table = getattr(pytest.importorskip(library), constructor)(COLUMNS)
    assert get_sides(read_bitext(table["en"], table["es"])) == (ENGLISH, SPANISH)
    assert read_text(table, ReadOptions(field="es")).segments == SPANISH


def test_translation_feature_with_variable_languages():
    datasets = pytest.importorskip("datasets")
    features = datasets.Features(translation=datasets.TranslationVariableLanguages(["en", "es"]))
    dataset = datasets.Dataset.from_dict({"translation": [{"es": "Sí.", "en": "Yes."}]}, features)
    assert get_sides(read_pairs(dataset)) == (["Yes."], ["Sí."])
    with pytest.raises(InputError, match="has the splits 'train'"):
        read_pairs(datasets.DatasetDict(train=dataset))
