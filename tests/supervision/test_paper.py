import pytest

from tagferry.core.tagset import UPOS

ALL = ",".join(UPOS.labels)
DICTIONARY = {"kan": ["NOUN", "VERB", "AUX"], "rood": "ADJ"}


@pytest.mark.parametrize(
    ("word", "projected", "expected"),
    [
        pytest.param("kan", "NOUN", "NOUN", id="P intersects E"),
        pytest.param("Kan", "VERB AUX ADJ", "AUX,VERB", id="several of P intersect E"),
        pytest.param("kan", "", "AUX,NOUN,VERB", id="listed, no projection"),
        pytest.param("kan", "ADJ", "AUX,NOUN,VERB", id="P is disjoint from E"),
        pytest.param("huis", "NOUN ADJ DET", "ADJ,NOUN", id="P intersects I"),
        pytest.param("huis", "", ALL, id="unlisted, no projection"),
        pytest.param("huis", "DET", ALL, id="P is disjoint from I"),
        pytest.param("?!", "NOUN", "PUNCT", id="punctuation has an entry"),
        pytest.param("huis", "PUNCT", "PUNCT", id="PUNCT is always in I"),
    ],
)
def test_coupling_table(create_linked_options, get_allowed_tags, word, projected, expected):
    links = " ".join(f"{n}-1" for n in range(1, len(projected.split()) + 1))
    options = create_linked_options([f"rood {word}"], [(f"ADJ {projected}", f"0-0 {links}")])
    assert get_allowed_tags(**options, dictionary=[DICTIONARY], method="paper") == ["ADJ", expected]


def test_projections_are_kept_without_a_dictionary(create_linked_options, get_allowed_tags):
    options = create_linked_options(["het huis daar"], [("NOUN DET", "1-0 0-1")])
    assert get_allowed_tags(**options, method="paper") == ["DET", "NOUN", ALL]


@pytest.mark.parametrize(
    ("constraints", "kind", "expected"),
    [
        ("token", "given", ["ADP", "DET", "NOUN", ALL]),
        ("type", "given", ["NOUN,VERB"] * 4),
        ("type", "projected", ["ADP,NOUN"] * 4),
        ("type", "union", ["ADP,NOUN,VERB"] * 4),
        ("coupled", "given", ["NOUN,VERB", "NOUN,VERB", "NOUN", "NOUN,VERB"]),
        ("coupled", "projected", ["ADP", "ADP,NOUN", "NOUN", "ADP,NOUN"]),
        ("coupled", "union", ["ADP", "ADP,NOUN,VERB", "NOUN", "ADP,NOUN,VERB"]),
    ],
)
def test_constraint_variants(create_linked_options, get_allowed_tags, constraints, kind, expected):
    """ADP has exactly the 20% that the projected dictionary requires, and DET has less."""
    lines = [(tag, "0-0") for tag in ["ADP", "DET"] + ["NOUN"] * 7 + ["ADP"]]
    options = create_linked_options(["kan"] * 11, [*lines, ("X", "")])
    options |= {"dictionary": [{"kan": ["NOUN", "VERB"]}], "method": "paper"}
    actual = get_allowed_tags(**options, constraints=constraints, type_dictionary=kind)
    assert [*actual[:3], actual[-1]] == expected
