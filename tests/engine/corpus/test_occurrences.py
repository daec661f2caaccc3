"""Who and what a corpus mentions: the counts, the joining of variants, and users' corrections."""

import random
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import kbindex
from kbengine import Engine, SearchFilter
from kbengine.corpus.occurrences import keeping
from kbengine.corpus.occurrences.counting import characteristic
from kbengine.corpus.occurrences.naming import names_starting, rows_naming
from kbengine.corpus.search import segments
from kbindex.errors import CorpusError, UnknownEntityError

ALL = 10_000
PEOPLE = ["Henrik Zorblat", "Ottilie Quenwick", "Bartek Vrancel", "Ysolde Marchpane"]
SENTENCES = [
    "The Elbe flows through Dresden and Hamburg.",
    "Prague lies on the Vltava, which joins the Elbe.",
    "A rover landed on Mars.",
    "Floods closed a bridge in Dresden.",
    "It rained.",
    *(f"Then Dr {name} said that {name.split()[1]} had agreed." for name in PEOPLE),
]


@pytest.fixture(scope="module")
def engine(demo_folder):
    with Engine.open(demo_folder) as engine:
        yield engine


@pytest.fixture
def corpus_of(engine, tmp_path):
    def make(*texts):
        corpus = engine.corpus(tmp_path / "corpus")
        corpus.add([{"id": at, "text": text} for at, text in enumerate(texts)])
        return corpus

    return make


def counts(corpus, **options):
    found = corpus.entities(top=ALL, **options)
    return {each.entity or each.name: (each.documents, each.mentions) for each in found}


def unknown(corpus):
    return {each.name: each.documents for each in corpus.entities(top=ALL) if each.entity is None}


def scanned(engine, texts):
    each = [
        Counter(found.entity or found.name for found in engine.link(text, unknown=True)) for text in texts
    ]
    return {name: (sum(name in own for own in each), count) for name, count in sum(each, Counter()).items()}


def hits(corpus, name):
    return {hit.id for hit in corpus.search(only=SearchFilter(entities=name), top=ALL)}


@pytest.mark.parametrize("seed", range(3))
def test_counts_equal_a_scan_through_adds_removals_and_merges(engine, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(segments, "POSTINGS_AT_ONCE", 300)
    monkeypatch.setattr(keeping, "LEAST_DOCUMENTS", 12 * seed)
    draw, corpus, texts = random.Random(seed), engine.corpus(tmp_path / "corpus"), {}
    for step in range(7):
        if step % 3 == 2:
            gone = draw.sample(sorted(texts), len(texts) // 2)
            corpus.remove(gone)
            texts = {key: text for key, text in texts.items() if key not in gone}
        else:
            new = {
                draw.randrange(25): " ".join(draw.choices(SENTENCES, k=draw.randint(1, 4))) for _ in range(9)
            }
            corpus.add([{"id": key, "text": text} for key, text in new.items()])
            texts |= new
        expected = scanned(engine, texts.values())
        assert counts(corpus) == expected
    assert expected.keys() & PEOPLE and "Elbe" in expected
    for name in expected:
        having = {key: text for key, text in texts.items() if name in scanned(engine, [text])}
        assert hits(corpus, name) == having.keys()
        others = scanned(engine, having.values())
        assert counts(corpus, only=SearchFilter(entities=name)) == others
        del others[name]
        assert counts(corpus, together_with=name) == others


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (
            ["Dr Henrik Zorblat", "Mr Zorblat", "H. Zorblat", "Zorblat, Henrik", "HENRIK ZORBLAT"],
            {"Henrik Zorblat": 5},
        ),
        (["Dr Henrik F. Zorblat", "Dr Henrik Zorblat", "H. F. Zorblat"], {"Henrik F. Zorblat": 3}),
        (["Dr Jörg Zorblát", "Dr Jorg Zorblat"], {"Jörg Zorblát": 2}),
        (["Vrancel Corp", "Vrancel Corporation", "Vrancel S.A.", "Vrancel"], {"Vrancel Corporation": 4}),
        (["the Quenwick Trade Council (QTC)", "the QTC"], {"Quenwick Trade Council": 2}),
        (
            ["Dr John Zorblat", "Dr Jane Zorblat", "J. Zorblat", "Mr Zorblat"],
            {"John Zorblat": 1, "Jane Zorblat": 1, "J. Zorblat": 1, "Zorblat": 1},
        ),
        (
            ["Dr John F. Zorblat", "Dr John Q. Zorblat", "Dr John Zorblat"],
            {"John F. Zorblat": 1, "John Q. Zorblat": 1, "John Zorblat": 1},
        ),
        (["Dr John Zorblat", "Dr John Zorblat Jr"], {"John Zorblat": 1, "John Zorblat Jr": 1}),
        (["Dr John Zorblat", "Dr Jane Zorblat", "Zorblat, Jane"], {"John Zorblat": 1, "Jane Zorblat": 2}),
        (
            ["Dr Jane Zorblat and Dr John Zorblat", "Dr John Zorblat and Zorblat, Jane"],
            {"John Zorblat": 2, "Jane Zorblat": 2},
        ),
        (["Dr Henrik F. Zorblat", "Zorblat, Henrik F."], {"Henrik F. Zorblat": 2}),
        (["Zorblat, Vrancel and others"], {"Zorblat": 1, "Vrancel": 1}),
        (["Dr John Zorblat", "Zorblat Ltd", "Zorblat"], {"John Zorblat": 1, "Zorblat Ltd": 1, "Zorblat": 1}),
        (["Dr Ysolde Zorblat", "Ysolde"], {"Ysolde Zorblat": 1, "Ysolde": 1}),
    ],
)
def test_variants_join_and_namesakes_do_not(corpus_of, written, expected):
    corpus = corpus_of(*(f"It was signed by {name} last year." for name in written))
    assert unknown(corpus) == expected
    assert {name: len(hits(corpus, name)) for name in expected} == expected


def test_a_removal_ends_an_ambiguity_and_leaves_no_name_behind(corpus_of):
    corpus = corpus_of(
        *(f"We met {name} there." for name in ("Dr John Zorblat", "Dr Ysolde Zorblat", "Mr Zorblat"))
    )
    assert len(unknown(corpus)) == 3
    corpus.remove([1])
    assert unknown(corpus) == {"John Zorblat": 2}
    stored = b"".join(path.read_bytes() for path in corpus.folder.rglob("*") if path.is_file())
    assert b"John Zorblat" in stored and b"ysolde" not in stored.lower() and b"edlosy" not in stored


def test_users_correct_a_split_and_a_false_name(corpus_of, demo_folder, tmp_path):
    names = "Dr Henrik Zorblat", "Dr Hank Zorblat", "Zorblat, Henrik", "Vrancel Corp", "VRANCEL"
    corpus = corpus_of(*(f"It was signed by {name} last year." for name in names))
    assert unknown(corpus) == {"Henrik Zorblat": 2, "Hank Zorblat": 1, "Vrancel Corp": 2}
    (tmp_path / "names.csv").write_text("name,aliases\nHenrik Zorblat,Hank Zorblat\n")
    (tmp_path / "block.csv").write_text("name\nVrancel\n")
    with Engine.open(demo_folder, names=tmp_path / "names.csv", block=tmp_path / "block.csv") as corrected:
        corrected.corpus(corpus.folder).reindex()
    corpus.add([{"id": "later", "text": "Then Hank Zorblat left Vrancel Ltd for good."}])
    assert unknown(corpus) == {}
    (person,) = corpus.entities(only=SearchFilter(types="Person"))
    assert (person.entity, person.documents) == ("Henrik_Zorblat", 4)
    assert set(person.variants) == {"Henrik Zorblat", "Hank Zorblat", "Zorblat, Henrik"}
    assert hits(corpus, "Henrik_Zorblat") == {0, 1, 2, "later"}


def test_classes_choose_what_is_listed_and_not_the_documents(corpus_of):
    corpus = corpus_of(*SENTENCES)
    everything = counts(corpus)
    rivers, people = (counts(corpus, only=SearchFilter(types=name)) for name in ("River", "Person"))
    assert "Elbe" in rivers and "Dresden" not in rivers and people.keys() == set(PEOPLE)
    assert counts(corpus, only=SearchFilter(types=["River", "Person"])) == rivers | people
    assert (rivers | people).items() <= everything.items()
    query = "SELECT ?x { VALUES ?x { dbr:Dresden } }"
    assert counts(corpus, only=SearchFilter(sparql=query)) == {"Dresden": everything["Dresden"]}
    with pytest.raises(UnknownEntityError, match="Nobody Atall"):
        corpus.entities(together_with="Nobody Atall")


def test_counts_by_a_field_and_under_a_condition(engine, tmp_path):
    corpus = engine.corpus(tmp_path / "corpus")
    rows = [
        ("Dr Henrik Zorblat, or Zorblat,", "a"),
        ("H. Zorblat", "b"),
        ("Mr Zorblat", "a"),
        ("nobody", "c"),
    ]
    corpus.add([{"id": at, "text": f"Then {who} left.", "desk": desk} for at, (who, desk) in enumerate(rows)])
    (found,) = corpus.entities(by="desk", only=SearchFilter(types="Person"))
    assert [(each.value, each.documents) for each in found.by] == [("a", 2), ("b", 1)]
    (found,) = corpus.entities(only=SearchFilter(types="Person", where="desk=b"))
    assert (found.name, found.documents, found.variants) == ("Henrik Zorblat", 1, ("H. Zorblat",))


def test_what_sets_a_group_apart_comes_first(corpus_of):
    texts = [f"In Dresden, Dr {name} spoke of Dresden." for name in PEOPLE[:2] for _ in range(3)]
    corpus = corpus_of(*texts)
    assert corpus.entities(rank="documents")[0].entity == "Dresden"
    with corpus._viewer().open() as view:
        groups = characteristic(view, np.array([-1, 0, 0, 0, 1, 1, 1]), 1)
    assert [[(each.name, each.documents) for each in group] for group in groups] == [
        [(name, 3)] for name in PEOPLE[:2]
    ]


def test_names_are_found_as_they_are_typed(corpus_of):
    corpus = corpus_of(*SENTENCES, "We met Dr Henrik Quill.", SENTENCES[-4])
    with corpus._viewer().open() as view:
        found = {
            typed: [each.name for each in names_starting(view, typed, 5)]
            for typed in ("hen", "Henrik Zor", "QUEN", "Elb")
        }
        assert rows_naming(view, "zorblat, henrik").sum() == 2 and rows_naming(view, "Nobody") is None
    assert found == {
        "hen": ["Henrik Zorblat", "Henrik Quill"],
        "Henrik Zor": ["Henrik Zorblat"],
        "QUEN": ["Ottilie Quenwick"],
        "Elb": [],
    }


def test_corpora_that_mention_nothing(corpus_of):
    corpus = corpus_of("so it is", "half \ud83d of a\0pair")
    assert not corpus.entities(only=SearchFilter(types="Person"))
    corpus.remove([0, 1])
    assert not corpus.entities() and not corpus.entities(only=SearchFilter(types="Person"))


def test_a_segment_with_damaged_mentions_is_read_from_the_database(corpus_of, engine):
    corpus = corpus_of(*SENTENCES)
    expected = counts(corpus)
    next(corpus.folder.rglob("form-whole.*")).write_bytes(b"")
    assert counts(engine.corpus(shutil.copytree(corpus.folder, corpus.folder.with_name("copy")))) == expected


def test_a_corpus_of_the_last_release_asks_to_be_reindexed(tmp_path):
    frozen = Path(__file__).parents[2] / "frozen/format-1"
    kbindex.unpack(frozen / "index.kbpack", tmp_path / "kb")
    shutil.unpack_archive(frozen / "corpus.tar.gz", tmp_path, filter="data")
    with Engine.open(tmp_path / "kb") as engine:
        corpus = engine.corpus(tmp_path / "corpus")
        assert hits(corpus, "Elbe")
        with pytest.raises(CorpusError, match="corpus reindex"):
            corpus.entities()
        corpus.reindex()
        assert counts(corpus)["Elbe"][0] == len(hits(corpus, "Elbe"))


def test_a_kept_census_serves_only_while_it_is_current_and_whole(corpus_of, engine, monkeypatch):
    monkeypatch.setattr(keeping, "LEAST_DOCUMENTS", 1)
    corpus = corpus_of(*SENTENCES)
    corpus.add([])
    with monkeypatch.context() as patched:
        patched.delattr(keeping.Census, "_taken")
        assert counts(corpus) == scanned(engine, SENTENCES)
    copy = shutil.copytree(corpus.folder, corpus.folder.with_name("copy"))
    next(copy.rglob("mentions.*")).write_bytes(b"")
    assert counts(engine.corpus(copy)) == scanned(engine, SENTENCES)
    (before,) = corpus.folder.rglob("census.*")
    corpus.remove([0])
    assert not before.exists()
    monkeypatch.delattr(keeping.Census, "_taken")
    assert counts(corpus) == scanned(engine, SENTENCES[1:])


def test_boilerplate_ranks_below_a_name_that_is_dwelt_on(corpus_of):
    told = "Then Dr Henrik Zorblat said that Zorblat had won. "
    corpus = corpus_of(*(told * (at < 4) + "Sent from the Quenwick Mailer today." for at in range(8)))
    assert [each.name for each in corpus.entities(rank="documents")] == ["Quenwick Mailer", "Henrik Zorblat"]
    assert [each.name for each in corpus.entities()] == ["Henrik Zorblat", "Quenwick Mailer"]
