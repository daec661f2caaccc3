"""Time the main job: build the sample, open it, relate two entities, score LP50.

python tools/bench/main_job.py ../shared
"""

import logging.handlers
import sys
import tempfile
from pathlib import Path

from timing import KBINDEX, median_seconds, open_milliseconds, run

import kbindex


def link_lines_a_second(links: Path, index: Path) -> float:
    """From bzip2 to titles, inlinks, outlinks and PageRank: the steps that a file of links costs."""
    steps = logging.handlers.BufferingHandler(100)
    log = logging.getLogger("kbindex.build")
    log.addHandler(steps)
    log.setLevel(logging.INFO)
    manifest = kbindex.build(links, index, pipeline="blank:en")
    timed = [record.args for record in steps.buffer]
    seconds = sum(took for step, took in timed if step.startswith(("Reading", "Numbering", "Inverting")))
    return manifest.inputs[0].rows["links"] / seconds


def main(shared: Path, scratch: Path) -> None:
    dumps, index = shared / "kb/dbpedia-en", scratch / "kb"
    kbindex.build(
        Path(__file__).parents[2] / "dumps/sample", index, pipeline="blank:en"
    )  # compiles the kernels
    plain = run(sys.executable, Path(__file__).with_name("plain_build.py"), dumps, scratch / "plain")
    ours = run(KBINDEX, "build", dumps, "--index", index)
    print(f"plain build    {plain.seconds:6.1f} s  {plain.peak_mb:,.0f} MB")
    ratio = plain.seconds / ours.seconds
    print(f"kbindex build  {ours.seconds:6.1f} s  {ours.peak_mb:,.0f} MB  {ratio:.1f} times as fast")
    rate = link_lines_a_second(dumps / "page_links_en.ttl.bz2", scratch / "links")
    print(f"links          {rate:,.0f} lines a second")
    print(f"open           {open_milliseconds(index):6.1f} ms")
    print(
        f"related        {median_seconds(KBINDEX, 'related', 'France', 'Germany', '--index', index):6.2f} s"
    )
    lp50 = ("similarity", shared / "eval/similarity/lp50/documents.jsonl", "--method", "kgm", "--json")
    print(f"LP50 with kgm  {median_seconds(KBINDEX, *lp50, '--index', index, repeats=3):6.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
