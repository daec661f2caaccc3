"""Training and suggesting subjects, beside Annif's ensemble of MLLM and Omikuji, in CPU seconds and F1@5.

Annif is the program `annif` beside the peers' interpreter. Both tools start with their vocabulary loaded.
"""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from kbengine.documents.side_files import lines_of
from kbengine.evaluation.sets import read_subjects
from kbengine.evaluation.subjects_task import score_subjects

from .processes import KBINDEX, run_for_output
from .rows import Row, figure
from .sites import MissingError, Site

SETS = {"agrovoc-fao": "agrovoc_en.rdf.gz", "yso-titles": "yso-en.tsv.gz"}
BACKENDS = ("mllm", "omikuji")
HAS_TOKENISER = "import nltk; nltk.sent_tokenize('One. Two.')"
PROJECT = "[{0}]\nname={0}\nlanguage=en\nvocab=set\nanalyzer=snowball(english)\nbackend={1}\n"


def beside_annif(name: str, site: Site) -> Iterator[Row]:
    bench = site.bench
    if not bench.peers or not (annif := bench.peers.with_name("annif")).exists():
        raise MissingError("Annif is not installed beside the interpreter of --peers")
    if subprocess.run([bench.peers, "-c", HAS_TOKENISER], capture_output=True, check=False).returncode:
        raise MissingError("Annif would download NLTK's punkt_tab; install that first")
    if not (labelled := bench.shared / "eval/subjects" / name).is_dir():
        raise MissingError(f"{labelled} is missing")
    (work := bench.fresh()).mkdir()
    vocabulary = work / SETS[name].removesuffix(".gz")
    vocabulary.write_text("".join(lines_of(labelled / SETS[name])), encoding="utf-8")
    _run(work, KBINDEX, "build", vocabulary.name, "--pipeline", "blank:en")
    yield from _timed(annif, labelled, vocabulary, work)


def _timed(annif: Path, labelled: Path, vocabulary: Path, work: Path) -> Iterator[Row]:
    """`work` holds the index, as `kb`."""
    train, test = (read_subjects(labelled, split) for split in ("train", "test"))
    for split, found in (("train", train), ("test", test)):
        lines = (
            " ".join(record.text.split()) + "\t" + " ".join(f"<{uri}>" for uri in gold) + "\n"
            for record, gold in zip(found.records, found.gold, strict=True)
        )
        (work / f"{split}.tsv").write_text("".join(lines), encoding="utf-8")
    rows = (json.dumps({"text": record.text}) + "\n" for record in test.records)
    (work / "test.jsonl").write_text("".join(rows), encoding="utf-8")
    projects = [PROJECT.format(backend, backend) for backend in BACKENDS]
    projects.append(PROJECT.format("both", "ensemble") + f"sources={','.join(BACKENDS)}\n")
    (work / "projects.cfg").write_text("\n".join(projects), encoding="utf-8")
    _run(work, annif, "load-vocab", "--language", "en", "set", vocabulary.name)

    ours = "--model", "model", "--workers", "1"
    _, seconds = _run(work, KBINDEX, "train-subjects", "train.tsv", *ours)
    theirs = sum(_run(work, annif, "train", "-j", "1", backend, "train.tsv")[1] for backend in BACKENDS)
    yield _row("train", seconds, theirs, 2, len(train.records))
    output, seconds = _run(work, KBINDEX, "subjects", "test.jsonl", "--json", *ours)
    answers = (json.loads(line)["subjects"] for line in output.splitlines())
    f1 = fmean(
        score_subjects([subject["uri"] for subject in found], set(gold))["f1@5"]
        for found, gold in zip(answers, test.gold, strict=True)
    )
    scoring = "-m", "F1@5", "--metrics-file", "annif.json"
    _, theirs = _run(work, annif, "eval", "-j", "1", *scoring, "both", "test.tsv")
    yield _row("suggest", seconds, theirs, 0.5, len(test.records))
    their_f1 = json.loads((work / "annif.json").read_bytes())["F1@5"]
    yield Row("accuracy", (f1,), "F1@5", their_f1, at_least=True, basis="Annif's MLLM and Omikuji")


def _row(name: str, seconds: float, theirs: float, share: float, records: int) -> Row:
    basis = f"{share:g} times Annif's MLLM and Omikuji ({figure(theirs, 's')})"
    return Row(name, (seconds,), "CPU s", share * theirs, basis=basis, amounts=(records,), counted="records")


def _run(work: Path, *command: object) -> tuple[bytes, float]:
    variables = {"KBINDEX": "kb", "HF_HUB_OFFLINE": "1", "OPENBLAS_NUM_THREADS": "1"}
    return run_for_output(*command, variables=variables, folder=work)
