"""Learning the lookup of multiword tokens and the affix rules from a sample."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import takewhile

from tagferry.tokenization.multiword import apply_rule, hash_word
from tagferry.tokenization.rules import AffixRule, AffixTable, TokenizerRules
from tagferry.tokenization.splitter import MAX_WORD_LENGTH

type Words = tuple[str, ...]
type Example = tuple[str, AffixRule | None]
"""A token, or what earlier rules left of it, and the rule that applies at one of its edges."""

_MAX_EDGE_LENGTH = 12
_CONTEXT_LENGTH = 3
"""How many characters of the host a rule's probability may depend on."""
_PRIOR_COUNT = 1.5
"""How many examples the estimate for a shorter edge is worth."""
_MIN_HOSTS = 2
_MIN_PERCENT = 2
_MAX_RULES = 4
_MAX_WORD_HASHES = 20_000


def train_multiword_rules(
    rules: TokenizerRules, counts: Mapping[tuple[str, Words], int]
) -> TokenizerRules:
    """Add the rules for multiword tokens, given the count of each folded token with its words."""
    analyses: dict[str, Words] = {}
    word_counts: Counter[str] = Counter()
    # The most frequent analysis of a token is assigned last. A tie leaves the token whole.
    for (token, words), count in sorted(
        counts.items(), key=lambda item: (item[1], -len(item[0][1]))
    ):
        if len(token) <= MAX_WORD_LENGTH and (len(words) == 1 or " " not in "".join(words)):
            analyses[token] = words
        for word in words:
            word_counts[word] += count
    lookup = {token: words for token, words in sorted(analyses.items()) if len(words) > 1}
    if not lookup:
        return rules
    examples: dict[bool, list[Example]] = {True: [], False: []}
    for token, words in analyses.items():
        for is_prefix, example in _derive_examples(token, words):
            examples[is_prefix].append(example)
    rules = replace(
        rules,
        multiword_tokens=lookup,
        prefix_rules=_estimate_table(examples[True], is_prefix=True),
        suffix_rules=_estimate_table(examples[False], is_prefix=False),
    )
    if not rules.prefix_rules and not rules.suffix_rules:
        return rules
    frequent_words = (word for word, _ in word_counts.most_common(_MAX_WORD_HASHES))
    return replace(rules, word_hashes=frozenset(map(hash_word, frequent_words)))


def _derive_examples(token: str, words: Words) -> Iterator[tuple[bool, Example]]:
    """Yield the steps that split the prefixes, and then the suffixes, off the longest word."""
    if len(words) == 1:
        yield from ((is_prefix, (token, None)) for is_prefix in (True, False))
        return
    host_index = max(range(len(words)), key=lambda index: len(words[index]))
    host = words[host_index]
    for is_prefix, affixes in (True, words[:host_index]), (False, words[:host_index:-1]):
        while affixes:
            rule = _derive_rule(token, host, affixes, is_prefix=is_prefix)
            if rule is None:
                return
            yield is_prefix, (token, rule)
            token, affixes = (
                apply_rule(token, rule, is_prefix=is_prefix),
                affixes[len(rule.words) :],
            )
        yield is_prefix, (token, None)


def _derive_rule(token: str, host: str, affixes: Words, *, is_prefix: bool) -> AffixRule | None:
    """Return the rule for the outermost of `affixes`, or for all if they are fused. None if the
    host cannot be found in the token.
    """
    step = -1 if is_prefix else 1  # A prefix is a suffix of the reversed strings.
    token, host, affix = token[::step], host[::step], affixes[0][::step]
    if len(affixes) > 1 and token.endswith(affix) and token != affix:
        return AffixRule(len(affix), "", affixes[:1], 100)
    # The host's longest start that is in the token. Under a prefix rule, suffixes precede it.
    starts = range(len(token) + 1) if is_prefix else [0]
    size, start = max((_count_matches(host, token[start:]), -start) for start in starts)
    length = len(token) - (size - start)
    if size < len(host) / 2 or size < 1:
        return None
    if not length:  # The host's last character stands for the affixes too.
        size, length = size - 1, 1
    if length >= _MAX_EDGE_LENGTH or length == len(token):
        return None
    return AffixRule(length, host[size:][::step], affixes[::-step], 100)


def _count_matches(first: str, second: str) -> int:
    """Return the length of the common prefix."""
    return sum(takewhile(bool, map(str.__eq__, first, second, strict=False)))


def _estimate_table(examples: list[Example], *, is_prefix: bool) -> AffixTable:
    """Estimate each rule's probability for each edge, smoothed with that for the shorter edge."""
    host_counts = Counter(rule.words for _, rule in examples if rule)
    examples = [
        (token, rule if rule and host_counts[rule.words] >= _MIN_HOSTS else None)
        for token, rule in examples
    ]
    table: dict[str, tuple[AffixRule, ...]] = {}
    # Each group: examples that share an edge, its estimates, and the rules that `table` gives it.
    groups: list[tuple[list[Example], dict[AffixRule, float], tuple[AffixRule, ...]]]
    groups = [(examples, {}, ())]
    for length in range(1, _MAX_EDGE_LENGTH + 1):
        parents, groups = groups, []
        for members, priors, inherited in parents:
            if not priors and not any(rule for _, rule in members):
                continue
            for edge, group in _group_by_edge(members, length, is_prefix=is_prefix).items():
                estimates = _update_estimates(priors, group, length)
                rules = _select_rules(estimates)
                if _differ(rules, inherited):
                    table[edge] = rules
                if any(_is_open(rule, length + 1) for rule in _list_rules(estimates, group)):
                    groups.append((group, estimates, table.get(edge, inherited)))
    return dict(sorted(table.items()))


def _group_by_edge(
    examples: list[Example], length: int, *, is_prefix: bool
) -> dict[str, list[Example]]:
    groups = defaultdict(list)
    for example in examples:
        if len(token := example[0]) >= length:
            groups[token[:length] if is_prefix else token[-length:]].append(example)
    return groups


def _is_open(rule: AffixRule, edge_length: int) -> bool:
    return edge_length <= rule.length + _CONTEXT_LENGTH


def _list_rules(estimates: Iterable[AffixRule], group: list[Example]) -> list[AffixRule]:
    return [*estimates, *(rule for _, rule in group if rule)]


def _update_estimates(
    priors: dict[AffixRule, float], group: list[Example], length: int
) -> dict[AffixRule, float]:
    counts = Counter(rule for _, rule in group if rule and rule.length <= length)
    estimates = dict(priors)
    for rule in (*priors, *counts):
        if _is_open(rule, length):
            total = counts[rule] + _PRIOR_COUNT * priors.get(rule, 0)
            estimates[rule] = total / (len(group) + _PRIOR_COUNT)
    return {rule: value for rule, value in estimates.items() if 400 * value >= _MIN_PERCENT}


def _select_rules(estimates: dict[AffixRule, float]) -> tuple[AffixRule, ...]:
    ranked = sorted(estimates.items(), key=lambda item: (-item[1], item[0]))[:_MAX_RULES]
    return tuple(
        rule._replace(percent=round(100 * value))
        for rule, value in ranked
        if 100 * value >= _MIN_PERCENT
    )


def _differ(rules: tuple[AffixRule, ...], others: tuple[AffixRule, ...]) -> bool:
    """Return whether an entry is worth storing, given the entry of a shorter edge."""
    return len(rules) != len(others) or any(
        rule[:3] != other[:3] or abs(rule.percent - other.percent) > 2 + other.percent / 10
        for rule, other in zip(rules, others, strict=True)
    )
