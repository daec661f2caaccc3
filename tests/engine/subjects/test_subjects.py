"""Suggesting and learning subjects, on a small vocabulary."""

import json
import random

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import kbindex
from kbengine import Engine, Record
from kbengine.documents.catalogued import read_catalogued
from kbengine.documents.rows import subjects_in
from kbengine.evaluation.subjects_task import score_subjects
from kbengine.interfaces.cli.root import main
from kbengine.models.trees import evaluate, read_trees
from kbengine.subjects.fitting import UNTRAINED, chance, fit_ranker
from kbengine.subjects.vectors import highest
from kbindex.errors import DocumentError, QueryError

EX = "https://example.org/"
PREFIXES = f"""@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <{EX}> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix dct: <http://purl.org/dc/terms/> .
"""
CONCEPTS = {
    "finance": 'skos:prefLabel "Finance"',
    "banks": 'skos:prefLabel "Banking" ; skos:broader :finance',
    "central": 'skos:prefLabel "Central bank" ; skos:broader :banks',
    "rate": 'skos:prefLabel "Interest rate" ; skos:broader :finance',
    "forest": 'skos:prefLabel "Forest management" ; skos:altLabel "silviculture"',
    "vitamin": 'skos:prefLabel "Vitamin A"',
    "aids": 'skos:prefLabel "AIDS"',
    "mercury": 'skos:prefLabel "Mercury (planet)"',
    "bees": 'skos:prefLabel "Apiculture"',
    "ships": 'skos:prefLabel "Navigation"',
}
WORDS = {
    "bees": "hive honey queen swarm pollen wax drone nectar",
    "ships": "harbour sail compass anchor voyage rudder mast keel",
    "forest": "timber thinning spruce sapling logging canopy pine stump",
}


def open_vocabulary(folder, concepts=CONCEPTS, encoder="none", language="en"):
    folder.mkdir(exist_ok=True)
    triples = "".join(f":{name} {said} .\n" for name, said in concepts.items())
    (folder / "terms.ttl").write_text(PREFIXES + triples, encoding="utf-8")
    kbindex.build(folder / "terms.ttl", folder / "kb", pipeline=f"blank:{language}", encoder=encoder)
    return Engine.open(folder / "kb")


def catalogue(count=60):
    rng = random.Random(0)
    return [
        {
            "id": f"r{at}",
            "text": "On the " + " and the ".join(rng.sample(words.split(), 3)),
            "subjects": [EX + name],
        }
        for at, (name, words) in enumerate(list(WORDS.items()) * (count // 3))
    ]


def names(subjects):
    return [subject.uri.removeprefix(EX) for subject in subjects]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return open_vocabulary(tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="module")
def encoded(tmp_path_factory, stand_in_encoder):
    return open_vocabulary(tmp_path_factory.mktemp("encoded"), encoder=stand_in_encoder)


@pytest.fixture(scope="module")
def model(tmp_path_factory, encoded):
    folder = tmp_path_factory.mktemp("model")
    encoded.train_subjects(catalogue(), model=folder)
    return folder


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Central banks raised interest rates.", {"central", "rate", "banks"}),
        ("The management of the forests", {"forest"}),
        ("Notes on silviculture", {"forest"}),
        ("We left the forest. Management objected.", set()),
        ("A lack of vitamin A", {"vitamin"}),
        ("Hearing aids and vitamins", set()),
        ("Living with AIDS", {"aids"}),
        ("A probe to Mercury", {"mercury"}),
        ("", set()),
        ("?!", set()),
    ],
)
def test_labels_match_by_stems(plain, text, expected):
    assert set(names(plain.subjects(text))) == expected


def test_evidence_has_the_phrases_and_the_path(plain):
    text = "Central banks disagree. One central bank acted, and other central banks did not."
    best = plain.subjects(text)[0]
    assert (best.label, best.evidence.path) == ("Central bank", ("Finance", "Banking"))
    assert [(phrase.text, phrase.count) for phrase in best.evidence.phrases] == [
        ("Central banks", 2),
        ("central bank", 1),
    ]
    assert [text[slice(*span)] for span in best.evidence.phrases[0].offsets] == [
        "Central banks",
        "central banks",
    ]


def test_top_and_threshold_cut_the_list(plain):
    text = "Central banks raised interest rates."
    found = plain.subjects(text)
    assert plain.subjects(text, top=1) == found[:1]
    assert plain.subjects(text, threshold=found[-1].score + 1e-4) == found[:-1]


def test_blocked_concepts_and_names_are_not_suggested(plain, tmp_path):
    (tmp_path / "never.csv").write_text(f"name,entity\n,{EX}rate\nsilviculture,\n")
    with Engine.open(plain.index.folder, block=tmp_path / "never.csv") as engine:
        assert names(engine.subjects("Interest rates, silviculture and AIDS")) == ["aids"]


def test_entities_of_dumps_are_weighed(demo_folder, encoded_folder):
    text = "The Elbe rose. Barges on the Elbe stopped, and the Elbe stayed closed. One came from Dresden."
    for folder in (demo_folder, encoded_folder):
        assert [subject.label for subject in Engine.open(folder).subjects(text, top=2)] == ["Elbe", "Dresden"]


def test_a_long_text_costs_the_encoder_no_more(encoded, monkeypatch):
    encoder, seen = encoded.index.encoder, []
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts: seen.extend(texts) or encode(texts))
    assert names(encoded.subjects("The interest rate rose again this year. " * 5000))[0] == "rate"
    assert len(seen) < 40


def test_a_model_needs_few_passages_of_a_long_text(encoded, model, monkeypatch):
    encoder, seen = encoded.index.encoder, []
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts: seen.extend(texts) or encode(texts))
    text = "A swarm left the hive. " * 500 + "The queen stayed. " * 500
    assert names(encoded.subjects(text, model=model))[0] == "bees"
    read = [passage for passage in seen if len(passage) > 200]
    assert len(read) == 5 and "queen" in read[-1]


@pytest.mark.parametrize("sample", [10, 20])
def test_only_a_sample_of_a_large_catalogue_is_encoded(encoded, tmp_path, monkeypatch, sample):
    encoder, seen = encoded.index.encoder, []
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts: seen.extend(texts) or encode(texts))
    monkeypatch.setattr("kbengine.subjects.training._MOST_EXAMPLES", sample)
    assert encoded.train_subjects(catalogue(), model=tmp_path).records == 60
    assert sum(text.startswith("On the") for text in seen) == sample
    with np.load(tmp_path / "subjects.npz") as stored:
        assert stored["vectors"].any(axis=1).tolist() == [True] * 60
    assert names(encoded.subjects("A swarm left the hive", model=tmp_path))[0] == "bees"


def test_only_an_index_with_concepts_and_an_encoder_has_label_vectors(plain, encoded, encoded_folder):
    indexes = encoded.index, plain.index, kbindex.Index.open(encoded_folder)
    assert ["vectors-of-concepts" in index.columns for index in indexes] == [True, False, False]


def test_a_model_of_the_entities_of_dumps_works_in_workers(encoded_folder, tmp_path):
    engine = Engine.open(encoded_folder)
    rows = [
        {"text": "The river burst its banks.", "subjects": ["Elbe"]},
        {"text": "A rover", "subjects": "Mars"},
    ]
    engine.train_subjects(rows, model=tmp_path)
    (outcome,) = engine.subjects_many(["The rover"], model=tmp_path, workers=2)
    assert outcome.result[0].label == "Mars"


def test_a_batch_changes_no_result(encoded, model):
    texts = ["Honey from the hive", "", "Central banks and their anchor", "A voyage"]
    together = [each.result for each in encoded.subjects_many(texts, model=model)]
    assert together == [encoded.subjects(text, model=model) for text in texts]


def test_training_finds_what_no_label_says(encoded, model):
    best = encoded.subjects("A swarm left the hive", model=model)[0]
    assert (best.label, best.evidence.phrases) == ("Apiculture", ())
    assert best.score > 0.5
    assert all(int(record.id[1:]) % 3 == 0 for record in best.evidence.records) and best.evidence.records


def test_a_first_record_without_words_does_not_cost_the_ranker_its_examples(encoded, model, tmp_path):
    def features(folder):
        with np.load(folder / "subjects.npz") as stored:
            return json.loads(stored["about"].tobytes())["rankers"]["meaning"]["features"]

    encoded.train_subjects([{"text": "> ", "subjects": [EX + "bees"]}, *catalogue()], model=tmp_path)
    assert features(tmp_path) == features(model)


def test_a_model_is_plain_data_and_the_same_each_time(encoded, model, tmp_path):
    encoded.train_subjects(pl.DataFrame(catalogue()), model=tmp_path)
    first, second = (np.load(folder / "subjects.npz", allow_pickle=False) for folder in (model, tmp_path))
    assert all(np.array_equal(first[name], second[name]) for name in first)
    assert [path.name for path in tmp_path.iterdir()] == ["subjects.npz"]


def test_a_model_outlives_its_vocabulary_and_encoder(model, tmp_path):
    changed = {name: said for name, said in CONCEPTS.items() if name != "ships"} | {
        "aardvark": 'skos:prefLabel "Aardvark"',
        "bees": 'skos:prefLabel "Apiculture" ; owl:deprecated true ; dct:isReplacedBy :keeping',
        "keeping": 'skos:prefLabel "Beekeeping"',
    }
    engine = open_vocabulary(tmp_path, changed)
    assert names(engine.subjects("A swarm left the hive", model=model))[0] == "keeping"
    found = names(engine.subjects("Aardvarks at anchor in the harbour", model=model))
    assert "aardvark" in found and not {"ships", "bees"} & set(found)


def test_labels_may_be_in_another_language(tmp_path):
    finnish = {"bees": "mehiläishoito", "ships": "merenkulku", "forest": "metsänhoito"}
    engine = open_vocabulary(
        tmp_path, {k: f'skos:prefLabel "{v}"@fi' for k, v in finnish.items()}, language="fi"
    )
    rows = [row | {"text": row["text"] + " of which we have more"} for row in catalogue()]
    engine.train_subjects(rows, model=tmp_path / "model")
    assert engine.subjects("Anchors in harbours", model=tmp_path / "model")[0].label == "merenkulku"


def test_unusable_models_are_refused(plain, model, demo_folder, tmp_path):
    with pytest.raises(QueryError, match="another vocabulary"):
        Engine.open(demo_folder).subjects("Honey", model=model)
    with pytest.raises(QueryError, match="holds no subject model"):
        plain.subjects("Honey", model=tmp_path)
    (tmp_path / "subjects.npz").write_bytes((model / "subjects.npz").read_bytes()[:500])
    with pytest.raises(QueryError, match="is damaged"):
        plain.subjects("Honey", model=tmp_path)


def test_unknown_subjects_are_reported_and_an_old_model_survives(plain, tmp_path):
    records = [
        Record("a", "Honey", subjects=(EX + "bees", EX + "gone")),
        Record("b", "Wax", subjects=(EX + "gone",)),
    ]
    trained = plain.train_subjects(records, model=tmp_path)
    assert (trained.records, trained.left_out) == (1, 1)
    assert [(each.id, each.subjects) for each in trained.unknown] == [
        ("a", (EX + "gone",)),
        ("b", (EX + "gone",)),
    ]
    with pytest.raises(DocumentError, match=f"no record to learn from.*{EX}gone"):
        plain.train_subjects(records[1:], model=tmp_path)
    assert names(plain.subjects("Honey", model=tmp_path)) == ["bees"]
    plain.train_subjects([Record("c", "Honey", subjects=(EX + "ships",))], model=tmp_path)
    assert names(plain.subjects("Honey", model=tmp_path)) == ["ships"]


@pytest.mark.parametrize(
    "cell",
    ["{0} {1}", "<{0}> <{1}>", "{0}|{1}", "{0};{1}", "{0}, {1},", '["{0}", "{1}"]', "['{0}', '{1}']"],
)
def test_a_cell_lists_uris_in_any_usual_way(cell):
    uris = EX + "Paris,_Texas", EX + "b"
    assert subjects_in(cell.format(*uris)) == uris


def test_every_format_gives_the_same_records(tmp_path):
    a, b = EX + "bees", EX + "ships"
    files = {
        "annif.tsv": f"\nHoney\t<{a}> <{b}>\n",
        "headed.tsv": f"Text\tSubjects\nHoney\t{a}|{b}\n",
        "annif.csv": f"text,subject_uris\nHoney,{a} {b}\n",
        "rows.jsonl": json.dumps({"text": "Honey", "subjects": [{"uri": a}, b]}),
        "texts/1.txt": "Honey",
        "texts/1.tsv": f"<{a}>\tApiculture\n<{b}>\tNavigation\n",
        "texts/2.txt": "Honey",
        "texts/2.key": f"{a}\n\n{b}\n",
    }
    (tmp_path / "texts").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    pl.DataFrame({"text": ["Honey"], "subjects": [[a, b]]}).write_parquet(tmp_path / "rows.parquet")
    assert [(record.text, record.subjects) for record in read_catalogued([tmp_path])] == [
        ("Honey", (a, b))
    ] * 7


def test_the_commands_train_suggest_and_score(plain, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(main, [*map(str, arguments), "--index", str(plain.index.folder)])
        assert result.exit_code == 0, result.output
        return result.stdout

    rows = [row | {"split": "train" if at < 48 else "test"} for at, row in enumerate(catalogue())]
    rows[0]["subjects"].append(EX + "gone")
    (path := tmp_path / "documents.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert f"unknown: {EX}gone" in run("train-subjects", path, "--model", tmp_path / "model")
    assert "Apiculture" in run("subjects", "--text", "honey", "--top", 1, "--model", tmp_path / "model")
    scored = json.loads(run("eval", "subjects", tmp_path, "--method", "trained", "--json").splitlines()[0])
    assert (scored["method"], scored["ndcg@5"]) == ("trained", 1)


def test_metrics():
    scores = score_subjects(["x", "a", "y", "z", "w", "b"], {"a", "b"})
    assert scores["f1@5"] == pytest.approx(2 / 7)
    assert scores["ndcg@5"] == pytest.approx(1 / np.log2(3) / (1 + 1 / np.log2(3)))


def test_the_ranker_is_calibrated_on_what_no_line_fits():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(20_000, 2)).astype(np.float32)
    truth = np.where(np.abs(rows[:, 1]) > 1, 0.7, 0.1)
    names = [UNTRAINED, "other"]
    stored = json.loads(json.dumps(fit_ranker(names, rows, rng.random(len(rows)) < truth)))
    assert np.abs(chance(evaluate(read_trees(stored, tuple(names)), rows)) - truth).mean() < 0.04


@pytest.mark.parametrize("size", [0, 3, 100, 5000])
def test_highest_is_a_stable_sort(size):
    values = np.random.default_rng(size).integers(-20, 50, size).astype(np.float32)
    assert highest(values, 7).tolist() == [
        at for at in np.argsort(-values, kind="stable")[:7] if values[at] > 0
    ]
