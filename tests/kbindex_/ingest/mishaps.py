"""Run `kbindex build dumps` again and again, each time with a mishap, and print how each run ended.

Runs are forked from a process that has done the slow imports, and has not yet used Polars' threads.
"""

import json
import os
import shutil
import signal
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import scipy.sparse  # noqa: F401
from numba.core.registry import cpu_target

import kbindex
from kbengine.interfaces.cli import indexes, main  # noqa: F401
from kbindex.ingest import run, workspace
from kbindex.store import publish


def hook(module, name, before=bool, after=bool):
    is_stage = module is run.STAGES
    original = module[name][1] if is_stage else getattr(module, name)

    def hooked(*arguments):
        before()
        result = original(*arguments)
        after()
        return result

    if is_stage:
        module[name] = (name, hooked)
    else:
        setattr(module, name, hooked)


def attempt(index, prepare):
    if not (child := os.fork()):
        os.dup2(os.open("stderr", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        run._BACKGROUND = ()  # one stage at a time, so that the mishap meets the one it is meant for
        prepare()
        try:
            main(["build", "dumps", "--index", index, "--pipeline", "blank:en"])
        except SystemExit as end:
            os._exit(end.code)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    outcome = {"status": status, "stderr": Path("stderr").read_text()}
    os.write(1, json.dumps({**outcome, "fingerprint": kbindex.verify(index).fingerprint}).encode() + b"\n")


STEPS = [(run, "spill"), *((run.STAGES, name) for name in run.STAGES)]


def kills():
    def kill():
        os.kill(os.getpid(), signal.SIGKILL)

    sealing = [(run._Build, "_assemble"), (run, "checksums")]
    for place in [*STEPS, *sealing, (shutil, "move"), (publish, "sync_tree"), (publish, "replace_durably")]:
        attempt("kb", partial(hook, *place, after=kill))
    attempt("kb", bool)


def full_disks():
    def fill():
        with suppress(OSError), Path("disk/filler").open("ab", buffering=0) as filler:
            while True:
                filler.write(bytes(1 << 20))

    workspace.WORTH_KEEPING = 0
    shutil.copytree("kb", "disk/kb")
    for place in [STEPS[0], (workspace, "sync_tree"), *STEPS[1:], (run, "publish")]:
        attempt("disk/kb", partial(hook, *place, before=fill))
        Path("disk/filler").unlink()


if __name__ == "__main__":
    cpu_target.target_context.refresh()
    {"kills": kills, "full-disks": full_disks}[sys.argv[1]]()
