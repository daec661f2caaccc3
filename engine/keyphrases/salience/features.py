"""What the default extractor knows of each phrase.

Counts and weights are relative to the document, so that a model carries over to any length of text and
any size of index.
"""

import numpy as np

from kbindex.util.arrays import Array, offsets_of, positions
from kbindex.util.arrays import spans as runs

from ...linking import NO_ENTITY, Links
from .spans import LONGEST, Spans, WordClass
from .texts import LinkedTexts

Features = dict[str, Array]

_OPENING = 25  # words: about a title and a first sentence
_TINY = 1e-6


def describe(texts: LinkedTexts, spans: Spans, centrality: Array, full: Array) -> Features:
    """A column for each feature, with a row for each phrase.

    `centrality` is that of each unit, and `full` is the result of `variants.full_names`.
    """
    return (
        _shape(spans)
        | _boundaries(spans)
        | _prominence(spans, centrality, full)
        | _names(texts, spans)
        | _terms(texts, spans)
    )


def linked_entities(spans: Spans, links: Links) -> Array:
    """For each phrase, an entity to which the whole of it is linked, or `NO_ENTITY`."""
    return _most(spans, np.append(links.entities, NO_ENTITY)[_link_rows(spans, links)])


def _shape(spans: Spans) -> Features:
    units, classes = spans.units, spans.units.classes
    lengths = (spans.lasts - spans.firsts + 1)[spans.offsets[:-1]]
    heads, edges = (spans.firsts, spans.lasts) if spans.noun_first else (spans.lasts, spans.firsts)
    capitals = np.array([len(text) > 1 and not text[1:].islower() for text in units.texts])
    inflected = np.array([text[-1] == "s" for text in units.texts]) & (classes == WordClass.NOUN)
    brief = units.ends - units.starts < 3
    single, edge = spans.firsts == spans.lasts, classes[edges]
    verbal = (classes == WordClass.GERUND) | (classes == WordClass.PARTICIPLE)
    return {f"length_{length}": lengths == length for length in range(1, LONGEST + 1)} | _shares(
        spans,
        opens_with_adjective=edge == WordClass.ADJECTIVE,
        opens_with_gerund=edge == WordClass.GERUND,
        opens_with_participle=edge == WordClass.PARTICIPLE,
        participle_after_article=verbal[edges] & (spans.before == WordClass.ARTICLE),
        ends_with_gerund=classes[heads] == WordClass.GERUND,
        inner_participle=_sums(spans, verbal) - verbal[edges] - (verbal[heads] & ~single) > 0,
        inner_stop_word=_sums(spans, (classes >= WordClass.OTHER) & (classes != WordClass.JOINT)) > 0,
        weak_word=_sums(spans, classes == WordClass.WEAK) > 0,
        title=_sums(spans, classes == WordClass.TITLE) > 0,
        proper_noun=single & (edge == WordClass.PROPER_NOUN),
        proper_phrase=~single & (edge == WordClass.PROPER_NOUN) & (classes[heads] == WordClass.PROPER_NOUN),
        common_then_proper=(edge == WordClass.NOUN) & (classes[heads] == WordClass.PROPER_NOUN),
        acronym=single & capitals[heads],
        brief_head=brief[heads],
        plural=inflected[heads],
        hyphenated=_sums(spans, units.lasts > units.firsts) > 0,
    )


def _boundaries(spans: Spans) -> Features:
    before, after = spans.before, spans.after
    modifier, beyond = (after, before) if spans.noun_first else (before, after)
    whole = (modifier >= WordClass.GERUND) & (beyond > WordClass.PROPER_NOUN)
    return {"stands_alone": _most(spans, whole)} | _shares(
        spans,
        drops_noun=modifier <= WordClass.PROPER_NOUN,
        drops_adjective=modifier == WordClass.ADJECTIVE,
        drops_participle=(modifier == WordClass.GERUND) | (modifier == WordClass.PARTICIPLE),
        drops_head=beyond <= WordClass.PROPER_NOUN,
        before_gerund=after == WordClass.GERUND,
        before_of=after == WordClass.OF,
        before_bracket=after == WordClass.BRACKET,
        before_comma=after == WordClass.COMMA,
        after_of=before == WordClass.OF,
        after_article=before == WordClass.ARTICLE,
    )


def _prominence(spans: Spans, centrality: Array, full: Array) -> Features:
    firsts = spans.firsts[spans.offsets[:-1]]
    single, units = (spans.firsts == spans.lasts)[spans.offsets[:-1]], spans.units
    earlier = firsts - units.bounds[spans.owners]
    whole = (spans.before >= WordClass.GERUND) & (spans.after > WordClass.PROPER_NOUN)

    def among_peers(counts: Array) -> Array:
        """Single words recur far more than phrases do in a long text, so each kind has its own scale."""
        logs = np.log(np.maximum(counts, 1))
        most = _most_in_group(logs, 2 * spans.owners + single, 1)
        return np.asarray(logs / np.sqrt(most))  # fifty uses still say more than five, if both are the most

    alone = np.add.reduceat(whole, spans.offsets[:-1], dtype=np.int64)
    shortened = np.bincount(full, alone * (full != np.arange(len(full))), len(full))
    centrality = np.sqrt(centrality / _most_in_group(centrality, units.owners, _TINY))
    return {
        "frequency": among_peers(np.diff(spans.offsets) + shortened),
        "frequency_alone": among_peers(alone + shortened),
        "opening": _OPENING / (_OPENING + earlier),
        "position": earlier / np.diff(units.bounds)[spans.owners],
        "centrality": _mean_of_words(spans, centrality),
        "first_word_centrality": centrality[firsts],
    }


def _names(texts: LinkedTexts, spans: Spans) -> Features:
    matches, links, units = texts.matches, texts.links, spans.units
    probability = np.append(texts.index.names.link_probability(matches.names, matches.shapes), 0)
    probability, single = np.sqrt(probability[spans.matches]), spans.firsts == spans.lasts
    scores = np.append(links.scores, 0)

    def around(points: Array) -> Array:
        """The score of the link that each point of the text lies strictly inside."""
        rows = links.starts.searchsorted(points) - 1
        return np.asarray(scores[rows] * (np.append(links.ends, 0)[rows] > points))

    owners = texts.holding(links.starts)
    _, entities, counts = np.unique(links.entities * len(texts) + owners, False, True, True)
    mentions = np.log1p(counts[entities])
    mentions = np.append(mentions / _most_in_group(mentions, owners, np.log1p(2)), 0)
    rows = _link_rows(spans, links)
    return _shares(
        spans,
        name=~single & (spans.matches < len(matches)),
        word_link_probability=probability * single,
        phrase_link_probability=probability * ~single,
        linked_word=scores[rows] * single,
        linked_phrase=scores[rows] * ~single,
        entity_mentions=mentions[rows],
        holds_link=_means(around(units.starts + 0.5), spans.firsts, spans.lasts),
        splits_link=np.maximum(around(units.starts[spans.firsts]), around(units.ends[spans.lasts])),
    )


def _terms(texts: LinkedTexts, spans: Spans) -> Features:
    from .themes import closeness_to_themes  # loads Numba

    if not texts.index.terms.texts or not len(terms := texts.terms):
        return {}
    # From here on, a term that several texts have counts as a term of each.
    tokens = (terms.of_token >= 0).nonzero()[0]
    keys = texts.holding(texts.token_starts[tokens]) * len(terms) + terms.of_token[tokens]
    keys, of_tokens, counts = np.unique(keys, return_inverse=True, return_counts=True)
    owners, shared = np.divmod(keys, len(terms))
    rarity, sizes = terms.rarity[shared], np.bincount(owners)
    weight = (1 + np.log(counts)) * rarity
    closeness = closeness_to_themes(texts.index.terms.vectors(terms.ids), shared, weight, offsets_of(sizes))
    of_token = np.full(len(terms.of_token), -1)
    of_token[tokens] = of_tokens
    of_unit = of_token[np.maximum(texts.token_starts.searchsorted(spans.units.ends) - 1, 0)]

    def by_unit(values: Array) -> Array:
        """Standardised within each text."""
        values = values - np.bincount(owners, values)[owners] / sizes[owners]
        spread = np.sqrt(np.bincount(owners, values**2)[owners] / sizes[owners])
        return np.asarray(np.append(values / np.maximum(spread, _TINY), 0)[of_unit])

    rarity, weight, closeness = by_unit(rarity), by_unit(weight), by_unit(closeness)
    firsts, lasts = spans.firsts[spans.offsets[:-1]], spans.lasts[spans.offsets[:-1]]
    heads, edges = (firsts, lasts) if spans.noun_first else (lasts, firsts)
    return {
        "rarity": _mean_of_words(spans, rarity),
        "modifier_rarity": rarity[edges] * (firsts < lasts),
        "single_word_rarity": rarity[heads] * (firsts == lasts),
        "tf_idf": _mean_of_words(spans, np.tanh(weight / 2)),
        "theme": _mean_of_words(spans, closeness),
        "head_theme": closeness[heads],
    }


def _link_rows(spans: Spans, links: Links) -> Array:
    """The row of the link with the bounds of each occurrence, or `len(links)` if there is none."""
    rows = positions(links.starts, spans.units.starts[spans.firsts])
    return np.where(np.append(links.ends, -1)[rows] == spans.units.ends[spans.lasts], rows, len(links))


def _sums(spans: Spans, of_units: Array) -> Array:
    """Of a mask, over the words of each occurrence."""
    totals = offsets_of(of_units)
    return np.asarray(totals[spans.lasts + 1] - totals[spans.firsts])


def _means(of_units: Array, firsts: Array, lasts: Array) -> Array:
    """Over runs of units. Running totals would round differently after other texts."""
    offsets, members = runs(firsts, lasts - firsts + 1)
    return np.asarray(np.add.reduceat(of_units[members], offsets[:-1]) / (lasts - firsts + 1))


def _mean_of_words(spans: Spans, of_units: Array) -> Array:
    return _means(of_units, spans.firsts[spans.offsets[:-1]], spans.lasts[spans.offsets[:-1]])


def _most_in_group(values: Array, groups: Array, least: float) -> Array:
    """For each value, the greatest of its group."""
    most = np.full(groups.max(initial=0) + 1, float(least))
    np.maximum.at(most, groups, values)
    return np.asarray(most[groups])


def _most(spans: Spans, of_occurrences: Array) -> Array:
    return np.maximum.reduceat(of_occurrences, spans.offsets[:-1])


def _shares(spans: Spans, **of_occurrences: Array) -> Features:
    """Each column's mean over the occurrences of each phrase."""
    totals = np.add.reduceat(np.array(list(of_occurrences.values()), np.float32), spans.offsets[:-1], axis=1)
    return dict(zip(of_occurrences, totals / np.diff(spans.offsets), strict=True))
