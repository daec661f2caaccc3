"""Small dumps, files and command lines for tests."""

import io
import random
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from kbindex.names.titles import escape

DBO = "http://dbpedia.org/ontology/"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
SAMPLE = Path(__file__).parents[1] / "dumps" / "sample"
KBINDEX = [sys.executable, "-m", "kbengine.interfaces.cli"]


def made_up_texts(count, seed=0, words=40):
    """Texts of the sample's words, in no order, so that no two are alike."""
    abstracts = (SAMPLE / "long_abstracts_en.ttl").read_text("utf-8")
    vocabulary, rng = sorted(set(filter(str.isalpha, abstracts.split()))), random.Random(seed)
    return [" ".join(rng.sample(vocabulary, words)) for _ in range(count)]


def resource(title):
    return f"<http://dbpedia.org/resource/{escape(title.replace(' ', '_'))}>"


def literal(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"@en'


def write_dbpedia(
    folder,
    links=(),
    redirects=(),
    disambiguations=(),
    types=(),
    ontology=(),
    labels=(),
    anchors=(),
    abstracts=(),
    categories=(),
    broader=(),
    page_ids=(),
):
    """Write one DBpedia file for each kind of record that is given, and return the folder."""

    def pairs(rows, predicate, first=resource, second=resource):
        return [f"{first(a)} <{predicate}> {second(b)} ." for a, b in rows]

    def category(name):
        return resource(f"Category:{name}")

    def dbo(name):
        return "<http://www.w3.org/2002/07/owl#Thing>" if name in (None, "Thing") else f"<{DBO}{name}>"

    classes = sorted({name for edge in ontology for name in edge} - {None, "Thing"})
    texts = [(target, text) for target, text, count in anchors for _ in range(count)]
    integer = '"{}"^^<http://www.w3.org/2001/XMLSchema#integer>'.format
    files = {
        "page_links_en.ttl": pairs(links, f"{DBO}wikiPageWikiLink"),
        "redirects_en.ttl": pairs(redirects, f"{DBO}wikiPageRedirects"),
        "disambiguations_en.ttl": pairs(disambiguations, f"{DBO}wikiPageDisambiguates"),
        "instance_types_en.ttl": pairs(types, TYPE, second=dbo),
        "labels_en.ttl": pairs([(t, t.replace("_", " ")) for t in labels], f"{RDFS}label", second=literal),
        "anchor_text_en.ttl": pairs(texts, f"{DBO}wikiPageWikiLinkText", second=literal),
        "long_abstracts_en.ttl": pairs(abstracts, f"{DBO}abstract", second=literal),
        "article_categories_en.ttl": pairs(categories, "http://purl.org/dc/terms/subject", second=category),
        "skos_categories_en.ttl": pairs(
            broader, "http://www.w3.org/2004/02/skos/core#broader", category, category
        ),
        "page_ids_en.ttl": pairs(page_ids, f"{DBO}wikiPageID", second=integer),
        "ontology.nt": [f"{dbo(name)} <{TYPE}> <http://www.w3.org/2002/07/owl#Class> ." for name in classes]
        + pairs(ontology, f"{RDFS}subClassOf", dbo, dbo),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        if lines:
            (folder / name).write_bytes("".join(f"{line}\n" for line in lines).encode())
    return folder


def saved(save):
    """What `save` writes to the file that it is given."""
    save(file := io.BytesIO())
    return file.getvalue()


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def allow_ctrl_c():
    """A `preexec_fn`, since tests that run in the background inherit an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def in_mount_namespace(mounts, folder):
    """The start of a command line that runs the rest after these mounts, which no other process sees."""
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", f'{mounts} && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*command, "true"], cwd=folder).returncode:
        pytest.skip("mounting is not allowed here")
    return command
