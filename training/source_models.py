"""Train the source-language models inside the package, and score them on news.

    python training/source_models.py ../shared/data [LANGUAGE...]

The tags come from `gold/<language>/train`. The raw text only adds words to the vocabulary and the
clusters. All of it is CC BY, CC BY-SA, CC0 or in the public domain.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import tagferry

DATA_DIRECTORY = Path(tagferry.__file__).parent / "data"
TREEBANKS = {
    "en": "English EWT",
    "es": "Spanish GSD and AnCora",
    "fr": "French GSD and Rhapsodie",
    "id": "Indonesian GSD and CSUI",
    "pt": "Portuguese Bosque and Porttinari",
    "ru": "Russian GSD and Taiga",
}
BIBLES = {
    "en": ("ebible", "the World English Bible"),
    "es": ("ebible", "a Bible by AudioBiblia.org / Irma Flores"),
    "fr": ("bible", "the Segond Bible of 1910"),
    "id": ("bible", "a public-domain Bible"),
    "pt": ("ebible", "a public-domain Bible"),
    "ru": ("bible", "the Synodal Bible"),
}
PRUNING_THRESHOLDS = dict.fromkeys(TREEBANKS, 0.25) | {"ru": 0.4}
"""Russian has twice the vocabulary, and must fit in 2.5 MB too."""


def train_source_model(data, language):
    bible_directory, bible_name = BIBLES[language]
    tico_directory = f"tico19/en-{'fr' if language == 'en' else language}"
    directories = [bible_directory, "ntrex", "flores200", tico_directory]
    threshold = PRUNING_THRESHOLDS[language]
    crf = replace(tagferry.Hyperparameters().supervised_crf, pruning_threshold=threshold)
    return tagferry.build(
        language=language,
        gold=[data / "gold" / language / "train.conllu.gz"],
        text=[data / "bitext" / directory / f"{language}.txt.gz" for directory in directories],
        credit=f"CC BY-SA 4.0. Trained on UD {TREEBANKS[language]}, the work of their annotators, "
        f"with word clusters from {bible_name}, NTREX-128, FLORES-200 and TICO-19.",
        hyperparameters=tagferry.Hyperparameters(supervised_crf=crf),
        output=DATA_DIRECTORY / f"{language}.model",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("languages", nargs="*", default=list(TREEBANKS))
    arguments = parser.parse_args()
    for language in arguments.languages:
        tagger = train_source_model(arguments.data, language)
        news = arguments.data / "gold" / language / "news.conllu.gz"
        accuracy = tagferry.evaluate(tagger, news).accuracy.value
        size = (DATA_DIRECTORY / f"{language}.model").stat().st_size
        print(f"{language}: {accuracy:.1%} on news, {size / 1e6:.2f} MB", flush=True)


if __name__ == "__main__":
    main()
