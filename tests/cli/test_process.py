import logging
import os
import signal
import subprocess
import sys
import time

import pytest

import tagferry
from tagferry.cli import create_app
from tagferry.cli.progress import show_progress

COMMAND = [sys.executable, "-m", "tagferry"]


def test_version(run):
    assert run("--version").out == f"{tagferry.__version__}\n"


@pytest.mark.parametrize("command", [[], ["build"]])
def test_help_imports_no_numba_and_has_no_color_in_a_pipe(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "tagferry", *command, "--help"]
    result = subprocess.run(arguments, capture_output=True, check=True)
    assert b"Build a tagger" in result.stdout
    assert b"\x1b" not in result.stdout
    assert b"numba" not in result.stderr


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion_knows_commands_and_options(shell):
    script = create_app().generate_completion(shell=shell)
    assert "build-all" in script
    assert "type-dictionary" in script


def test_output_is_utf8_whatever_the_locale():
    result = subprocess.run(
        [*COMMAND, "evaluate", "en", "-"],
        input="ɗaya\tAUX\n".encode(),
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        check=True,
    )
    assert "ɗaya".encode() in result.stdout


def test_an_error_has_a_status_and_no_traceback(tmp_path):
    result = subprocess.run([*COMMAND, "info", tmp_path / "a"], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe differently")
def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*COMMAND, "info", "en"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


def test_ctrl_c_ends_quietly(run, monkeypatch):
    def raise_interrupt(path):
        raise KeyboardInterrupt

    monkeypatch.setattr(tagferry, "load", raise_interrupt)
    assert run("info", "en") == (130, "", "")


@pytest.mark.parametrize(("quiet", "steps"), [(False, "Downloading a\nTraining\n"), (True, "")])
def test_progress_is_a_line_a_step_and_quiet_keeps_warnings(capsys, quiet, steps):
    log = logging.getLogger("tagferry.test")
    with show_progress(quiet=quiet):
        for done in range(3):
            log.info("Downloading a", extra={"done": done, "total": 2})
        log.info("Training")
        log.warning("[red] is no tag")
    assert capsys.readouterr().err == f"{steps}warning: [red] is no tag\n"


def test_a_terminal_gets_a_bar_for_a_download(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with show_progress(quiet=False):
        logging.getLogger("tagferry").info("Downloading [/a]", extra={"done": 5, "total": 5})
    err = capsys.readouterr().err
    assert "Downloading [/a]" in err
    assert "100%" in err


def test_the_library_prints_nothing():
    code = "import logging, tagferry; logging.getLogger('tagferry.a').warning('notice')"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert result.stdout + result.stderr == b""


def test_running_out_of_memory_ends_in_one_line_with_a_remedy(run, monkeypatch):
    def raise_memory_error(path):
        raise MemoryError

    monkeypatch.setattr(tagferry, "load", raise_memory_error)
    status, _, err = run("info", "en")
    assert "not enough memory" in status and "--jobs" in status and "\n" not in status + err


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
def test_sigterm_leaves_no_temporary_file(tmp_path):
    command = [*COMMAND, "tag", "en", "-o", tmp_path / "out.conllu"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        process.stdin.write(b"A sentence.\n\n")
        process.stdin.flush()
        deadline = time.monotonic() + 120
        while not any(tmp_path.iterdir()) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert any(tmp_path.iterdir())
        process.send_signal(signal.SIGTERM)
        assert process.wait(timeout=60) == 143
    assert not any(tmp_path.iterdir())
