"""The code blocks of every page, run in order in a directory that holds only the examples.

Blocks marked `sh` or `python` are run. Those marked `bash` install, serve or need other data.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.M | re.S)
OPTIONAL_IMPORT = re.compile(
    r"^(?:import|from) (datasets|nltk|pandas|polars|pyarrow|spacy|udapi|conllu)\b", re.M
)
EXPECTED_OUTPUT = {
    "README.md": "pan/NOUN",
    "docs/tutorial.md": "no/ADV",
    "docs/library.md": "[['DET', 'NOUN', 'VERB', 'PUNCT']]",
}


def get_page_name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a shell")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=get_page_name
)
def test_code_blocks_run(page, tmp_path):
    text = page.read_text("utf-8")
    for module in set(OPTIONAL_IMPORT.findall(text)):
        pytest.importorskip(module)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    output = ""
    for language, code in BLOCK.findall(text):
        result = subprocess.run(
            ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code],
            cwd=tmp_path,
            env=os.environ | {"PATH": path, "PYTHONUTF8": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert result.returncode == 0, code + result.stdout
        output += result.stdout
    assert EXPECTED_OUTPUT.get(get_page_name(page), "") in output


@pytest.mark.parametrize("page", PAGES, ids=get_page_name)
def test_links_resolve(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
