"""Parse XML safely: nothing outside the file is opened, and no entity is dropped.

Entities that the document declares are expanded, within libxml2's amplification limit. An external
DTD is never loaded: HTML's character entities stand in for it. Any other entity is an error.
"""

from collections.abc import Iterator, Sequence, Set
from functools import cache
from html.entities import name2codepoint
from typing import Any, BinaryIO

from lxml import etree

from tagferry.errors import InputError
from tagferry.formats.files import StrPath, get_display_name, open_binary

type Element = etree._Element

MAX_DEPTH = 256
"""libxml2's limit on the nesting of elements."""


class _HtmlEntityResolver(etree.Resolver):
    """Answers every request for an external DTD with the declarations of HTML's entities."""

    def resolve(self, url: str, public_id: str, context: Any) -> Any:  # type: ignore[override]
        return self.resolve_string(_declare_html_entities(), context, base_url=None)


@cache
def _declare_html_entities() -> str:
    # XML predefines the ASCII ones, such as &amp;.
    return "".join(
        f'<!ENTITY {name} "&#{code};">' for name, code in name2codepoint.items() if code > 0x7F
    )


def _parse_events(
    file: BinaryIO, name: str, events: tuple[str, ...], tags: Sequence[str] | None
) -> Iterator[tuple[str, Element]]:
    parser: Any = etree.iterparse(
        file,
        events=events,
        tag=tags,
        resolve_entities="internal",
        no_network=True,
        load_dtd=True,
        remove_comments=True,
        remove_pis=True,
    )
    parser.resolvers.add(_HtmlEntityResolver())
    try:
        yield from parser
    except etree.XMLSyntaxError as error:
        raise _convert_syntax_error(error, name) from None


def _convert_syntax_error(error: etree.XMLSyntaxError, name: str) -> InputError:
    remedy = "Repair the file or export it again."
    if "Excessive depth" in error.msg:
        message = f"elements are nested deeper than the limit of {MAX_DEPTH}. {remedy}"
        return InputError.at_line(name, error.lineno or None, message)
    if "encod" in error.msg.lower():
        remedy = "Save it as UTF-8. XML declares its own encoding, so `encoding` does not apply."
    elif "not defined" in error.msg:
        remedy = "Replace the entity with the character that it stands for."
    message = f"this is not well-formed XML ({error.msg}). {remedy}"
    return InputError.at_line(name, error.lineno or None, message)


def iterparse(file: BinaryIO, name: str) -> Iterator[tuple[str, Element]]:
    """Yield the "start" and "end" event of each element. `name` is the file's, for errors."""
    return _parse_events(file, name, ("start", "end"), None)


def parse_elements(file: BinaryIO, name: str, *tags: str) -> Iterator[Element]:
    """Yield each complete element with one of `tags`, which libxml2 filters. Nothing is cleared."""
    return (element for _, element in _parse_events(file, name, ("end",), tags))


def read_events(path: StrPath) -> Iterator[tuple[str, Element]]:
    """Run `iterparse` on a file that may be compressed."""
    with open_binary(path) as file:
        yield from iterparse(file, get_display_name(path))


def read_elements(path: StrPath, *local_names: str) -> Iterator[Element]:
    """Yield each complete element with one of `local_names`, and clear it afterwards."""
    tags = [f"{{*}}{name}" for name in local_names]
    with open_binary(path) as file:
        for element in parse_elements(file, get_display_name(path), *tags):
            yield element
            element.clear()


def get_local_name(element: Element) -> str:
    """Return an element's name without its namespace, or "" for a comment."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def get_line_number(element: Element) -> int:
    """Return the line on which an element starts."""
    return element.sourceline if isinstance(element.sourceline, int) else 1


def get_text(
    element: Element, *, exclude: Set[str] = frozenset(), separators: Set[str] = frozenset()
) -> str:
    """Return the text in an element, without that of descendants named in `exclude`.

    A descendant named in `separators` is replaced with a space, so that it joins no two words.
    """
    parts = [element.text or ""]
    for child in element:
        name = get_local_name(child)
        if name in separators:
            parts.append(" ")
        elif name and name not in exclude:
            parts.append(get_text(child, exclude=exclude, separators=separators))
        parts.append(child.tail or "")
    return "".join(parts)
