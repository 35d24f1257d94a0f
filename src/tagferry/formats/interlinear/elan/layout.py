"""Find each speaker's utterance tier, and the tiers that analyze and translate it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from tagferry.errors import InputError
from tagferry.formats.interlinear.elan.tiers import WORD_TYPE, Tier
from tagferry.formats.interlinear.roles import (
    IGNORED,
    assign_roles,
    infer_language,
    infer_role,
    match_tiers,
    normalize_language,
    select_english_first,
)

# ELAN's FLEx import names tiers as in "A_word-gls-en".
_FLEX_NAME = re.compile(r"(?:^|_)(interlinear-text|paragraph|phrase|word|morph)-(\w+)-([\w-]+)$")
_FLEX_ROLES = {
    ("phrase", "txt"): "text",
    ("phrase", "gls"): "translation",
    ("word", "txt"): "word",
    ("word", "gls"): "gloss",
    ("word", "pos"): "pos",
    ("morph", "txt"): "morpheme",
    ("morph", "gls"): "gloss",
    ("morph", "msa"): "pos",
}
_MAX_LISTED_TIERS = 40


@dataclass
class Track:
    """The utterances of one speaker."""

    level: Tier
    """The tier whose annotations are the utterances."""
    text: Tier | None
    words: list[Tier]
    """An utterance's words are on the first of these tiers that has any."""
    translations: list[Tier] = field(default_factory=list)


class Layout:
    """The roles of a file's tiers."""

    def __init__(self, tiers: list[Tier], name: str, selection: Mapping[str, str]) -> None:
        self._tiers = [tier for tier in tiers if any(a.value for a in tier.annotations)]
        listing = _describe_tiers(tiers)
        aliases = {tier.name: (tier.name, get_base_name(tier), tier.type_name) for tier in tiers}
        selected = match_tiers(selection, aliases, name, listing)
        roles = assign_roles({tier.name: _infer_tier_role(tier) for tier in tiers}, selected)
        self._roles = {tier: roles[tier.name] for tier in self._tiers}
        self._roles |= {tier: _infer_tier_role(tier) for tier in self._tiers if tier.own_type}
        if "text" not in selected:
            self._infer_text_tiers()
        if "word" not in selected:
            self._infer_word_tiers()
        if "morpheme" not in selected:
            self._infer_morpheme_tiers()
        self.tracks = self._find_tracks()
        if "text" in selected:
            self.tracks = [track for track in self.tracks if track.text or not selected["text"]]
        if not self.tracks and self._tiers:
            remedy = 'Name it, as in `tiers={"text": "NAME"}`.'
            problem = f"no tier is clearly the transcription. {remedy} {listing}"
            raise InputError.at_line(name, None, problem)

    def select(self, role: str | None, level: Tier | None = None) -> list[Tier]:
        """Return the tiers with a role, of one level if it is given. An English one is first."""
        tiers = (t for t in self._tiers if self._roles[t] == role and level in (None, t.level))
        return select_english_first({tier: get_language(tier) for tier in tiers})

    def find_morpheme_level(self, word_level: Tier) -> Tier | None:
        """Return the subdivision of words that has the morphemes or their glosses."""
        tiers = (tier for role in ("morpheme", "gloss", "pos") for tier in self.select(role))
        return next((tier.level for tier in tiers if tier.parent_level is word_level), None)

    def list_unused_tiers(self) -> list[str]:
        """Return the utterance-level tiers whose names suggest no role."""
        levels = {track.level for track in self.tracks}
        return [t.name for t in self.select(None) if t.level in levels or not t.parent_level]

    def _infer_text_tiers(self) -> None:
        """Give the role "text" to tiers that the hierarchy shows to be transcriptions."""
        for tier in self._tiers:
            if self._roles[tier] == "translation" and self._has_dependents(tier):
                self._roles[tier] = None  # It is named after the language that is spoken.
        for level in dict.fromkeys(tier.level for tier in self._tiers):
            candidates = self.select(None, level)
            is_utterance = any(
                tier.level is level or tier.parent_level is level
                for tier in self.select("translation")
            ) or any(tier.parent_level is level for tier in self.select("word"))
            if is_utterance and not self.select("text", level) and len(candidates) == 1:
                self._roles[candidates[0]] = "text"
        # Another speaker's tier has the type of a transcription, and a participant of its own.
        texts = self.select("text")
        roots = [tier for tier in self.select(None) if not tier.parent]
        participants = [tier.participant for tier in texts + roots]
        is_one_per_speaker = len(set(participants)) == len(participants) and all(participants)
        is_one_type = len({tier.type_name for tier in texts + roots}) == 1
        is_only_root = len(roots) == 1 and not texts and not self.select("word")
        if is_only_root or (is_one_per_speaker and is_one_type):
            self._roles |= dict.fromkeys(roots, "text")

    def _has_dependents(self, tier: Tier) -> bool:
        dependents = (other for other in self._tiers if other.parent is tier)
        return not tier.parent and any(
            self._roles[t] in ("translation", "word") for t in dependents
        )

    def _infer_word_tiers(self) -> None:
        """Give the role "word" to a subdivision of utterances that holds single words."""
        for role in "text", None, "morpheme":
            for tier in self.select(role):
                utterances = tier.parent_level
                if not utterances or (role != "text" and not self.select("text", utterances)):
                    continue
                words = [word for word in self.select("word") if word.type_name != WORD_TYPE]
                has_words = any(utterances in (word.parent_level, word.level) for word in words)
                phrase_count = sum(" " in annotation.value for annotation in tier.annotations)
                if not has_words and phrase_count <= len(tier.annotations) / 10:
                    self._roles[tier] = "word"

    def _infer_morpheme_tiers(self) -> None:
        """Give the role "morpheme" to a subdivision of words that has glosses or categories."""
        for word_tier in self.select("word"):
            level = self.find_morpheme_level(word_tier.level)
            if level and level in self.select(None):
                self._roles[level] = "morpheme"

    def _find_tracks(self) -> list[Track]:
        tracks: dict[Tier, Track] = {}
        for tier in sorted(self.select("word"), key=lambda tier: tier.type_name == WORD_TYPE):
            if level := tier.parent_level:
                tracks.setdefault(level, Track(level, None, [])).words.append(tier)
        word_levels = {tier.level for track in tracks.values() for tier in track.words}
        texts = [tier for tier in self._tiers if self._roles[tier] == "text"]
        # A word tier that subdivides nothing has whole utterances, or one word in each.
        for tier in texts + [tier for tier in self.select("word") if not tier.parent_level]:
            if not any(tier.is_within(level) for level in word_levels):
                track = tracks.setdefault(tier.level, Track(tier.level, tier, []))
                track.text = track.text or tier
        # A paragraph's text repeats that of its utterances.
        found = [
            track
            for track in tracks.values()
            if not any(
                level is not track.level and level.is_within(track.level) for level in tracks
            )
        ]
        for tier in (tier for tier in self._tiers if self._roles[tier] == "translation"):
            owners = [track for track in found if tier.is_within(track.level)]
            if any(tier.is_within(level) for level in word_levels):
                self._roles[tier] = "gloss"
                continue
            if not owners and not tier.parent_level:
                same = [track for track in found if track.level.participant == tier.participant]
                owners = same or found
            for track in owners:
                track.translations.append(tier)
        return found


def get_base_name(tier: Tier) -> str:
    """Return a tier's name without its speaker: "ft" for "ft@Ana" and for "Ana_ft"."""
    name = tier.name.partition("@")[0]
    if tier.participant:
        name = re.sub(rf"(?<![^\W_]){re.escape(tier.participant)}(?![^\W_])", "", name)
    return name.strip(" _-.:") or tier.name


def get_language(tier: Tier) -> str | None:
    """Return the code of a tier's content language, else of the language in its name."""
    flex_name = _FLEX_NAME.search(tier.name)
    return (
        normalize_language(tier.language)
        or (normalize_language(flex_name[3]) if flex_name else None)
        or infer_language(get_base_name(tier))
    )


def _infer_tier_role(tier: Tier) -> str | None:
    if tier.own_type:
        return "word" if tier.own_type == WORD_TYPE else IGNORED
    if flex_name := _FLEX_NAME.search(tier.name):
        return _FLEX_ROLES.get((flex_name[1], flex_name[2]), IGNORED)
    name = get_base_name(tier)
    role = None if name == tier.participant else infer_role(name)
    # A type is often shared: "text" may be that of every tier that is an association.
    type_role = infer_role(tier.type_name)
    if type_role == "text" and tier.level is not tier:
        type_role = None
    # The tier of morpheme types ("morph-type") is not that of morphemes.
    return IGNORED if role == "morpheme" and "type" in name.lower() else role or type_role


def _describe_tiers(tiers: list[Tier]) -> str:
    lines = []
    for tier in tiers[:_MAX_LISTED_TIERS]:
        parent = f", under {tier.parent.name!r}" if tier.parent else ""
        example = next((f": {a.value[:40]!r}" for a in tier.annotations if a.value), ": empty")
        lines.append(f"\n  {tier.name!r} (type {tier.type_name!r}{parent}){example}")
    rest = f"\n  and {len(tiers) - len(lines)} more" if len(tiers) > len(lines) else ""
    return f"Its tiers are:{''.join(lines)}{rest}"
