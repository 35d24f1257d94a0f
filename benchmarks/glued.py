"""The baseline that a user glues together today: python-crfsuite and eflomal.

CRFsuite tags English, eflomal aligns with its defaults, tags cross the intersected links, a word
with no link takes its most frequent projected tag, and CRFsuite trains for 50 iterations of L-BFGS.
"""

import re
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import eflomal
import pycrfsuite

from tagferry.formats.files import read_lines

split_words = re.compile(r"\w+(?:[-'’]\w+)*|\S").findall
split_english = re.compile(r"\w+?(?=n['’]t\b)|n['’]t\b|['’](?:s|re|ve|ll|d|m)\b|\w+|\S").findall


def extract_features(words):
    """Return for each word its form, affixes, shape and neighbors."""
    lower = ["<s>", *map(str.lower, words), "</s>"]
    rows = []
    for index, word in enumerate(words):
        form = lower[index + 1]
        shape = (
            "9" if word.isdigit() else "A" if word.isupper() else "Aa" if word.istitle() else "a"
        )
        rows.append(
            [
                "bias",
                f"w={form}",
                f"s1={form[-1:]}",
                f"s2={form[-2:]}",
                f"s3={form[-3:]}",
                f"p1={form[:1]}",
                f"p2={form[:2]}",
                f"p3={form[:3]}",
                f"shape={shape}{'-' in word}",
                f"before={lower[index]}",
                f"after={lower[index + 2]}",
            ]
        )
    return rows


def train_tagger(sentences, tags, path):
    trainer = pycrfsuite.Trainer(verbose=False, params={"max_iterations": 50})
    for words, labels in zip(sentences, tags, strict=True):
        trainer.append(extract_features(words), labels)
    trainer.train(str(path))
    return load_tagger(path)


def load_tagger(path):
    tagger = pycrfsuite.Tagger()
    tagger.open(str(path))
    return tagger


def predict(tagger, sentences):
    return [tagger.tag(extract_features(words)) for words in sentences]


def predict_marginals(tagger, sentences):
    labels, result = tagger.labels(), []
    for words in sentences:
        tagger.set(extract_features(words))
        result.append([[tagger.marginal(tag, n) for tag in labels] for n in range(len(words))])
    return result


def read_pairs(bitexts):
    """Return the source sentences and the target sentences, as words."""
    pairs = [
        (split_english(source), split_words(target))
        for files in bitexts
        for source, target in zip(*map(read_lines, files), strict=True)
        if source.strip() and target.strip()
    ]
    return [source for source, _ in pairs], [target for _, target in pairs]


def align_words(sources, targets):
    """Return for each pair the (source word, target word) links that both directions give."""
    with TemporaryDirectory() as directory:
        forward, reverse = Path(directory, "forward"), Path(directory, "reverse")
        eflomal.Aligner().align(
            *([" ".join(words) for words in side] for side in (sources, targets)),
            links_filename_fwd=str(forward),
            links_filename_rev=str(reverse),
        )
        lines = zip(*(path.read_text().splitlines() for path in (forward, reverse)), strict=True)
        return [
            [
                tuple(map(int, link.split("-")))
                for link in {*forward_line.split()} & {*reverse_line.split()}
            ]
            for forward_line, reverse_line in lines
        ]


def project_tags(source_tags, targets, links):
    projected = [
        {j: tags[i] for i, j in pairs} for tags, pairs in zip(source_tags, links, strict=True)
    ]
    counts = defaultdict(Counter)
    for words, tags in zip(targets, projected, strict=True):
        for index, tag in tags.items():
            counts[words[index].lower()][tag] += 1
    majority_tags = {word: tags.most_common(1)[0][0] for word, tags in counts.items()}
    return [
        [
            tags.get(index) or majority_tags.get(word.lower(), "NOUN")
            for index, word in enumerate(words)
        ]
        for words, tags in zip(targets, projected, strict=True)
    ]


def build_tagger(bitexts, english_model, path):
    """Train a tagger from the files of some bitexts and a CRFsuite model for English."""
    sources, targets = read_pairs(bitexts)
    tags = project_tags(
        predict(load_tagger(english_model), sources), targets, align_words(sources, targets)
    )
    return train_tagger(targets, tags, path)
