import pytest

from tagferry.formats.input_file import InputFile
from tagferry.formats.interlinear.document import TaggedWord
from tagferry.formats.interlinear.records import read_document
from tagferry.formats.options import ReadOptions


@pytest.fixture
def read_content(tmp_path):
    """Return a function that reads text or bytes as an interlinear file, in the detected format."""

    def read(content, **options):
        path = tmp_path / "corpus"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        read_options = ReadOptions(**options)
        return read_document(InputFile(path, read_options), read_options)

    return read


@pytest.fixture
def render_label():
    """Return a function that renders a document with one label on every word."""

    def render(document, label, *, is_guess=True):
        forms = [[word.form for word in s.words] or s.text.split() for s in document.sentences]
        tagged = [[TaggedWord(form, label, is_guess) for form in words] for words in forms]
        return document.render(tagged)

    return render


@pytest.fixture
def list_words():
    """Return a function that lists a document's words as (form, gloss, known label)."""
    return lambda document: [
        (word.form, word.gloss, word.known_label) for s in document.sentences for word in s.words
    ]
