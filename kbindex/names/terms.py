"""Terms: the stems of a text's tokens, each known by a 64-bit key. Stop words and punctuation have none."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..util.arrays import Array, spans
from ..util.jit import kernel, leaf
from ..util.locks import fork_safe_lock
from ..util.scale import REFERENCE_TEXTS
from .stems import stems_of
from .tokens import NOT_PROSE, Tokens, extend_hash, normalise

NO_TERM = 0  # in place of a key
_BLANK = ord(" ")
_LONGEST_WORD = 200
_LOCK = fork_safe_lock()


@dataclass(frozen=True, slots=True)
class Terms:
    """The distinct terms of a text, as parallel arrays."""

    keys: Array  # sorted
    counts: Array
    ids: Array  # rows in the index; -1 for a term that none of its texts has
    rarity: Array  # from 0 for a term in every text of the index to 1 for one in none
    of_token: Array  # for each token of the text, its position in `keys`, or -1

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def weights(self) -> Array:
        """tf-idf, not scaled to any length."""
        weights: Array = (1 + np.log(self.counts, dtype=np.float32)) * self.rarity
        return weights

    def between(self, first: int, end: int) -> "Terms":
        """The terms of some consecutive tokens, with no new search of the index."""
        of_token = self.of_token[first:end]
        rows, counts, of_token = _renumber(of_token, of_token.argsort())
        return Terms(self.keys[rows], counts, self.ids[rows], self.rarity[rows], of_token)


def stop_tokens(stop_words: Iterable[str]) -> list[str]:
    """The stop words that are one token, in its normal form. A clitic such as 's loses its apostrophe."""
    return sorted(word for word in {normalise(word).strip("' ") for word in stop_words} if " " not in word)


class TermKeys:
    """Gives tokens their keys, remembering about `2 ** cache_bits` of them. Threads may share one."""

    def __init__(self, language: str, stop_tokens: Iterable[str], cache_bits: int = 18) -> None:
        self._language = language
        self._stop_tokens = frozenset(stop_tokens)
        self._cache = np.zeros((1 << cache_bits, 2), np.uint64)  # a token's hash, and its key

    def __call__(self, tokens: Tokens) -> Array:
        keys, missed = np.empty(len(tokens), np.uint64), np.empty(len(tokens), np.int64)
        with _LOCK:
            count = _recall(self._cache, tokens.hashes, keys, missed)
            if count:
                missed = missed[:count]
                hashes, firsts, which = np.unique(tokens.hashes[missed], True, True)
                fresh = self._stem(tokens, missed[firsts])
                keys[missed] = fresh[which]
                _remember(self._cache, hashes, fresh)
        keys[tokens.flags & NOT_PROSE > 0] = NO_TERM
        return keys

    def _stem(self, tokens: Tokens, chosen: Array) -> Array:
        starts = tokens.positions[chosen]
        _, codes = spans(starts, tokens.positions[chosen + 1] - starts)
        words = tokens.folded[codes].tobytes().decode("utf-32-le")[1:].split(" ")
        is_term = [word[0].isalnum() and word not in self._stop_tokens for word in words]
        # Snowball's rules are for composed letters. Composing takes quadratic time on a stack of accents.
        composed = [
            unicodedata.normalize("NFC", word) if len(word) <= _LONGEST_WORD else word for word in words
        ]
        stems = " ".join(stems_of(composed, self._language))
        keys = np.zeros(len(words), np.uint64)
        _hash_words(np.frombuffer(stems.encode("utf-32-le"), np.uint32), keys)
        keys *= np.array(is_term)
        return keys


@leaf
def _hash_words(codes: Array, keys: Array) -> None:
    word = 0
    for code in codes:
        if code == _BLANK:
            word += 1
        else:
            keys[word] = extend_hash(keys[word], np.uint64(code))


@leaf
def _slot(cache: Array, token: np.uint64) -> int:
    """The first of the two slots that may hold a token."""
    return int(token * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(33)) & (len(cache) - 2)


@leaf
def _recall(cache: Array, hashes: Array, keys: Array, missed: Array) -> int:
    count = 0
    for token in range(len(hashes)):
        slot = _slot(cache, hashes[token])
        slot += cache[slot, 0] != hashes[token]
        keys[token], missed[count] = cache[slot, 1], token
        count += cache[slot, 0] != hashes[token]
    return count


@leaf
def _remember(cache: Array, hashes: Array, keys: Array) -> None:
    """The first slot stays with its first token, as common words come early; the others take turns."""
    for token in range(len(hashes)):
        slot = _slot(cache, hashes[token])
        slot += cache[slot, 0] != 0
        cache[slot, 0], cache[slot, 1] = hashes[token], keys[token]


@leaf
def rarity_of(frequency: int, texts: int) -> float:
    """Inverse document frequency on a scale that does not depend on the size of the index."""
    counted = min(texts, REFERENCE_TEXTS)
    return float(1 - np.log(frequency / texts * counted + 1) / np.log(counted + 1)) if frequency else 1.0


@leaf
def _find(known: Array, key: np.uint64) -> int:
    """Keys are spread evenly, so a few guesses land next to one."""
    at, last = 0, len(known) - 1
    if last < 0:
        return -1
    for _ in range(4):
        at = min(max(at + int((float(key) - float(known[at])) * len(known) / 2.0**64), 0), last)
    while at < last and known[at] < key:
        at += 1
    while at > 0 and known[at] > key:
        at -= 1
    return at if known[at] == key else -1


@kernel
def _gather(
    token_keys: Array, order: Array, known: Array, frequency: Array, texts: int
) -> tuple[Array, Array, Array, Array, Array]:
    size, term = len(order), -1
    keys, rarity = np.empty(size, np.uint64), np.empty(size, np.float32)
    counts, ids, of_token = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    for token in order:
        key = token_keys[token]
        if key != NO_TERM:  # which sorts first
            if term < 0 or key != keys[term]:
                term += 1
                keys[term], counts[term], ids[term] = key, 0, _find(known, key)
                rarity[term] = rarity_of(frequency[ids[term]], texts) if ids[term] >= 0 else 1
            counts[term] += 1
        of_token[token] = term
    return keys[: term + 1], counts[: term + 1], ids[: term + 1], rarity[: term + 1], of_token


@kernel
def _renumber(of_token: Array, order: Array) -> tuple[Array, Array, Array]:
    rows, counts, renumbered = np.zeros((3, len(order)), np.int64)
    term = -1
    for token in order:
        if of_token[token] >= 0:
            if term < 0 or of_token[token] != rows[term]:
                term += 1
            rows[term], counts[term] = of_token[token], counts[term] + 1
        renumbered[token] = term
    return rows[: term + 1], counts[: term + 1], renumbered


def gather_terms(token_keys: Array, known: Array, frequency: Array, texts: int) -> Terms:
    """`known` are an index's sorted keys, and `frequency` says how many of its `texts` have each."""
    return Terms(*_gather(token_keys, token_keys.argsort(), known, frequency, texts))
