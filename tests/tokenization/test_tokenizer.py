import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from unicodedata import normalize

import pytest

from tagferry.tokenization.cache import BoundedCache
from tagferry.tokenization.chunks import split_into_chunks
from tagferry.tokenization.rules import TokenizerRules
from tagferry.tokenization.tokenizer import Tokenizer

DEFAULT = TokenizerRules()
ENGLISH = TokenizerRules.for_language("en")
FRENCH = TokenizerRules(proclitics=frozenset({"l'", "qu'"}), enclitics=frozenset({"-il"}))
# Half of all features favor a correction, so this classifier inverts boundaries at random.
RANDOM = TokenizerRules(boundary_weights=dict.fromkeys(range(0, 1 << 18, 2), 19))


def tokenize(text, rules=DEFAULT):
    return " ".join(Tokenizer(rules).tokenize_segments([text]).get_words(0))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sun ga 'yan sanda.", "Sun ga 'yan sanda ."),
        ("Sun ga ’yan sanda.", "Sun ga ’yan sanda ."),
        ("Sun ga ʼyan sanda.", "Sun ga ʼyan sanda ."),
        ("Ya ce 'zo nan' yanzu", "Ya ce ' zo nan ' yanzu"),
        ("Ya ce ‘Zo nan.’", "Ya ce ‘ Zo nan . ’"),
        ("``Ja'' sagte er", "`` Ja '' sagte er"),
        ("ng'ombe, ng’ombe!", "ng'ombe , ng’ombe !"),
        ("erba' snin", "erba' snin"),
        ("من می\u200cخواهم، بروم؟", "من می\u200cخواهم ، بروم ؟"),
        ("वह हिंदी बोलता है।", "वह हिंदी बोलता है ।"),
        ("(https://a.org/b?c=1&d=e-f).", "( https://a.org/b?c=1&d=e-f ) ."),
        ("www.a.org, ali.b@c-d.ng; notes.txt.", "www.a.org , ali.b@c-d.ng ; notes.txt ."),
        ("@ali_b, #mvua #1 a @ b", "@ali_b , #mvua # 1 a @ b"),
        ("3,5 km, 1.000,25€ 12:30. ٣٫٥ 1;2", "3,5 km , 1.000,25 € 12:30 . ٣٫٥ 1 ; 2"),
        ("FN:s 2:a, sa:Nej sa: ja", "FN:s 2:a , sa : Nej sa : ja"),
        ("un,deux Fin.Puis col·legi", "un , deux Fin . Puis col·legi"),
        ("U.S.A. e.g. well... what?!", "U.S.A. e.g. well ... what ?!"),
        ("sama-sama a—b «oui»", "sama-sama a — b « oui »"),
        ("ma˨˩ʔa˥, pʰiː", "ma˨˩ʔa˥ , pʰiː"),
        ("Ինչո՞ւ։ צה״ל", "Ինչո՞ւ ։ צה״ל"),
        ("እሱ፡በላ፡፡", "እሱ ፡ በላ ፡፡"),
        ("སློབ་གྲྭ ཡོད།", "སློབ་གྲྭ ཡོད །"),
        ("ང་སློབ་གྲྭ་ལ་འགྲོ།", "ང་ སློབ་ གྲྭ་ ལ་ འགྲོ །"),
        ("ok👩‍👩‍👧🇳🇬🇸🇳", "ok 👩‍👩‍👧 🇳🇬 🇸🇳"),
        ("ฉันกินข้าว", "ฉัน กิน ข้าว"),
        ("ខ្ញុំ\u200bទៅផ្សារ។", "ខ្ញុំ\u200b ទៅ ផ្សារ ។"),
        ("我们喜欢音乐。", "我们 喜欢 音乐 。"),
        ("私は学生です。", "私 は 学生 です 。"),
    ],
)
def test_default_tokenization(text, expected):
    assert tokenize(text) == expected


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_combining_marks_stay_on_their_letters(form):
    assert tokenize(normalize(form, "Ẹ́ ṣé, ọ̀rẹ́.")) == normalize(form, "Ẹ́ ṣé , ọ̀rẹ́ .")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don’t, can't and cannot.", "I do n’t , ca n't and can not ."),
        ("Dr. J. Lee's well-known e-mail", "Dr. J. Lee 's well - known e-mail"),
        ("the dogs' bowls", "the dogs ' bowls"),
        ("Call 555-0100 at 5pm in 1999-2000", "Call 555-0100 at 5 pm in 1999 - 2000"),
    ],
)
def test_english_follows_its_treebank(text, expected):
    assert tokenize(text, ENGLISH) == expected


def test_clitics_match_in_any_case_and_with_any_apostrophe():
    text = "L’eau qu'l'on dit-il aujourd'hui"
    assert tokenize(text, FRENCH) == "L’ eau qu' l' on dit -il aujourd'hui"


def test_letters_option_adds_word_characters():
    assert tokenize("!Xóõ ka: 'a'") == "! Xóõ ka : ' a '"
    assert tokenize("!Xóõ ka: 'a' ‘a’, b!", TokenizerRules("!:'")) == "!Xóõ ka: 'a' ‘a’ , b!"


def test_rules_folded_with_a_smaller_look_alike_table_still_match():
    assert (
        tokenize("ک\u06cc. ب", TokenizerRules(abbreviations=frozenset({"ک\u06cc."}))).count(" ")
        == 1
    )


@pytest.mark.parametrize(
    "rules", [DEFAULT, ENGLISH, FRENCH, RANDOM, TokenizerRules("'!-", cuts={"aa": 1, "éa": 1})]
)
def test_tokens_concatenate_to_the_text(rules):
    rng = random.Random(0)
    parts = [*"aaéAİ1 \t\x1c\u2028'’‘ʼ\"-.,:!?()@#_=。我ข་ཀ𠀀😀\u0301\u0600\u200b\u200d\0\ud800"]
    parts += ["l'", "n't", "www."]
    segments = ["".join(rng.choices(parts, k=rng.randrange(25))) for _ in range(3000)]
    sentences = Tokenizer(rules).tokenize_segments(segments).to_sentences()
    for segment, words in zip(segments, sentences, strict=True):
        assert "".join(words) == "".join(segment.split())
        assert all(words)
    text = "\n".join(segments)
    words, (starts, ends) = Tokenizer(rules).tokenize_text(text)
    assert words.lengths.all()
    expected = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    assert [words.types[index] for index in words.ids] == expected


@pytest.mark.parametrize("rules", [DEFAULT, ENGLISH, RANDOM, TokenizerRules("!:")])
def test_fast_path_agrees_with_the_full_analysis(rules, monkeypatch):
    rng = random.Random(0)
    words = ["word", "Word", "Prof", "cannot", "ήρθε", "Ήρθε", "եկավ", "हिंदी", "ẹ́ṣẹ́", "a", "of"]
    marks = [*',.!?:;()"“”«»…।', "", "", "", ""]
    text = "".join(
        "".join([rng.choice(marks), rng.choice(words), *rng.choices(marks, k=rng.randrange(4))])
        + rng.choice("  \n")
        for _ in range(3000)
    )
    actual = Tokenizer(rules).tokenize_text(text).words.to_sentences()
    monkeypatch.setattr("tagferry.tokenization.records.MAX_SHORT_WORD_LENGTH", 100)
    assert actual == Tokenizer(rules).tokenize_text(text).words.to_sentences()


@pytest.mark.parametrize("rules", [ENGLISH, FRENCH])
@pytest.mark.parametrize("unit", ["a", "l'", "a-", "a.", "'", "(", "1,", "a@", "我", "🇳", "\u0301"])
def test_long_chunk_neither_recurses_nor_stalls(rules, unit):
    chunk = f"'{unit * 30_000}b'x"
    assert tokenize(chunk, rules).replace(" ", "") == chunk


def test_results_survive_cache_flushes_shards_and_threads(monkeypatch):
    monkeypatch.setattr("tagferry.tokenization.tokenizer._TABLE_CAPACITY", 50)
    monkeypatch.setattr("tagferry.tokenization.tokenizer._SHARD_SIZE", 7)
    tokenizer = pickle.loads(pickle.dumps(Tokenizer(DEFAULT)))
    segments = [f"w{number} of w{number // 2}," for number in range(300)]
    expected = [segment.replace(",", " ,").split() for segment in segments]
    with ThreadPoolExecutor(4) as pool:
        for corpus in pool.map(tokenizer.tokenize_segments, [segments] * 4):
            assert corpus.to_sentences() == expected
    assert len(tokenizer.scan_text("of").types) < 100


def test_cache_is_bounded_by_the_length_of_its_keys():
    lengths = BoundedCache(len, max_bytes=100_000)
    assert [lengths["a" * size] for size in range(2000)] == list(range(2000))
    assert sum(map(len, lengths)) < 10_000


def test_chunks_equal_str_split():
    spaces = "".join(filter(str.isspace, map(chr, range(0x110000))))
    segments = ["", "a".join(spaces), " ab ba ab \ud800 😀 ", "", "b"]
    assert split_into_chunks(segments).to_sentences() == [segment.split() for segment in segments]
    assert split_into_chunks([]).to_sentences() == []
    assert Tokenizer(DEFAULT).tokenize_segments([]).to_sentences() == []
