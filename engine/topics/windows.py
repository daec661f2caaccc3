"""Rewordings of a text's windows of words, which may be titles where the written words are not."""

from collections.abc import Iterator

from ..text.words import Tag, Words, stems_by_word

WINDOW = 4  # words

_MODIFIERS = (Tag.ADJECTIVE, Tag.ADVERB)
_ENDINGS = {"ies": "y", "aux": "al"}


def rewordings(words: Words) -> Iterator[tuple[int, int, str]]:
    """The start, end and rewording of each window: as lemmas, then without modifiers and stop words."""
    starts, ends, tags, stop = (a.tolist() for a in (words.starts, words.ends, words.tags, words.stop))
    written, sentences = words.tokens, words.sentences.tolist()
    inflected = [at for at, tag in enumerate(tags) if not stop[at] and tag != Tag.VERB]
    lemmas_of = _lemmas({written[at] for at in inflected}, words.language)
    lemmas: list[list[str]] = [[]] * len(written)
    for at in inflected:
        lemmas[at] = lemmas_of[written[at]]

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
            is_hyphen = written[last] == "-" and starts[last] == ends[last - 1]
            is_mark = tags[last] == Tag.PUNCTUATION and not is_hyphen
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


def _lemmas(words: set[str], language: str) -> dict[str, list[str]]:
    """Each word less a short ending, wherever that leaves its stem the same. No lemmatiser is needed."""
    forms = {word: [form for form in _without_ending(word) if len(form) > 2] for word in words}
    stems = stems_by_word(words.union(*forms.values()), language)
    return {word: [form for form in forms[word] if stems[form] == stems[word]] for word in words}


def _without_ending(word: str) -> list[str]:
    irregular = [word[:-3] + _ENDINGS[word[-3:]]] if word[-3:] in _ENDINGS else []
    return [*irregular, word[:-1], word[:-2]]
