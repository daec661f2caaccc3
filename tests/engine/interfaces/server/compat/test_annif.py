"""Annif's REST API, as Annif itself uses it."""

import os
import shutil
import subprocess

import httpx
import pytest
from click.testing import CliRunner
from rdflib import DCTERMS, SKOS, Graph
from serving import PATIENCE, serving
from support import KBINDEX

import kbindex
from kbengine import Engine
from kbengine.documents.catalogued import read_catalogued
from kbengine.interfaces.cli import main

ANNIF = os.environ.get("KBINDEX_TEST_ANNIF") or shutil.which("annif")
EX = "http://example.org/v/"
LABELS = ("central bank", "interest rate", "wetland")
TEXT = "Central banks raised interest rates. The central bank of Norway went first."
PROJECT = """[{}]
name=Test
language=en
vocab=small
backend={}
{}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("annif")
    (folder / "small.tsv").write_text("".join(f"<{EX}{at}>\t{name}\n" for at, name in enumerate(LABELS)))
    kbindex.build(folder / "small.tsv", folder / "kb", pipeline="blank:en")
    return folder


@pytest.fixture(scope="module")
def client(folder):
    with (
        serving(folder / "kb") as (url, _),
        httpx.Client(base_url=url, trust_env=False, timeout=PATIENCE) as client,
    ):
        yield client


def test_projects(client):
    assert set(client.get("/v1/").json()) == {"title", "version"}
    projects = client.get("/v1/projects").json()["projects"]
    assert [project["project_id"] for project in projects] == ["subjects", "topics", "entities"]
    assert client.get("/v1/projects/subjects").json() == projects[0]


@pytest.mark.parametrize("endpoint", ["/v1/projects/subjects/suggest", "/annif/suggest"])
def test_the_exchange_of_the_http_backend(client, folder, endpoint):
    assert client.get(endpoint.replace("/suggest", "")).json()["is_trained"] is True
    results = client.post(endpoint, data={"text": TEXT, "limit": 100, "metadata_title": "x"}).json()[
        "results"
    ]
    expected = Engine.open(folder / "kb").subjects(TEXT, top=100)
    assert results == [{"uri": s.uri, "label": s.label, "notation": None, "score": s.score} for s in expected]
    assert results[0]["uri"] == f"{EX}0"


def test_a_batch(client):
    documents = [{"text": TEXT, "document_id": "a"}, {"text": ""}, {"text": "Wetlands"}]
    reply = client.post(
        "/v1/projects/subjects/suggest-batch?limit=1&language=en", json={"documents": documents}
    )
    found = [(row["document_id"], [hit["label"] for hit in row["results"]]) for row in reply.json()]
    assert found == [("a", ["central bank"]), (None, []), (None, ["wetland"])]


def test_refusals(client):
    assert client.get("/v1/projects/none").status_code == 404
    assert client.post("/v1/projects/none/suggest", data={"text": TEXT}).status_code == 404
    for bad in ({"limit": 0}, {"language": "fi"}):
        assert client.post("/v1/projects/subjects/suggest", data={"text": TEXT} | bad).status_code == 400
    assert client.post("/api/subjects", json={"text": TEXT, "model": "folder"}).status_code == 422


def test_the_command_exports_what_is_served(client, folder):
    def run(*options):
        return CliRunner().invoke(main, ["subjects", "--index", str(folder / "kb"), "--text", TEXT, *options])

    served = client.post("/v1/projects/subjects/suggest", data={"text": TEXT}).json()["results"]
    lines = [f"<{hit['uri']}>\t{hit['label']}\t{hit['score']:.4f}" for hit in served]
    assert run("--format", "annif").stdout.splitlines() == lines
    rdf = Graph().parse(data=run("--format", "turtle").stdout)
    labels = {str(uri): str(rdf.value(uri, SKOS.prefLabel)) for uri in rdf.objects(None, DCTERMS.subject)}
    assert labels == {hit["uri"]: hit["label"] for hit in served}
    assert run("--format", "annif", "--json").exit_code == 2


def test_a_served_model_answers_every_route(folder, tmp_path):
    engine, model = Engine.open(folder / "kb"), tmp_path / "model"
    rows = [f"Frogs and reeds {n}\t<{EX}2>\nMoney and gold {n}\t<{EX}0>\n" for n in range(30)]
    (tmp_path / "records.tsv").write_text("".join(rows))
    engine.train_subjects(read_catalogued([str(tmp_path / "records.tsv")]), model=model)
    text = {"text": "Frogs among the reeds"}
    assert engine.subjects(text["text"]) == ()
    with (
        serving(folder / "kb", "--model", model) as (url, _),
        httpx.Client(trust_env=False, timeout=PATIENCE) as client,
    ):
        assert client.post(f"{url}/api/subjects", json=text).json()["subjects"][0]["label"] == "wetland"
        for route in ("/v1/projects/subjects/suggest", "/annif/suggest"):
            assert client.post(url + route, data=text).json()["results"][0]["label"] == "wetland"


def test_a_missing_model_stops_the_server(folder, tmp_path):
    options = ["--index", folder / "kb", "--port", "0", "--workers", "1", "--model", tmp_path / "no"]
    done = subprocess.run([*KBINDEX, "serve", *options], capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode != 0
    assert str(tmp_path / "no") in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(not ANNIF, reason="needs `annif` on PATH or in $KBINDEX_TEST_ANNIF")
def test_annif_takes_us_into_an_ensemble(client, folder, tmp_path):
    projects = [
        ("rest", "http", f"endpoint={client.base_url.join('/v1/projects/subjects/suggest')}"),
        ("plain", "http", f"endpoint={client.base_url.join('/annif/suggest')}"),
        ("both", "ensemble", "sources=rest,plain"),
    ]
    (tmp_path / "projects.cfg").write_text("".join(PROJECT.format(*project) for project in projects))

    def annif(*arguments):
        env = os.environ | {"no_proxy": "*", "ORT_DISABLE_TELEMETRY": "1"}
        done = subprocess.run(
            [ANNIF, *arguments],
            input=TEXT,
            cwd=tmp_path,
            env=env,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    annif("load-vocab", "--language", "en", "small", str(folder / "small.tsv"))
    uri, label, score = annif("suggest", "both").splitlines()[0].split("\t")
    assert (uri, label) == (f"<{EX}0>", "central bank")
    assert float(score) == pytest.approx(Engine.open(folder / "kb").subjects(TEXT)[0].score, abs=1e-3)
