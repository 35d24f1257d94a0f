"""Annotations simulated from a language's `pool`, a split that is never scored."""

import gzip
from collections import Counter, defaultdict

import tagferry
from tagferry.formats.read import read_gold
from tagferry.tokenization.normalization import fold_case

MIN_TAG_SHARE = 0.2


def read_tagged_sentences(path):
    """Return sentences of (word, UPOS tags) pairs."""
    text = read_gold(path)
    return [
        [(word, tagferry.UPOS.to_labels(mask)) for word, mask in zip(words, masks, strict=True)]
        for words, masks in zip(text.words, text.tag_masks, strict=True)
    ]


def write_gold_sample(language, word_count, path):
    """Write the first `word_count` words of `pool` as CoNLL-U. The last sentence is cut short."""
    lines, count = [], 0
    with gzip.open(language.pool, "rt", encoding="utf-8") as file:
        for line in file:
            word_id = line.partition("\t")[0]
            if count == word_count and not word_id.isspace():
                break
            count += word_id.isdigit()
            lines.append(line)
    path.write_text("".join(lines).rstrip("\n") + "\n\n", "utf-8")
    return path


class SimulatedAnnotator:
    """Answers as `pool` does, and skips what `pool` lacks."""

    def __init__(self, language):
        sentences = read_tagged_sentences(language.pool)
        self._sentences = {tuple(word for word, _ in words): words for words in sentences}
        self._tag_counts = defaultdict(Counter)
        for words in sentences:
            for word, tags in words:
                self._tag_counts[fold_case(word)].update(tags if len(tags) == 1 else [])

    def annotate_type(self, word):
        """Return the tags of at least 20% of the word's tokens, ignoring case."""
        counts = self._tag_counts[fold_case(word)]
        return [tag for tag, count in counts.items() if count >= MIN_TAG_SHARE * counts.total()]

    def annotate_token(self, words, index):
        """Return the token's gold tag."""
        sentence = self._sentences.get(tuple(words))
        return list(sentence[index][1]) if sentence and len(sentence[index][1]) == 1 else []

    def answer_query(self, query):
        """Return the tags for a query of a `ReviewSession`."""
        if query.sentence is None:
            return self.annotate_type(query.word)
        return self.annotate_token(query.sentence, query.index)
