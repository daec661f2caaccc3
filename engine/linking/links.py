"""What every linker gives."""

from dataclasses import dataclass

import numpy as np

from kbindex.arrays import Array, run_starts

NO_ENTITY = -1


@dataclass(frozen=True, slots=True)
class Links:
    """Linked spans in text order, the longest first; they may overlap."""

    starts: Array
    ends: Array
    entities: Array  # `NO_ENTITY` only for a given span
    scores: Array

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, rows: Array) -> "Links":
        return Links(self.starts[rows], self.ends[rows], self.entities[rows], self.scores[rows])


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
