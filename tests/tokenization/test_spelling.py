import random
from itertools import product
from math import isclose

import pytest

from tagferry.tokenization.spelling_evidence import IndexedVocabulary
from tagferry.tokenization.spelling_pairs import Frames, MinimalPairs
from tagferry.tokenization.spelling_rules import (
    Respeller,
    SpellingRule,
    apply_rules,
    extract_spelling_keys,
)
from tagferry.tokenization.spelling_training import _compute_p_value, train_respeller

ACUTE, GRAVE, MACRON = "\u0301\u0300\u0304"


def generate_words(count, seed=0):
    generator = random.Random(seed)
    syllables = list(map("".join, product("ptkmnswlr", "aeiou")))
    words = ("".join(generator.choices(syllables, k=generator.randint(2, 4))) for _ in range(count))
    return list(dict.fromkeys(words))


def train(source, corpus, **options):
    return train_respeller(source, IndexedVocabulary.from_keys(corpus, 6000), **options)


def write_as_spanish(word):
    return word.replace("ke", "que").replace("ki", "qui").replace("k", "c").replace("w", "hu")


def add_tones(word):
    generator = random.Random(word)
    tones = [ACUTE, GRAVE, MACRON]
    return "".join(letter + generator.choice(tones) * (letter in "aeiou") for letter in word)


def create_respeller(*rules, vocabulary=()):
    return Respeller((rules,), (), {}, frozenset(vocabulary))


def list_edits(word):
    """Yield each frame of at least 3 characters, with the substring that it lacks."""
    for start, length in product(range(len(word) + 1), range(3)):
        if start + length <= len(word) and len(word) - length >= 3:
            yield (word[:start], word[start + length :]), word[start : start + length]


def test_minimal_pairs_match_brute_force():
    generator = random.Random(1)
    old_words, new_words = (
        sorted({"".join(generator.choices("abc", k=generator.randint(1, 6))) for _ in range(60)})
        for _ in range(2)
    )
    expected = sorted(
        (old_word, new_word, old, new)
        for old_word, new_word in product(old_words, new_words)
        for (old_frame, old), (new_frame, new) in product(*map(list_edits, (old_word, new_word)))
        if old_frame == new_frame and old[:1] != new[:1] and old[-1:] != new[-1:]
    )
    pairs = MinimalPairs.from_frames(Frames.from_words(old_words), Frames.from_words(new_words))
    found = [
        (old_words[old], new_words[new], *pairs.get_rule(0, index)[:2])
        for index, (old, new) in enumerate(zip(*(side.word_indexes for side in pairs), strict=True))
    ]
    assert len(expected) > 100
    assert sorted(found) == expected
    hashes = {
        (int(value), pairs.get_rule(context, index))
        for context, row in enumerate(pairs.hash_rules())
        for index, value in enumerate(row)
    }
    assert len(hashes) == len(dict(hashes)) == len({rule for _, rule in hashes})


@pytest.mark.parametrize(("success_count", "failure_count"), [(0, 0), (5, 0), (6, 3), (1, 7)])
def test_p_value_matches_brute_force(success_count, failure_count):
    outcomes = list(product((0, 1), repeat=success_count + failure_count))
    expected = sum(sum(outcome) >= success_count for outcome in outcomes) / len(outcomes)
    assert isclose(_compute_p_value(success_count, failure_count), expected)


def test_rules_generalize_to_words_outside_the_corpus():
    words = generate_words(3000)
    respeller = train(list(map(write_as_spanish, words[:2000])), words[1000:2500])
    unseen = words[2500:]
    assert respeller.respell_keys(list(map(write_as_spanish, unseen))) == unseen


def test_marks_that_the_corpus_omits_are_deleted():
    words = [word for word in generate_words(3000) if len(word) > 4]
    respeller = train(list(map(add_tones, words[:1000])), words[500:1500])
    assert respeller.respell_keys(list(map(add_tones, words[1500:]))) == words[1500:]


def test_marks_that_the_input_omits_are_restored_in_words_of_the_corpus():
    words = [word for word in generate_words(3000) if len(word) > 4]
    respeller = train(words[:1000], list(map(add_tones, words[500:1500])))
    assert not respeller.passes
    assert respeller.respell_keys(words[:1000]) == [*words[:500], *map(add_tones, words[500:1000])]


@pytest.mark.parametrize("seed", range(5))
def test_one_orthography_gives_no_rules(seed):
    words = generate_words(3000, seed)
    assert train(words[:2000], words[1500:]) is None


def test_inflection_gives_no_rules():
    stems = generate_words(600)
    source = [stem + suffix for stem in stems for suffix in ("d", "g")]
    assert train(source, [f"{stem}g" for stem in stems]) is None


def test_clitic_that_the_corpus_splits_off_gives_no_rules():
    words = generate_words(1000)
    source = [f"{word}zy" for word in words[:300]] + words[300:]
    assert train(source, ["zy", *words]) is None


def test_citation_forms_give_no_rules():
    stems = generate_words(600)
    assert train([f"{stem}d" for stem in stems], stems) is not None
    assert train([f"{stem}d" for stem in stems], stems, ignore_affixes=True) is None


def test_few_examples_are_not_significant():
    words = generate_words(500)
    changed = [word for word in words if "k" in word][:6]
    source = [word.replace("k", "c") for word in changed]
    assert train(source, words) is None


@pytest.mark.parametrize(
    ("source", "corpus"), [([], []), (["a"], []), ([], ["a"]), (["a" * 99], ["b"])]
)
def test_degenerate_vocabularies_give_no_rules(source, corpus):
    assert train(source, corpus) is None


def test_rules_apply_at_once_and_in_context():
    rules = [
        SpellingRule("c", "k", right="a"),
        SpellingRule("k", "q"),
        SpellingRule("j", "", right=" "),
    ]
    assert apply_rules(rules, ["cacak", "chaj", "jaj", "j"]) == ["kakaq", "cha", "ja", "j"]


def test_respelling_keeps_case_punctuation_and_unchanged_words():
    respeller = create_respeller(
        SpellingRule("qu", "k"), SpellingRule("'", "ʔ"), vocabulary=["que"]
    )
    texts = ["Queme,  ¿QUEME\u00a0que? 3qu", "", "’Aqui McCoy l\u00adi", "\u00ad"]
    expected = ["Keme,  ¿KEME\u00a0que? 3k", "", "ʔAki McCoy l\u00adi", "\u00ad"]
    assert respeller.respell_texts(texts) == expected


def test_keys_are_folded_decomposed_and_ordered_by_frequency():
    keys = extract_spelling_keys(["Ta’ ké-12 文字", "b b"])
    assert keys == ["b", "ta'", f"ke{ACUTE}"]


def test_rules_are_shown_in_phonological_notation():
    regular = SpellingRule("c", "k", right="a"), SpellingRule(GRAVE, ""), SpellingRule("h", "", " ")
    respeller = Respeller((regular,), (SpellingRule("", "ʔ"),), {}, frozenset())
    assert str(respeller) == f"c → k / _a, ◌{GRAVE} → ∅, h → ∅ / #_; in some words ∅ → ʔ"
