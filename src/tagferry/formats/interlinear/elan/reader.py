"""Read the utterances of an ELAN file, of all speakers, in the order of time."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from tagferry.formats.input_file import InputFile
from tagferry.formats.interlinear.document import Sentence, Word
from tagferry.formats.interlinear.editing import read_bytes
from tagferry.formats.interlinear.elan.layout import Layout, Track, get_base_name, get_language
from tagferry.formats.interlinear.elan.tiers import Hierarchy, Tier, TierFile, parse_tiers
from tagferry.formats.interlinear.elan.writer import Anchor, ElanDocument, read_confirmed_labels
from tagferry.formats.interlinear.roles import describe_layout, normalize_language
from tagferry.formats.interlinear.words import (
    Morpheme,
    clean_value,
    create_word,
    is_word,
    split_words,
    strip_punctuation,
)
from tagferry.formats.options import ReadOptions


def read_interlinear(file: InputFile, options: ReadOptions) -> ElanDocument:
    """Read an ELAN file. `tiers` names tiers, with or without their speaker, or tier types."""
    content = read_bytes(file)
    parsed = parse_tiers(content, file.name)
    reader = _TrackReader(parsed, Layout(parsed.tiers, file.name, options.tiers))
    tracks = reader.layout.tracks
    utterances = [utterance for track in tracks for utterance in reader.read_track(track)]
    utterances.sort(key=lambda utterance: utterance[0])
    sentences = [sentence for _, sentence, _ in utterances]
    strip_punctuation(sentences)
    translations = [tier for track in tracks for tier in track.translations]
    codes = (normalize_language((track.text or track.words[0]).language) for track in tracks)
    layout = describe_layout("ELAN", reader.used_tiers)
    if unused := reader.layout.list_unused_tiers():
        layout += f", not reading {', '.join(unused)}"
    return ElanDocument(
        file.name,
        sentences,
        layout,
        {_get_translation_key(tier): get_language(tier) for tier in translations},
        next(filter(None, codes), None),
        content,
        parsed,
        [anchor for _, _, anchor in utterances],
    )


def _get_translation_key(tier: Tier) -> str:
    """Return a name that the speakers' tiers for one language of translation share."""
    return get_language(tier) or get_base_name(tier)


def _format_time(milliseconds: int) -> str:
    minutes, seconds = divmod(milliseconds / 1000, 60)
    return f"{int(minutes) // 60:02}:{int(minutes) % 60:02}:{seconds:06.3f}"


def _apply_lines(sentence: Sentence, gloss_line: str, label_line: str) -> None:
    """Distribute glosses and labels that are typed as one line, if each word has exactly one."""
    if not gloss_line and not label_line:
        return
    words = sentence.words or split_words(sentence.text)
    glosses, labels = (
        cells if len(cells := line.split()) == len(words) else [""] * len(words)
        for line in (gloss_line, label_line)
    )
    if any(glosses) or any(labels):
        for word, gloss, label in zip(words, glosses, labels, strict=True):
            word.gloss = word.gloss or clean_value(gloss)
            word.label = word.label or clean_value(label)
        sentence.words = words


class _TrackReader:
    def __init__(self, file: TierFile, layout: Layout) -> None:
        self.layout = layout
        self.used_tiers: defaultdict[str, list[str]] = defaultdict(list)
        self._file, self._hierarchy = file, Hierarchy()

    def read_track(self, track: Track) -> Iterator[tuple[int, Sentence, Anchor]]:
        """Yield each utterance's start time, its content, and where its labels are written."""
        texts = self._read_values("text", [track.text] if track.text else [], track.level)
        intervals = self._compute_intervals(track.level)
        translations = [
            (_get_translation_key(tier), self._read_translations(tier, track))
            for tier in track.translations
        ]
        word_tiers = [(tier, self._read_words(tier, track.level)) for tier in track.words]
        gloss_lines, label_lines = (
            self._read_values(role, self.layout.select(role, track.level), track.level)
            for role in ("gloss", "pos")
        )
        parent = track.text or track.level
        parents = self._hierarchy.group_by_unit(parent, track.level)
        for unit, (start, _) in intervals.items():
            found = ((tier, by_unit[unit]) for tier, by_unit in word_tiers if by_unit.get(unit))
            word_tier, words = next(found, (None, {}))
            text = texts.get(unit) or " ".join([word.form for word in words.values()])
            if words:
                anchor = Anchor(word_tier or parent, list(words), True)
            elif is_word(text) and not any(unit in by_unit for _, by_unit in word_tiers):
                anchor = Anchor(parent, [parents[unit][0].id], False)
            else:
                continue
            location = f"tier {parent.name!r} at {_format_time(start)}"
            translated = {key: values[unit] for key, values in translations if values.get(unit)}
            sentence = Sentence(location, text, list(words.values()), translated)
            _apply_lines(sentence, gloss_lines.get(unit, ""), label_lines.get(unit, ""))
            yield start, sentence, anchor

    def _compute_intervals(self, level: Tier) -> dict[str, tuple[int, int]]:
        """Return the time interval of each unit, which a symbolic one takes from its ancestor."""
        aligned = level
        while aligned.parent and not any(annotation.slots for annotation in aligned.annotations):
            aligned = aligned.parent
        units = self._hierarchy.group_by_unit(level, aligned)
        return {
            unit.id: self._file.get_interval(ancestor)
            for ancestor in aligned.annotations
            for unit in units.get(ancestor.id, ())
        }

    def _read_values(self, role: str, tiers: list[Tier], level: Tier) -> dict[str, str]:
        """Return the values of the first of `tiers`, by unit of `level`."""
        self.used_tiers[role] += map(get_base_name, tiers[:1])
        return self._hierarchy.get_values(tiers[0], level) if tiers else {}

    def _read_translations(self, tier: Tier, track: Track) -> dict[str, str]:
        if tier.is_within(track.level):
            return self._read_values("translation", [tier], track.level)
        # On an independent tier, a translation belongs to the utterance that it overlaps most.
        utterances = sorted(
            (interval, unit)
            for owner in self.layout.tracks
            if tier in owner.translations
            for unit, interval in self._compute_intervals(owner.level).items()
        )
        starts = [start for (start, _), _ in utterances]
        values = self._read_values("translation", [tier], tier.level)
        intervals = self._compute_intervals(tier.level)
        translations: dict[str, str] = {}
        for unit, (start, end) in sorted(intervals.items(), key=lambda item: item[1]):
            last = bisect_right(starts, end)
            overlaps = [
                ((min(end, stop) - max(start, begin)) / max(end - start, stop - begin, 1), owner)
                for (begin, stop), owner in utterances[max(0, last - 8) : last]
            ]
            overlap, owner = max(overlaps, default=(0, ""))
            if overlap > 0 and values.get(unit):
                translations[owner] = f"{translations.get(owner, '')} {values[unit]}".lstrip()
        return translations

    def _read_words(self, tier: Tier, utterance_level: Tier) -> dict[str, dict[str, Word]]:
        """Return each analyzed utterance's words, by the id of their annotation on `tier`."""
        level = tier.level
        self.used_tiers["word"].append(get_base_name(tier))
        glosses = self._read_values("gloss", self.layout.select("gloss", level), level)
        labels = self._read_values("pos", self.layout.select("pos", level), level)
        confirmed = read_confirmed_labels(self._file, tier)
        morphemes = self._read_morphemes(level)
        annotations = self._hierarchy.group_by_unit(tier, level)
        utterances = {}
        for utterance, units in self._hierarchy.group_by_unit(level, utterance_level).items():
            words, is_analyzed = {}, False
            for unit, *_ in units:
                for annotation_id, form, *_ in annotations.get(unit, ()):
                    is_analyzed |= bool(form)
                    if is_word(form):
                        parts = morphemes.get(unit, ())
                        word = create_word(form, glosses.get(unit, ""), labels.get(unit, ""), parts)
                        if not word.label and annotation_id in confirmed:
                            word.label = confirmed[annotation_id]
                        words[annotation_id] = word
            if is_analyzed:
                utterances[utterance] = words
        return utterances

    def _read_morphemes(self, word_level: Tier) -> dict[str, list[Morpheme]]:
        if not (level := self.layout.find_morpheme_level(word_level)):
            return {}
        forms, glosses, categories = (
            self._read_values(role, self.layout.select(role, level), level)
            for role in ("morpheme", "gloss", "pos")
        )
        return {
            word: [
                Morpheme(forms.get(unit, ""), glosses.get(unit, ""), categories.get(unit, ""))
                for unit, *_ in units
            ]
            for word, units in self._hierarchy.group_by_unit(level, word_level).items()
        }
