"""A dump in shards is built only if none is missing."""

import pytest
from building import built
from xml_dumps import write_xml

from kbindex.errors import DumpError

SHARDS = {
    "1.xml-p10p4000": {"Cat": "A [[dog]] and a [[mouse]]."},
    "2.xml-p4002p9000": {"Dog": "A [[cat]]."},
    "3.xml-p9001p20000": {"Mouse": "A [[cat]] and a [[dog]]."},
}


@pytest.mark.parametrize(("missing", "pages"), [(0, "1 to 4,001"), (1, "4,001 to 9,000")])
def test_a_gap_between_shards_is_refused_unless_the_build_is_partial(tmp_path, missing, pages):
    dumps = tmp_path / "dumps"
    paths = [
        write_xml(dumps / f"enwiki-20240501-pages-articles{end}.bz2", each) for end, each in SHARDS.items()
    ]
    assert len(built(dumps, tmp_path)) == 3
    paths[missing].unlink()
    with pytest.raises(DumpError, match=f"pages {pages}, is missing"):
        built(dumps, tmp_path)
    assert len(built(dumps, tmp_path, partial=True)) == 3
