"""Show how links and similarity move between two indexes of the same content and different sizes.

    python tools/size_drift.py kb kb-grown --linking SETS/iitb --similarity SETS/lp50

The sets are folders as `kbindex eval` reads them. The exit status is 1 if the number of links or the mean
score moves by more than 8%.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from kbengine import Engine
from kbengine.evaluation.metrics import correlations
from kbengine.evaluation.sets import read_linking, read_similarity
from kbengine.options.similarity import PARTS
from kbengine.options.text import DEFAULT_LINKER
from kbengine.similarity.blend.calibration import contributions, fitted_scales
from kbengine.similarity.blend.evidence import evidence, profile_of, word_counts

MOST_DRIFT = 0.08
LIMITED = ("links", "mean score")


def linking_figures(engine: Engine, folder: Path) -> dict[str, float]:
    links = sum(len(engine.link(record.text)) for record in read_linking(folder).records)
    scored = engine.eval("linking", folder, methods=[DEFAULT_LINKER])[0]
    return {"links": links, "given-span accuracy": scored.metrics["accuracy"]}


def similarity_figures(engine: Engine, folder: Path) -> dict[str, float]:
    """The default measure's mean score and correlations, and each part's mean before it is weighed."""
    records, rated = read_similarity(folder)
    profiles = [profile_of(engine.document(record.text)) for record in records]
    found, counted = evidence(engine.index, profiles, rated.pairs)
    scales = fitted_scales(engine.index)
    scores = contributions(scales, found, counted, word_counts(profiles)[rated.pairs]).sum(axis=1)
    parts = {f"mean of {part}": mean for part, mean in zip(PARTS, np.mean(found, axis=0), strict=True)}
    return {"mean score": scores.mean(), **parts, **correlations(scores, rated.scores)}


def figures(index: Path, linking: Path | None, similarity: Path | None) -> dict[str, float]:
    with Engine.open(index) as engine:
        found = linking_figures(engine, linking) if linking else {}
        return found | (similarity_figures(engine, similarity) if similarity else {})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("indexes", type=Path, nargs=2, metavar="INDEX", help="the smaller, then the larger")
    parser.add_argument("--linking", type=Path, metavar="DIR", help="a set of labelled mentions")
    parser.add_argument("--similarity", type=Path, metavar="DIR", help="a set of rated pairs")
    options = parser.parse_args()
    if not options.linking and not options.similarity:
        parser.error("give --linking, --similarity or both")
    small, large = (figures(index, options.linking, options.similarity) for index in options.indexes)
    drift = {name: (large[name] - small[name]) / max(abs(small[name]), 1e-12) for name in small}
    print(f"{'':22}{'smaller':>10}{'larger':>10}{'change':>9}")
    for name, change in drift.items():
        print(f"{name:22}{round(small[name], 4):10g}{round(large[name], 4):10g}{change:+9.1%}")
    return int(any(abs(drift.get(name, 0)) > MOST_DRIFT for name in LIMITED))


if __name__ == "__main__":
    sys.exit(main())
