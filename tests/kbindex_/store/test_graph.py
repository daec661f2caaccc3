"""The graph survives its journey as triples."""

from pyoxigraph import Store

from kbindex.store import graph

LINES = [b'_:x <urn:a> "one\\ntwo"@en .', b"<urn:s> <urn:b> _:x .", b"<urn:s> <urn:c> <urn:o> ."]


def test_a_blank_node_stays_one_however_the_triples_are_batched(tmp_path, monkeypatch):
    monkeypatch.setattr(graph, "_BYTES_AT_ONCE", 20)
    graph.write_graph(tmp_path / "built", lambda store: [graph.load_triples(store, line) for line in LINES])
    graph.export_triples(tmp_path / "built", tmp_path / "triples")
    graph.import_triples(tmp_path / "triples", tmp_path / "unpacked")
    built, unpacked = (Store.read_only(str(tmp_path / name)) for name in ("built", "unpacked"))
    assert set(unpacked) == set(built)
    assert len(unpacked) == 3
    assert unpacked.query('ASK { <urn:s> <urn:b> [ <urn:a> "one\\ntwo"@en ] }')
