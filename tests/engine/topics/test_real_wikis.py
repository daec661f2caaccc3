import kbindex
from kbengine import Engine


def test_latgalian_with_its_real_category_graph(shared, tmp_path):
    kbindex.build(shared / "native/ltgwiki-2017", tmp_path / "kb", pipeline="blank:xx")
    found = Engine.open(tmp_path / "kb").topics(
        "Rēzekne, Daugpiļs i Ludza irā Latgolys mīsti.", top=5, preset="paper"
    )
    assert found.concepts[0].label == "Mīsti Latgolā"  # towns in Latgale
    assert "http://ltg.dbpedia.org/resource/Kategoreja:Latgola" in [topic.uri for topic in found.topics]


def test_french_with_no_category_graph(shared, tmp_path):
    kbindex.build(shared / "kb/wikipedia-fr", tmp_path / "kb", partial=True, pipeline="blank:fr")
    text = "Les paquebots de la White Star Line, comme le Titanic et l'Olympic, allaient à New York."
    found = Engine.open(tmp_path / "kb").topics(text, preset="paper")
    assert "Bateau de la White Star Line" in [topic.label for topic in found.topics]
    assert all(topic.uri.startswith("http://fr.dbpedia.org/resource/Catégorie:") for topic in found.topics)
    assert {keyword.label for keyword in found.keywords[:2]} == {"Titanic", "Olympic"}
