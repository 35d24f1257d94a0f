"""Downloads, against a loopback server that stands in for eBible and kaikki.org."""

import gzip
import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from tagferry.errors import DownloadError, InputError
from tagferry.formats.read import read_bitext, read_dictionary
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.downloads import add_downloads
from tagferry.pipeline.reading import read_files
from tagferry.sources import download
from tagferry.sources.ebible import search_languages
from tagferry.sources.fetch import fetch
from tagferry.sources.scripts import detect_script

CATALOG = """\ufefflanguageCode,translationId,languageName,languageNameInEnglish,title,\
Redistributable,Copyright,OTverses,NTverses,downloadable
eng,engwebp,English,English,A,True,public domain,23145,7958,True
swh,swhshort,Kiswahili,Swahili,B,True,© B,0,7853,True
swh,swhfull,Kiswahili,Kiswahili,C,True,"© C, Inc.",23000.0,7958.0,True
swh,swhclosed,Kiswahili,Swahili,D,False,© D,23145,7958,True
swc,swc,Kingwana,"Swahili, Congo",E,True,© E,0,7000,True
xxx,garbled,A "name",with,commas,in,it,and,more,cells
nya,nya,Chichewa,Nyanja,F,True,© F,0,7000,True
nob,nob,Bokmål,Norwegian,G,True,© G,0,7000,True
hrv,hrv,Hrvatski,Croatian,H,True,© H,0,7000,True
cmn,cmn,中文,Chinese,I,True,© I,0,7000,True
wol,wol,Wolof,Wolof,J,True,© J,0,7000,False
urd,urd,Urdu,Urdu,Bible,True,© K,23145,7959,True
urd,urdgvh,Urdu,Urdu,किताब,True,© L,22715,7954,True
urd,urdgvr,Urdu,Urdu,Kitab,True,© M,22715,7954,True
urd,urdgvu,Urdu,Urdu,کتاب,True,© N,22715,7954,True
"""
FAULTS = ("truncated", "truncated, no length", "html", "unavailable")
BIBLE = "/ebible/swhfull_usfm.zip"
SWAHILI = "/kaikki/Swahili/kaikki.org-dictionary-Swahili.jsonl.gz"
DUMP = "/kaikki/raw-wiktextract-data.jsonl.gz"


def create_bible(text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("71-MRK.usfm", f"\\id MRK\n\\c 1\n\\v 1 {text}")
    return buffer.getvalue()


def create_extract(*codes, pos="noun"):
    records = ({"word": f"word-{code}", "pos": pos, "lang_code": code} for code in codes)
    return gzip.compress("".join(f"{json.dumps(record)}\n" for record in records).encode())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(self.path)
        self.server.requests.append(path)
        body, fault = self.server.files.get(path), self.server.faults.get(path)
        if fault == "timeout":
            self.server.finished.wait()
        elif fault == "forbidden":
            self.send_error(403)
        elif body is None or fault == "unavailable":
            self.send_error(503 if fault else 404)
        else:
            self.send_response(200)
            if fault != "truncated, no length":
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(b"<html>".ljust(len(body)) if fault == "html" else body[:-9])
            self.wfile.write(b"" if fault else body[-9:])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.faults, server.requests, server.finished = {}, [], threading.Event()
    server.files = {"/ebible/translations.csv": CATALOG.encode(), SWAHILI: create_extract("sw")}
    for name in ("engwebp", "swhfull", "swhshort", "swc", "nya", "nob", "hrv", "cmn", "urdgvr"):
        server.files[f"/ebible/{name}_usfm.zip"] = create_bible(f"Text of {name}.")
    for name, text in {"urd": "किताब", "urdgvh": "किताब", "urdgvu": "کتاب"}.items():
        server.files[f"/ebible/{name}_usfm.zip"] = create_bible(text)
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("TAGFERRY_EBIBLE_URL", f"{address}/ebible/")
    monkeypatch.setenv("TAGFERRY_KAIKKI_URL", f"{address}/kaikki")
    monkeypatch.setenv("TAGFERRY_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    stop_server(server)


def stop_server(server):
    server.finished.set()
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("code", ["swh", "SWH", "sw", "swa"])
def test_most_complete_free_translation_is_fetched(code, capfd):
    fetched = fetch(code)
    bitext = read_bitext(fetched.source.path, fetched.target.path)
    assert bitext.source.segments + bitext.target.segments == [
        "Text of engwebp.",
        "Text of swhfull.",
    ]
    assert fetched.copyrights == {
        "engwebp": "public domain",
        "swhfull": "© C, Inc.",
        "Wiktionary Swahili": "Wiktionary contributors, CC BY-SA 4.0, extracted by kaikki.org",
    }
    assert (fetched.code, len(fetched.notices)) == ("swh", code.lower() != "swh")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("code", "directory", "file", "wiktionary_code"),
    [
        ("ny", "Chichewa", "Chichewa", "ny"),
        ("nb", "Norwegian Bokmål", "NorwegianBokmål", "nb"),
        ("hrv", "Serbo-Croatian", "SerboCroatian", "sh"),
        ("zh", "Chinese", "Chinese", "zh"),
        ("swc", "Swahili", "Swahili", "sw"),
    ],
)
def test_dictionary_is_found_by_code(server, code, directory, file, wiktionary_code):
    content = create_extract(wiktionary_code)
    server.files[f"/kaikki/{directory}/kaikki.org-dictionary-{file}.jsonl.gz"] = content
    assert fetch(code).dictionary.path.read_bytes() == content


@pytest.mark.parametrize("path", [SWAHILI, DUMP])
@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (None, None),
        (b"", None),
        (gzip.compress(b"<html>"), None),
        (gzip.compress(b'["sw"]'), None),
        (create_extract("de"), None),
        (create_extract("sw", pos="suffix"), None),
        *((create_extract("sw"), fault) for fault in (*FAULTS, "forbidden")),
    ],
    ids=lambda value: len(value) if isinstance(value, bytes) else value,
)
def test_unusable_dictionary_is_a_notice(server, path, content, fault):
    server.files |= {SWAHILI: None, path: content}
    server.faults[path] = fault
    fetched = fetch("swh")
    assert fetched.dictionary is None
    assert "No Wiktionary dictionary" in fetched.notices[0]


@pytest.mark.parametrize("code", ["swh", "nya"])
def test_second_fetch_needs_no_network(server, code):
    server.files[DUMP] = create_extract("en", "ny")
    first = fetch(code)
    stop_server(server)
    assert fetch(code) == first


def test_progress_counts_bytes(server):
    calls = []
    fetch("swh", progress=lambda *call: calls.append(call))
    size = len(server.files[BIBLE])
    assert ("Downloading swhfull_usfm.zip", size, size) in calls


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("path", ["/ebible/translations.csv", BIBLE])
def test_failed_download_is_not_cached(server, tmp_path, path, fault):
    server.faults[path] = fault
    name = path.rpartition("/")[2]
    with pytest.raises(DownloadError, match=name):
        fetch("swh")
    assert not [*tmp_path.rglob(name), *tmp_path.rglob("tmp*")]
    server.faults.clear()
    assert fetch("swh").dictionary.path.read_bytes() == server.files[SWAHILI]


def test_no_network_is_a_clear_error(server):
    stop_server(server)
    with pytest.raises(DownloadError, match=r"connection failed.*TAGFERRY_EBIBLE_URL"):
        fetch("swh")


def test_unresponsive_server_times_out(server, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.1)
    server.faults["/ebible/translations.csv"] = "timeout"
    with pytest.raises(DownloadError, match="Timeout"):
        fetch("swh")


def test_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(DownloadError, match="TAGFERRY_CACHE_DIR"):
        fetch("swh")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("Swahili", "not a language code"),
        ("yor", "lists no translation"),
        ("wo", "may not be downloaded"),
        ("swhclosed", "may not be downloaded"),
        ("engwebp", "built in"),
        ("no", r"Choose one of them: nob \(Norwegian\)"),
        ("en", "built in"),
    ],
)
def test_language_that_cannot_be_fetched_is_explained(code, message):
    with pytest.raises(InputError, match=message):
        fetch(code)


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("SWAHILI", ["swc", "swhfull"]),
        ("swa", ["swc", "swhfull"]),
        ("swh", ["swhfull"]),
        ("bokmal", ["nob"]),
        ("zh", ["cmn"]),
        ("wolof", []),
        ("", ["cmn", "engwebp", "hrv", "nob", "nya", "swc", "swhfull", "urd"]),
    ],
)
def test_languages_are_searched_by_code_and_name(query, ids):
    assert [rows[0].id for rows in search_languages(query)] == ids


def test_published_catalog_is_read(server, shared):
    catalog = shared / "samples" / "ebible_catalogue.csv"
    server.files["/ebible/translations.csv"] = catalog.read_bytes()
    assert len(search_languages()) == 914
    assert search_languages("swh")[0][0].id == "swhonen"


@pytest.mark.parametrize(
    ("query", "sample", "expected"),
    [
        ("ur", "", "urdgvu"),
        ("urd", "", "urdgvu"),
        ("ur", "yeh kitab hai", "urdgvr"),
        ("ur", "यह किताब है, OK", "urd"),
        ("URDGVH", "yeh kitab hai", "urdgvh"),
        ("id:urd", "", "urd"),
        ("swhshort", "", "swhshort"),
    ],
)
def test_translation_is_selected_by_id_or_script(query, sample, expected):
    assert fetch(query, sample=sample).target.id == expected


def test_unavailable_script_is_a_notice():
    fetched = fetch("ur", sample="книга")
    assert fetched.target.id == "urd"
    assert "script Cyrl" in fetched.notices[0]


@pytest.mark.parametrize(
    ("text", "script"),
    [("这是我们的书", "Hans"), ("這是我們的書", "Hant"), ("መጽሐፍ", "Ethi"), ("1.", None)],
)
def test_script_detection(text, script):
    assert detect_script(text) == script


@pytest.mark.parametrize(("code", "words"), [("swh", ["word-sw"]), ("nya", None)])
def test_dump_is_filtered_once(server, code, words):
    server.files |= {SWAHILI: None, DUMP: create_extract("en", "sw", "de")}
    for dictionary in (fetch(code).dictionary, fetch(code).dictionary):
        assert (dictionary and list(read_dictionary(dictionary.path).entries)) == words
    assert server.requests.count(DUMP) == 1


@pytest.mark.parametrize("fault", FAULTS)
def test_failed_dictionary_download_is_retried(server, fault):
    server.files[DUMP] = create_extract("sw")
    server.faults |= {SWAHILI: fault, DUMP: fault}
    assert fetch("swh").dictionary is None
    del server.faults[DUMP]
    assert fetch("swh").dictionary.id == "Wiktionary Swahili"


def test_build_passes_the_script_of_its_other_inputs():
    config = BuildConfig(fetch="ur", text=[["yeh kitab hai"]])
    (bitext,) = add_downloads(config, read_files(config)).bitexts
    assert bitext.target.segments == ["Text of urdgvr."]
