import pytest

import tagferry

GOLD = [[("el", "DET"), ("gato", "NOUN")], [("la", "DET"), ("casa", "NOUN")]]


@pytest.fixture(scope="module")
def tagger():
    return tagferry.build(gold=[GOLD], language="no", credit="CC BY 4.0 | <b>Ana</b>")


def test_card_has_metadata_inputs_and_escaped_credits(tagger):
    card = tagferry.create_model_card(tagger)
    assert card.startswith('---\nlibrary_name: "tagferry"\n') and '\nlanguage: "no"\n---\n' in card
    assert f"| gold | 2 | {tagger.info['inputs'][0]['sha256'][:12]} |" in card
    assert r"- CC BY 4.0 \| \<b\>Ana\</b\>" in card
    assert "| method | default |" in card and "Not measured." in card


def test_card_reports_held_out_accuracy_only(tagger):
    held_out = tagferry.evaluate(tagger, [[("el", "DET"), ("casa", "NOUN")]])
    assert "| 2 gold words | 100.0% |" in tagferry.create_model_card(tagger, held_out)
    with pytest.raises(tagferry.InputError, match="held-out"):
        tagferry.create_model_card(tagger, tagferry.evaluate(tagger, GOLD))
