import bz2
import gzip
from urllib.parse import quote

import pytest
from building import built, links_of, memberships
from hypothesis import given
from hypothesis import strategies as st
from rdflib import Graph
from support import DBO, RDFS, TYPE, literal, resource, write_dbpedia

from kbindex.errors import DumpError
from kbindex.names.titles import escape
from kbindex.readers.dbpedia import datasets as dbpedia
from kbindex.readers.dbpedia import ntriples
from kbindex.readers.records import BadLines, ReadOptions, RecordKind, Unusable

DBR, LINK, LABEL = "http://dbpedia.org/resource/", f"<{DBO}wikiPageWikiLink>", f"<{RDFS}label>"
RDF, SKOS = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2004/02/skos/core#"
TITLES = ['Università_di_Roma_"La_Sapienza"', "AC/DC;_1+1=2?", "100%_𝄞", "C\\D_`^`", "StarCraft_II:_Wings"]


def ascii_only(text):
    return "".join(
        c if ord(c) < 128 else f"\\u{ord(c):04X}" if ord(c) < 65536 else f"\\U{ord(c):08X}" for c in text
    )


SPELLINGS = {
    "iri": escape,
    "escaped": lambda title: ascii_only(escape(title)),
    "uri": lambda title: quote(title, safe="/;+=:"),
}


def link(source, target):
    return f"{resource(source)} {LINK} {resource(target)} ."


def read(folder, content, name="file.ttl", **options):
    """The rows of each kind, and the bad lines."""
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else "".join(f"{x}\n" for x in content).encode())
    rows, bad = {}, []
    for record in dbpedia.recognise(path, path.read_bytes()).read(ReadOptions(**options)):
        if isinstance(record, BadLines):
            bad.extend(record.lines)
        elif record.frame.height:
            rows.setdefault(record.kind, []).extend(record.frame.rows())
    return rows, bad


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("graph", ["", "<http://en.wikipedia.org/wiki/A?oldid=1#absolute-line=5> "])
@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_every_syntax_gives_the_same_records(tmp_path, spelling, graph, start, end):
    spell, text = SPELLINGS[spelling], 'a > b, "é"\u2028\\u0041\n𝄞'
    written = literal(text) if spelling == "iri" else ascii_only(literal(text))
    lines = [f"<{DBR}{spell(title)}> {LINK} <{DBR}{spell(title)}> {graph}." for title in TITLES]
    lines += [f"<{DBR}A> <{DBO}abstract> {term} {graph}." for term in (written, '"plain"@en')]
    lines += [f'<{DBR}A> <{DBO}wikiPageID> "7"^^<http://www.w3.org/2001/XMLSchema#integer> {graph}.']
    rows, bad = read(tmp_path, (start + end.join(lines) + end).encode(), chunk_bytes=400)
    assert bad == []
    assert {kind: sorted(found) for kind, found in rows.items()} == {
        RecordKind.LINKS: sorted((title, title) for title in TITLES),
        RecordKind.ABSTRACTS: [("A", text), ("A", "plain")],
        RecordKind.PAGE_IDS: [("A", 7)],
    }


@pytest.mark.parametrize(
    "line",
    [
        f'<{DBR}Mini__\\"Mark_I\\"__1> <{TYPE}> <{DBO}Automobile> .',
        f'<{DBR}A> {LABEL} "Univ. Press"^^<{RDF}langString> .',
        f"<{DBR}Franz?sische_Sprache> {LINK} <{DBR}A> .",
        f"<{DBR}A\ue000> {LINK} <{DBR}A> .",
        f"<{DBR}A> {LINK} <{DBR}two words> .",
        f"<{DBR}A> {LINK} <{DBR}%FF> .",
        f"<{DBR}A> {LINK} <{DBR}\\uD800> .",
        f"<{DBR}A> {LINK} <{DBR}\udcff> .",
        f"<{DBR}A> {LINK} <{DBR}> .",
        f'<{DBR}A> {LINK} "text"@en .',
        f"<{DBR}A> {LINK} .",
        f'<{DBR}A> <{DBO}wikiPageID> "1.5e"^^<http://www.w3.org/2001/XMLSchema#integer> .',
        f'<{DBR}A> <{DBO}birthDate> "2001-02-30 .',
        f'<{DBR}A> {LABEL} "\\x"@en .',
        f"<{DBR}A> <{TYPE}> <{DBO}A B> .",
        "\0\0\0\0",
    ],
)
def test_a_bad_line_is_counted_and_its_neighbours_are_kept(tmp_path, line):
    content = "\n".join([link("A", "B"), "", link("B", "A"), line, "# note", link("B", "C"), ""])
    rows, bad = read(tmp_path, content.encode(errors="surrogateescape"))
    assert rows == {RecordKind.LINKS: [("A", "B"), ("B", "A"), ("B", "C")]}
    assert len(bad) == 1


@given(st.lists(st.lists(st.sampled_from([*b'<> ."\\#@\r\0\xffa,']), max_size=12).map(bytes), max_size=6))
def test_no_junk_costs_a_good_line(junk):
    good = link("A", "B").encode()
    statements, _ = ntriples.parse(b"".join(line + b"\n" + good + b"\n" for line in junk))
    assert (statements["subject"] == f"<{DBR}A").sum() == len(junk)


def test_links_to_other_languages_are_no_bad_lines(tmp_path):
    abroad = "<http://de.dbpedia.org/resource/B>"
    lines = [link("A", "B"), f"<{DBR}A> {LINK} {abroad} .", f"<{DBR}C> <{DBO}wikiPageRedirects> {abroad} ."]
    assert read(tmp_path, lines) == (
        {RecordKind.LINKS: [("A", "B"), ("A", None)], RecordKind.REDIRECTS: [("C", None)]},
        [],
    )


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_a_file_that_lost_its_end_is_refused(tmp_path, start):
    lines = [f"{start}# started 2017-07-06T12:05:32Z", link("A", "B")]
    with pytest.raises(DumpError, match="no '# completed' line"):
        read(tmp_path, lines)
    assert read(tmp_path, lines, partial=True) == read(tmp_path, [*lines, "# completed 2017-07-06T13:00:00Z"])
    with pytest.raises(DumpError, match="in the middle of a line"):
        read(tmp_path, f"{lines[1]}\n{lines[1][:-9]}".encode())


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("page_links_en_uris_fr.ttl", [link("A", "B")]),
        ("renamed.ttl", [f'<{DBR}London> {LABEL} "Londres"@fr .']),
        ("category_labels_xx.ttl", [f'<http://xx.dbpedia.org/resource/Unknown:A_b> {LABEL} "A b"@xx .']),
        ("yago_types.ttl", [f"<{DBR}A> <{TYPE}> <http://dbpedia.org/class/yago/B> ."]),
        (
            "topical_concepts.ttl",
            [f"<{DBR}Category:A> <{SKOS}subject> <{DBR}A> .", f"<{DBR}A> <{TYPE}> <{SKOS}Concept> ."],
        ),
        ("infobox_properties.ttl", [f'<{DBR}A> <http://dbpedia.org/property/born> "2001-02-30" .']),
    ],
)
def test_files_that_only_look_useful_are_passed_over(tmp_path, name, lines):
    with pytest.raises(Unusable):
        read(tmp_path, lines, name)


def test_only_articles_become_entities(tmp_path):
    others = ["File:A.jpg", "Category:A", "Wikt:a", "S:A", "Template:A", "Help:A", "A__2", "A__career__1"]
    articles = ["StarCraft_II:_Wings", "V:_The_Final_Battle"]
    types = [("A__2", "Station"), ("A", "Person")]
    index = built(write_dbpedia(tmp_path / "d", [("A", t) for t in others + articles], types=types), tmp_path)
    assert list(index.titles) == ["A", *articles]
    assert memberships(index, index.classes) == {("A", "Person")}


def test_a_language_chapter_keeps_its_iris_and_namespaces(tmp_path):
    links = [("Bruges", "Été"), ("Bruges", "Fichier:B.jpg"), ("Bruges", "Catégorie:Ville")]
    folder = write_dbpedia(
        tmp_path / "d", links, categories=[("Bruges", "Ville")], types=[("Bruges", "City")]
    )
    for path in folder.iterdir():
        french = path.read_bytes().replace(b"//dbpedia.org/resource", b"//fr.dbpedia.org/resource")
        path.write_bytes(french.replace(b"Category", "Catégorie".encode()))
    index = built(folder, tmp_path)
    assert links_of(index) == {("Bruges", "Été")}
    assert index.uri(0) == "http://fr.dbpedia.org/resource/Bruges"
    assert memberships(index, index.categories) == {("Bruges", "Ville")}


@pytest.mark.parametrize(
    "names",
    [
        ["page_links_en.nq.bz2", "instance_types_en.nt.bz2", "redirects_transitive_en.nt.bz2"],
        ["page_links_en.tql.bz2", "instance_types_transitive_en.ttl.bz2", "transitive_redirects_en.ttl.bz2"],
        [
            "wikilinks_lang=en.ttl.bz2",
            "instance-types_inference=specific_lang=en.ttl.bzip2",
            "redirects_lang=en.nt",
        ],
        ["enwiki-20191001-page-links.ttl.bz2", "enwiki-20191001-instance-types.ttl.bz2", "redirects"],
    ],
)
def test_the_file_names_of_every_release_are_taken(tmp_path, names):
    folder = write_dbpedia(tmp_path / "d", [("A", "R")], [("R", "B")], types=[("B", "City")])
    for old, new in zip(["page_links", "instance_types", "redirects"], names, strict=True):
        path = (folder / f"{old}_en.ttl").rename(folder / new)
        path.write_bytes(bz2.compress(path.read_bytes()))
    index = built(folder, tmp_path)
    assert (links_of(index), memberships(index, index.classes)) == ({("A", "B")}, {("B", "City")})


@pytest.mark.parametrize(
    ("name", "syntax"), [("2015-10", None), ("2022-12-23", None), ("2022-12-23", "nt"), ("2015-10", "turtle")]
)
def test_the_real_ontologies_faults_are_mended(tmp_path, shared, name, syntax):
    types = [("Emma", "Novel"), ("Rome", "Location"), ("Guy's", "Hospital"), ("Emma", "Wikidata:Q571")]
    folder = write_dbpedia(tmp_path / "d", [("Emma", "Rome"), ("Rome", "Guy's")], types=types)
    content = gzip.decompress(next(shared.glob(f"native/dbpedia-ontology/*{name}*")).read_bytes())
    if syntax:
        content = Graph().parse(data=content, format="xml").serialize(format=syntax, encoding="utf-8")
    if syntax == "nt":  # as the Databus sorts it
        content = b"".join(sorted(content.splitlines(keepends=True)))
    (folder / "ontology").write_bytes(content)
    index = built(folder, tmp_path)

    def classes(title):
        (node,) = index.classes.of_entity[index.resolve(title)]
        return {index.classes.names[above] for above in index.classes.ancestors(node)}

    assert classes("Emma") == {"Novel", "Book", "WrittenWork", "Work", "Thing"}
    assert classes("Rome") == {"Place", "Thing"}
    assert "Building" in classes("Guy's")


def test_an_ontology_loses_only_the_triples_with_bad_iris(tmp_path):
    ontology = [("City", "Place"), ("Big City", "City")]
    index = built(write_dbpedia(tmp_path / "d", [("A", "B")], ontology=ontology), tmp_path)
    assert list(index.classes.names) == ["City", "Place", "Thing"]
    assert sum(source.bad_lines for source in index.manifest.inputs) == 2
