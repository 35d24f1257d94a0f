import pytest

from tagferry.formats.interlinear.document import Sentence, Word
from tagferry.formats.interlinear.roles import infer_language, infer_role, normalize_language
from tagferry.formats.interlinear.transcription import is_unspaced, split_transcription
from tagferry.formats.interlinear.words import Morpheme, create_word, strip_punctuation


@pytest.mark.parametrize(
    ("morphemes", "gloss", "label"),
    [
        ([("ta", "wild dog", "n"), ("-ku", "PL", "n:Any")], "wild.dog-PL", "n"),
        ([("ni-", "1SG-", "pfx-"), ("ma", "go", "v"), ("=ri", "TOP", "prt")], "1SG-go=TOP", "v"),
        ([("ma", "go", "v"), ("-ta", "AG", "v>n")], "go-AG", ""),
        ([("ma", "go", "v"), ("-ta", "-NMLZ", "-sfx")], "go-NMLZ", ""),
        ([("ma", "go", "v"), ("-ta", "***", "***")], "go", ""),
        ([("su", "water", "n"), ("ma", "go", "v")], "water-go", ""),
        ([("su", "water", "<Not Sure>")], "water", ""),
        ([("su", "%water%river%", "%n%v%")], "", ""),
    ],
)
def test_morphemes_give_a_leipzig_gloss_and_only_a_safe_label(morphemes, gloss, label):
    word = create_word("form", "", "", [Morpheme(*morpheme) for morpheme in morphemes])
    assert (word.gloss, word.known_label) == (gloss, label)


def test_word_gloss_replaces_incomplete_morpheme_glosses():
    morphemes = [Morpheme("ma", "go"), Morpheme("-ta")]
    assert create_word("mata", "went", "", morphemes).gloss == "went"


@pytest.mark.parametrize(
    ("forms", "expected"),
    [
        ("“Ka, ma: !ga ka? su?”", "Ka ma: !ga ka? su"),
        ("(a)ka (su) ...", "(a)ka su ..."),
        ("Dr. Ka , su .", "Dr. Ka , su ."),
    ],
)
def test_attached_punctuation_is_stripped_but_letters_are_kept(forms, expected):
    sentence = Sentence("", forms, list(map(Word, forms.split())))
    strip_punctuation([sentence])
    assert [word.form for word in sentence.words] == expected.split()


@pytest.mark.parametrize(
    ("name", "role", "language"),
    [
        ("Transcripción", "text", None),
        ("Traducción español", "translation", "es"),
        ("PhraseFreeTranslation", "translation", None),
        ("English", "translation", "en"),
        ("translation-id", "translation", "id"),
        ("Part of Speech", "pos", None),
        ("word gloss", "gloss", None),
        ("A_words", "word", None),
        ("literal translation", "ignored", None),
        ("Speaker 1 translation", "translation", None),
        ("utterance_type", "text", None),
        ("Juan", None, None),
    ],
)
def test_role_and_language_are_inferred_from_a_tier_name(name, role, language):
    assert (infer_role(name), infer_language(name)) == (role, language)


def test_an_identifier_tier_is_not_a_transcription():
    assert infer_role("utterance_id") == "ignored"


@pytest.mark.parametrize(
    ("code", "expected"),
    [("eng", "en"), ("es-MX", "es"), ("und", None), ("Spanish", "es"), ("", None), ("a b", None)],
)
def test_language_codes_are_normalized(code, expected):
    assert normalize_language(code) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Su =ri ni- ma-ta a: ka?a ka? !gâi 'pö", "Su =ri ni- ma-ta a: ka?a ka? !gâi 'pö"),
        ('¿Su? Ka, "li!" [PAUSE] (a)ka... su?.', '¿ Su ? Ka , " li ! " (a)ka... su ? .'),
        ("घर है। ... (su)", "घर है । ... ( su )"),
        ("#", "#"),
    ],
)
def test_a_transcription_keeps_its_boundary_marks_and_letters(text, expected):
    assert [word.form for word in split_transcription(text)] == expected.split()


def test_scripts_without_spaces_are_recognized():
    texts = ["ฉันกินข้าว", "我吃 rice 饭了吗", "su li 水", "나는 먹는다"]
    assert list(map(is_unspaced, texts)) == [True, True, False, False]
