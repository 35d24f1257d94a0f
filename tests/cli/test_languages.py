"""`languages` and `--fetch`, against a loopback server that stands in for both sites."""

import json
from zipfile import ZipFile

import pytest

CATALOG = """languageCode,translationId,languageName,languageNameInEnglish,title,\
Redistributable,Copyright,OTverses,NTverses,downloadable
swh,swhfull,Kiswahili,Swahili,A,True,© [bold] A,23000,7958,True
eng,engwebp,English,English,C,True,public domain,23145,7958,True
nya,nya,Chichewa,Nyanja,B,True,© B,0,7000,True
"""


@pytest.fixture(autouse=True)
def served_catalog(tmp_path, download_server):
    (tmp_path / "translations.csv").write_text(CATALOG, encoding="utf-8")


def test_search_shows_code_copyright_and_ids(run):
    _, row = run("languages", "swahili").out.splitlines()
    assert row.split() == ["swh", "Swahili", "Kiswahili", "30,958", "©", "[bold]", "A", "swhfull"]


def test_all_languages_are_listed_as_json(run):
    assert [row["code"] for row in json.loads(run("languages", "--json").out)] == [
        "eng",
        "nya",
        "swh",
    ]


def test_no_match_is_an_error(run):
    assert "no free translation into 'klingon'" in run("languages", "klingon").status


def test_fetch_shows_downloads_notices_and_copyrights(run, tmp_path, examples):
    for name, text in ("engwebp", "en.txt"), ("nya", "es.txt"):
        lines = (examples / text).read_text(encoding="utf-8").splitlines()
        verses = "".join(f"\\v {number} {line}\n" for number, line in enumerate(lines[:170], 1))
        with ZipFile(tmp_path / f"{name}_usfm.zip", "w") as archive:
            archive.writestr("PSA.usfm", f"\\id PSA\n\\c 119\n{verses}")
    status, _, err = run("build", "--fetch", "nya", "-o", tmp_path / "nya.model")
    assert status == 0
    assert err.count("Downloading nya_usfm.zip") == 1
    assert "No Wiktionary dictionary" in err
    assert "© B" in err
    assert "© B" in run("info", tmp_path / "nya.model").out
