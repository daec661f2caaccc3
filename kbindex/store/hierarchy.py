"""The two hierarchies of an index: ontology classes and categories."""

from ..util.arrays import Array, PaddedRagged, Ragged
from .columns import Columns, Strings

THING = "Thing"


class Hierarchy:
    """An acyclic graph over sorted names, with the nodes that each entity belongs to directly."""

    def __init__(self, columns: Columns, name: str) -> None:
        self.names: Strings = columns.strings(name)
        self.parents: Ragged = columns.ragged(f"{name}-parents")
        # Padded for the entities of an overlay.
        self.of_entity = PaddedRagged(columns[f"entity-{name}-offsets"], columns[f"entity-{name}"])

    def __len__(self) -> int:
        return len(self.names)

    def ancestors(self, node: int) -> dict[int, int]:
        """The node and all above it, nearest first, each with its distance in edges."""
        distances = {int(node): 0}
        queue = [int(node)]
        for child in queue:
            for parent in self.parents[child].tolist():
                if parent not in distances:
                    distances[parent] = distances[child] + 1
                    queue.append(parent)
        return distances


class Classes(Hierarchy):
    """DBpedia's classes by local name, under one root, `Thing`. Entities have their most specific ones."""

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns, "classes")
        self.labels: Strings = columns.strings("class-labels")
        self.instances: Array = columns["class-instances"]  # those of descendants included
        self.information_content: Array = columns["class-information"]  # -ln(share of typed entities)
