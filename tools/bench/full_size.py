"""Time and memory of a build, and of queries on its index, for dumps from tools/generate_dumps.py.

python tools/bench/full_size.py DUMPS INDEX [MEMORY]
"""

import bz2
import json
import sys
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile

from timing import KBINDEX, median_seconds, open_milliseconds, run

BUILD = """
import logging, sys, kbindex
logging.basicConfig(level=logging.INFO, format="  %(message)s")
kbindex.build(sys.argv[1], sys.argv[2], memory=sys.argv[3], pipeline="en_core_web_sm")
"""


def main(dumps: Path, index: Path, memory: str = "6GB") -> None:
    built = run(sys.executable, "-c", BUILD, dumps, index, memory)
    info = json.loads(run(KBINDEX, "info", "--index", index, "--json").output)
    peaks = f"{built.peak_mb:,.0f} MB resident, {built.private_mb:,.0f} MB private"
    print(f"build       {built.seconds:,.0f} s, {peaks}")
    print(f"index       {info['size'] / 1e9:.2f} GB, {info['counts']}")
    print(f"open        {open_milliseconds(index):.1f} ms")

    # The generator's first articles are its hubs, the hardest case for every query.
    with bz2.open(dumps / "long_abstracts_en.ttl.bz2", "rt", encoding="utf-8") as file:
        lines = list(islice(file, 50))
    hubs = [line.split(" ")[0] for line in lines[:2]]
    inlinks = json.loads(run(KBINDEX, "entity", hubs[0], "--index", index, "--json").output)["inlinks"]
    seconds = median_seconds(KBINDEX, "related", *hubs, "--index", index)
    print(f"related     {seconds:.2f} s for two hubs, the first with {inlinks:,} inlinks")
    with NamedTemporaryFile("w", suffix=".txt", encoding="utf-8") as texts:
        texts.writelines(line.split('"')[1] + "\n" for line in lines)
        texts.flush()
        for command in ("lookup", "link", "keyphrases", "similarity"):
            query = (KBINDEX, command, texts.name, "--lines", "--index", index, "--json")
            _, done = run(*query), run(*query)
            print(f"{command:11} {done.seconds:.2f} s for 50 abstracts, {done.private_mb:,.0f} MB private")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
