"""Time reading and writing a generated interlinear corpus in each format.

    python benchmarks/interlinear.py [--words 500000] [--formats flextext elan ...]

Reading is all that a build does with the file. Writing adds a label to each unlabeled word of a
file that has been read, and does not include decoding. Every word has two morphemes with glosses
and categories, half of the words have a label, and every sentence has a translation.
"""

import argparse
import csv
import io
import random
import tempfile
from collections import defaultdict
from itertools import accumulate, count
from pathlib import Path
from typing import NamedTuple

from timing import measure_call

from tagferry.formats.input_file import InputFile
from tagferry.formats.interlinear.document import TaggedWord, WritableDocument
from tagferry.formats.interlinear.records import pause_garbage_collection, read_document
from tagferry.formats.options import DEFAULT_OPTIONS
from tagferry.pipeline.interlinear import read_interlinear

SENTENCE_LENGTH = 10
STEM_COUNT = 10_000
SUFFIXES = [("-ka", "PL"), ("-tä", "PST"), ("-ni", "LOC"), ("-mu", "3SG"), ("-ŋo", "ERG")]


class GeneratedWord(NamedTuple):
    form: str
    label: str
    morphemes: tuple[tuple[str, str, str], ...]
    """Each morpheme's form, gloss and category."""

    @property
    def gloss(self):
        return "-".join(gloss for _, gloss, _ in self.morphemes)


def generate_sentences(word_count):
    """Return (translation, words) pairs. The stems follow Zipf's law."""
    generator = random.Random(0)
    stems = [
        (
            "".join(generator.choices("ptkmnŋslaeiouö", k=generator.randint(2, 7))),
            f"gloss{index}",
            generator.choice(["NOUN", "VERB", "ADJ", "ADV"]),
        )
        for index in range(STEM_COUNT)
    ]
    weights = list(accumulate(1 / rank for rank in range(1, STEM_COUNT + 1)))
    sentences = []
    for index in range(word_count // SENTENCE_LENGTH):
        words = []
        for stem in generator.choices(stems, cum_weights=weights, k=SENTENCE_LENGTH):
            suffix, gloss = generator.choice(SUFFIXES)
            label = stem[2] if index % 2 else ""
            words.append(GeneratedWord(stem[0] + suffix[1:], label, (stem, (suffix, gloss, "sfx"))))
        sentences.append((" ".join(word.morphemes[0][1] for word in words), words))
    return sentences


def format_flextext(sentences):
    def format_item(item_type, language, value):
        return f'    <item type="{item_type}" lang="{language}">{value}</item>\n' if value else ""

    yield '<document version="2">\n<interlinear-text>\n<paragraphs>\n'
    for translation, words in sentences:
        yield "<paragraph><phrases><phrase>\n<words>\n"
        for word in words:
            yield f"  <word>\n{format_item('txt', 'qaa', word.form)}    <morphemes>\n"
            for morph_type, values in zip(("stem", "suffix"), word.morphemes, strict=True):
                items = map(
                    format_item, ("txt", "gls", "msa"), ("qaa", "en", "en"), values, strict=True
                )
                yield f'    <morph type="{morph_type}">\n{"".join(items)}    </morph>\n'
            yield f"    </morphemes>\n{format_item('pos', 'en', word.label)}  </word>\n"
        yield f"</words>\n{format_item('gls', 'en', translation)}</phrase></phrases></paragraph>\n"
    yield "</paragraphs>\n</interlinear-text>\n</document>\n"


def format_elan(sentences):
    tiers, ids = defaultdict(list), count(1)

    def add_annotation(tier, value, attributes, tag="REF_ANNOTATION"):
        annotation_id = f"a{next(ids)}"
        tiers[tier].append(
            f'  <ANNOTATION><{tag} ANNOTATION_ID="{annotation_id}" {attributes}>'
            f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></{tag}></ANNOTATION>\n"
        )
        return annotation_id

    def add_child(tier, value, parent, previous=None):
        link = f' PREVIOUS_ANNOTATION="{previous}"' if previous else ""
        return add_annotation(tier, value, f'ANNOTATION_REF="{parent}"{link}')

    for index, (translation, words) in enumerate(sentences):
        slots = f'TIME_SLOT_REF1="ts{index}" TIME_SLOT_REF2="ts{index + 1}"'
        text = " ".join(word.form for word in words)
        utterance, word_id = add_annotation("tx", text, slots, "ALIGNABLE_ANNOTATION"), None
        add_child("ft", translation, utterance)
        for word in words:
            word_id, morpheme_id = add_child("wd", word.form, utterance, word_id), None
            if word.label:
                add_child("pos", word.label, word_id)
            for form, gloss, category in word.morphemes:
                morpheme_id = add_child("mb", form, word_id, morpheme_id)
                add_child("gl", gloss, morpheme_id)
                add_child("ps", category, morpheme_id)
    yield '<ANNOTATION_DOCUMENT VERSION="3.0">\n<HEADER/>\n<TIME_ORDER>\n'
    for index in range(len(sentences) + 1):
        yield f'  <TIME_SLOT TIME_SLOT_ID="ts{index}" TIME_VALUE="{3000 * index}"/>\n'
    yield "</TIME_ORDER>\n"
    parents = {"ft": "tx", "wd": "tx", "pos": "wd", "mb": "wd", "gl": "mb", "ps": "mb"}
    for tier, annotations in tiers.items():
        stereotype = "Subdivision" if tier in ("wd", "mb") else "Association"
        link = f'PARENT_REF="{parents[tier]}"' if tier in parents else ""
        type_name = stereotype if link else "lt"
        yield f'<TIER TIER_ID="{tier}" LINGUISTIC_TYPE_REF="{type_name}" {link}>\n'
        yield from [*annotations, "</TIER>\n"]
    yield '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="lt"/>\n'
    for name in "Subdivision", "Association":
        yield f'<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="{name}" CONSTRAINTS="Symbolic_{name}"/>\n'
    yield "</ANNOTATION_DOCUMENT>\n"


def format_toolbox(sentences):
    def pad(cell, width):
        return cell + " " * (width - len(cell.encode()))

    yield "\\_sh v3.0  400  Text\n"
    for index, (translation, words) in enumerate(sentences):
        lines = ["\\tx ", "\\mb ", "\\ge ", "\\ps "]
        for word in words:
            widths = [max(len(cell.encode()) for cell in cells) + 1 for cells in word.morphemes]
            lines[0] += pad(word.form, sum(widths))
            for line, cells in enumerate(zip(*word.morphemes, strict=True), 1):
                lines[line] += "".join(map(pad, cells, widths, strict=True))
        yield f"\n\\ref {index}\n{'\n'.join(lines)}\n\n\\ft {translation}\n"


def format_cldf(sentences):
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(["ID", "Primary_Text", "Analyzed_Word", "Gloss", "POS", "Translated_Text"])
    for index, (translation, words) in enumerate(sentences):
        columns = zip(*((word.form, word.gloss, word.label) for word in words), strict=True)
        text = " ".join(word.form for word in words)
        writer.writerow([index, text, *map("\t".join, columns), translation])
    yield buffer.getvalue()


def format_conllu(sentences):
    for translation, words in sentences:
        yield f"# text = {' '.join(word.form for word in words)}\n# text_en = {translation}\n"
        for index, word in enumerate(words, 1):
            upos = word.label or "_"
            yield f"{index}\t{word.form}\t_\t{upos}\t_\t_\t_\t_\t_\tGloss={word.gloss}\n"
        yield "\n"


FORMATS = {
    "flextext": format_flextext,
    "elan": format_elan,
    "toolbox": format_toolbox,
    "cldf": format_cldf,
    "conllu": format_conllu,
}


def measure_format(path, word_count):
    """Return the seconds to read and to write a file, as table cells."""
    read_seconds, inputs = measure_call(read_interlinear, path, DEFAULT_OPTIONS)
    assert sum(map(len, inputs.text.words)) == word_count
    document = read_document(InputFile(path), DEFAULT_OPTIONS)
    if not isinstance(document, WritableDocument):
        return f"{read_seconds:.1f}", ""
    tagged = [[TaggedWord(word.form, "NOUN") for word in s.words] for s in document.sentences]
    with pause_garbage_collection():  # As `tag` does.
        write_seconds, _ = measure_call(lambda: path.write_bytes(document.render(tagged)))
    return f"{read_seconds:.1f}", f"{write_seconds:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--words", type=int, default=500_000)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    arguments = parser.parse_args()
    sentences = generate_sentences(arguments.words)
    print("| Format | MB | Read, s | Write, s |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as directory:
        for name in arguments.formats:
            path = Path(directory, "corpus")
            with path.open("w", encoding="utf-8", newline="") as file:
                file.writelines(FORMATS[name](sentences))
            megabytes = path.stat().st_size / 1e6
            read, write = measure_format(path, len(sentences) * SENTENCE_LENGTH)
            print(f"| {name} | {megabytes:.0f} | {read} | {write} |", flush=True)


if __name__ == "__main__":
    main()
