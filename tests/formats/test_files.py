import bz2
import gzip
import io
import lzma
import os
import random
import subprocess
import sys

import pytest

from tagferry.errors import InputError, OutputError
from tagferry.formats import files
from tagferry.formats.files import atomic_write, read_blocks, read_lines, validate_outputs

LINES = ["Ẹ káàárọ̀", "", "a\u2028b\x85c\x0cd", "世界 🙂"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_line_ending_encoding_and_compression_are_transparent(tmp_path, ending, encoding, compress):
    path = tmp_path / "text.gz"
    path.write_bytes(compress(ending.join(LINES).encode(encoding)))
    assert read_lines(path) == LINES


def test_a_stray_carriage_return_shifts_no_line(tmp_path):
    (tmp_path / "a").write_bytes(b"one\rtwo\nthree\n")
    assert read_lines(tmp_path / "a") == ["one two", "three"]


@pytest.mark.parametrize("seed", range(10))
def test_blocks_concatenate_to_the_text_for_any_block_size(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(files, "_BLOCK_SIZE", rng.randint(1, 40))
    lines = ["".join(rng.choices("aé世🙂 \u2028", k=rng.randint(0, 30))) for _ in range(40)]
    ending = rng.choice(["\n", "\r\n", "\r"])
    text = "".join(line + ending for line in lines)
    (tmp_path / "a").write_bytes(text.encode(rng.choice(["utf-8", "utf-16"])))
    assert "".join(read_blocks(tmp_path / "a")) == text
    assert read_lines(tmp_path / "a") == lines


def test_decoding_error_names_the_line_and_the_option(tmp_path):
    path = tmp_path / "a"
    path.write_bytes("one\ntwo\nniño\n".encode("cp1252"))
    with pytest.raises(InputError, match=r"a:3: byte 0xF1 .*encoding"):
        read_lines(path)
    assert read_lines(path, encoding="latin-1")[2] == "niño"
    with pytest.raises(InputError, match="'hex', which is not an encoding"):
        read_lines(path, encoding="hex")


def test_utf16_without_byte_order_mark_is_not_misread(tmp_path):
    (tmp_path / "a").write_bytes("one\n".encode("utf-16-le"))
    with pytest.raises(InputError, match="encoding"):
        read_lines(tmp_path / "a")


def test_line_length_limit(tmp_path):
    path = tmp_path / "a"
    path.write_text("word " * 100_000)
    assert len(read_lines(path)[0].split()) == 100_000
    path.write_text("short\n" + "x" * (files.MAX_LINE_LENGTH + 1))
    with pytest.raises(InputError, match=r"a:2: .* limit"):
        read_lines(path)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("damage", [lambda data: data[:-20], lambda data: data[:12] + data[40:]])
def test_a_damaged_archive_is_refused(tmp_path, compress, damage):
    (tmp_path / "a").write_bytes(damage(compress(str(list(range(2000))).encode())))
    with pytest.raises(InputError, match="damaged or truncated"):
        read_lines(tmp_path / "a")


def test_a_missing_file_and_a_directory_are_named(tmp_path):
    with pytest.raises(InputError, match="absent: there is no such file"):
        read_lines(tmp_path / "absent")
    with pytest.raises(InputError, match="is a directory"):
        read_lines(tmp_path)


def test_a_dash_is_standard_input(monkeypatch):
    pipe = io.BufferedReader(io.BytesIO(gzip.compress(b"a\nb\n")))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(pipe))
    assert read_lines("-") == ["a", "b"]


@pytest.mark.parametrize("name", ["a", "a.gz", "a.xz", "a.bz2", "a.zst"])
def test_write_round_trip(tmp_path, name):
    with atomic_write(tmp_path / name) as file:
        file.write(b"one\n")
    assert read_lines(tmp_path / name) == ["one"]
    assert ((tmp_path / name).read_bytes() == b"one\n") == (name == "a")


@pytest.mark.parametrize("interruption", [KeyboardInterrupt, SystemExit])
def test_an_interrupted_write_leaves_only_the_old_file(tmp_path, interruption):
    path = tmp_path / "a"
    path.write_bytes(b"old")
    with pytest.raises(interruption), atomic_write(path) as file:
        file.write(b"new")
        raise interruption
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt", reason="needs links and permissions")
def test_writing_follows_a_link_and_keeps_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    with atomic_write(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.mark.skipif(os.name == "nt", reason="needs named pipes")
def test_a_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with atomic_write(tmp_path / "pipe") as file:
            file.write(b"new")
        assert reader.read() == b"new"


def test_a_failed_write_is_an_output_error(tmp_path):
    with pytest.raises(OutputError, match="cannot be written"), atomic_write(tmp_path / "no/a"):
        pass


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        (["books/../text"], "overwrite the input"),
        (["hard-link"], "overwrite the input"),
        (["books/MRK.usfm"], "in the input directory"),
        (["out", "./out"], "two outputs"),
        (["absent/out"], "does not exist"),
        (["books"], "is a directory"),
    ],
)
def test_outputs_that_would_lose_data_or_fail(tmp_path, monkeypatch, outputs, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "books").mkdir()
    (tmp_path / "books/MRK.usfm").touch()
    (tmp_path / "text").touch()
    (tmp_path / "hard-link").hardlink_to("text")
    validate_outputs(["out", "books/new.model", None], ["text", "books", "-"])
    with pytest.raises(OutputError, match=message):
        validate_outputs(outputs, ["text", "books"])


def test_output_that_is_standard_input_is_refused(tmp_path):
    path = tmp_path / "a"
    path.touch()
    code = f"import tagferry.formats.files as f; f.validate_outputs([{str(path)!r}], ['-'])"
    with path.open() as file:
        result = subprocess.run([sys.executable, "-c", code], stdin=file, capture_output=True)
    assert b"would overwrite the input" in result.stderr
