import runpy
from pathlib import Path

from support import SAMPLE

subsample = runpy.run_path(str(Path(__file__).parents[2] / "tools" / "subsample.py"))["subsample"]


def subjects(folder, name):
    return [line.split()[0] for line in (folder / name).read_bytes().splitlines() if line.startswith(b"<")]


def test_a_share_of_the_pages_keeps_its_links_and_abstracts(tmp_path):
    half, again = tmp_path / "half", tmp_path / "again"
    for out in (half, again):
        subsample(SAMPLE, out, 0.5)
    assert all(path.read_bytes() == (again / path.name).read_bytes() for path in half.iterdir())
    for name in ("page_links_en.ttl", "long_abstracts_en.ttl", "anchor_text_en.ttl"):
        assert 0.35 < len(subjects(half, name)) / len(subjects(SAMPLE, name)) < 0.65
    dropped = set(subjects(SAMPLE, "long_abstracts_en.ttl")) - set(subjects(half, "long_abstracts_en.ttl"))
    assert not dropped & set(subjects(half, "page_links_en.ttl"))
    for name in ("ontology.owl", "redirects_en.ttl", "instance_types_en.ttl", "article_categories_en.ttl"):
        assert (half / name).read_bytes() == (SAMPLE / name).read_bytes()
    assert not (half / "labels_en.ttl").exists()


def test_pages_can_be_held_out(tmp_path):
    subsample(SAMPLE, tmp_path / "out", 1, held_out={"Moon"})
    for name in ("page_links_en.ttl", "long_abstracts_en.ttl"):
        lost = set(subjects(SAMPLE, name)) - set(subjects(tmp_path / "out", name))
        assert lost == {b"<http://dbpedia.org/resource/Moon>"}
