"""What the context linker weighs. Counts are scaled by the index's size, so the features hold at any size."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ...models.trees import Trees, read_trees

WEIGHTS = Path(__file__).with_name("weights.json")

# Of a candidate entity, under the parts of `Evidence`.
PARTS = {
    "name": (
        "prior anchor_share inlink_share popularity title redirect listed anchor_only anchors "
        "wording_share outshone duplicate reworded reworded_too completed"
    ),
    "case": (
        "case_share lower_case_title spelt_alike spelt_otherwise popular_name lower_case_named "
        "capitalised_named"
    ),
    "types": (
        "person place organisation work place_after_in person_after_the person_with_title "
        "company_with_suffix against_affix completed_agent same_class"
    ),
    "words": "text_cosine text_lead",
    "coherence": (
        "shared_inlinks most_shared_inlinks direct_links named_elsewhere coherence_lead shortened "
        "shortened_as_usual shortened_person shortened_place despite_longer abbreviated"
    ),
}
# Of a phrase, and so the same for all its candidates.
PHRASE_PARTS = {
    "name": (
        "link_probability log_link_probability phrase_anchors words letters whole_name stop_first stop_last "
        "outer_probability rarity unknown_name given_span verb_ending"
    ),
    "case": (
        "lower_case uncased capitals opens_sentence neighbours lower_case_probability lower_case_anchors "
        "seen_in_lower_case"
    ),
    "types": "titled suffixed after_the after_word before_word",
    "words": "",
    "coherence": "partial_name brevity repeats",
}


def _fields(*parts: dict[str, str]) -> list[tuple[str, int]]:
    return [
        (field, at) for each in parts for at, fields in enumerate(each.values()) for field in fields.split()
    ]


SENSE_FIELDS = tuple(field for field, _ in _fields(PARTS, PHRASE_PARTS))
SENSE = np.dtype([(field, np.float32) for field in SENSE_FIELDS])
WORDING = np.dtype([(field, np.float32) for field, _ in _fields(PHRASE_PARTS)])
PART_OF = np.array([part for _, part in _fields(PARTS, PHRASE_PARTS)])
# A phrase's worth is judged by the features of its best candidate, and the chance that this is the one meant.
WORTH_FIELDS = (*SENSE_FIELDS, "sense")


class LinkerModel(NamedTuple):
    """Each gives log odds: a candidate's against no entity, and those of a phrase being worth a link."""

    sense: Trees
    worth: Trees


def matrix(records: Array) -> Array:
    """Features as rows of numbers, without a copy."""
    return records.view(np.float32).reshape(len(records), records.itemsize // 4)


def model_name(index: Index) -> str:
    """Which model suits what the index holds."""
    return "anchors" if index.manifest.counts["anchors"] else "basic"


@cache
def load_model(name: str) -> LinkerModel:
    """The one that tools/fit/linker.py stored under a name."""
    stored = json.loads(WEIGHTS.read_text("utf-8"))[name]
    return LinkerModel(read_trees(stored["sense"], SENSE_FIELDS), read_trees(stored["worth"], WORTH_FIELDS))
