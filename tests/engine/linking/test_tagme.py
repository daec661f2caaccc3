import random
from collections import Counter

import numpy as np
import pytest

from kbengine.linking import link, mentions
from kbengine.linking.spots import _survivors
from kbengine.relatedness.milne_witten import milne_witten
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline

BLANK = Pipeline("blank:en")
WORDS = ["alpha", "bravo", "delta", "echo", "golf", "hotel", "kilo", "lima"]


def plain_spots(index, anchors, words):
    """Each spot as (first word, end word, link probability, {entity: commonness})."""
    spots = []
    for first in range(len(words)):
        for end in range(min(first + 3, len(words)), first, -1):
            name = " ".join(words[first:end])
            counts = {index.resolve(to): n for (to, text), n in anchors.items() if text == name and n >= 2}
            if counts:
                (lp,) = index.names.link_probability(np.array([index.names.find(name)]), np.array([0]))
                if lp >= 0.001:
                    spots.append((first, end, lp, {to: n / sum(counts.values()) for to, n in counts.items()}))

    def holds(outer, inner):
        return outer is not inner and outer[0] <= inner[0] and inner[1] <= outer[1]

    spots = [a for a in spots if not any(holds(a, b) and b[2] >= 5 * a[2] for b in spots)]
    return [b for b in spots if not any(holds(a, b) and a[2] >= b[2] for a in spots)]


def plain_tagme(index, spots):
    def related(a, b):
        shared = set(index.inlinks(a).tolist()) & set(index.inlinks(b).tolist())
        return milne_witten(index, a, b) if a == b or len(shared) >= 2 else 0

    table = {(a, b): related(a, b) for a in range(12) for b in range(12)}
    near = [
        [j for j in range(len(spots)) if j != i and (len(spots) <= 20 or abs(i - j) <= 10)]
        for i in range(len(spots))
    ]
    chosen = []
    for (*_, senses), others in zip(spots, near, strict=True):
        votes = {p: sum(table[p, q] * c for j in others for q, c in spots[j][3].items()) for p in senses}
        best = max(votes.values())
        chosen.append(max((p for p in senses if not best or (best - votes[p]) / best < 0.15), key=senses.get))
    coherence = [sum(table[chosen[i], chosen[j]] for j in js) / max(len(js), 1) for i, js in enumerate(near)]
    return chosen, [(spot[2] + mean) / 2 for spot, mean in zip(spots, coherence, strict=True)]


def test_tagme_agrees_with_a_plain_version(make_index):
    chance = random.Random(3)
    entities, pages = [f"E{n}" for n in range(12)], [f"P{n}" for n in range(80)]
    names = WORDS + [" ".join(chance.choices(WORDS, k=size)) for size in [2] * 14 + [3] * 30]
    anchors = {
        (entity, name): count
        for name in dict.fromkeys(names)
        for entity, count in zip(chance.sample(entities, 3), chance.sample(range(1, 9), 3), strict=True)
    }
    index = make_index(
        labels=entities + pages,
        links=[(page, entity) for page in pages for entity in chance.sample(entities, 2)],
        anchors=[(entity, name, count) for (entity, name), count in anchors.items()],
        abstracts=[(page, " ".join(chance.choices(WORDS, k=12))) for page in pages],
    )
    choices = Counter()
    for length in (1, 2, 9, 16, 20, 25, 90, 400):
        words = chance.choices(WORDS, k=length)
        spots = plain_spots(index, anchors, words)
        chosen, rho = plain_tagme(index, spots)
        document = Document(index, " ".join(words), BLANK)
        links = link(document, "tagme", threshold=0)
        assert [m.text for m in mentions(document, links)] == [" ".join(words[a:b]) for a, b, *_ in spots]
        assert links.entities.tolist() == chosen
        assert links.scores.tolist() == pytest.approx(rho)
        assert len(link(document, "tagme")) == sum(score >= 0.11 for score in rho)
        choices.update(entity == max(s[3], key=s[3].get) for entity, s in zip(chosen, spots, strict=True))
    assert min(choices[True], choices[False]) > 20  # both commonness and context have decided


def test_a_far_likelier_spot_displaces_the_one_around_it():
    starts, ends = np.array([0, 0, 5], np.int32), np.array([9, 4, 9], np.int32)
    assert _survivors(starts, ends, np.array([0.1, 0.5, 0.05])).tolist() == [False, True, True]
    assert _survivors(starts, ends, np.array([0.1, 0.4, 0.1])).tolist() == [True, True, False]


def test_context_chooses_the_sense_without_anchor_text(make_index):
    sky, lab = [f"Sky{n}" for n in range(4)], [f"Lab{n}" for n in range(6)]
    planet, element = "Mercury_(planet)", "Mercury_(element)"
    index = make_index(
        links=[(page, to) for page in sky for to in (planet, "Venus")]
        + [(page, to) for page in lab for to in (element, "Zinc")],
        disambiguations=[("Mercury", planet), ("Mercury", element)],
    )
    for text, sense in [("Mercury", element), ("Mercury, Venus", planet), ("Mercury, Zinc", element)]:
        links = link(Document(index, text, BLANK), "tagme", spans=[(0, 7)])
        assert [index.title(entity) for entity in links.entities] == [sense]
