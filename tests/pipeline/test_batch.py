import errno
import logging
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import tagferry
from tagferry.pipeline import batch
from tagferry.pipeline import manifest as manifest_module

SPANISH = 'bitext = [["en.txt", "es.txt"]]\ndictionary = "es.tsv"\n'


@pytest.fixture
def directory(tmp_path, examples):
    shutil.copytree(examples, tmp_path, dirs_exist_ok=True)
    (tmp_path / "dev.tsv").write_text("el\tDET\ngato\tNOUN\nzorblat\tSYM\n.\tPUNCT\n")
    return tmp_path


def build_all(directory, manifest, **options):
    (directory / "all.toml").write_text(manifest, encoding="utf-8")
    return tagferry.build_all(directory / "all.toml", directory / "out", **{"jobs": 1} | options)


def get_statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def list_models(directory):
    return sorted(path.name for path in (directory / "out").iterdir())


def test_builds_and_scores_without_training_on_dev_or_pool(directory):
    [outcome] = build_all(
        directory, f'[es]\n{SPANISH}group = "a"\ndev = "dev.tsv"\npool = "dev.tsv"'
    )
    assert (outcome.status, outcome.group, outcome.accuracy) == ("built", "a", 0.75)
    tagger = tagferry.load(directory / "out" / "es.model")
    assert tagger.knows(["gato", "zorblat"]).tolist() == [True, False]


def test_a_copy_of_dev_is_refused_as_an_input(directory):
    shutil.copy(directory / "dev.tsv", directory / "copy.tsv")
    [outcome] = build_all(directory, f'[es]\n{SPANISH}gold = "copy.tsv"\ndev = "dev.tsv"')
    assert "copy.tsv: this is the language's dev or pool" in outcome.error
    assert list_models(directory) == []


def test_only_content_settings_and_version_cause_a_rebuild(directory, monkeypatch):
    def get_status(**options):
        return build_all(directory, manifest, **options)[0].status

    manifest = f"[es]\n{SPANISH}"
    assert [get_status(), get_status(jobs=2)] == ["built", "up to date"]
    dictionary = (directory / "es.tsv").rename(directory / "moved.tsv")
    manifest = manifest.replace("es.tsv", "moved.tsv")
    assert get_status() == "up to date"
    dictionary.write_bytes(dictionary.read_bytes() + b"zorblat\tNOUN\n")
    assert get_status() == "built"
    monkeypatch.setattr(manifest_module, "__version__", "99")
    assert get_status() == "built"
    (directory / "out" / "es.model").write_bytes(b"damaged")
    assert [get_status(), get_status(seed=1), get_status(seed=1)] == [
        "built",
        "built",
        "up to date",
    ]


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        ('[xx]\ngold = "gone.tsv"', "gone.tsv: cannot be read"),
        ('[xx]\nbitext = [["en.txt", "new.txt"]]', "has 393 lines but"),
        ('[xx]\nbitext = ["en.txt", "es.txt"]', "got 'str'"),
        (f'[xx]\n{SPANISH}output = "../xx"', "unknown field 'output'"),
        (f'["../xx"]\n{SPANISH}', "cannot name a model's file"),
        (f"['a\\b']\n{SPANISH}", "cannot name a model's file"),
        ('[xx]\ngold = ""', "length >= 1"),
        ('title = "All"', "Expected 'object', got 'str'"),
    ],
)
def test_one_failure_does_not_stop_the_others(directory, table, problem):
    failed, built = build_all(directory, f"{table}\n[es]\n{SPANISH}")
    assert (failed.status, built.status, list_models(directory)) == (
        "failed",
        "built",
        ["es.model"],
    )
    assert problem in failed.error
    assert not (directory / "xx.model").exists()


@pytest.mark.parametrize(
    ("manifest", "problem"),
    [("", "no language"), ("[es]\ngold = a", "line 2"), ("[es]\n[ES]", "differ only in case")],
)
def test_an_invalid_manifest_is_refused(directory, manifest, problem):
    with pytest.raises(tagferry.InputError, match=problem):
        build_all(directory, manifest)


def test_an_input_is_not_a_shared_setting(directory):
    with pytest.raises(tagferry.InputError, match="`gold` is not a setting for all languages"):
        build_all(directory, f"[es]\n{SPANISH}", gold=["dev.tsv"])


def test_warnings_name_their_language(directory, monkeypatch, caplog):
    def run_build(config):
        logging.getLogger("tagferry.inputs").warning("a label is unknown")
        raise MemoryError

    monkeypatch.setattr(batch, "run_build", run_build)
    assert build_all(directory, f"[es]\n{SPANISH}")[0].error == "MemoryError()"
    assert "es: a label is unknown" in caplog.messages


def test_a_full_disk_leaves_no_file(directory, monkeypatch):
    def fsync(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    assert "No space left" in build_all(directory, f"[es]\n{SPANISH}")[0].error
    assert list_models(directory) == []


def test_a_language_that_kills_its_process_fails_alone(directory):
    (directory / "all.toml").write_text("".join(f"[{name}]\n{SPANISH}" for name in "abc"))
    (directory / "script.py").write_text(
        "import os\n"
        "from tagferry.pipeline import batch, build\n"
        "batch.run_build = lambda c: os._exit(1) if c.language == 'b' else build.run_build(c)\n"
        "if __name__ == '__main__':\n"
        "    print(*(outcome.status for outcome in batch.build_all('all.toml', 'out', jobs=2)))\n"
    )
    result = subprocess.run([sys.executable, "script.py"], cwd=directory, capture_output=True)
    assert result.stdout.split() == [b"built", b"failed", b"built"]
    assert list_models(directory) == ["a.model", "c.model"]


def test_on_dask_a_killed_worker_loses_nothing(directory):
    distributed = pytest.importorskip("distributed")
    manifest = "".join(f"[{name}]\n{SPANISH}" for name in "abcd")
    build_all(directory, manifest)
    local = (directory / "out").rename(directory / "local")
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        distributed.Client(cluster) as client,
        ThreadPoolExecutor() as thread,
    ):
        run = thread.submit(build_all, directory, manifest, scheduler=cluster.scheduler_address)
        while not (busy := get_busy_workers(client)):
            assert not run.done()
            time.sleep(0.01)
        [nanny] = (each for each in cluster.workers.values() if each.worker_address == busy[0])
        os.kill(nanny.pid, 9)
        assert get_statuses(run.result()) == ["built"] * 4
    assert list_models(directory) == ["a.model", "b.model", "c.model", "d.model"]
    words = [line.split() for line in (directory / "new.txt").read_text("utf-8").splitlines()]
    for name in list_models(directory):
        expected, actual = tagferry.load(local / name), tagferry.load(directory / "out" / name)
        assert (expected.info, expected.predict(words)) == (actual.info, actual.predict(words))


def get_busy_workers(client):
    return [
        worker for worker, keys in client.processing().items() if any("apply" in k for k in keys)
    ]
