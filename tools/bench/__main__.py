"""Time every feature through Python, the command line and HTTP, and print one table, the worst gap first.

A row's gap is its result over its limit, so over 1 is a miss. The limit is the project's target if there is
one, else a multiple of a peer's speed in the same run, else a budget that the benchmark sets. A command or
a request may take a stated allowance more than the same call in Python.

A row is named "feature / input / index / interface". The indexes are the sample with the `tagger` and with
`blank`:en, a `large` generated one, and one of 2 million generated `categories`. The sample gets real news
and papers from --shared, and a generated index its own abstracts. No process gets a text twice until nine
tenths have been used. A first call, which is not timed, loads the pipeline and fills Numba's cache.
The exit status is 1 if a row failed.
"""

import argparse
import json
import re
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from .plan import run_all
from .rows import table
from .sites import Bench

READY = """a folder to use in place of one that would be made: the index `tagger`, `encoder`, `blank`,
`categories` or `large-SHARE`, the dumps `release-SHARE`, or `corpus-100000`, stored with `blank`. May be
repeated"""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m tools.bench", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--work", type=Path, required=True, metavar="DIR", help="keeps indexes and dumps, and rows.jsonl")
    add("--only", type=re.compile, default="", metavar="PATTERN", help="a regular expression for rows' names")
    add("--full", action="store_true", help="add the slow rows, and every interface on every input")
    add("--seed", type=int, default=0, help="chooses the inputs")
    add("--scale", type=float, default=1, help="multiplies the inputs' sizes; limits are meant for 1")
    add("--shared", type=Path, default="../shared", metavar="DIR", help="real data (default: %(default)s)")
    add("--sample", type=Path, metavar="DIR", help="DBpedia dumps (default: kb/dbpedia-en in --shared)")
    add("--texts", type=Path, metavar="DOCS", help="documents to use with the sample, in place of those")
    add("--large", type=float, default=0.1, metavar="SHARE", help="of English DBpedia (default: %(default)s)")
    add("--ready", nargs=2, action="append", default=[], metavar=("NAME", "DIR"), help=READY)
    add("--peers", type=Path, metavar="PYTHON", help="an interpreter with tools/bench/requirements.txt")
    add("--model", default="sentence-transformers/all-MiniLM-L6-v2", help="its folder, unless it is cached")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = vars(parser.parse_args(arguments))
    only, work, rows = options.pop("only"), options["work"], []
    options["sample"] = options["sample"] or options["shared"] / "kb/dbpedia-en"
    options["ready"] = {name: Path(folder) for name, folder in options["ready"]}
    work.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=work) as scratch, (work / "rows.jsonl").open("a") as log:
        bench = Bench(scratch=Path(scratch), **options)
        with bench.running:
            for row in run_all(bench, only):
                rows.append(row)
                judged = {"gap": row.gap, "growth": row.growth, "verdict": row.verdict}
                run = {"seed": bench.seed, "scale": bench.scale, "large": bench.large}
                print(json.dumps(asdict(row) | judged | run), file=log, flush=True)
                print(f"{row.verdict:8} {row.name}", file=sys.stderr)
    if not rows:
        parser.error(f"no row's name matches {only.pattern!r}")
    print(
        f"Seed {bench.seed}, scale {bench.scale:g}; `large` is {bench.large:g} of English DBpedia's size.\n"
    )
    print(table(rows))
    return any(row.failed for row in rows)


if __name__ == "__main__":
    sys.exit(main())
