"""The features of the labelled texts, and what each text says of the links that could be made in it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from linker_examples import Example

from kbengine.linking.context.candidates import EntityCandidates
from kbengine.linking.context.features import PARTS
from kbengine.linking.context.passages import USUAL_COSINE, Section, sections
from kbengine.linking.context.phrase_rules import LOWER
from kbengine.linking.context.rewording import given_phrases, running_phrases
from kbengine.linking.spans import given_spans
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex import Index
from kbindex.store.lexicon import Lexicon, Senses
from kbindex.util.arrays import Array

FAMOUS = 2e-3  # the share of pages that link to an entity which Wikipedia may think too well known to link
DUPLICATE = 0.2  # the prior of rivals that have pages, beside a bare title
UNLINKED_NAME = 0.3  # the weight of a name without a link, which may only have been overlooked


class Labelled(NamedTuple):
    example: Example
    given: bool
    section: Section
    golds: dict[int, set[int]]  # the place of a marked phrase -> its right entities
    doubtful: list[int]  # the places of marked phrases whose labels are not used


class LexiconWithout(Lexicon):
    """The names of an index as they would be without some entities, for which "no entity" is then right."""

    def __init__(self, whole: Lexicon) -> None:
        self.__dict__.update(whole.__dict__)
        self.left_out: list[int] = []

    def senses_as_written(self, names: Array, shapes: Array, limit: int | None = None) -> Senses:
        senses = self.senses(names)
        return senses.filter(~np.isin(senses.entities, self.left_out, kind="sort")).first(limit)

    def unblocked(self, text: str, entities: Array) -> Array:
        return np.array([entity for entity in entities.tolist() if entity not in self.left_out], np.int64)


def labelled_sections(index: Index, examples: Iterable[Example]) -> Iterator[Labelled]:
    """Each example as running text, some with their spans given too, and some again in lower case."""
    without, pipeline = Index.open(index.folder), Pipeline(index.pipeline)
    without.names = LexiconWithout(index.names)
    for number, example in enumerate(examples):
        without.names.left_out = example.left_out
        lowered = replace(example, text=example.text.lower())
        again = number % 11 == 0 and example.source != "news" and len(lowered.text) == len(example.text)
        for version in (example, lowered) if again else (example,):
            document = Document(without, version.text, pipeline)
            ways = [running_phrases(document.batch)]
            names = list(example.gold.keys() - example.no_names)
            if names and (number % 2 or example.source == "news"):
                ways.append(given_phrases(document.batch, given_spans(document, names)))
            for given, phrases in enumerate(ways):
                for section in sections(document.batch, phrases):
                    if number % 5 == 0 and example.source != "news":
                        _forget(section.candidates.features)
                    rows = enumerate(section.phrases[["start", "end", "given"]].tolist())
                    spans = {at: (start, end) for at, (start, end, is_given) in rows if is_given == given}
                    golds = {at: example.gold[span] for at, span in spans.items() if span in example.gold}
                    doubtful = [
                        at
                        for at, gold in golds.items()
                        if example.source != "news" and _is_duplicate(index, section.candidates, at, gold)
                    ]
                    golds = {at: gold for at, gold in golds.items() if at not in doubtful}
                    yield Labelled(version, bool(given), section, golds, doubtful)


def _forget(features: Array) -> None:
    """Make the features those of an index without types or texts, as many small ones are."""
    for field in (*PARTS["types"].split(), "lower_case_named", "capitalised_named", "text_lead"):
        features[field] = 0
    features["text_cosine"] = USUAL_COSINE


def _is_duplicate(index: Index, candidates: EntityCandidates, at: int, gold: set[int]) -> bool:
    """Whether a label is a bare title beside a likely page, so probably a redirect that the index lacks."""
    rows = slice(candidates.offsets[at], candidates.offsets[at + 1])
    found = zip(
        candidates.entities[rows].tolist(), candidates.features["duplicate"][rows].tolist(), strict=True
    )
    rivals = candidates.entities[rows].tolist()
    return any(
        entity in gold and (duplicate > DUPLICATE or _is_old_title(index, entity, rivals))
        for entity, duplicate in found
    )


def _is_old_title(index: Index, entity: int, rivals: list[int]) -> bool:
    """Whether a bare title only adds a region, or other capitals, to that of a better-known rival."""
    title = index.title(entity).lower()
    return not len(index.outlinks[entity]) and any(
        index.indegree[rival] > index.indegree[entity]
        and index.title(rival).lower() in (title, title.partition(",_")[0])
        for rival in rivals
    )


def right_links(row: Labelled, predictions: Array) -> Array:
    """A link is right if its span is marked with its entity, or if it is a name that the page links to."""
    linked = () if row.given else row.example.linked
    answers = enumerate(zip(predictions["entity"].tolist(), row.section.phrases["whole_name"], strict=True))
    return np.array(
        [entity in row.golds.get(at, linked if is_name else ()) for at, (entity, is_name) in answers]
    )


def worth_weights(index: Index, row: Labelled, predictions: Array) -> Array:
    """How far each link's label can be trusted. Authors leave out famous names and their own subject."""
    phrases, entities, example = row.section.phrases, predictions["entity"], row.example
    weights = (entities >= 0).astype(float)
    unmarked = np.ones(len(phrases), bool)
    unmarked[list(row.golds)] = False
    if example.source == "news":
        return weights * ~unmarked
    covered = np.zeros(len(example.text) + 1, bool)
    for start, end in example.gold:
        covered[start:end] = True
    unmarked &= ~covered[phrases["start"]] & ~covered[phrases["end"] - 1] & ~right_links(row, predictions)
    features = row.section.candidates.features
    lower_case_anchors = np.append(features["lower_case_anchors"], 0)[row.section.candidates.offsets[:-1]]
    famous = index.indegree[entities] > FAMOUS * index.linking_pages
    famous &= (phrases["case"] != LOWER) & (lower_case_anchors < 0.1) & (predictions["sense"] > 0.6)
    famous &= (phrases["link_probability"] > 0.15) & ~phrases["seen_in_lower_case"]
    weights[unmarked & phrases["whole_name"]] *= UNLINKED_NAME
    weights[unmarked & famous] = weights[row.doubtful] = 0
    for at in unmarked.nonzero()[0].tolist():
        if example.text[phrases[at]["start"] : phrases[at]["end"]].lower() in example.subject.lower():
            weights[at] = 0
    return weights
