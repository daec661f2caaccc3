"""Fetching, from a conda channel that each test writes to disk."""

import hashlib
import json
import tarfile

import pytest

from kbindex.errors import FetchError
from kbindex.fetch import fetch_pipeline, pipelines
from kbindex.store.pipelines import locate, spacy_series

NAME = "xx_toy_web_sm"


@pytest.fixture
def channel(tmp_path, monkeypatch):
    """The folder of the packages: one for the installed spaCy, and a newer one for another."""
    noarch = tmp_path / "channel" / "noarch"
    noarch.mkdir(parents=True)
    packages = {}
    for version in (f"{spacy_series()}.0", "99.0.0"):
        content = tmp_path / version
        content.write_text(version)
        archive = noarch / f"spacy-model-{NAME}-{version}-0.tar.bz2"
        with tarfile.open(archive, "w:bz2") as tar:
            for name in ("config.cfg", "meta.json"):
                tar.add(content, f"site-packages/{NAME}/{NAME}-{version}/{name}")
        record = {"name": f"spacy-model-{NAME}", "version": version, "build": "0", "build_number": 0}
        checksum = hashlib.sha256(archive.read_bytes()).hexdigest()
        packages[archive.name] = {**record, "depends": [], "subdir": "noarch", "sha256": checksum}
    (noarch / "repodata.json").write_text(json.dumps({"packages": packages, "packages.conda": {}}))
    monkeypatch.setattr(pipelines, "CHANNEL", noarch.parent.as_uri())
    monkeypatch.setenv("KBINDEX_HOME", str(tmp_path / "home"))
    return noarch


def test_the_matching_version_lands_where_a_build_looks(channel):
    folder = fetch_pipeline(NAME)
    assert locate(NAME) == folder
    assert (folder / "meta.json").read_text() == f"{spacy_series()}.0"
    assert list(folder.parent.iterdir()) == [folder]
    (channel / "repodata.json").unlink()
    assert fetch_pipeline(NAME) == folder


def test_a_wrong_checksum_leaves_nothing(channel, tmp_path):
    wanted, other = sorted(channel.glob("*.bz2"))
    wanted.write_bytes(other.read_bytes())
    with pytest.raises(FetchError, match="checksum"):
        fetch_pipeline(NAME, tmp_path / "to")
    assert not list((tmp_path / "to").iterdir())


def test_another_folder_of_that_name_is_left_alone(channel, tmp_path):
    (tmp_path / NAME).mkdir()
    with pytest.raises(FetchError, match="move it"):
        fetch_pipeline(NAME, tmp_path)


@pytest.mark.parametrize(
    ("name", "message"), [("../up", "not the name"), ("xx_no_web_sm", "no such pipeline")]
)
def test_unknown_names(channel, name, message):
    with pytest.raises(FetchError, match=message):
        fetch_pipeline(name)
