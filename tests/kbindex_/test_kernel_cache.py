"""A file stands in the way of each folder that is to be unwritable, since no permission stops root."""

import importlib.util
import os
import sys
import tempfile

import pytest

from kbindex.util import kernel_cache

SOURCE = """
from kbindex.util.jit import kernel, leaf

@leaf
def add(a, b):
    return a + b

@kernel
def total(a):
    return add(add(a, 1), 2)
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Use the kernels as a new process would, and say whether they had to be compiled."""
    monkeypatch.setattr(kernel_cache.config, "CACHE_DIR", "")
    monkeypatch.setattr(kernel_cache, "_PACKAGE", tmp_path / "site/kbindex")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "site"))
    monkeypatch.setattr(kernel_cache, "user_cache_path", lambda *_, **__: tmp_path / "home/cache")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    (tmp_path / "sums.py").write_text(SOURCE)

    def forget():
        kernel_cache._folder_name.cache_clear()
        kernel_cache._explain_the_wait.cache_clear()

    def run():
        forget()
        spec = importlib.util.spec_from_file_location("sums", tmp_path / "sums.py")
        sums = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "sums", sums)
        spec.loader.exec_module(sums)
        assert sums.total(4) == 7
        return "compiled" if sums.total.stats.cache_misses else "loaded"

    yield run
    forget()


@pytest.mark.parametrize(("blocked", "used"), [((), "site"), (("site",), "home"), (("site", "home"), "tmp")])
def test_kernels_are_kept_in_the_first_writable_folder(run, tmp_path, blocked, used):
    (tmp_path / "tmp").mkdir()
    for name in blocked:
        (tmp_path / name).touch()
    assert [run(), run()] == ["compiled", "loaded"]
    assert {file.relative_to(tmp_path).parts[0] for file in tmp_path.rglob("*.nbc")} == {used}
    assert any((tmp_path / "tmp").iterdir()) == (used == "tmp")


def test_with_nowhere_to_write_each_run_works_and_warns(run, tmp_path, caplog):
    for name in ("site", "home", "tmp"):
        (tmp_path / name).touch()
    assert [run(), run()] == ["compiled", "compiled"]
    assert caplog.text.count("NUMBA_CACHE_DIR") == 2


@pytest.mark.skipif(sys.platform == "win32", reason="each user has their own temporary folder")
def test_a_temporary_folder_that_others_can_write_is_not_read(run, tmp_path):
    (tmp_path / "tmp").mkdir()
    for name in ("site", "home"):
        (tmp_path / name).touch()
    run()
    (tmp_path / f"tmp/kbindex-{os.getuid()}").chmod(0o777)
    assert run() == "compiled"


def test_the_wait_is_explained_once(run, tmp_path, caplog):
    run()
    (tmp_path / "sums.py").write_text(SOURCE + "# changed\n")
    assert run() == "compiled"
    assert caplog.text.count("kbindex compile") == 1


def test_an_upgrade_of_any_file_compiles_afresh(run, tmp_path):
    record = tmp_path / "site/kbindex-1.dist-info/RECORD"
    record.parent.mkdir(parents=True)
    record.write_text("kbindex/names/flags.py,sha256=old,1")
    run()
    record.write_text("kbindex/names/flags.py,sha256=new,1")
    assert [run(), run()] == ["compiled", "loaded"]


def test_nothing_is_left_in_the_package_to_outlive_it(run, tmp_path):
    run()
    assert not (tmp_path / "site/kbindex").exists()
