import numpy as np
import pytest

import kbindex
from kbengine.corpus.clusters.naming import names_of
from kbindex import Index

OTHERS = [f"{when}, Neil Armstrong flew again." for when in ("In 1966", "Later", "At last")]


@pytest.fixture(scope="module")
def index(tagged_folder):
    return Index.open(tagged_folder)


def named(index, texts):
    return names_of(index, [texts, OTHERS], [np.zeros(128, np.float32)] * 2)[0]


@pytest.mark.parametrize(
    ("frame", "fillers", "wanted", "unwanted"),
    [
        ("They grew the embryonic stem {} in a dish.", "cells lines tissue", "dish", "embryonic stem"),
        ("These are actually kilocalories, {}.", "alas too indeed", "kilocalories", "actually kilocalories"),
        ("It is a {}-density lipoprotein.", "low high mid", "lipoprotein", "density lipoprotein"),
        ("CONCLUSIONS: The vaccine {}.", "works failed helps", "vaccine", "CONCLUSIONS"),
        ("QUITO (AP) - The volcano {}.", "erupted slept smoked", "volcano", "QUITO"),
        ("The dose was {} mg.", "5 20 300", "dose", "mg"),
        ("UNESCO {} the ruins.", "listed saved mapped", "UNESCO", "listed"),
    ],
)
def test_what_is_no_whole_noun_phrase_is_left_out(index, frame, fillers, wanted, unwanted):
    label, keyphrases = named(index, [frame.format(each) for each in fillers.split()])
    assert wanted in keyphrases
    assert unwanted not in keyphrases
    assert unwanted.casefold() not in label.casefold().split(" and ")


def test_an_acronym_and_its_plural_are_one_keyphrase(index):
    label, keyphrases = named(index, [f"The RNA is one of {n} RNAs." for n in ("many", "several", "few")])
    assert len({"RNA", "RNAs"} & set(keyphrases)) == label.count("RNA") == 1


def test_titles_stay_whole_and_may_be_shared(tmp_path, tagger):
    labels = ["Alzheimer's disease", "bovine spongiform encephalopathy", "power plant", "power plant"]
    skos = "http://www.w3.org/2004/02/skos/core#"
    lines = (f'<urn:x:{n}> a <{skos}Concept> ; <{skos}prefLabel> "{s}"@en .' for n, s in enumerate(labels))
    (tmp_path / "own.ttl").write_text("\n".join(lines))
    kbindex.build(tmp_path / "own.ttl", tmp_path / "kb", pipeline=tagger)
    index = Index.open(tmp_path / "kb")
    for label in labels[:3]:
        texts = [f"It is the {label} (see below).", f"What of {label}, then?", f"All about {label}."]
        assert named(index, texts)[1][0] == label
