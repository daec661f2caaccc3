import json
from dataclasses import astuple

import pytest
from support import SAMPLE, made_up_texts

from kbengine import Corpus, Engine, Failure, Record, read_documents
from kbengine.corpus import updating
from kbengine.corpus.storage import entries, header
from kbengine.corpus.storage.snapshot import reading
from kbengine.results import Added, Reindexed, Removed
from kbindex.errors import CorpusError, DocumentError, QueryError

NEWS = list(read_documents(SAMPLE / "texts.jsonl"))


@pytest.fixture
def corpus(demo_index, tmp_path):
    corpus = Engine(demo_index).corpus(tmp_path / "a corpus?#%")
    assert corpus.add(NEWS) == Added(6, 0, 0, 0)
    return corpus


@pytest.fixture
def rebuilt(corpus, make_index):
    return Corpus(corpus.folder, make_index(links=[("Elbe", "Dresden"), ("Mars", "NASA")]))


@pytest.fixture
def analysed(monkeypatch):
    """The ids that are analysed from now on."""
    ids, entry_of = [], entries.entry_of
    monkeypatch.setattr(entries, "entry_of", lambda *both: ids.append(both[1].id) or entry_of(*both))
    return ids


def contents(corpus):
    return list(corpus.show_many(corpus.ids()))


def test_any_text_and_id_come_back_as_they_were(corpus):
    odd = [Record("nul\0 \udce9", "a\0b\r\n\ud83d"), Record(2**70, ""), Record("", "One. Two.", pages=(0, 5))]
    corpus.add(odd)
    assert contents(corpus) == NEWS + odd
    assert corpus.info().words == sum(len(record.text.split()) for record in NEWS + odd)


def test_only_new_and_changed_documents_are_analysed(corpus, analysed):
    changed = [Record("hubble", "Cattle eat grass."), Record(1, "Mars is red.")]
    assert corpus.add([*NEWS[:2], *changed]) == Added(1, 1, 2, 0)
    assert analysed == ["hubble", 1]
    assert corpus.add([Record("1", "Mars is far.")]) == Added(0, 1, 0, 0)
    assert corpus.show(1) == Record("1", "Mars is far.")
    assert corpus.info().documents == 7
    assert corpus.add([Record("1", "Mars is far.", pages=(0,))]).replaced == 1


def test_a_repeated_id_is_reported_and_the_first_is_kept(corpus):
    twice, failures = [Record(7, "Mars"), Failure("x", "unreadable"), Record("7", "Venus")], []
    assert corpus.add(twice, on_failure=failures.append) == Added(1, 0, 0, 2)
    assert [failure.id for failure in failures] == ["x", "7"]
    with pytest.raises(DocumentError, match="7: this id came earlier"):
        corpus.add([twice[0], twice[2], Record(8, "Elbe")])
    assert [corpus.show(name).text for name in (7, 8)] == ["Mars", "Elbe"]


def test_bare_strings_never_replace_each_other(corpus):
    corpus.add(["Mars"])
    assert corpus.add(["Venus", "Mars"]) == Added(1, 0, 1, 0)


def test_a_removed_text_leaves_the_disk_and_its_row_is_not_reused(corpus):
    assert corpus.remove(["yangtze-flood", "none", "yangtze-flood"]) == Removed(1, ("none",))
    files = [path for path in corpus.folder.rglob("*") if path.is_file()]
    for record, kept in ((NEWS[4], True), (NEWS[5], False)):
        assert any(record.text[:30].encode() in path.read_bytes() for path in files) == kept
    corpus.add(NEWS[5:])
    with reading(corpus.folder) as snapshot:
        assert snapshot.live_rows().tolist() == [1, 2, 3, 4, 5, 7]
        assert snapshot.ids([7, 1, 7]) == ["yangtze-flood", "mad-cow", "yangtze-flood"]


def test_workers_store_the_same_bytes(demo_index, tmp_path):
    stored = []
    for workers in (1, 2):
        Corpus(tmp_path / str(workers), demo_index).add(made_up_texts(300), workers=workers)
        with reading(tmp_path / str(workers)) as snapshot:
            stored.append(
                (snapshot.ids(snapshot.live_rows()), snapshot.packed_profiles(snapshot.live_rows()))
            )
    assert stored[0] == stored[1]


def test_readers_work_during_an_add_and_other_writers_are_refused(corpus, monkeypatch):
    monkeypatch.setattr(updating, "COMMIT_SECONDS", 0)
    counts = []

    def meanwhile(failure):
        counts.append(corpus.info().documents)
        assert corpus.search("Quokkas hop", top=1)[0].id == "new"
        for write in (lambda: corpus.add(NEWS), lambda: corpus.remove(["hubble"]), corpus.reindex):
            with pytest.raises(CorpusError, match="another add, remove or reindex is writing"):
                write()

    with reading(corpus.folder) as before:
        changes = [Record("new", "Quokkas hop."), Record("hubble", "Mars"), Failure("x", "unreadable")]
        corpus.add(changes, on_failure=meanwhile)
        assert [before.record(int(row)) for row in before.live_rows()] == NEWS
    assert counts == [7]


def test_an_interrupted_add_keeps_what_it_analysed(corpus):
    def interrupt(failure):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        corpus.add([Record(1, "Mars"), Failure(2, ""), Record(3, "Elbe")], on_failure=interrupt)
    assert corpus.ids()[6:] == [1]


def test_another_index_is_refused_until_reindexing(rebuilt, tmp_path):
    needing = rebuilt.duplicates, lambda: rebuilt.add(NEWS), lambda: rebuilt.matrix(tmp_path / "m.csv")
    for call in (*needing, lambda: rebuilt.search("Mars")):
        with pytest.raises(CorpusError, match=r"analysed with index .* `kbindex corpus reindex`"):
            call()
    assert "reindex" in rebuilt.info().mismatch
    assert rebuilt.remove(["mad-cow"]).removed == 1
    assert rebuilt.reindex() == Reindexed(5, 0)
    assert rebuilt.reindex() == Reindexed(0, 5)
    assert contents(rebuilt) == NEWS[1:]
    assert (rebuilt.info().mismatch, rebuilt.info().index) == (None, rebuilt.index.fingerprint)
    assert len(list(rebuilt.folder.glob("documents-*"))) == 1
    fresh = Corpus(tmp_path / "fresh", rebuilt.index)
    fresh.add(NEWS[1:])
    assert rebuilt.search("A flood on the Elbe") == fresh.search("A flood on the Elbe") != ()


@pytest.mark.parametrize("removing", [False, True])
def test_reindexing_resumes_and_follows_changes_made_meanwhile(corpus, rebuilt, analysed, removing):
    corpus.add(made_up_texts(300))

    def interrupt(done, total):
        if done == 250:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rebuilt.reindex(progress=interrupt)
    assert corpus.search(NEWS[2].text)[0].id == "hubble"
    corpus.add([Record("hubble", "Mars")])
    if removing:
        corpus.remove(["mad-cow"])
    expected = set(contents(corpus))
    analysed.clear()
    done = rebuilt.reindex()
    assert set(contents(rebuilt)) == expected
    assert astuple(done) == (len(analysed), len(expected) - len(analysed))
    assert removing or done.unchanged > 100


def test_a_document_that_fails_stops_reindexing_and_is_not_lost(corpus, rebuilt, monkeypatch):
    monkeypatch.setattr(entries, "entry_of", lambda document, record: 1 / 0)
    with pytest.raises(CorpusError, match=r"mad-cow: .* the corpus is as it was"):
        rebuilt.reindex()
    assert (contents(corpus), corpus.info().mismatch) == (NEWS, None)


def test_other_names_are_a_mismatch(corpus, demo_folder, tmp_path):
    (tmp_path / "names.csv").write_text("name\nQuokka\n")
    named = Engine.open(demo_folder, names=tmp_path / "names.csv").corpus(corpus.folder)
    assert "without `names=`" in named.info().mismatch
    named.reindex()
    (tmp_path / "other.csv").write_text("name\nWombat\n")
    other = Engine.open(demo_folder, names=tmp_path / "other.csv").corpus(corpus.folder)
    assert "give the same files" in other.info().mismatch


def test_an_earlier_analysis_is_searched_and_then_renewed_by_add(corpus, monkeypatch):
    before = corpus.search("river")
    monkeypatch.setattr(header, "ANALYSIS", "next")
    assert corpus.info().mismatch is None
    assert corpus.search("river") == before
    assert corpus.add({"new": "A river."}).added == 1
    assert corpus.info().analysis == "next"


@pytest.mark.parametrize("name", ["notes.txt", "corpus.json", "documents-0123456789ab"])
def test_what_is_not_a_corpus_is_left_alone(demo_index, tmp_path, name):
    (tmp_path / name).write_text("[1]")
    for place in (tmp_path, tmp_path / name):
        corpus = Corpus(place, demo_index)
        for call, arguments in ((corpus.add, [NEWS]), (corpus.remove, [[1]]), (corpus.reindex, [])):
            with pytest.raises(CorpusError, match=r"left alone|no corpus here"):
                call(*arguments)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "[1]")]


def test_an_unknown_format_is_refused_by_its_version(corpus):
    (corpus.folder / "corpus.json").write_text(json.dumps({"format_version": 9}))
    for call in (corpus.info, corpus.reindex, lambda: corpus.add(NEWS)):
        with pytest.raises(CorpusError, match="format version 9"):
            call()


def test_a_damaged_or_missing_database_is_never_taken_for_an_empty_one(corpus):
    (database,) = corpus.folder.rglob("*.sqlite")
    for harm in (lambda: database.write_bytes(b"rubbish" * 999), database.unlink):
        harm()
        for call in (corpus.info, lambda: corpus.add(NEWS)):
            with pytest.raises(CorpusError, match=r"damaged|all its files"):
                call()


def test_without_an_index(corpus):
    bare = Corpus(corpus.folder)
    assert (bare.info().documents, bare.show("hubble")) == (6, NEWS[2])
    with pytest.raises(QueryError, match="needs an index"):
        bare.duplicates()
