"""Time a build from a French XML dump against wikipedia2vec's four build steps, with two processes.

python tools/bench/wikipedia_xml.py ../shared/kb/wikipedia-fr/*.xml.bz2 PATH/TO/wikipedia2vec
"""

import sys
import tempfile
from pathlib import Path

from timing import KBINDEX, run


def wikipedia2vec_seconds(program: Path, dump: Path, scratch: Path) -> float:
    database, dictionary = scratch / "dump.db", scratch / "dictionary"
    steps = {
        "build-dump-db": (dump, database),
        "build-dictionary": (database, dictionary),
        "build-link-graph": (database, dictionary, scratch / "links"),
        "build-mention-db": (database, dictionary, scratch / "mentions"),
    }
    total = 0.0
    for step, paths in steps.items():
        seconds = run(program, step, *paths, "--pool-size", 2).seconds
        print(f"  {step:17}{seconds:6.1f} s")
        total += seconds
    return total


def main(dump: Path, wikipedia2vec: Path, scratch: Path) -> None:
    build = (KBINDEX, "build", dump, "--partial", "--pipeline", "blank:fr", "--index")
    run(*build, scratch / "first")  # compiles the kernels, and brings the dump into memory for both
    theirs = wikipedia2vec_seconds(wikipedia2vec, dump, scratch)
    ours = run(*build, scratch / "kb")
    print(f"wikipedia2vec      {theirs:6.1f} s")
    ratio = theirs / ours.seconds
    print(f"kbindex build      {ours.seconds:6.1f} s  {ours.peak_mb:,.0f} MB  {ratio:.1f} times as fast")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(sys.argv[2]), Path(folder))
