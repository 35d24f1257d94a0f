"""Training the target language's tokenizer, and tokenizing all its inputs."""

from dataclasses import dataclass

from tagferry.core.corpus import Corpus
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.reading import RawInputs
from tagferry.tokenization.rules import TokenizerRules
from tagferry.tokenization.sample import Sample
from tagferry.tokenization.tokenizer import Tokenizer
from tagferry.tokenization.training import train_tokenizer_rules


@dataclass(frozen=True, kw_only=True)
class Inputs(RawInputs):
    """The user's data, with the target language tokenized. Empty segments are empty sentences."""

    tokenizer_rules: TokenizerRules
    tokenized_targets: tuple[Corpus, ...]
    """One for each of `bitexts`."""
    tokenized_texts: tuple[Corpus, ...]
    """One for each of `texts`."""
    tokenized_golds: tuple[Corpus, ...]
    """One for each of `golds`."""


def tokenize_inputs(config: BuildConfig, inputs: RawInputs) -> Inputs:
    """Train the tokenizer and apply it. Text that is already tokenized stays as it is."""
    targets = [bitext.target for bitext in inputs.bitexts]
    texts = [*targets, *inputs.texts, *inputs.golds]
    samples = [Sample(text.to_corpus(), text.segments) if text.words else None for text in texts]
    rules = train_tokenizer_rules(
        TokenizerRules.for_language(config.language, config.letters),
        [segment for text in texts if not text.words for segment in text.segments],
        list(filter(None, samples)),
        [form for dictionary in inputs.dictionaries for form in dictionary.entries],
    )
    tokenizer = Tokenizer(rules)
    corpora = tuple(
        sample.words if sample else tokenizer.tokenize_segments(text.segments)
        for sample, text in zip(samples, texts, strict=True)
    )
    gold_start = len(targets) + len(inputs.texts)
    return Inputs(
        **vars(inputs),
        tokenizer_rules=rules,
        tokenized_targets=corpora[: len(targets)],
        tokenized_texts=corpora[len(targets) : gold_start],
        tokenized_golds=corpora[gold_start:],
    )
