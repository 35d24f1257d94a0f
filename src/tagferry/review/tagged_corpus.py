"""The training corpus as one tagger tags it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagferry.core.arrays import BoolArray, FloatArray, IntArray
from tagferry.evaluation import Estimate
from tagferry.pipeline.build import PreparedBuild
from tagferry.review.expected_accuracy import predict_accuracy_range
from tagferry.review.profiles import Profile, Profiler
from tagferry.review.queries import Query
from tagferry.supervision.annotations import Annotations, collect_token_labels
from tagferry.supervision.training_corpus import TrainingCorpus
from tagferry.tagger import Tagger


@dataclass(frozen=True)
class TaggedCorpus:
    """A tagger, the annotations that it was trained on, and its predictions. It is immutable."""

    build: PreparedBuild
    annotations: Annotations
    tagger: Tagger
    profiler: Profiler

    @property
    def corpus(self) -> TrainingCorpus:
        """The sentences of all inputs, with their evidence."""
        return self.build.data.corpus

    @cached_property
    def marginals(self) -> FloatArray:
        """The probability of each tag for each token."""
        return self.tagger.predict_corpus_marginals(self.corpus.text)

    @cached_property
    def tags(self) -> IntArray:
        """The index of each token's predicted tag."""
        return self.tagger.predict_corpus(self.corpus.text)

    @cached_property
    def is_labeled(self) -> BoolArray:
        """Whether the tagger was trained on a gold tag or an annotation of each token."""
        is_labeled = np.zeros(len(self.corpus.text.ids), bool)
        is_labeled[collect_token_labels(self.corpus, self.annotations).tokens] = True
        return is_labeled

    @cached_property
    def expected_accuracy(self) -> Estimate:
        """The range of accuracy that this much evidence gives in other languages."""
        return predict_accuracy_range(self.build.data, self.marginals, self.annotations)

    def compute_profiles(self, words: list[str]) -> dict[str, Profile]:
        """Return the profile of each of `words` that occurs in the corpus."""
        return self.profiler.compute_profiles(words, self.marginals)

    def predict_label(self, query: Query) -> str:
        """Return the predicted label of a token. Its sentence need not be in the corpus."""
        if len(tokens := find_tokens(self.corpus, query)):
            return self.corpus.tagset.labels[int(self.tags[tokens[0]])]
        sentence, index = query.token
        return self.tagger.predict([sentence])[0][index]


def find_tokens(corpus: TrainingCorpus, query: Query) -> IntArray:
    """Return the indexes in the corpus of a token query: one for each copy of its sentence."""
    sentence, index = query.token
    return corpus.text.offsets[corpus.find_sentences(sentence)] + index


def create_token_query(corpus: TrainingCorpus, token: int, *, is_audit: bool = False) -> Query:
    """Return the query for a token of the corpus."""
    sentence = corpus.text.sentence_ids[token]
    index = int(token - corpus.text.offsets[sentence])
    return Query.from_token(corpus.text.get_words(sentence), index, is_audit=is_audit)
