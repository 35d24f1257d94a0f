import pytest

from tagferry.errors import InputError
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.reading import describe_inputs, read_files

PAIRS = [("The dog.", "El perro.")]


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "pairs.csv": "Spanish,English\nEl perro.,The dog.\n",
        "words.csv": "English,Spanish,POS\nwater,agua,n\n",
        "gold.tsv": "1\tel\tDET\n2\tperro\tNOUN\n",
        "lexicon.db": "\\lx perro\n\\ps n\n\\ge dog\n\\xv El perro duerme.\n\\xe The dog sleeps.\n",
        "corpus.conllu": "# text_en = Dogs.\n1\tperros\t_\t_\tsust\t_\t_\t_\t_\t_\n",
        "empty.conllu": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")


def test_description_gives_the_columns_and_an_example():
    config = BuildConfig(pairs="pairs.csv", dictionary="words.csv", text=[["Sí."]], gold="gold.tsv")
    assert describe_inputs(read_files(config)) == [
        "pairs.csv (English) → pairs.csv (Spanish): read as CSV, source from 'English', "
        "target from 'Spanish'; 1 pair, such as 'The dog.' → 'El perro.'",
        "words.csv: read as CSV, word from 'Spanish', tag from 'POS', gloss from 'English'; "
        "1 form, such as 'agua' NOUN 'water'",
        "the text: read as data in memory; 1 segment, such as 'Sí.'",
        "gold.tsv: read as TSV, word from column 2, tag from column 3; "
        "1 segment, such as 'el/DET perro/NOUN'",
    ]


def test_examples_of_a_dictionary_are_enough_evidence():
    [bitext] = read_files(BuildConfig(dictionary="lexicon.db")).bitexts
    assert bitext.source.segments == ["The dog sleeps."]


def test_interlinear_file_gives_text_bitext_and_tagset():
    inputs = read_files(BuildConfig(pairs=PAIRS, interlinear="corpus.conllu"))
    assert [bitext.source.segments for bitext in inputs.bitexts] == [["The dog."], ["Dogs."]]
    assert inputs.tagset.to_labels(inputs.texts[0].tag_masks[0][0]) == ("sust",)


def test_gold_without_tags_is_skipped_beside_other_evidence():
    inputs = read_files(BuildConfig(pairs=PAIRS, gold=["empty.conllu", [[("el", None)]]]))
    assert inputs.golds == ()
    assert inputs.warnings == (
        "the gold: no word in it has a tag, so it is not used. Give it as `text`.",
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to learn from"),
        ({"dictionary": "words.csv"}, "nothing to learn from"),
        ({"gold": "empty.conllu"}, "no word in it has a tag"),
        ({"gold": "gold.tsv", "teacher": "x"}, "`teacher` learns the tags from parallel text"),
        ({"gold": "gold.tsv", "method": "paper", "constraints": "token"}, '`constraints="token"`'),
        ({"gold": "gold.tsv", "encoding": {"glod.tsv": "cp1252"}}, "`encoding` names 'glod.tsv'"),
    ],
)
def test_unusable_inputs(options, message):
    with pytest.raises(InputError, match=message):
        read_files(BuildConfig(**options))
