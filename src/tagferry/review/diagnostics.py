"""The overview of a build, as the `Overview` type of the front end."""

from typing import Any

import numpy as np

from tagferry.core.arrays import BoolArray, FloatArray, IntArray
from tagferry.core.tagset import UPOS
from tagferry.pipeline.alignment import BitextReport
from tagferry.pipeline.reading import describe_inputs
from tagferry.review.profiles import compute_tag_shares, get_dictionary_labels
from tagferry.review.tagged_corpus import TaggedCorpus

type Json = dict[str, Any]

_MAX_BAR_COUNT = 300
_MIN_BAR_WIDTH = 5
_LOW_QUALITY_RATIO = 0.5
_MIN_MARKED_BAR_COUNT = 3
"""Shorter runs of poorly aligned pairs are normal in a free translation."""
_MAX_DISAGREEMENT_COUNT = 15
_SAMPLE_QUANTILES = (0.9, 0.7, 0.5, 0.3, 0.1)
_SAMPLE_LENGTH_RANGE = (6, 14)
_FIGURES = frozendict(
    pairs_used="sentence pairs used",
    words="words of text",
    aligned_share="aligned",
    dictionary_coverage="in the dictionary",
)


def create_overview(tagged: TaggedCorpus) -> Json:
    """Return the inputs, the warnings and the diagnostics of a build."""
    build, pairs, info = tagged.build, tagged.corpus.pairs, tagged.tagger.info
    summary = info["summary"]
    return {
        "version": info["tagferry"],
        "method": build.config.method,
        "credits": info["credits"],
        "warnings": build.warnings,
        "figures": [
            {"label": label, "value": summary[key], "isShare": isinstance(summary[key], float)}
            for key, label in _FIGURES.items()
            if summary.get(key) is not None
        ],
        "inputs": describe_inputs(build.inputs),
        "adjustments": [
            {"action": action, "reason": reason, "count": count}
            for action, key in (("Skipped", "pairs_skipped"), ("Repaired", "pairs_repaired"))
            for reason, count in summary[key].items()
        ],
        "distribution": _compute_tag_distribution(tagged),
        "alignment": [
            {"name": report.bitext.target.name, "bars": bars}
            for index, report in enumerate(build.aligned.reports)
            if (bars := compute_quality_bars(report, pairs.segment_ids[pairs.bitext_ids == index]))
        ],
        "disagreements": _find_disagreements(tagged),
        "pairs": [_describe_pair(tagged, pair) for pair in _select_sample_pairs(tagged)],
    }


def compute_quality_bars(report: BitextReport, used_segments: IntArray) -> list[Json]:
    """Return the mean alignment quality and the status of each span of a bitext's segments."""
    quality, target = report.quality, report.bitext.target
    width = max(_MIN_BAR_WIDTH, -(-len(quality) // _MAX_BAR_COUNT))
    starts = range(0, len(quality), width)
    aligned = np.flatnonzero(~np.isnan(quality))
    if not len(aligned):
        return []
    counts = np.bincount(aligned // width, minlength=len(starts))
    means = np.bincount(aligned // width, quality[aligned], len(starts)) / np.maximum(counts, 1)
    # The upper quartile stays representative even if most of the text is shifted.
    is_low = (counts > 0) & (means < _LOW_QUALITY_RATIO * np.quantile(means[counts > 0], 0.75))
    is_dropped = 2 * np.bincount(used_segments // width, minlength=len(starts)) < counts
    statuses = np.where(_keep_long_runs(is_low | is_dropped), "low", "used").astype(object)
    statuses[np.asarray(report.moved, int) // width] = "realigned"
    statuses[is_dropped] = "dropped"
    return [
        {
            "first": target.get_location(start),
            "last": target.get_location(min(start + width, len(quality)) - 1),
            "quality": round(float(means[bar]), 3) if counts[bar] else None,
            "status": statuses[bar],
        }
        for bar, start in enumerate(starts)
        # A New Testament starts after 23,000 empty lines.
        if aligned[0] // width <= bar <= aligned[-1] // width
    ]


def _keep_long_runs(flags: BoolArray) -> BoolArray:
    run_ids = np.cumsum(~flags)
    is_in_long_run: BoolArray = np.bincount(run_ids, flags)[run_ids] >= _MIN_MARKED_BAR_COUNT
    return flags & is_in_long_run


def _compute_tag_distribution(tagged: TaggedCorpus) -> list[Json]:
    """Return each label's share of the corpus and, for UPOS, of the source text."""
    tagset, source_tags = tagged.corpus.tagset, tagged.corpus.pairs.source_tags

    def compute_shares(tags: IntArray) -> FloatArray:
        return np.bincount(tags, minlength=len(tagset)) / max(len(tags), 1)

    target, source = compute_shares(tagged.tags), None
    if tagset.is_upos and len(source_tags):
        source = compute_shares(source_tags.argmax(axis=1)[source_tags.any(axis=1)])
    return [
        {
            "label": tagset.labels[tag],
            "target": float(target[tag]),
            "source": None if source is None else float(source[tag]),
        }
        for tag in np.argsort(-target, kind="stable")
    ]


def _find_disagreements(tagged: TaggedCorpus) -> list[Json]:
    """Return the most frequent words whose projected tags are mostly outside their entry."""
    corpus = tagged.corpus
    words, probabilities = corpus.vocabulary.folded, corpus.pairs.links.probability
    strengths, groups = probabilities * (probabilities > 0.5), words.ids[corpus.linked_tokens]
    projected = corpus.project_tags(strengths, groups, len(words.types))
    is_listed = corpus.entries @ corpus.tagset.upos_matrix > 0
    outside = (projected * ~is_listed).sum(axis=1) * is_listed.any(axis=1)
    disputed = np.flatnonzero((outside > projected.sum(axis=1) / 2) & (outside > 1))
    worst = disputed[np.argsort(-outside[disputed], kind="stable")[:_MAX_DISAGREEMENT_COUNT]]
    profiles = tagged.compute_profiles([words.types[type_id] for type_id in worst])
    return [
        {"word": word, "projected": compute_tag_shares(projected[n], UPOS), "profile": profile}
        for n in worst
        if (profile := profiles.get(word := words.types[n]))
    ]


def _select_sample_pairs(tagged: TaggedCorpus) -> list[int]:
    """Return pairs that are short enough to draw, at fixed quantiles of alignment quality."""
    pairs = tagged.corpus.pairs
    if not len(pairs):
        return []
    lengths = np.maximum(pairs.source.lengths, pairs.target.lengths)
    distances = np.abs(lengths - lengths.clip(*_SAMPLE_LENGTH_RANGE))
    max_distance = np.sort(distances)[: 4 * len(_SAMPLE_QUANTILES)][-1]
    candidates = np.flatnonzero(distances <= max_distance)
    ranked = candidates[np.argsort(pairs.quality[candidates], kind="stable")]
    return list(dict.fromkeys(int(ranked[int(q * len(ranked))]) for q in _SAMPLE_QUANTILES))


def _describe_pair(tagged: TaggedCorpus, pair: int) -> Json:
    """Return a pair's words and links, and the tags of its target at each step."""
    corpus, pairs = tagged.corpus, tagged.corpus.pairs
    source, target = pairs.source, pairs.target
    is_drawn = (target.sentence_ids[pairs.links.target] == pair) & (pairs.links.probability > 0.2)
    links = [
        (int(source_token - source.offsets[pair]), int(token - target.offsets[pair]), float(weight))
        for source_token, token, weight in zip(
            pairs.links.source[is_drawn],
            pairs.links.target[is_drawn],
            pairs.links.probability[is_drawn],
            strict=True,
        )
    ]
    tag_rows = pairs.source_tags[source.offsets[pair] : source.offsets[pair + 1]]
    source_tags = [UPOS.labels[row.argmax()] if row.any() else "" for row in tag_rows]
    start = corpus.text.offsets[corpus.pair_sentences[pair]]
    text = tagged.build.aligned.reports[pairs.bitext_ids[pair]].bitext.target
    return {
        "name": text.name,
        "location": text.get_location(int(pairs.segment_ids[pair])),
        "quality": float(pairs.quality[pair]),
        "source": [
            {"word": word, "tag": tag}
            for word, tag in zip(source.get_words(pair), source_tags, strict=True)
        ],
        "links": links,
        "target": [
            {
                "word": word,
                "projected": sorted({source_tags[s] for s, t, p in links if t == n and p > 0.5}),
                "dictionary": get_dictionary_labels(
                    corpus, corpus.vocabulary.folded.ids[start + n]
                ),
                "final": corpus.tagset.labels[tagged.tags[start + n]],
            }
            for n, word in enumerate(target.get_words(pair))
        ],
    }
