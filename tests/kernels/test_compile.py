import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numba
import platformdirs
import pytest

from tagferry.kernels import compile

pytestmark = pytest.mark.skipif(not hasattr(os, "getuid"), reason="needs POSIX permissions")
find_directory = compile.find_cache_directory.__wrapped__


@pytest.fixture
def locations(tmp_path, monkeypatch):
    """Where the cache goes in the home directory, and where among temporary files."""
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / "home" / name)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / "home/tagferry/kernels", tmp_path / f"tagferry-kernels-{os.getuid()}"


@pytest.fixture
def fallback(locations, tmp_path):
    """The second location, with no usable home. A file in its way stops even the superuser."""
    (tmp_path / "home").touch()
    return locations[1]


def test_the_cache_is_private_in_the_home_directory(locations):
    assert find_directory().parent == locations[0]
    assert locations[0].stat().st_mode & 0o777 == 0o700


def test_without_a_home_it_is_private_among_temporary_files(fallback):
    assert find_directory().parent == fallback
    assert fallback.stat().st_mode & 0o777 == 0o700


def test_a_read_only_home_is_skipped(locations, tmp_path):
    (tmp_path / "home").mkdir(mode=0o500)
    if os.access(tmp_path / "home", os.W_OK):
        pytest.skip("the superuser writes anywhere")
    assert find_directory().parent == locations[1]


@pytest.mark.parametrize("mode", [0o777, 0o770, 0o1777])
def test_a_directory_that_others_can_write_is_never_used(fallback, mode):
    fallback.mkdir()
    fallback.chmod(mode)
    assert find_directory() is None
    assert not list(fallback.iterdir())


def test_a_directory_of_another_user_is_never_used(locations, monkeypatch):
    someone_else = os.getuid() + 1
    monkeypatch.setattr(os, "getuid", lambda: someone_else)
    assert find_directory() is None


@pytest.mark.parametrize("has_directory", [True, False])
def test_a_kernel_is_cached_there_or_nowhere(tmp_path, monkeypatch, has_directory):
    monkeypatch.setattr(
        compile, "find_cache_directory", lambda: tmp_path if has_directory else None
    )
    setting = numba.config.CACHE_DIR

    def double_number(number):
        return 2 * number

    assert compile.kernel(double_number)(21) == 42
    assert bool(list(tmp_path.rglob("*.nbi"))) == has_directory
    assert not list(Path(__file__).parent.rglob("*.nbi"))
    assert setting == numba.config.CACHE_DIR


def test_checksum_changes_with_any_source_file(tmp_path):
    (tmp_path / "core").mkdir()
    (tmp_path / "kernel.py").write_text("pass")
    checksums = set()
    for constant in 17, 18, 17:
        (tmp_path / "core" / "constants.py").write_text(f"SIZE = {constant}")
        checksums.add(compile.compute_package_checksum(tmp_path))
    assert len(checksums) == 2


def test_cached_kernel_runs_without_importing_the_compiler():
    code = (
        "import sys; from tagferry.kernels.interner import measure_lists;"
        "print(measure_lists([['a']])[1], 'numba.np.linalg' in sys.modules)"
    )
    outputs = [subprocess.check_output([sys.executable, "-c", code], text=True) for _ in range(2)]
    assert outputs[1].split() == ["1", "False"]
