import random
from collections import Counter

import pytest

from kbindex.readers.dbpedia import datasets as dbpedia
from kbindex.readers.records import BadLines, ReadOptions

DBR = b"<http://dbpedia.org/resource/"
LINES = {
    "links": DBR + b"Z\xc3\xbcrich> <http://dbpedia.org/ontology/wikiPageWikiLink> " + DBR + b"AC/DC>",
    "anchors": DBR + b'Elbe> <http://dbpedia.org/ontology/wikiPageWikiLinkText> "the <b>Elbe"@en',
}
ENDS = [b" .\n", b" <http://en.wikipedia.org/wiki/A?oldid=1#absolute-line=5> .\n"]
DAMAGE = [b"", *(bytes([byte]) for byte in b' \t\r\n\0"<>\\%?.#\x7f\xc3\xff'), b"%C3%A9", b"e\xcc\x81"]


def read(path):
    rows = Counter()
    for record in dbpedia.recognise(path, path.read_bytes()).read(ReadOptions(chunk_bytes=20_000)):
        rows.update(["bad"] * len(record.lines) if isinstance(record, BadLines) else record.frame.rows())
    return rows


@pytest.mark.parametrize("kind", LINES)
def test_the_short_cut_reads_what_the_full_parser_reads(tmp_path, monkeypatch, kind):
    rng = random.Random(0)
    lines = [LINES[kind] + end for end in ENDS] * 1500
    for at in range(0, len(lines) - 2, 3):
        cut = rng.randrange(len(lines[at]))
        lines[at] = lines[at][:cut] + rng.choice(DAMAGE) + lines[at][cut + rng.randrange(2) :]
    (tmp_path / "file").write_bytes(b"".join(lines).rstrip())
    quick = read(tmp_path / "file")
    monkeypatch.setattr(dbpedia, "_PLAIN_COLUMNS", {})
    assert quick == read(tmp_path / "file")
    assert quick["bad"] > 100
    assert len(quick) > 10
