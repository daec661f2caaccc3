"""What the context linker weighs. Each is a share, a flag or a ratio, so it holds at any size of index."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

WEIGHTS = Path(__file__).with_name("weights.json")

# Of a candidate entity, under the parts of `Evidence`.
PARTS = {
    "name": (
        "prior anchor_share inlink_share popularity title redirect listed anchor_only anchors no_inlinks "
        "has_page bare_title reworded reworded_too completed"
    ),
    "case": (
        "case_share lower_case_title spelt_alike spelt_otherwise popular_name lower_case_named "
        "capitalised_named"
    ),
    "types": (
        "person place organisation work place_after_in person_after_the person_with_title "
        "company_with_suffix place_with_affix completed_agent same_class"
    ),
    "words": "has_text text_cosine",
    "coherence": (
        "shared_inlinks most_shared_inlinks direct_links named_elsewhere shortened shortened_as_usual "
        "shortened_person shortened_place known_despite_longer abbreviated"
    ),
}
# Of a phrase: for no entity being right, and for its being worth a link.
# "stranger" is a phrase's `partial_name`. Stored corpora hash these names, so only a refit may change them.
_PHRASE = (
    "bias link_probability log_link_probability anchors lower_case uncased capitals one_word neighbours "
    "stop_edge outer_probability rarity unknown_name stranger brevity"
)
# Of the chosen entity, for the phrase's worth.
_CHOICE = "sense popularity named title text_cosine links shortened"


def _record(fields: str) -> np.dtype[np.void]:
    return np.dtype([(field, np.float32) for field in fields.split()])


SENSE = _record(" ".join(PARTS.values()))
WORDING = _record(_PHRASE)
CHOICE = _record(_CHOICE)
PART_OF = np.array([part for part, fields in enumerate(PARTS.values()) for _ in fields.split()])

# The sections of the file of weights, in the order of `Weights`.
SECTIONS = {"sense": SENSE, "no_entity": WORDING, "worth_of_wording": WORDING, "worth_of_choice": CHOICE}


@dataclass(frozen=True, slots=True)
class Weights:
    """An array for each of `SECTIONS`."""

    sense: Array
    no_entity: Array
    worth_of_wording: Array
    worth_of_choice: Array


def matrix(records: Array) -> Array:
    """Features as rows of numbers, without a copy."""
    return records.view(np.float32).reshape(len(records), records.itemsize // 4)


def model_name(index: Index) -> str:
    """Which weights suit what the index holds."""
    return "anchors" if index.manifest.counts["anchors"] else "basic"


@cache
def load_weights(model: str) -> Weights:
    """Those that tools/fit/linker.py stored under a name."""
    stored = json.loads(WEIGHTS.read_text("utf-8"))[model]
    return Weights(
        *(np.array([stored[name][field] for field in kind.names or ()]) for name, kind in SECTIONS.items())
    )
