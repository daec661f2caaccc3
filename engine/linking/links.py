"""What every linker gives."""

from dataclasses import dataclass

import numpy as np

from kbindex.util.arrays import Array, run_starts

NO_ENTITY = -1
# Similarity and keyphrases weigh a doubtful name by its score, but a reader takes a namesake for an error.
LEAST_NAME_SCORE = 0.4
ALTERNATIVES = 4

# The context linker's answer for one phrase.
PREDICTION = np.dtype(
    [
        *((field, np.int64) for field in ("start", "end", "entity")),
        *((field, np.float64) for field in ("score", "sense", "worth")),
        ("evidence", np.float64, 5),  # in the order of `Evidence`
        ("candidates", np.int64, 1 + ALTERNATIVES),  # the best first
        ("senses", np.float64, 1 + ALTERNATIVES),  # how likely each is; 0 past the last
    ]
)

# What is guessed of a name that got no link: its type, and where its full form stands. Zeros for a link.
GUESS = np.dtype([(field, np.int64) for field in ("type", "full_start", "full_end")])


@dataclass(frozen=True, slots=True)
class Links:
    """Linked spans in text order, the longest first; those of the paper's linkers may overlap."""

    starts: Array
    ends: Array
    entities: Array  # `NO_ENTITY` only for a given span or an unknown name
    scores: Array
    verdicts: Array | None = None  # `PREDICTION`, from the context linker
    guesses: Array | None = None  # `GUESS`, where unknown names were asked for

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, rows: Array | slice) -> "Links":
        if not isinstance(rows, slice) and rows.dtype == np.bool_:
            rows = rows.nonzero()[0]
        verdicts, guesses = _taken(self.verdicts, rows), _taken(self.guesses, rows)
        return Links(
            self.starts[rows], self.ends[rows], self.entities[rows], self.scores[rows], verdicts, guesses
        )


def _taken(records: Array | None, rows: Array | slice) -> Array | None:
    if records is None:
        return None
    return records[rows] if isinstance(rows, slice) else records.take(rows)  # faster than indexing


def union(*answers: Links) -> Links:
    """Every distinct answer. On one span, the earlier linker's comes first and keeps its score."""
    if len(answers) == 1:
        return answers[0]
    links = Links(
        np.concatenate([answer.starts for answer in answers]),
        np.concatenate([answer.ends for answer in answers]),
        np.concatenate([answer.entities for answer in answers]),
        np.concatenate([answer.scores for answer in answers]),
    )
    links = links.take(np.lexsort((-links.ends, links.starts)))
    new_span = run_starts(links.starts) | run_starts(links.ends)
    return links.take(new_span | (run_starts(links.entities) & (links.entities != NO_ENTITY)))
