import pytest

import tagferry
from tagferry.formats import files
from tagferry.streaming import blocks, plan, run


@pytest.fixture(scope="session")
def english():
    return tagferry.load("en")


@pytest.fixture
def tag_contents(english, tmp_path):
    """A function that writes some input files, tags them, and returns the output as text."""

    def tag_contents(*contents, suffix=".txt", output="out", model=english, **options):
        paths = [tmp_path / f"{number}{suffix}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        tagferry.tag_files(model, paths, tmp_path / output, **options)
        return (tmp_path / output).read_bytes().decode()

    return tag_contents


@pytest.fixture
def tiny_blocks(monkeypatch):
    monkeypatch.setattr(files, "_BLOCK_SIZE", 64)
    monkeypatch.setattr(blocks, "BATCH_LENGTH", 1)
    monkeypatch.setattr(blocks, "_TAIL_LENGTH", 10)
    monkeypatch.setattr(plan, "_MIN_BLOCK_LENGTH", 1)
    monkeypatch.setattr(run, "BATCH_LENGTH", 1)


@pytest.fixture(scope="session")
def own_tagger(tmp_path_factory):
    """A model with its own labels, and the multiword token "das"."""
    rows = [
        ("1", "gosto", "VERB", "v"), ("2-3", "das", "_", "_"), ("2", "de", "ADP", "prep"),
        ("3", "as", "DET", "art"), ("4", "casas", "NOUN", "n"), ("5", "zás", "_", "ideo"),
        ("6", ".", "PUNCT", "punct"),
    ]  # fmt: skip
    sentence = "".join(f"{n}\t{form}\t_\t{u}\t{x}\t_\t_\t_\t_\t_\n" for n, form, u, x in rows)
    path = tmp_path_factory.mktemp("own") / "gold.conllu"
    path.write_text(f"# text = gosto das casas zás .\n{sentence}\n" * 20, "utf-8")
    labels = {"v": "VERB", "prep": "ADP", "art": "DET", "n": "NOUN", "name": "NOUN"}
    tagset = tagferry.TagSet.from_mapping(labels | {"ideo": None, "punct": "PUNCT"})
    return tagferry.build(gold=[path], tagset=tagset, jobs=1)
