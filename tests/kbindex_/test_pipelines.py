import pytest

from kbindex.errors import PipelineError
from kbindex.store.pipelines import fetched_pipelines, locate


def write_pipeline(folder):
    folder.mkdir(parents=True)
    (folder / "config.cfg").touch()
    (folder / "meta.json").touch()
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("KBINDEX_HOME", str(tmp_path / "home"))


def test_a_folder(tmp_path):
    folder = write_pipeline(tmp_path / "mine")
    assert locate(str(folder)) == folder


def test_an_installed_package_is_not_imported(tmp_path, monkeypatch):
    folder = write_pipeline(tmp_path / "xx_toy_web_sm" / "xx_toy_web_sm-3.8.0")
    (folder.parent / "__init__.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(tmp_path)
    assert locate("xx_toy_web_sm") == folder


def test_a_fetched_pipeline(tmp_path):
    folder = write_pipeline(fetched_pipelines() / "xx_other_web_sm")
    assert locate("xx_other_web_sm") == folder
    assert folder.is_relative_to(tmp_path)


def test_a_missing_pipeline_names_the_fix(tmp_path):
    with pytest.raises(PipelineError, match="kbindex fetch xx_none_web_sm"):
        locate("xx_none_web_sm")
    with pytest.raises(PipelineError, match=r"config\.cfg"):
        locate(str(tmp_path))
