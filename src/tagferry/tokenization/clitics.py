"""Learning clitics and edge apostrophes from word counts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from typing import NamedTuple

from tagferry.tokenization.rules import TokenizerRules

_JOINER = re.compile("['-]")
_MAX_CLITIC_LENGTH = 6
_MIN_HOSTS = 6
_MIN_FREQUENCY = 1.5e-4


class UnmarkedClitic(NamedTuple):
    """A word that is written joined to its host with no hyphen or apostrophe."""

    form: str
    is_prefix: bool
    words: list[str]
    """The words of the text that are this clitic and another word of the text."""


def learn_clitics(rules: TokenizerRules, counts: Counter[str]) -> TokenizerRules:
    """Add the short affixes that a hyphen or an apostrophe joins to many free-standing words.

    French `l'` is one, as `eau` and `homme` are words. Swahili `ng'` is not, as `ombe` is none.
    Only lower-case spellings count, so that suffixes on names (Turkish `Ankara'da`) stay on them.
    """
    prefix_hosts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    suffix_hosts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word in filter(_JOINER.search, counts):
        parts = _JOINER.split(word)
        if len(parts) == 2 and word.islower() and all(parts):
            head, tail = parts
            prefix_hosts[word[: len(head) + 1]][tail] += counts[word]
            suffix_hosts[word[len(head) :]][head] += counts[word]
    min_count = _MIN_FREQUENCY * counts.total()

    def is_clitic(affix: str, hosts: Counter[str]) -> bool:
        if len(affix) > _MAX_CLITIC_LENGTH or set(affix) & set(rules.letters):
            return False
        free = [host for host in hosts if len(host) > 2 and counts[host] > hosts[host] / 5]
        is_productive = sum(len(host) > 3 for host in free) >= max(_MIN_HOSTS, len(hosts) / 3)
        # One letter with a few frequent hosts, as French `c'` has `est` and `était`.
        is_elided = (
            len(affix) == 2
            and len(free) > 2
            and sum(map(hosts.__getitem__, free)) > hosts.total() * 0.7
        )
        return hosts.total() >= min_count and (is_productive or is_elided)

    def select_clitics(candidates: Mapping[str, Counter[str]]) -> frozenset[str]:
        return frozenset(affix for affix, hosts in candidates.items() if is_clitic(affix, hosts))

    apostrophe_words = frozenset(
        word
        for word, count in counts.items()
        if count >= 3
        and word.islower()
        and "'" in (word[0], word[-1])
        and count >= counts[word.strip("'")] / 20
    )
    proclitics = select_clitics(prefix_hosts)
    # A word after a proclitic (`il` in `qu'il`) is no evidence of an enclitic.
    for affix, hosts in suffix_hosts.items():
        for host in [host for host in hosts if host + affix[0] in proclitics]:
            del hosts[host]
    return replace(
        rules,
        apostrophe_words=apostrophe_words,
        proclitics=proclitics,
        enclitics=select_clitics(suffix_hosts),
    )


def add_sample_clitics(
    rules: TokenizerRules, counts: Counter[str], sample: Counter[str], free_words: Set[str]
) -> TokenizerRules:
    """Split at hyphens and apostrophes as a sample does, which needs no raw text for the sample.

    `counts` and `sample` count the folded tokens of the text and of the sample. `free_words` are
    tokens of the sample that are known to be written with a space at their hyphen or apostrophe.
    """
    bound = _find_bound_words(counts, sample) - free_words
    unsplit = {word for word in sample if len(_JOINER.split(word.strip("'-"))) == 2}
    # The text has `y'`, where the sample has `y` and then the apostrophe.
    elisions = {
        affix: len(affix) - 1
        for affix in sorted(rules.proclitics)
        if sample[affix[:-1]] and sample[affix[-1]] and not sample[affix]
        if counts[affix[:-1]] < counts[affix] / 5
    }
    return replace(
        rules,
        apostrophe_words=rules.apostrophe_words | {word for word in free_words if "'" in word},
        proclitics=frozenset(
            affix
            for affix in rules.proclitics | {word for word in bound if word[-1] in "'-"}
            if sample[affix] >= sum(sample[word] for word in unsplit if word.startswith(affix))
        ),
        enclitics=frozenset(
            affix
            for affix in rules.enclitics | {word for word in bound if word[0] in "'-"}
            if sample[affix] >= sum(sample[word] for word in unsplit if word.endswith(affix))
        ),
        cuts=elisions,
    )


def find_unmarked_clitics(
    rules: TokenizerRules, counts: Counter[str], sample: Counter[str]
) -> list[UnmarkedClitic]:
    """Return the tokens of a sample that the text joins to a neighbor with nothing between."""
    forms = {
        word
        for word in _find_bound_words(counts, sample)
        if sample[word] >= 3 and len(word) < _MAX_CLITIC_LENGTH and word.isalpha()
        if not {f"{word}'", f"{word}-"} & rules.proclitics
        if not {f"'{word}", f"-{word}"} & rules.enclitics
    }
    candidates: defaultdict[tuple[str, bool], list[str]] = defaultdict(list)
    for word in counts.keys() - sample.keys() if forms else ():
        for length in range(1, min(_MAX_CLITIC_LENGTH, len(word) - 2)):
            if word[:length] in forms and word[length:] in counts:
                candidates[word[:length], True].append(word)
            if word[-length:] in forms and word[:-length] in counts:
                candidates[word[-length:], False].append(word)
    scale = counts.total() / max(sample.total(), 1)
    clitics: dict[str, tuple[int, UnmarkedClitic]] = {}
    for (form, is_prefix), words in sorted(candidates.items()):
        # The joined words must explain much of the missing count, or it is the sample's topic.
        # The most frequent of them is left out, as it may be one word by coincidence.
        joined_count = sum(sorted(counts[word] for word in words)[:-1])
        if joined_count < max(sample[form] * scale / 4, clitics.get(form, (0,))[0]):
            continue
        # An affix that the sample also writes joined is only spelled like one of its words.
        matches = str.startswith if is_prefix else str.endswith
        text_count, sample_count = (
            sum(count for word, count in part.items() if matches(word, form) and word != form)
            for part in (counts, sample)
        )
        excess = text_count - sample_count * scale
        if 4 * excess >= sample[form] * scale and 4 * sample[form] > sample_count:
            clitics[form] = joined_count, UnmarkedClitic(form, is_prefix, sorted(words))
    return [clitics[form][1] for form in sorted(clitics, key=len)]


def add_cuts(rules: TokenizerRules, clitics: Iterable[UnmarkedClitic]) -> TokenizerRules:
    """Split some clitics off the words of the text that have them. Later clitics take priority."""
    cuts = {
        word: len(form) if is_prefix else len(word) - len(form)
        for form, is_prefix, words in clitics
        for word in words
    }
    return replace(rules, cuts=cuts | dict(rules.cuts))


def _find_bound_words(counts: Counter[str], sample: Counter[str]) -> set[str]:
    """Return the words of the sample that hardly ever stand alone in the text."""
    scale = counts.total() / max(sample.total(), 1)
    return {
        word
        for word, count in sample.items()
        if counts[word] < count * scale / 50 and word.strip("'-").isalpha()
    }
