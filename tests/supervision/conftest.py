import re

import pytest

import tagferry


def format_conllu(tags):
    rows = ([str(n), "x", "_", tag, *"______"] for n, tag in enumerate(tags.split(), 1))
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


@pytest.fixture
def create_linked_options(tmp_path):
    """A function that returns the options for sources in CoNLL-U with links in Pharaoh format.

    It takes the target's lines, and for each source its lines as ("TAG TAG", links).
    """

    def create_linked_options(target, *sources):
        options = {"bitext": [], "links": []}
        for index, lines in enumerate(sources):
            source, links = tmp_path / f"{index}.conllu", tmp_path / f"{index}.links"
            source.write_text("".join(format_conllu(tags) for tags, _ in lines), "utf-8")
            links.write_text("".join(f"{line}\n" for _, line in lines), "utf-8")
            options["bitext"].append((source, target))
            options["links"].append(links)
        return options

    return create_linked_options


@pytest.fixture
def get_allowed_tags(tmp_path):
    """A function that runs `constrain`, and returns each word's `Allowed`."""

    def get_allowed_tags(**options):
        tagferry.constrain(**options, output=tmp_path / "allowed.conllu")
        return re.findall(r"Allowed=([A-Z,]+)", (tmp_path / "allowed.conllu").read_text("utf-8"))

    return get_allowed_tags
