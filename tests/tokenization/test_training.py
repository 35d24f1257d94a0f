import random
from dataclasses import replace
from unicodedata import normalize

import pytest

from tagferry.core.corpus import CONTINUED, SURFACE_LAYER, Corpus
from tagferry.tokenization.rules import ORDINAL, AffixRule, TokenizerRules
from tagferry.tokenization.sample import Sample
from tagferry.tokenization.tokenizer import Tokenizer
from tagferry.tokenization.training import train_tokenizer_rules

NOUNS = ["homme", "arbre", "école", "enfant", "oiseau", "étoile", "orange", "avion"]
STEMS = [f"{first}{last}" for first in ("bat", "kor", "mil", "sen") for last in ("ad", "ik", "um")]


def create_sample(sentences, texts=()):
    """`das=de+as` is a multiword token, and an underscore is a space inside a word."""
    words, surfaces = [], []
    for sentence in sentences:
        words.append([])
        surfaces.append([])
        for token in sentence.split():
            surface, _, expansion = token.replace("_", " ").rpartition("=")
            parts = expansion.split("+")
            words[-1] += parts
            surfaces[-1] += [surface] + [CONTINUED] * (len(parts) - 1)
    return Sample(Corpus.from_sentences(words, surface=surfaces), texts)


def train(segments=(), sentences=(), texts=(), listed_words=()):
    samples = [create_sample(sentences, texts)]
    return train_tokenizer_rules(TokenizerRules(), list(segments), samples, listed_words)


def tokenize(text, rules):
    words = Tokenizer(rules).tokenize_segments([text]).get_words(0)
    return " ".join(word.replace(" ", "_") for word in words)


def describe_words(text, rules):
    """Return each word's form, its substring of the text, and its value in `SURFACE_LAYER`."""
    words, spans = Tokenizer(rules).tokenize_text(text)
    substrings = [text[start:end] for start, end in zip(*spans, strict=True)]
    surfaces = words.get_layer(SURFACE_LAYER).to_list()
    return list(zip(words.get_words(0), substrings, surfaces, strict=True))


def test_no_token_is_rewritten_without_a_sample():
    rules = train([f"das {noun} del {noun}lo" for noun in NOUNS])
    assert rules == TokenizerRules()


def test_prefix_of_free_words_is_learned_as_a_clitic():
    rules = train([f"l’{noun}, un {noun}. ng'{noun}x" for noun in NOUNS])
    assert rules.proclitics == {"l'"}
    assert tokenize("l'eau ng'ombe", rules) == "l' eau ng'ombe"


@pytest.mark.parametrize(
    "inputs",
    [
        {"segments": ["ga 'yan sanda"] * 3},
        {"sentences": ["ga 'yan sanda ."], "texts": ["ga 'yan sanda."]},
    ],
)
def test_learned_apostrophe_word_opens_no_quotation(inputs):
    assert tokenize("'yan da erba' su", train()) == "' yan da erba ' su"
    assert tokenize("'yan da erba' su", train(**inputs)) == "'yan da erba' su"


def test_abbreviations_are_learned_but_final_words_are_not():
    assert train(["Hr. Jensen kom hjem."] * 5).abbreviations == {"hr."}
    assert not train(["Ali geldi. Eve gitti.", "Eve geldi."] * 20).abbreviations


def test_abbreviations_are_learned_from_paragraphs():
    paragraph = " ".join(f"Der {stem} kam bzw. ging, und er kam. So {stem}." for stem in STEMS)
    assert train([paragraph]).abbreviations == {"bzw."}


def test_title_is_learned_although_it_also_ends_segments_and_lacks_its_stop():
    segments = ["Leo Dkt. Ali amefika."] * 6 + ["Jana Dkt."] * 4 + ["Leo Dkt Ali amefika."] * 3
    assert train(segments).abbreviations == {"dkt."}


def test_ordinal_numbers_are_learned():
    rules = train([f"Er kam am {day}. Mai zurück." for day in range(1, 30)])
    assert rules.split_abbreviations == {ORDINAL}


def test_abbreviations_come_from_word_lists():
    rules = train(listed_words=["Mhe.", "n.k.", "no.", "no", "...", "a b."])
    assert rules.abbreviations == {"mhe.", "n.k."}


def test_sample_decides_whether_an_abbreviation_includes_its_stop():
    assert tokenize("Prof. Li", train(sentences=["Prof. Wu kam ."])) == "Prof. Li"
    rules = train(["Hr. Jensen kom hjem."] * 5, ["Hr . Berg kom ."])
    assert describe_words("Hr. Li", rules) == [(word, word, "") for word in ("Hr", ".", "Li")]


def test_sample_shows_which_stops_end_no_sentence():
    rules = train(sentences=[f"Bw . {stem} kam am 3. Mai . Er ging ." for stem in STEMS[:4]])
    assert {"bw.", ORDINAL} <= rules.split_abbreviations
    assert len(Tokenizer(rules).tokenize_text("Bw. Li kam am 12. Juni. Gut.").words) == 2


def test_sample_adds_clitics_that_the_text_does_not_show():
    rules = train(["mort fiċ-ċentru illum"] * 5, ["mort fiċ- ċentru"])
    assert tokenize("Fiċ-ċirku fiċ- x", rules) == "Fiċ- ċirku fiċ- x"


def test_sample_overrides_a_learned_clitic():
    segments = [f"l'{noun} un {noun}" for noun in NOUNS]
    assert tokenize("l'eau", train(segments, ["l'homme un homme"])) == "l'eau"
    assert tokenize("l'eau", train(segments, ["l ' homme"] * 3)) == "l ' eau"


def test_sample_without_raw_text_adds_prefixes_that_have_no_joiner():
    segments = [f"mu{noun} {noun}" for noun in NOUNS]
    assert tokenize("Muarbre musique", train(segments, ["mu homme"] * 3)) == "Mu arbre musique"
    rules = train(segments, [f"mu {stem} {stem}" for stem in STEMS])
    assert tokenize("muzebra", rules) == "mu zebra"


def test_prefix_that_the_sample_also_writes_joined_is_not_split():
    segments = [f"mu{noun} {noun}" for noun in NOUNS]
    rules = train(segments, ["mu homme"] * 3 + [f"mu{stem}" for stem in STEMS] * 2)
    assert tokenize("muarbre", rules) == "muarbre"


def test_words_of_a_multiword_token_have_its_span_and_letter_case():
    rules = train(sentences=["casa das=de+as aves"])
    assert describe_words("Das aves", rules) == [
        ("De", "Das", "Das"),
        ("as", "Das", CONTINUED),
        ("aves", "aves", ""),
    ]
    assert tokenize("(DAS) dasa", rules) == "( DE AS ) dasa"


def test_ambiguous_token_gets_its_most_frequent_analysis():
    assert tokenize("nos", train(sentences=["nos=em+os nos=em+os nos"])) == "em os"
    assert tokenize("nos", train(sentences=["nos=em+os nos nos"])) == "nos"


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_concatenated_words_keep_their_spelling_and_have_their_own_spans(form):
    rules = train(sentences=[f"{stem}élo={stem}é+lo {stem}" for stem in STEMS])
    token, host = normalize(form, "ZañiKélo"), normalize(form, "ZañiKé")
    assert describe_words(token, rules) == [(host, host, token), ("lo", "lo", CONTINUED)]


def test_affix_rules_rewrite_unseen_tokens_but_not_words_of_the_sample():
    sentences = [f"{stem}om={stem}a+um we{stem}=wa+{stem} {stem}" for stem in STEMS]
    rules = train(sentences=[*sentences, "wekadom"])
    assert tokenize("Zorikom wezorik wezorikom", rules) == "Zorika um wa zorik wa zorika um"
    assert tokenize("zorik wekadom om", rules) == "zorik wekadom om"


def test_affix_rule_depends_on_the_end_of_the_host():
    sentences = [f"{stem}arse={stem}ar+se {stem}ase {stem}ense" for stem in STEMS]
    assert tokenize("zoparse zopase", train(sentences=sentences)) == "zopar se zopase"


def test_clitics_without_range_lines_are_found_in_the_raw_text():
    rules = train(
        sentences=[f"wa bi {stem} li {stem} {stem} ." for stem in STEMS],
        texts=[f"wabi{stem} li{stem} {stem}." for stem in STEMS],
    )
    assert describe_words("walizor", rules) == [(word, word, "") for word in ("wa", "li", "zor")]


@pytest.mark.parametrize("has_text", [True, False])
def test_boundaries_at_punctuation_follow_the_sample(has_text):
    names = [f"{stem}{vowel}".title() for stem in STEMS for vowel in "aeo"]
    sentences = [f"Die {name} - {name}n fuhr {index}% ." for index, name in enumerate(names)]
    texts = [line.replace(" - ", "-").replace(" .", ".") for line in sentences] if has_text else ()
    rules = train(sentences=sentences, texts=texts)
    assert tokenize("Nord-Weg, 75%: (ja).", rules) == "Nord - Weg , 75% : ( ja ) ."


@pytest.mark.parametrize("has_text", [True, False])
def test_unspaced_script_follows_the_sample(has_text):
    sentences = [f"{word} 们 喜欢音乐 。" for word in ("我", "你", "他", "她")] * 2
    texts = [sentence.replace(" ", "") for sentence in sentences] if has_text else ()
    assert tokenize("它们喜欢音乐。", train()) == "它们 喜欢 音乐 。"
    assert (
        tokenize("它们喜欢音乐。", train(sentences=sentences, texts=texts)) == "它 们 喜欢音乐 。"
    )


def test_words_with_spaces_are_joined_inside_a_sentence_only():
    sentences = [f"{word} có điện_thoại và điện ." for word in ("Tôi", "Anh", "Chị", "Em")]
    rules = train(sentences=sentences)
    assert describe_words("Mua điện\n thoại mới", rules)[1] == ("điện thoại", "điện\n thoại", "")
    corpus = Tokenizer(rules).tokenize_segments(["", "và điện", "thoại", "điện thoại", ""])
    assert corpus.to_sentences() == [[], ["và", "điện"], ["thoại"], ["điện thoại"], []]


def test_random_samples_give_valid_rules_and_spans():
    rng = random.Random(0)

    def generate_word():
        return "".join(rng.choices("aabbAé'-.1İ我\u0301\u200b", k=rng.randint(1, 4)))

    def generate_token():
        words = [generate_word() for _ in range(rng.randint(1, 3))]
        surface = rng.choice(["".join(words), generate_word() + words[-1]])
        return (
            f"{surface}={'+'.join(words)}"
            if len(words) > 1
            else "_".join(words * rng.randint(1, 2))
        )

    for _ in range(8):
        sentences = [" ".join(generate_token() for _ in range(5)) for _ in range(30)]
        texts = [" ".join(generate_word() + generate_word() for _ in range(9)) for _ in range(30)]
        rules = train(texts, sentences, rng.choice([texts, ()]))
        text = "\n".join(texts)
        words, spans = Tokenizer(rules).tokenize_text(text)
        assert all(word.strip() for word in words.types)
        covered = "".join(text[start:end] for start, end in dict.fromkeys(zip(*spans, strict=True)))
        assert "".join(covered.split()) == "".join(text.split())
    assert tokenize("", rules) == ""


def test_list_words_discloses_multiword_tokens_and_no_other_word_of_the_sample():
    sentences = [f"{stem}lo={stem}+lo confidential" for stem in STEMS]
    words = train(sentences=sentences).list_words()
    assert {"batadlo", "batad", "lo"} <= set(words)
    assert "confidential" not in words


@pytest.mark.parametrize(
    "fields",
    [
        {"boundary_weights": {1 << 20: 1}},
        {"joining_weights": {1: 1 << 20}},
        {"cuts": {"ab": 0}},
        {"multiword_tokens": {"ab": ("a", "")}},
        {"multiword_tokens": {"ab": ("a\tb", "c")}},
        {"suffix_rules": {"b": (AffixRule(2, "", ("b",), 50),)}},
        {"suffix_rules": {"b": (AffixRule(1, "\n", ("b",), 50),)}},
        {"prefix_rules": {"b": (AffixRule(1, "", ("b",), 0),)}},
    ],
)
def test_invalid_rules_are_refused(fields):
    with pytest.raises(ValueError, match=r"range|length|not words"):
        replace(TokenizerRules(), **fields)
