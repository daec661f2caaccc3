from hypothesis import given, settings
from hypothesis import strategies as st

from kbindex.names.matcher import find_names
from kbindex.names.tokens import normalise, tokenise

words = st.sampled_from(["a", "A", "ab", "b", "é", "e\u0301", "😀", ",", "C++", "c"])
gaps = st.sampled_from([" ", "", "-", "\r\n", "\n\n", "\r\n\r\n", "\ud800"])


def ngram_lookup(text, ids):
    tokens = tokenise(text)
    folded, starts, ends = tokens.normalised().split(), tokens.starts.tolist(), tokens.ends.tolist()
    return [
        (ids[name], starts[first], ends[end - 1])
        for first in range(len(folded))
        for end in range(min(first + 12, len(folded)), first, -1)
        if (name := " ".join(folded[first:end])) in ids
        and not any(text[ends[at] : starts[at + 1]].count("\n") > 1 for at in range(first, end - 1))
    ]


def rows(matches):
    return list(zip(matches.names.tolist(), matches.starts.tolist(), matches.ends.tolist(), strict=True))


@settings(max_examples=300)
@given(st.lists(st.lists(words, min_size=1, max_size=3)), st.lists(st.tuples(words, gaps), max_size=25))
def test_the_automaton_finds_what_ngram_lookup_finds(names, parts):
    ids = {normalise(" ".join(name)): number for number, name in enumerate(names)}
    text = "".join(word + gap for word, gap in parts)
    candidates = "".join(f"{name}\t{number}\t" for name, number in ids.items())
    assert rows(find_names(tokenise(text), candidates)) == ngram_lookup(text, ids)


def test_an_index_finds_every_ngram_that_is_one_of_its_titles(demo_index):
    titles = [title for title in demo_index.titles if "(" not in title]
    text = " ".join(titles)
    ids = {normalise(title): demo_index.names.find(title) for title in titles}
    assert None not in ids.values()
    found = rows(demo_index.names.match(tokenise(text)))
    assert [row for row in found if row[0] in ids.values()] == ngram_lookup(text, ids)
