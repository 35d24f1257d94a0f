import tomllib
from dataclasses import fields

from tagferry.pipeline.config import LIBRARY_ONLY_OPTIONS, BuildConfig
from tagferry.pipeline.manifest import MANIFEST_KEYS, compute_checksum, parse_language

TABLE = """
dictionary = "a.csv"
tagset = "auto"
source_model = "en"
teacher = "org/encoder"
seed = 2
encoding = { "a.csv" = "cp1252", "*" = "utf-8" }
columns = { "a.csv:word" = 2, gloss = "English" }
"""


def parse_table(directory, table=TABLE):
    settings = BuildConfig(seed=1)
    return parse_language("wo", tomllib.loads(table), directory / "all.toml", settings)


def test_every_option_but_outputs_and_jobs_is_a_key():
    missing = {field.name for field in fields(BuildConfig)} - {
        *MANIFEST_KEYS,
        *LIBRARY_ONLY_OPTIONS,
    }
    assert missing == {"jobs", "output", "review", "review_size", "report"}


def test_paths_are_relative_to_the_manifest_and_names_are_kept(tmp_path):
    config = parse_table(tmp_path).config
    [path] = config.dictionary
    assert (path, config.get_encoding(path)) == (tmp_path / "a.csv", "cp1252")
    assert config.get_columns(path) == {"word": "2", "gloss": "English"}
    assert (config.tagset, config.source_model, config.teacher) == ("auto", ["en"], "org/encoder")
    assert (config.seed, config.language) == (2, "wo")


def test_fingerprint_depends_on_options_but_not_on_the_directory(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.csv").write_text("water,ndox,n\n")
    fingerprint = parse_table(tmp_path / "a").compute_fingerprint()
    assert parse_table(tmp_path / "b").compute_fingerprint() == fingerprint
    changed = parse_table(tmp_path / "a", TABLE.replace("cp1252", "cp1251"))
    assert changed.compute_fingerprint() != fingerprint


def test_checksum_covers_subdirectories_but_not_hidden_files(tmp_path):
    (tmp_path / "nt").mkdir()
    (tmp_path / "nt/MRK.usfm").write_text("one")
    checksum = compute_checksum(tmp_path)
    (tmp_path / ".DS_Store").touch()
    assert compute_checksum(tmp_path) == checksum
    (tmp_path / "nt/MRK.usfm").write_text("two")
    assert compute_checksum(tmp_path) != checksum
