import pytest

from tagferry.core.tagset import UPOS
from tagferry.errors import InputError
from tagferry.formats.read import ReadOptions, read_gold

NOUN, DET, PUNCT = (UPOS.to_mask([tag]) for tag in ("NOUN", "DET", "PUNCT"))


@pytest.mark.parametrize(
    "text",
    [
        'the\tDET\n"\tPUNCT\n,\tPUNCT\n\n"\tPUNCT\n',
        '# sent_id = 1\nthe DET\n" PUNCT\n, PUNCT\n\n\n" PUNCT',
        'the det\n" punct\n, punct\n\n" punct',
        'My corpus,\n,\nWord,Tag\nthe,DET\n"""",PUNCT\n",",PUNCT\n,\n"""",PUNCT\n',
        '# sent_id = 1\n1\tthe\tDET\n2\t"\tPUNCT\n3\t,\tPUNCT\n\n# sent_id = 2\n1\t"\tPUNCT\n',
        '1 the DET\n2 " PUNCT\n3 , PUNCT\n\n1 " PUNCT\n',
        'the\tthe\tDET\n"\t"\tPUNCT\n,\t,\tPUNCT\n\n"\t"\tPUNCT\n',
        'sent_id\tform\tupos\txpos\n1\tthe\tDET\tDT\n1\t"\tPUNCT\t``\n1\t,\tPUNCT\t,\n2\t"\tPUNCT\t_',
    ],
)
def test_every_layout_gives_the_same_gold(write_file, text):
    gold = read_gold(write_file("gold", text))
    assert gold.words == [["the", '"', ","], ['"']]
    assert gold.tag_masks == [[DET, PUNCT, PUNCT], [PUNCT]]


def test_spreadsheet_with_numbers_and_blank_tags(write_workbook):
    rows = [["Word", "POS"], ["the", "DET"], [12, ""], [], ["dog", "NOUN"]]
    gold = read_gold(write_workbook(Gold=rows))
    assert gold.words == [["the", "12"], ["dog"]]
    assert gold.tag_masks == [[DET, UPOS.full_mask], [NOUN]]


def test_two_columns_of_tags_need_the_option(write_file):
    path = write_file("gold", "the\tDET\tDET\ndog\tNOUN\tVERB\n")
    with pytest.raises(InputError, match="cannot tell which column is the tag"):
        read_gold(path)
    assert read_gold(path, ReadOptions(columns={"tag": 2, "word": 1})).tag_masks == [[DET, NOUN]]


def test_labels_are_mapped_but_never_guessed(write_file):
    with pytest.raises(InputError, match=r"gold:2: 'N' is not a tag.*`tag_map`"):
        read_gold(write_file("gold", "the\tDET\ndog\tN\n"))
    assert read_gold("gold", ReadOptions(tag_map={"N": "NOUN"})).tag_masks == [[DET, NOUN]]
    assert read_gold("gold", allow_unknown_labels=True).tag_masks == [[DET, 0]]


def test_word_without_a_tag_is_an_error(write_file):
    with pytest.raises(InputError, match="gold:2: 'dog' is alone"):
        read_gold(write_file("gold", "the\tDET\ndog\nran\tVERB\n"))


def test_published_gold(shared):
    gold = read_gold(shared / "samples/masakhapos_wol_dev.txt")
    assert (len(gold.words), sum(map(len, gold.words))) == (156, 4501)
