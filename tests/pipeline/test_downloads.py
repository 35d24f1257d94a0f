"""A build that fetches, from a loopback server that stands in for eBible and kaikki.org."""

import gzip
import json
import logging
import zipfile

import pytest

import tagferry

CATALOG = """languageCode,translationId,languageName,languageNameInEnglish,title,\
Redistributable,Copyright,OTverses,NTverses,downloadable
eng,engwebp,English,English,A,True,public domain,23145,7958,True
spa,spa,Español,Spanish,B,True,© B,0,7853,True
"""


@pytest.fixture
def site(tmp_path, download_server, examples):
    """The served directory, with the example's first 40 pairs as two Bibles."""
    (tmp_path / "translations.csv").write_text(CATALOG, "utf-8")
    for name, file in ("engwebp", "en.txt"), ("spa", "es.txt"):
        lines = (examples / file).read_text("utf-8").splitlines()[:40]
        verses = "".join(f"\\v {number} {line}\n" for number, line in enumerate(lines, 1))
        with zipfile.ZipFile(tmp_path / f"{name}_usfm.zip", "w") as archive:
            archive.writestr("MRK.usfm", f"\\id MRK\n\\c 1\n{verses}")
    return tmp_path


def serve_dictionary(site, word):
    entry = json.dumps({"word": word, "pos": "noun", "lang_code": "es"})
    (site / "Spanish").mkdir()
    (site / "Spanish/kaikki.org-dictionary-Spanish.jsonl.gz").write_bytes(
        gzip.compress(entry.encode())
    )


def test_a_code_alone_builds_a_tagger_that_credits_its_texts(site, caplog):
    caplog.set_level(logging.INFO, "tagferry")
    info = tagferry.build(fetch="spa").info
    assert info["summary"]["pairs_used"] == 40
    assert info["credits"] == ["engwebp: public domain", "spa: © B"]
    assert "No Wiktionary dictionary" in caplog.text
    progress = [record for record in caplog.records if hasattr(record, "done")]
    last = [record for record in progress if "spa_usfm.zip" in record.getMessage()][-1]
    assert last.done == last.total == (site / "spa_usfm.zip").stat().st_size


def test_downloads_add_to_other_inputs_without_their_read_options(site, example_tagger):
    serve_dictionary(site, "casa")
    info = tagferry.build(
        fetch="es",
        bitext=[(["La casa es grande."], ["La casona es enorme."])],
        source_model=[example_tagger],
        encoding="utf-16",
        dictionary_format="lift",
    ).info
    assert (info["summary"]["pairs_used"], info["summary"]["pairs_repaired"]) == (41, {})
    assert info["summary"]["dictionary_coverage"] > 0
    assert info["credits"][-1].startswith("Wiktionary Spanish: ")


def test_a_fetched_dictionary_in_another_script_is_only_a_warning(site, caplog):
    serve_dictionary(site, "каса")
    assert tagferry.build(fetch="spa").info["summary"]["dictionary_coverage"] == 0
    assert "Cyrillic script" in caplog.text
