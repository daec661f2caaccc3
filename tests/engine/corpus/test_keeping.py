"""A corpus loses nothing that it should keep, and keeps nothing that it should lose."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import kbindex
from kbengine import Corpus, Engine, Record, read_documents
from kbengine.corpus.search.segments import open_segments
from kbengine.corpus.storage import database
from kbengine.corpus.storage.snapshot import reading
from kbindex import Index
from kbindex.errors import CorpusError, DocumentError

OLD = Path(__file__).parents[2] / "frozen" / "format-1-own"
SECRET = "The quokkas hide in Dresden."


@pytest.fixture
def corpus(demo_index, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(database, "_READERS_PATIENCE", 0, raising=False)
    return Corpus("corpus", demo_index)


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content)
    return name


def texts(corpus):
    return {record.id: record.text for record in corpus.show_many(corpus.ids())}


def on_disk(corpus, text):
    """Another process looks, as closing a file here would drop SQLite's locks on it."""
    return subprocess.run(["grep", "-rqF", text, corpus.folder]).returncode == 0


@pytest.mark.parametrize("together", [False, True])
def test_files_of_one_name_are_kept_apart_and_each_is_updated(corpus, together):
    for year in ("2025", "2026"):
        write(f"{year}/report.txt", "Mars")
    for sources in [["2025", "2026"]] if together else ["2025", "2026"]:
        corpus.add(read_documents(sources))
    write("2025/report.txt", "Elbe")
    assert corpus.add(read_documents("./2025/report.txt")).replaced == 1
    assert corpus.add(read_documents(["2026", "2026"])).added == 0
    assert texts(corpus) == {"report.txt": "Elbe", "2026/report.txt": "Mars"}


def test_a_file_never_replaces_a_document_whose_id_was_given(corpus):
    corpus.add([Record("a.txt", "Mars")])
    corpus.add(read_documents(write("a.txt", "Elbe")))
    assert (corpus.show("a.txt").text, len(corpus.ids())) == ("Mars", 2)


def test_a_moved_folder_keeps_its_documents(corpus):
    write("old/a.txt", "Mars")
    corpus.add(read_documents("old"))
    Path("old").rename("new")
    assert corpus.add(read_documents("new")).unchanged == 1
    write("new/a.txt", "Elbe")
    corpus.add(read_documents("new"))
    assert texts(corpus) == {"a.txt": "Elbe"}


def test_texts_without_ids_or_files_never_replace_each_other(corpus):
    for text in ("Mars", "Elbe"):
        corpus.add(read_documents((), [text]))
        corpus.add([f"{text}!", f"{text}!"])
    assert list(texts(corpus).values()) == ["Mars", "Mars!", "Elbe", "Elbe!"]


def test_deleted_rows_go_even_after_reindexing(corpus, make_index):
    corpus.add(
        read_documents([write("a.csv", "text\nMars\nElbe\nNASA"), write("b.csv", "id,text\n1,a\n2,b")])
    )
    corpus = Corpus("corpus", make_index(links=[("Elbe", "Dresden")]))
    corpus.reindex()
    corpus.add(list(read_documents([write("a.csv", "text\nMars\nNASA"), write("b.csv", "id,text\n1,a")])))
    assert texts(corpus) == {"a.csv:2": "Mars", "a.csv:3": "NASA", "1": "a", "2": "b"}


def test_nothing_goes_unless_the_whole_file_came(corpus):
    rows = list(read_documents(write("a.csv", "text\nMars\nElbe\nNASA")))
    corpus.add(rows[:2])
    corpus.add(rows[2:])
    corpus.add(read_documents(write("a.csv", "no header")), on_failure=print)
    corpus.add(read_documents(write("a.csv", "text\nMars\nElbe,too wide\nNASA")), on_failure=print)
    corpus.add(read_documents(write("a.csv", "text\nVenus")), prefix="other/")
    assert list(texts(corpus).values()) == ["Mars", "Elbe", "NASA", "Venus"]


def test_a_corpus_or_index_in_the_folder_is_not_read(corpus, demo_folder):
    write("docs/a.txt", "Mars")
    shutil.copytree(demo_folder, "docs/kb")
    inside = Corpus("docs/corpus", corpus.index)
    for _ in range(2):
        inside.add(read_documents("docs"))
    assert inside.ids() == ["a.txt"]
    with pytest.raises(DocumentError, match="a corpus or an index"):
        read_documents("docs/corpus")


@pytest.fixture
def named(corpus, demo_folder):
    names = write("names.csv", "name,entity\nQuokka,\nthe big river,Elbe\n")
    with Engine.open(demo_folder, names=names, block=write("block.csv", "entity\nMars\n")) as engine:
        engine.corpus("corpus").add([Record("a", "A Quokka swam the big river to Mars.")])
    Path(names).unlink()
    return corpus


def linked(corpus, name):
    """The titles of a stored document's entities."""
    index = corpus._matching()
    with reading(corpus.folder) as snapshot:
        return {
            index.title(entity) for entity in snapshot.analysis(snapshot.row_of(name)).search_fields.entities
        }


def test_names_and_blocks_are_kept_for_all_later_work(named, make_index):
    named.add([Record("b", "The Quokka is on Mars.")])
    assert linked(named, "b") == {"Quokka"}
    assert named.search("Quokka", explain=True) and named.duplicates() == ()
    rebuilt = Corpus("corpus", make_index(links=[("Aachen", "Elbe"), ("Mars", "NASA")]))
    assert rebuilt.reindex().reindexed == 2
    assert linked(rebuilt, "a") == {"Quokka", "Elbe"}
    rebuilt.reindex(drop_names=True)
    assert rebuilt.info().overlay is None


def test_new_names_leave_the_blocks(named, demo_folder):
    Engine.open(demo_folder, names=write("new.csv", "name\nswam\n")).corpus("corpus").reindex()
    assert linked(named, "a") & {"swam", "Quokka", "Mars"} == {"swam"}


def test_a_name_whose_entity_has_gone_stops_reindexing(named, make_index):
    with pytest.raises(CorpusError, match="Elbe, which the index lacks"):
        Corpus("corpus", make_index(links=[("Mars", "NASA")])).reindex()
    assert named.info().mismatch is None


def test_an_older_corpus_learns_its_names_and_never_drops_them(corpus):
    kbindex.unpack(OLD / "index.kbpack", "kb")
    shutil.unpack_archive(OLD / "corpus.tar.gz", filter="data")
    plain = Corpus("corpus", Index.open("kb"))
    before = texts(plain), plain.info().overlay
    assert "reindex" not in plain.info().mismatch
    with pytest.raises(CorpusError, match="give the same files"):
        plain.reindex()
    Engine.open("kb", names=OLD / "names.csv", block=OLD / "block.csv").corpus("corpus").reindex()
    assert plain.reindex().reindexed == 0
    assert (texts(plain), plain.info().overlay) == before
    assert "hubble" in [hit.id for hit in plain.search("Hubble")]


def test_an_older_document_is_claimed_only_by_a_file_with_its_text(corpus):
    corpus.add([Record("a.txt", "Mars"), Record("b.txt", "Elbe")])
    with closing(sqlite3.connect(next(corpus.folder.rglob("*.sqlite")))) as connection:
        connection.executescript("DROP TRIGGER IF EXISTS forget; DROP TABLE IF EXISTS origins")
    for text in ("Mars", "Venus"):
        write("new/a.txt", text), write("new/b.txt", "NASA")
        corpus.add(read_documents("new"))
    assert texts(corpus) == {"a.txt": "Venus", "b.txt": "Elbe", "new/b.txt": "NASA"}


def test_remove_erases_while_readers_are_open(corpus):
    corpus.add([Record(number, "Mars") for number in range(5)])
    for _ in range(2):
        corpus.add([Record("secret", SECRET)])
        assert on_disk(corpus, SECRET)
        with reading(corpus.folder) as reader:
            corpus.remove(["secret"])
            assert not on_disk(corpus, SECRET)
            assert len(reader.analyses(reader.live_rows())) == 6
        with reading(corpus.folder) as after:
            assert np.concatenate([each.rows for each in open_segments(after)]).tolist() == [1, 2, 3, 4, 5]
    assert corpus.ids() == list(range(5))
    assert len(list(corpus.folder.rglob("*.sqlite"))) == 1


def test_a_stream_of_queries_follows_the_corpus(corpus):
    corpus.add([Record("secret", SECRET), Record("other", "Mars")])
    answers = corpus.search_many([SECRET] * 3)
    assert next(answers).result[0].id == "secret"
    corpus.remove(["secret"])
    assert "secret" not in [hit.id for hit in next(answers).result]
    corpus.add([Record("new", SECRET)])
    assert next(answers).result[0].id == "new"


@pytest.mark.parametrize("when", ["kill()", "(swap(*paths), kill())"])
def test_erasing_survives_kill_9(corpus, when):
    corpus.add([Record("secret", SECRET), Record("other", "Mars")])
    script = (
        "import os, kbengine.corpus.storage.database as d; from kbengine import Corpus;"
        "swap, kill, d._READERS_PATIENCE = d.replace_durably, lambda: os.kill(os.getpid(), 9), 0;"
        f"d.replace_durably = lambda *paths: {when}; Corpus('corpus').remove(['secret'])"
    )
    with reading(corpus.folder):
        assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
        assert texts(corpus) == {"other": "Mars"}
        corpus.remove(["secret"])
        assert not on_disk(corpus, SECRET)
    assert corpus.search("Mars")[0].id == "other"
