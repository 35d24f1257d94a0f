"""What a model records of its build: settings, input checksums, credits and a summary."""

from collections import Counter
from typing import Any

import numpy as np

from tagferry import __version__
from tagferry.evaluation import compute_lines_checksum
from tagferry.pipeline.alignment import AlignedCorpus
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.tokenization import Inputs
from tagferry.supervision.prior import TypePrior
from tagferry.supervision.training_corpus import TrainingCorpus


def describe_build(
    config: BuildConfig,
    inputs: Inputs,
    aligned: AlignedCorpus,
    corpus: TrainingCorpus,
    prior: TypePrior | None,
) -> dict[str, Any]:
    """Return the `info` of a tagger. It holds no path and no sentence."""
    teacher_weight = prior.teacher.weight if prior and prior.teacher else None
    return {
        "tagferry": __version__,
        "settings": config.get_settings(),
        "inputs": _describe_inputs(inputs),
        "credits": list(inputs.credits),
        "summary": _summarize_corpus(inputs, aligned, corpus) | {"teacher_trust": teacher_weight},
    }


def _describe_inputs(inputs: Inputs) -> list[dict[str, Any]]:
    contents = [
        *(("source", bitext.source.segments) for bitext in inputs.bitexts),
        *(("target", bitext.target.segments) for bitext in inputs.bitexts),
        *(("dictionary", list(dictionary.entries)) for dictionary in inputs.dictionaries),
        *(("gold" if text.tag_masks else "text", text.segments) for text in inputs.texts),
        *(("gold", gold.segments) for gold in inputs.golds),
    ]
    return [
        {"role": role, "size": len(lines), "sha256": compute_lines_checksum(lines)}
        for role, lines in contents
    ]


def _summarize_corpus(
    inputs: Inputs, aligned: AlignedCorpus, corpus: TrainingCorpus
) -> dict[str, Any]:
    pairs, folded = corpus.pairs, corpus.vocabulary.folded
    is_aligned = np.zeros(len(pairs.target.ids), bool)
    is_aligned[pairs.links.target[pairs.links.probability > 0.5]] = True
    word_counts = folded.counts * np.array([any(map(str.isalpha, word)) for word in folded.types])
    coverage = word_counts[corpus.entries.any(axis=1)].sum() / max(word_counts.sum(), 1)
    repaired = sum((report.bitext.repaired for report in aligned.reports), Counter[str]())
    return {
        "pairs_used": len(pairs),
        "pairs_skipped": dict(aligned.skipped),
        "pairs_repaired": dict(repaired),
        "words": len(folded.ids),
        "vocabulary": int(np.count_nonzero(folded.counts)),
        "aligned_share": float(is_aligned.mean()) if len(is_aligned) else None,
        "dictionary_coverage": float(coverage) if inputs.dictionaries else None,
        "spelling_rules": list(inputs.respellings),
        "raw_sentences": len(corpus.user_sentences),
        "gold_words": len(corpus.gold.tokens),
    }
