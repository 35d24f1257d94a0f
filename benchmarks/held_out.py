"""The copies of the cross-lingual network that score the suite's languages.

The packaged network has learned from the gold of many suite languages. So each language is scored
with a copy that was trained without its fold, which holds all its close relatives.
"""

from pathlib import Path

import tagferry

HELD_OUT_DIRECTORY = Path(__file__).parent / "held_out"
FOLDS = {
    "germanic-uralic-tupian": {
        "Germanic": "af da de gsw is nl no pcm sv yi",
        "Uralic": "et fi myv",
        "Tupian": "gub gun myu",
        "Austronesian": "ceb jv",
        "Macro-Je": "xav",
        "Chukotko-Kamchatkan": "ckt",
    },
    "romance-niger-congo-dravidian": {
        "Italic": "ca eo es fr gl ht it la pt ro scn",
        "Greek": "el grc",
        "Niger-Congo": "bm ig ny ruc rw sw tn tw wo yo zu",
        "Dravidian": "ml ta",
        "Chibchan": "arh pay",
        "Nilotic": "luo",
        "Khoe-Kwadi": "naq",
    },
    "slavic-afroasiatic": {
        "Balto-Slavic": "be bg cs hr lt lv mk pl ru sk sl sr uk",
        "Afro-Asiatic": "am ar bej cop ha mt",
        "Uto-Aztecan": "azz",
        "Na-Dene": "gwi",
    },
    "indo-iranian-celtic": {
        "Indo-Iranian": "bho fa gu kmr mr or ps sa sd si ur xnr",
        "Celtic": "br cy ga gd",
        "Albanian": "sq",
        "Mayan": "quc",
    },
    "turkic-east-asian": {
        "Turkic, Mongolic and Tungusic": "az ky peh sjo tr tt uz",
        "Japonic and Koreanic": "ja ko",
        "Sino-Tibetan": "txg yue zh",
        "Kra-Dai and Austroasiatic": "th vi",
        "Armenian": "hy hyw",
        "Kartvelian and Nakh-Daghestanian": "dar ka",
    },
}
FOLD_BY_LANGUAGE = {
    code: fold
    for fold, families in FOLDS.items()
    for codes in families.values()
    for code in codes.split()
}


def load_held_out_network(language):
    """Return a network that saw neither this language nor a close relative.

    A language that is in no fold was not trained on, but its relatives may have been.
    """
    fold = FOLD_BY_LANGUAGE.get(language, [*FOLDS][-1])
    return tagferry.CrossLingualNetwork.load(HELD_OUT_DIRECTORY / f"{fold}.npz")
