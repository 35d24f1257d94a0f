import csv
import datetime
import io
import json
import random
from itertools import accumulate

import pytest

import tagferry
from tagferry import InputError

TEXTS = ["She sleeps. He ran.", "", None, '=1+1, "a"\tb\r\n\nc\\ 😀;', "  ", " Yes"]
NEW_FIELDS = ["text_tokens", "text_offsets", "text_tags", "text_sentence_starts"]


def compute_fields(tagger, text):
    if text is None:
        return dict.fromkeys(NEW_FIELDS)
    sentences = tagger.tag(text)
    words = [word for sentence in sentences for word in sentence]
    values = (
        [word.text for word in words],
        [[word.start, word.end] for word in words],
        [word.tag for word in words],
        [0, *accumulate(map(len, sentences))][:-1],
    )
    return dict(zip(NEW_FIELDS, values, strict=True))


def format_jsonl(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def parse_jsonl(text):
    return list(map(json.loads, text.split("\n")[:-1]))


def format_csv(rows, **dialect):
    csv.writer(buffer := io.StringIO(newline=""), **dialect).writerows(rows)
    return buffer.getvalue()


def parse_csv(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


@pytest.mark.parametrize("jobs", [1, 2])
def test_jsonl_records_keep_their_order_and_fields(tag_contents, english, tiny_blocks, jobs):
    texts = random.Random(0).choices(TEXTS, k=40)
    records = [{"id": n, "text": text, "tags": ["news"]} for n, text in enumerate(texts)]
    records = [{}, *[{"id": "no text" * 10}] * 3, *records]
    output = tag_contents(format_jsonl(records), suffix=".jsonl", field="text", jobs=jobs)
    assert parse_jsonl(output) == [r | compute_fields(english, r.get("text")) for r in records]


def test_jsonl_lines_stay_byte_for_byte(tag_contents):
    line = (
        '{ "n": 1.10, "big": 123456789012345678901234567890, "x": NaN, "text": "\\u00e9 \\ud83d" '
    )
    output = tag_contents(f"\ufeff{line}}}\r\n\r\n", suffix=".jsonl")
    assert output.startswith(f"{line},")
    assert json.loads(output)["text_tokens"] == ["é", "\ud83d"]


def test_nested_field_confidences_and_upos(tag_contents, own_tagger):
    line = '{"translation": {"pt": "casas zás"}}'
    options = {"field": "translation.pt", "confidence": True, "model": own_tagger}
    record = json.loads(tag_contents(line, **options))
    assert record["translation_pt_tags"] == ["n", "ideo"]
    assert record["translation_pt_upos"] == ["NOUN", None]
    [[words]] = own_tagger.tag_texts(["casas zás"], confidence=True)
    expected = [word.confidence for word in words]
    assert record["translation_pt_confidences"] == pytest.approx(expected, abs=6e-4)


@pytest.mark.parametrize(
    ("content", "suffix", "message"),
    [
        ('{"body": "a", "id": 1}\n', ".jsonl", "no record has the field 'text'.* 'body', 'id'"),
        ('{"text": "a"}\n\n{"text": 5}\n', ".jsonl", r"jsonl:3: the field 'text' holds 5"),
        ('{"text": "a"}\n{"text": "b\n', ".jsonl", r"jsonl:2: this is not valid JSON"),
        ('{"text": "a"}\n[1]\n', ".jsonl", r"jsonl:2: this is not a JSON object"),
        ('{"text": "a", "text_tags": 1}\n', ".jsonl", "already has the field 'text_tags'"),
        ("id,body\n1,a\n", ".csv", "no record has the field 'text'.* 'id', 'body'"),
        ('id,text\n1,"a\nb"\n2,c, d\n', ".csv", "csv:4: this row has 3 cells"),
        ('id,text\n1,a\n2,"b\n3,c\n', ".csv", "csv:3: a cell starts with a quotation mark"),
        ("PAR1\x15\0 truncated", ".parquet", "Parquet file cannot be read|dataframes"),
    ],
)
def test_invalid_records_are_reported(tag_contents, tmp_path, content, suffix, message):
    with pytest.raises((InputError, tagferry.MissingExtraError), match=message):
        tag_contents(content, suffix=suffix)
    assert not (tmp_path / "out").exists()


def test_conllu_has_document_ids(tag_contents, tmp_path):
    records = [{"ID": "a\nb", "text": "No. Yes!"}, {"ID": 7, "text": ""}, {"text": "Go", "k": "x"}]

    def read_comments(*contents, **options):
        lines = tag_contents(*contents, output="out.conllu", **options).splitlines()
        return [line[2:] for line in lines if line.startswith(("# newdoc", "# sent_id"))]

    assert read_comments(format_jsonl(records))[0] == "newdoc id = a b"
    assert read_comments(format_jsonl(records), id_field="k")[-2] == "newdoc id = x"
    assert read_comments("text\nYes\n\nNo\n", suffix=".csv") == [
        "newdoc id = 2", "sent_id = 1", "newdoc id = 4", "sent_id = 2",
    ]  # fmt: skip
    assert read_comments(*['{"text": "Yes"}'] * 2)[2] == f"newdoc id = {tmp_path / '1.txt'}:1"
    with pytest.raises(InputError, match="Name one with `id_field`"):
        read_comments(format_jsonl(records), id_field="missing")


def test_no_word_is_joined_to_the_next_record(tag_contents):
    content = format_jsonl([{"text": "a"}, {"text": " b"}])
    assert "SpaceAfter" not in tag_contents(content, output_format="conllu")


def test_slash_has_a_line_for_each_record(tag_contents):
    content = format_jsonl([{"text": "Yes"}, {"text": None}, {"text": "Yes! Yes"}])
    assert tag_contents(content, output_format="slash") == "Yes/INTJ\n\nYes/INTJ !/PUNCT Yes/INTJ\n"


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
def test_csv_rows_keep_their_cells(tag_contents, english, tiny_blocks, separator, line_ending):
    texts = random.Random(0).choices(TEXTS, k=30)
    rows = [["id", "text", "note"], *([f"00{n}", t or "", "=A1"] for n, t in enumerate(texts))]
    content = format_csv(rows, delimiter=separator, lineterminator=line_ending)
    output = tag_contents(content, suffix=".csv", field="text")
    header, *tagged = parse_csv(output, delimiter=separator)
    assert header == rows[0] + NEW_FIELDS
    assert [row[:3] for row in tagged] == rows[1:]
    for row in tagged:
        assert all(cell.startswith("[") for cell in row[3:])
        assert list(map(json.loads, row[3:])) == list(compute_fields(english, row[1]).values())


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffid,Text\r\n1,Yes\r\n\r\n",
        "sep=;\nid;text\n1;Yes",
        "My corpus\n\nid,text,note\n1,Yes\n",
        'id, text\n1, "Yes"\n',
        "id,text\r1,Yes\r",
    ],
)
def test_csv_as_people_save_it(tag_contents, content):
    [record] = parse_jsonl(tag_contents(content, suffix=".csv", output="out.jsonl"))
    assert (record["id"], record["text_offsets"]) == ("1", [[0, 3]])
    assert tag_contents(content, suffix=".csv").startswith(content[:7])


def test_unquoted_tsv_keeps_its_quotation_marks(tag_contents):
    output = tag_contents('text\tid\n"Go," he said\t1\n"No\t2\n', suffix=".tsv", output="out.jsonl")
    assert [record["text"] for record in parse_jsonl(output)] == ['"Go," he said', '"No']


def test_several_tables_share_one_header(tag_contents):
    output = tag_contents("id,text\n1,a\n", "id,text\n", "id,text\n2,b", suffix=".csv")
    assert [row[0] for row in parse_csv(output)] == ["id", "1", "2"]
    with pytest.raises(InputError, match=r"1\.csv: its columns differ"):
        tag_contents("id,text\n1,a\n", "text,id\nb,2\n", suffix=".csv")


@pytest.mark.parametrize(("repeats", "jobs"), [(0, 1), (1, 1), (9, 2)])
def test_parquet_columns_keep_their_types(
    english, tmp_path, tiny_blocks, monkeypatch, repeats, jobs
):
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    monkeypatch.setattr("tagferry.streaming.records.parquet._MAX_BLOCK_ROWS", 4)
    texts = TEXTS * repeats
    columns = {
        "id": pa.array(range(len(texts)), pa.uint16()),
        "text": pa.array(texts, pa.large_string()),
        "date": pa.array([datetime.date(2020, 1, 2)] * len(texts), pa.date32()),
        "meta": pa.array([{"title": "Yes"}] * len(texts), pa.struct({"title": pa.string()})),
    }
    pq.write_table(table := pa.table(columns), source := tmp_path / "in.parquet")
    tagferry.tag_files(english, source, tmp_path / "out.parquet", field="text", jobs=jobs)
    tagged = pq.read_table(tmp_path / "out.parquet")
    assert tagged.select(table.column_names) == table
    assert tagged.select(NEW_FIELDS).to_pylist() == [compute_fields(english, t) for t in texts]
    tagferry.tag_files(english, source, tmp_path / "out.jsonl", field="meta.title")
    records = parse_jsonl((tmp_path / "out.jsonl").read_text("utf-8"))
    assert [(r["date"], r["meta_title_tags"]) for r in records] == [("2020-01-02", ["INTJ"])] * len(
        texts
    )
    with pytest.raises(InputError, match=r"The fields are 'id', 'text', 'date', 'meta\.title'"):
        tagferry.tag_files(english, source, tmp_path / "out.jsonl", field="body")
