import errno
import gzip
import json
import os
import random
import signal
import subprocess
import sys

import pytest

import tagferry
from tagferry import InputError, OutputError
from tagferry.streaming import blocks, plan
from tagferry.streaming.writer import ResultWriter

COMMAND = [sys.executable, "-m", "tagferry", "tag", "en"]
TREEBANK = (
    "# sent_id = é1\n"
    "1-2\tIt's\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tIt\tit\t{}\tPRP\tCase=Nom\t0\troot\t_\t{}\n"
    "2\t's\tbe\t{}\t_\t_\t1\tcop\t_\t{}\n"
    "2.1\tis\tbe\tX\t_\t_\t_\t_\t_\t_\n"
    "\n"
    "# a\tcomment\twith\tas\tmany\ttabs\tas\ta\tword\tline\n"
    "1\tSão Paulo\t_\t{}\t_\t_\t_\t_\t_\t{}\n"
    "\n"
)
UNTAGGED = TREEBANK.format("_", "_", "X", "Confidence=0.1|Gloss=我", "_", "SpaceAfter=No")
TAGGED = TREEBANK.format("PRON", "_", "AUX", "Confidence=0.1|Gloss=我", "PROPN", "SpaceAfter=No")


def generate_text(seed, size=1500):
    words = "the dog Dr. J. bzw. runs. Go! \"Why?\" » 'tis so' e\u0301 我。好 # a\\b 😀 =\u0338 _"
    parts = [*words.split(), *[" "] * 12, "\t", "\xa0", "\x85", "\u2028", "\n", "\n", "\r\n"]
    return "".join(random.Random(seed).choices(parts, k=size))


def parse_words(jsonl):
    return [
        [tuple(w.values()) for w in json.loads(line)["words"]] for line in jsonl.split("\n")[:-1]
    ]


def test_text_becomes_conllu(tag_contents):
    assert tag_contents("She\r\n  sleeps. Yes", offsets=True) == (
        "# sent_id = 1\n# text = She sleeps.\n"
        "1\tShe\t_\tPRON\t_\t_\t_\t_\t_\tTokenRange=0:3\n"
        "2\tsleeps\t_\tVERB\t_\t_\t_\t_\t_\tSpaceAfter=No|TokenRange=7:13\n"
        "3\t.\t_\tPUNCT\t_\t_\t_\t_\t_\tTokenRange=13:14\n\n"
        "# sent_id = 2\n# text = Yes\n"
        "1\tYes\t_\tINTJ\t_\t_\t_\t_\t_\tTokenRange=15:18\n\n"
    )


def test_misc_has_only_the_requested_items(tag_contents):
    def read_misc(**options):
        return [line.split("\t")[9] for line in tag_contents("Yes.", **options).splitlines()[2:4]]

    assert read_misc() == ["SpaceAfter=No", "_"]
    assert [item[:-5] for item in read_misc(confidence=True)] == [
        "SpaceAfter=No|Confidence=",
        "Confidence=",
    ]
    assert read_misc(confidence=True, offsets=True)[1][:-5] == "TokenRange=3:4|Confidence="


@pytest.mark.parametrize("input_format", plan.INPUT_FORMATS)
@pytest.mark.parametrize("output_format", ["conllu", "jsonl"])
def test_no_words_give_no_sentences(tag_contents, input_format, output_format):
    options = {"input_format": input_format, "output_format": output_format, "confidence": True}
    assert tag_contents("", **options) == ""
    assert tag_contents(" \n\n", **options).strip() == ""


def test_slash_output_keeps_line_numbers(tag_contents):
    text = "I ran. I won.\n\nIt works\n"
    assert tag_contents(text, input_format="lines", output_format="slash") == (
        "I/PRON ran/VERB ./PUNCT I/PRON won/VERB ./PUNCT\n\nIt/PRON works/VERB\n"
    )


def test_split_words_are_not_split_again(tag_contents):
    [words] = parse_words(tag_contents("don't  go.", input_format="words", output_format="jsonl"))
    assert [word[:3] for word in words] == [("don't", 0, 5), ("go.", 7, 10)]


@pytest.mark.parametrize("seed", range(5))
def test_block_size_does_not_change_the_result(tag_contents, english, tiny_blocks, seed):
    text = generate_text(seed)
    assert parse_words(tag_contents(text, output_format="jsonl")) == english.tag(text)


def test_conllu_from_text_is_valid(tag_contents, tmp_path):
    validator = pytest.importorskip("udtools.validator")
    tag_contents(generate_text(0), generate_text(1), confidence=True)
    state = validator.Validator(lang="ud", level=1).validate_files([str(tmp_path / "out")])
    assert state.passed()


def test_confidence_is_the_probability_of_the_tag(tag_contents, english):
    [words] = parse_words(
        tag_contents("Time flies like that", output_format="jsonl", confidence=True)
    )
    [marginals] = english.predict_marginals([[word[0] for word in words]])
    expected = [row[english.tags.index(w[3])] for row, w in zip(marginals, words, strict=True)]
    assert [word[4] for word in words] == pytest.approx(expected, abs=6e-4)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_conllu_changes_only_in_its_tags(tag_contents, tiny_blocks, ending):
    assert tag_contents(UNTAGGED.replace("\n", ending) * 9) == TAGGED.replace("\n", ending) * 9


def test_confidence_joins_other_items_and_replaces_an_old_one(tag_contents):
    once = tag_contents(UNTAGGED.replace("\n", "\r\n"), confidence=True)
    misc = [line.split("\t")[9][:-5] for line in once.split("\r\n") if line[:2] in ("1\t", "2\t")]
    assert misc == ["Confidence=", "Gloss=我|Confidence=", "SpaceAfter=No|Confidence="]
    assert tag_contents(once, confidence=True) == once


def test_conllu_becomes_other_formats(tag_contents):
    assert tag_contents(UNTAGGED, output_format="slash") == "It/PRON 's/AUX\nSão_Paulo/PROPN\n"
    [_, [(word, start, end, _)]] = parse_words(tag_contents(UNTAGGED, output_format="jsonl"))
    assert word == UNTAGGED[start:end] == "São Paulo"


def test_inputs_are_separated_and_named(tag_contents, tmp_path):
    assert tag_contents(UNTAGGED.rstrip(), UNTAGGED[:-1], UNTAGGED) == TAGGED * 3
    comments = [
        line for line in tag_contents("\nYes", "No").split("\n") if line.startswith(("# n", "# s"))
    ]
    assert comments == [
        *(f"# newdoc id = {tmp_path / '0.txt'}", "# sent_id = 1"),
        *(f"# newdoc id = {tmp_path / '1.txt'}", "# sent_id = 2"),
    ]
    second = json.loads(tag_contents("Yes", "No", output_format="jsonl").splitlines()[1])
    assert (second["file"], second["words"][0]["start"]) == (str(tmp_path / "1.txt"), 0)


def test_encodings_and_compression_change_nothing(tag_contents):
    text = "The café closed."
    assert (
        tag_contents(text)
        == tag_contents(text.encode("utf-8-sig"))
        == tag_contents(text.encode("utf-16"))
    )
    assert tag_contents(text) == tag_contents(gzip.compress(text.encode()))
    assert tag_contents(text) == tag_contents(text.encode("cp1252"), encoding="cp1252")


def test_text_without_punctuation_is_tagged_whole(tag_contents):
    [words] = parse_words(tag_contents("the dog saw a cat\n" * 20_000, output_format="jsonl"))
    assert (len(words), words[-1]) == (100_000, ("cat", 359_996, 359_999, "NOUN"))


def test_overlong_sentence_is_split_at_a_line_end(tag_contents, tiny_blocks, monkeypatch):
    monkeypatch.setattr(blocks, "MAX_SENTENCE_LENGTH", 100)
    sentences = parse_words(tag_contents("the dog saw a cat\n" * 60, output_format="jsonl"))
    assert list(map(len, sentences)) == [30] * 10


@pytest.mark.parametrize("jobs", [1, 2])
def test_bad_line_is_named_and_nothing_is_written(tag_contents, tiny_blocks, tmp_path, jobs):
    with pytest.raises(InputError, match=r"0\.txt:46: .* 10 columns, but this one has 2"):
        tag_contents(UNTAGGED * 5 + "1\tcut\n", jobs=jobs)
    assert list(tmp_path.iterdir()) == [tmp_path / "0.txt"]


def test_full_disk_leaves_the_old_output(tag_contents, tiny_blocks, tmp_path, monkeypatch):
    old, write = tag_contents("Yes"), ResultWriter.write

    def write_and_fail(writer, block):
        write(writer, block)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(ResultWriter, "write", write_and_fail)
    with pytest.raises(OutputError, match="No space left"):
        tag_contents(generate_text(0))
    assert (tmp_path / "out").read_text("utf-8") == old
    assert len(list(tmp_path.iterdir())) == 2


def test_invalid_arguments_are_refused_before_any_work(example_tagger, tmp_path, capsys):
    model, text = tmp_path / "model", tmp_path / "text"
    example_tagger.save(model)
    text.write_text("Hola.", "utf-8")
    for output in model, text:
        with pytest.raises(OutputError, match="overwrite the input"):
            tagferry.tag_files(model, text, output)
    with pytest.raises(InputError, match="no such file"):
        tagferry.tag_files(model, [text, tmp_path / "missing"], "-")
    with pytest.raises(InputError, match="`jobs` is 0"):
        tagferry.tag_files(model, text, "-", jobs=0)
    assert capsys.readouterr().out == ""


def test_workers_give_the_same_bytes(tag_contents, tiny_blocks):
    texts = generate_text(0), UNTAGGED * 5, generate_text(1)
    assert tag_contents(*texts, jobs=2, confidence=True) == tag_contents(*texts, confidence=True)


def test_small_input_starts_no_process(tag_contents, monkeypatch):
    monkeypatch.setattr("multiprocessing.process.BaseProcess.start", None)
    assert tag_contents("Yes", jobs=None, output_format="slash") == "Yes/INTJ\n"


def test_pipe_gets_each_sentence_at_once():
    command = [*COMMAND, "--output-format", "slash"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        process.stdin.write(b"She sleeps.\nHe\n")
        assert process.stdout.readline() == b"She/PRON sleeps/VERB ./PUNCT\n"
        process.stdin.write(b"ran\n\n")
        assert process.stdout.readline() == b"He/PRON ran/VERB\n"
    assert process.returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_interrupt_leaves_no_file(tmp_path):
    with subprocess.Popen(
        [*COMMAND, "-q", "--jobs", "2", "-o", tmp_path / "out"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        process.stdin.write(b"She sleeps.\n" * 200_000)  # Returns when nearly all has been read.
        process.stdin.flush()
        os.killpg(process.pid, signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")
    assert not list(tmp_path.iterdir())


def test_dask_gives_the_same_bytes_though_a_worker_is_killed(
    tag_contents, tiny_blocks, monkeypatch
):
    distributed = pytest.importorskip("distributed")
    texts = generate_text(0), UNTAGGED * 5
    expected, write, written = tag_contents(*texts), ResultWriter.write, []
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
    ) as cluster:
        worker_pid = cluster.workers[0].pid

        def write_and_kill(writer, block):
            write(writer, block)
            written.append(block)
            if len(written) == 5:
                os.kill(worker_pid, getattr(signal, "SIGKILL", signal.SIGTERM))

        monkeypatch.setattr(ResultWriter, "write", write_and_kill)
        assert tag_contents(*texts, scheduler=cluster.scheduler_address) == expected
    assert len(written) > 20
