"""A corpus follows its folders, and loses nothing when one is not there."""

import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from kbengine import Corpus, Engine, read_documents
from kbengine.corpus import inputs
from kbengine.documents import sources
from kbengine.interfaces.cli import main
from kbengine.results.corpus import Added
from kbindex.errors import CorpusError, DocumentError, QueryError


@pytest.fixture
def corpus(demo_index, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(inputs, "SETTLED_SECONDS", -1)
    write({"docs/a.txt": "Mars", "docs/old/quokka.txt": "Wombats", "docs/t.csv": "id,text\n1,Elbe\n2,Rhine"})
    corpus = Corpus("corpus", demo_index)
    corpus.add(read_documents("docs"))
    return corpus


@pytest.fixture
def opened(monkeypatch):
    names, open_content = [], sources.open_content
    monkeypatch.setattr(
        sources, "open_content", lambda path, live: names.append(path.name) or open_content(path)
    )
    return names


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)


def texts(corpus):
    return {record.id: record.text for record in corpus.show_many(corpus.ids())}


def test_only_what_changed_is_read_and_only_prune_erases(corpus, opened, caplog):
    assert (corpus.update(), opened) == (Added(0, 0, 4, 0), [])
    before = Path("docs/a.txt").stat()
    write({"docs/a.txt": "Moon", "docs/b.txt": "NASA", "docs/t.csv": "id,text\n1,Elbe"})
    os.utime("docs/a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    shutil.rmtree("docs/old")
    assert corpus.update() == Added(1, 1, 1, 0)
    assert "--prune" in caplog.text
    assert corpus.update(prune=True) == Added(0, 0, 3, 0, removed=2)
    assert texts(corpus) == {"a.txt": "Moon", "b.txt": "NASA", "1": "Elbe"}
    stored = b"".join(path.read_bytes() for path in corpus.folder.rglob("*") if path.is_file())
    assert not any(word in stored for word in (b"quokka", b"Wombats", b"Rhine"))


def test_a_file_is_read_again_if_it_is_fresh_failed_or_lost_a_document(corpus, opened, monkeypatch):
    write({"docs/u.csv": "id,text\n1,Taken"})
    corpus.remove(["a.txt"])
    for expected in ["a.txt", "u.csv"], ["u.csv"]:
        assert corpus.update(on_failure=lambda failure: None).failed == 1
        assert (opened, texts(corpus)["1"]) == (expected, "Elbe")
        opened.clear()
    monkeypatch.setattr(inputs, "SETTLED_SECONDS", 3600)
    corpus.update(on_failure=lambda failure: None)
    assert len(opened) == 4


def test_each_input_keeps_its_options_from_anywhere_and_through_a_reindex(corpus, demo_folder, monkeypatch):
    write({"docs/x.csv": "key,body,by\nk,Mars,Ann", "log.txt": "one", "names.csv": "name,entity\nRed,Mars"})
    corpus.add(read_documents("docs/x.csv", id_field="key", text_field="body"))
    corpus.add(read_documents("log.txt", lines=True), prefix="log/")
    named = Engine.open(demo_folder, names=["names.csv"]).corpus(corpus.folder.absolute())
    assert named.reindex().reindexed == 6
    assert named.show("k").fields == {"by": "Ann"}
    write({"docs/x.csv": "key,body,by\nk,Mars,Bo", "log.txt": "one\ntwo"})
    monkeypatch.chdir("docs")
    assert named.update(prune=True) == Added(1, 1, 5, 0)
    assert (named.show("k").fields, named.show("log/log.txt:2").text) == ({"by": "Bo"}, "two")
    Path("../log.txt").unlink()
    assert named.update(prune=True).removed == 2


@pytest.mark.parametrize("fault", ["missing", "empty", "junk", "unmounted"])
def test_a_folder_that_is_not_there_keeps_its_documents(corpus, fault, monkeypatch):
    write({"other/a.txt": "Sun"})
    corpus.add(read_documents("other"), prefix="other/")
    before = texts(corpus)
    shutil.rmtree("docs")
    if fault != "missing":
        write(
            {"empty": {"docs/.keep": ""}, "junk": {"docs/x.zip": ""}, "unmounted": {"docs/README": "x"}}[
                fault
            ]
        )
    if fault == "unmounted":
        ismount = os.path.ismount
        monkeypatch.setattr(os.path, "ismount", lambda path: isinstance(path, Path) and ismount(path))
        with pytest.raises(DocumentError, match="not mounted"):
            corpus.add(read_documents("docs"), prune=True)
    for _ in range(2):
        failures = []
        corpus.update(prune=True, on_failure=failures.append)
        assert any(each.id.endswith("docs") and "documents are kept" in each.error for each in failures)
        assert texts(corpus) == before


def test_a_disk_inside_the_folder_may_be_unmounted(corpus, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: Path(path).name in ("", "old"))
        corpus.add(read_documents("docs"))
    Path("docs/old/quokka.txt").unlink()
    with pytest.raises(DocumentError, match="not mounted"):
        corpus.update(prune=True)
    assert "old/quokka.txt" in corpus.ids()


def test_a_row_that_cannot_be_read_is_not_pruned(corpus):
    write({"docs/t.csv": "id,text\n1,Elbe\n2,Rhine,too many"})
    assert corpus.update(prune=True, on_failure=lambda failure: None).removed == 0


def test_a_moved_folder_is_followed_once_it_is_added(corpus):
    Path("docs").rename("moved")
    assert corpus.add(read_documents("moved"), prune=True) == corpus.update(prune=True) == Added(0, 0, 4, 0)


def test_with_nothing_to_read_again(corpus):
    corpus.remove(corpus.ids())
    with pytest.raises(CorpusError, match="no record of any folder"):
        corpus.update()
    with pytest.raises(QueryError, match="needs a folder"):
        corpus.add(["Mars"], prune=True)


@pytest.mark.parametrize("command", [["update"], ["add", "docs"]])
def test_the_commands(corpus, demo_folder, command):
    def run(*arguments):
        where = ["--corpus", "corpus", "--index", str(demo_folder), "--json"]
        return json.loads(CliRunner().invoke(main, ["corpus", *arguments, *where]).stdout)

    Path("docs/a.txt").unlink()
    assert (run(*command)["removed"], run(*command, "--prune")["removed"]) == (0, 1)
    assert run("show", "old/quokka.txt")["fields"] == {"folder": "old"}
