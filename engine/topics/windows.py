"""Rewordings of a text's windows of words, for those that are no title as they are written."""

from collections.abc import Iterator
from functools import lru_cache

from ..text.words import Tag, Words, stem

WINDOW = 4  # words

_MODIFIERS = (Tag.ADJECTIVE, Tag.ADVERB)
_ENDINGS = {"ies": "y", "aux": "al"}


def rewordings(words: Words) -> Iterator[tuple[int, int, str]]:
    """The start, end and rewording of each window: as lemmas, then without modifiers and stop words."""
    starts, ends, tags, stop = (a.tolist() for a in (words.starts, words.ends, words.tags, words.stop))
    written = [words.text[start:end] for start, end in zip(starts, ends, strict=True)]
    sentences = words.sentences.tolist()
    lemmas = [
        () if is_stop or tag == Tag.VERB else _lemmas(word, words.language)
        for word, tag, is_stop in zip(written, tags, stop, strict=True)
    ]

    def inflections(kept: list[int]) -> Iterator[str]:
        """English inflects the last word; French the first, or all of them."""
        *front, last = kept
        plain = [written[at] for at in front]
        bare = [lemmas[at][0] if lemmas[at] else written[at] for at in front]
        for lemma in lemmas[last]:
            yield " ".join([*plain, lemma])
        if bare != plain:
            for word in (*lemmas[last], written[last]):
                yield " ".join([*bare, word])

    for first in range(len(written)):
        if stop[first] or tags[first] == Tag.PUNCTUATION:
            continue
        for last in range(first, min(first + WINDOW, len(written))):
            is_mark = tags[last] == Tag.PUNCTUATION and written[last] != "-"
            if is_mark or sentences[last] != sentences[first]:
                break
            if stop[last] or written[last] == "-":
                continue
            window = list(range(first, last + 1))
            found = list(inflections(window))
            inner = [at for at in window[1:-1] if not stop[at] and tags[at] not in _MODIFIERS]
            # Names keep their small words: "John and Paul" is not John Paul.
            if len(inner) < len(window) - 2 and written[last].islower():
                kept = [first, *inner, last]
                found += [" ".join(written[at] for at in kept), *inflections(kept)]
            for text in found:
                yield starts[first], ends[last], text


@lru_cache(maxsize=1 << 16)
def _lemmas(word: str, language: str) -> tuple[str, ...]:
    """The word less a short ending, wherever that leaves its stem the same. No lemmatiser is needed."""
    forms = [word[:-1], word[:-2]]
    if word[-3:] in _ENDINGS:
        forms.insert(0, word[:-3] + _ENDINGS[word[-3:]])
    return tuple(form for form in forms if len(form) > 2 and stem(form, language) == stem(word, language))
