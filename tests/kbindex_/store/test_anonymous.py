"""A pack tells nothing of the machine that built its index."""

import io
import json
import tarfile
from pathlib import Path

import pytest
import spacy
import zstandard
from support import SAMPLE

import kbindex
from kbengine import Engine

FROZEN = Path(__file__).parents[2] / "frozen" / "format-1" / "index.kbpack"
ALL = "SELECT * { ?s ?p ?o }"


def contents(pack):
    """Every byte that a reader of the pack can get at."""
    with zstandard.open(pack, "rb") as stream:
        whole = stream.read()
    with tarfile.open(fileobj=io.BytesIO(whole)) as tar:
        assert {(each.uname, each.gname, each.uid, each.mtime) for each in tar} == {("", "", 0, 0)}
        inner = [zstandard.open(tar.extractfile(each)).read() for each in tar if each.name.endswith(".zst")]
    return b"".join([whole, *inner])


def triples(folder):
    rows = Engine.open(folder).sparql(ALL)["results"]["bindings"]
    return sorted(
        json.dumps([term["type"] == "bnode" or term for term in row.values()], sort_keys=True) for row in rows
    )


def test_an_index_of_an_earlier_version_is_packed_without_its_host(tmp_path):
    assert b"host.identity" in contents(FROZEN)
    old = kbindex.unpack(FROZEN, tmp_path / "old")
    kbindex.pack(tmp_path / "pack", tmp_path / "old")
    assert b".identity" not in contents(tmp_path / "pack")
    kbindex.unpack(tmp_path / "pack", tmp_path / "new")
    assert kbindex.verify(tmp_path / "new").fingerprint == old.fingerprint
    assert triples(tmp_path / "new") == triples(tmp_path / "old") != []
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new", "old", "pack"]


@pytest.mark.parametrize("home", ["/home/account7/", "C:\\Users\\account7\\"])
def test_no_account_or_path_comes_along(tmp_path, home):
    work = tmp_path / "account7"
    work.mkdir()
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.config["paths"].update(train=f"{home}train.spacy", dev="data/account7/dev.spacy")
    nlp.config["initialize"]["init_tok2vec"] = f"{home}weights.bin"
    nlp.meta["trained_on"] = [f"{home}corpus"]
    nlp.to_disk(work / "model")
    for stray in ("train.log", ".git/config", "vocab/.DS_Store", "LICENSE"):
        (work / "model" / stray).parent.mkdir(exist_ok=True)
        (work / "model" / stray).write_text("Some terms" if stray == "LICENSE" else home)
    (work / "notes of account7.txt").write_text("Not a dump")
    (work / "terms.ttl").write_text(
        "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
        '<http://example.org/a> a skos:Concept; skos:prefLabel "Blue widget"@en .'
    )
    dumps = [SAMPLE, work / "notes of account7.txt", work / "terms.ttl"]
    built = kbindex.build(dumps, work / "kb", pipeline=str(work / "model"))
    kbindex.pack(tmp_path / "pack", work / "kb")
    assert b"account7" not in contents(tmp_path / "pack")

    kbindex.unpack(tmp_path / "pack", tmp_path / "kb")
    unpacked = kbindex.verify(tmp_path / "kb")
    assert unpacked.fingerprint == built.fingerprint
    assert "pipeline/LICENSE" in unpacked.files
    text = "The Elbe flooded Dresden."
    assert Engine.open(tmp_path / "kb").keyphrases(text) == Engine.open(work / "kb").keyphrases(text) != ()
