"""Token annotations as partly tagged CoNLL-U, which `gold` reads too.

A `# skipped` comment lists the numbers of the words that were asked and not answered.
"""

from collections.abc import Mapping
from pathlib import Path

from tagferry.core.tagset import TagSet
from tagferry.errors import InputError
from tagferry.formats.corpora.conllu import format_allowed, read_sentences
from tagferry.formats.files import atomic_write, read_lines
from tagferry.formats.sheet.answers import parse_answer
from tagferry.review.queries import Query

_SKIPPED = "skipped"


def read_token_file(path: Path, tagset: TagSet, *, is_audit: bool) -> dict[Query, int]:
    """Return the tag mask of each annotated token, and 0 for each skipped one."""
    masks = {}
    for sentence in read_sentences(read_lines(path), str(path)):
        words, skipped = sentence.words, sentence.metadata.get(_SKIPPED, "").split()
        for index, (upos, xpos) in enumerate(zip(sentence.labels, sentence.xpos, strict=True)):
            mask, unknown = parse_answer(upos if tagset.is_upos else xpos or upos, tagset)
            if unknown:
                problem = tagset.describe_unknown_label(unknown[0])
                raise InputError.at_line(str(path), sentence.lines[index], problem)
            if mask or str(index + 1) in skipped:
                masks[Query.from_token(words, index, is_audit=is_audit)] = mask
    return masks


def write_token_file(path: Path, masks: Mapping[Query, int], tagset: TagSet) -> None:
    """Write each sentence that has an annotated or a skipped token, atomically."""
    sentences: dict[tuple[str, ...], dict[int, int]] = {}
    for query, mask in masks.items():
        words, index = query.token
        sentences.setdefault(tuple(words), {})[index] = mask
    rows, comments = [], []
    for sentence, token_masks in sentences.items():
        rows.append((sentence, [token_masks.get(index, 0) for index in range(len(sentence))]))
        skipped = " ".join(str(index + 1) for index, mask in token_masks.items() if not mask)
        comments.append([f"# {_SKIPPED} = {skipped}"] if skipped else [])
    with atomic_write(path) as file:
        file.write("".join(format_allowed(rows, tagset, comments)).encode())
