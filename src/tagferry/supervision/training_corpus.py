"""All the evidence about the target language, laid out over one corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tagferry.alignment.pairs import SentencePairs
from tagferry.core.arrays import BoolArray, FloatArray, IntArray
from tagferry.core.corpus import Corpus, Layer
from tagferry.core.tagset import TagSet
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.models.lexicon import TagDictionary
from tagferry.models.vocabulary import Vocabulary
from tagferry.supervision.instance_weights import (
    compute_alignment_weights,
    compute_lexical_diversity,
)


class TokenLabels(NamedTuple):
    """The allowed tags of some tokens of a corpus."""

    tokens: IntArray
    allowed: BoolArray

    @classmethod
    def from_masks(cls, masks: Sequence[int], tagset: TagSet) -> TokenLabels:
        """Keep the tokens whose mask rules out at least one tag."""
        allowed = tagset.unpack_masks(masks)
        tokens = np.flatnonzero(~allowed.all(axis=1))
        return cls(tokens, allowed[tokens])


class LabeledCorpus(NamedTuple):
    """Sentences, and the gold tags of any of their tokens."""

    corpus: Corpus
    labels: TokenLabels


@dataclass(frozen=True)
class TrainingCorpus:
    """The target-language sentences of all inputs, with their links, gold tags and dictionary.

    A sentence that several inputs share occurs once, with the evidence of all of them.
    """

    tagset: TagSet
    vocabulary: Vocabulary
    pairs: SentencePairs
    pair_sentences: IntArray
    """The index in `text` of each pair's target. Pairs from different bitexts may share one."""
    user_sentences: IntArray
    """The index in `text` of each sentence of the user's own corpus, in its order."""
    gold_sentences: IntArray
    """The same for the gold files."""
    gold: TokenLabels
    dictionary: TagDictionary
    instance_weighting: bool = True

    @classmethod
    def from_parts(
        cls,
        tagset: TagSet,
        pairs: SentencePairs,
        user_text: LabeledCorpus,
        gold: LabeledCorpus,
        dictionary: TagDictionary,
        *,
        instance_weighting: bool = True,
    ) -> TrainingCorpus:
        """Merge the targets of the pairs, the user's corpus and the gold, in that order."""
        combined = Corpus.concatenate([pairs.target, user_text.corpus, gold.corpus])
        input_ids = np.repeat([-1, -2], [len(user_text.corpus), len(gold.corpus)])
        text, sentences = _merge_sentences(combined, np.append(pairs.bitext_ids, input_ids))
        groups = np.split(sentences, np.cumsum([len(pairs), len(user_text.corpus)]))
        pair_sentences, user_sentences, gold_sentences = groups
        tokens = np.concatenate(
            [
                text.get_token_indexes(gold_sentences)[gold.labels.tokens],
                text.get_token_indexes(user_sentences)[user_text.labels.tokens],
            ]
        )
        tokens, firsts = np.unique(tokens, return_index=True)
        allowed = np.concatenate([gold.labels.allowed, user_text.labels.allowed])[firsts]
        return cls(
            tagset,
            Vocabulary.from_corpus(text),
            pairs,
            pair_sentences,
            user_sentences,
            gold_sentences,
            TokenLabels(tokens, allowed),
            dictionary,
            instance_weighting,
        )

    @property
    def text(self) -> Corpus:
        """Every sentence of the target language."""
        return self.vocabulary.text

    @cached_property
    def entries(self) -> BoolArray:
        """The dictionary's tag row for each word type."""
        return self.dictionary.look_up(self.vocabulary.folded.types)

    @cached_property
    def linked_tokens(self) -> IntArray:
        """The index in `text` of each link's target token."""
        tokens = self.text.get_token_indexes(self.pair_sentences)
        return tokens[self.pairs.links.target].astype(np.int32)

    @cached_property
    def is_translated(self) -> BoolArray:
        """Whether each sentence has a source."""
        return np.bincount(self.pair_sentences, minlength=len(self.text)) > 0

    @cached_property
    def relevance(self) -> FloatArray:
        """From 0 to 1, how much each sentence resembles the text that the user will tag."""
        relevance = np.ones(len(self.text), np.float32)
        if len(self.pairs) and self.instance_weighting:
            # Lexical diversity differs by language, so the source with the largest vote decides.
            max_votes = np.zeros(len(self.text))
            np.maximum.at(max_votes, self.pair_sentences, self.pairs.votes)
            leading = np.flatnonzero(self.pairs.votes == max_votes[self.pair_sentences])
            diversity = compute_lexical_diversity(self.pairs.source.select(leading))
            relevance[self.pair_sentences[leading]] = diversity
            relevance[self.user_sentences] = 1
        return relevance

    @cached_property
    def sentence_weights(self) -> FloatArray:
        """Each sentence's instance weight: its relevance, reduced if it aligns badly."""
        weights = self.relevance.copy()
        if len(self.pairs) and self.instance_weighting:
            alignment_weights = compute_alignment_weights(self.pairs.quality)
            weights[self.pair_sentences] *= alignment_weights.astype(np.float32)
        return weights

    @cached_property
    def link_weights(self) -> FloatArray:
        """The instance weight of each link's sentence."""
        return self.sentence_weights[self.text.sentence_ids[self.linked_tokens]]

    @cached_property
    def cased_type_projections(self) -> FloatArray:
        """For each cased type, the weighted count of each UPOS tag that is projected onto it."""
        cased_types = self.vocabulary.cased_types
        strengths = self.pairs.links.agreed * self.link_weights
        return self.project_tags(strengths, cased_types.ids[self.linked_tokens], cased_types.size)

    @cached_property
    def _link_vote_shares(self) -> FloatArray:
        """For each link, its pair's share of all the votes on its sentence."""
        pairs = self.pairs
        totals = np.bincount(self.pair_sentences, pairs.votes)[self.pair_sentences]
        shares: FloatArray = (pairs.votes / totals).astype(np.float32)
        return shares[pairs.target.sentence_ids[pairs.links.target]]

    def project_tags(self, strengths: FloatArray, groups: IntArray, group_count: int) -> FloatArray:
        """Project the source's UPOS probabilities across the links, and sum them by link group.

        Where a sentence has several sources, they share its weight by their votes.
        """
        return scatter_add_rows(
            self.pairs.source_tags,
            groups,
            group_count,
            row_indexes=self.pairs.links.source,
            weights=strengths * self._link_vote_shares,
        )

    def sample_relevant_sentences(self, token_count: int, seed: int) -> IntArray:
        """Draw from the user's own sentences, or else from those of highest instance weight."""
        sentences = self.user_sentences if len(self.user_sentences) else np.arange(len(self.text))
        noise = np.random.default_rng(seed).random(len(sentences))
        ranked = sentences[np.argsort(-(self.sentence_weights[sentences] + 0.3 * noise))]
        return take_sentences(self.text, ranked, token_count)

    def find_sentences(self, words: Sequence[str]) -> IntArray:
        """Return the indexes of the sentences that consist of exactly these words."""
        text = self.text
        candidates = np.flatnonzero(text.lengths == len(words))
        for position, word in enumerate(words):
            ids = text.ids[text.offsets[candidates] + position]
            candidates = candidates[ids == self._spelling_ids.get(word, -1)]
        return candidates

    @cached_property
    def _spelling_ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.text.types)}


def take_sentences(text: Corpus, sentences: IntArray, token_count: int) -> IntArray:
    """Return the shortest prefix of `sentences` that holds `token_count` tokens."""
    return sentences[: np.searchsorted(np.cumsum(text.lengths[sentences]), token_count) + 1]


def _merge_sentences(corpus: Corpus, input_ids: IntArray) -> tuple[Corpus, IntArray]:
    """Merge equal sentences of different inputs. Also return each old sentence's new index.

    A sentence that is repeated within one input stays repeated.
    """
    if not len(corpus) or (input_ids == input_ids[0]).all():
        return corpus, np.arange(len(corpus))
    data, offsets = corpus.ids.tobytes(), (corpus.offsets * corpus.ids.itemsize).tolist()
    repeat_counts: Counter[tuple[int, bytes]] = Counter()
    new_indexes: dict[tuple[int, bytes], int] = {}
    mapping = []
    for input_id, (start, end) in zip(input_ids.tolist(), pairwise(offsets), strict=True):
        words = data[start:end]
        repeat_counts[input_id, words] = repeat = repeat_counts.get((input_id, words), 0) + 1
        mapping.append(new_indexes.setdefault((repeat, words), len(new_indexes)))
    sentences = np.array(mapping, np.int64)
    merged = corpus.select(np.unique(sentences, return_index=True)[1])
    layers = {}
    for name, (types, ids) in corpus.layers.items():
        has_value = np.array(list(map(bool, types)), bool)[ids]
        layers[name] = Layer(types, merged.layers[name].ids.copy())
        layers[name].ids[merged.get_token_indexes(sentences)[has_value]] = ids[has_value]
    return replace(merged, layers=layers), sentences
