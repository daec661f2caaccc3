"""The library changes no setting of the process that imports it."""

import subprocess
import sys

SCRIPT = """
import csv, ctypes, gc, os, sys, threading, warnings
import numba, pyoxigraph

def settings():
    stack = threading.stack_size()
    return csv.field_size_limit(), gc.isenabled(), stack, sys.getrecursionlimit(), os.getcwd()

before, filters, calls = settings(), list(warnings.filters), []
import kbindex, kbindex.util.jit
assert warnings.filters == filters

sys.addaudithook(lambda event, arguments: event == "ctypes.dlsym" and calls.append(arguments[1]))
with open("names.csv", "w") as table:
    table.write("name,description\\nRoad Runner," + "fast " * 40_000 + "\\n")
kbindex.build("names.csv", "kb", pipeline="blank:en")
from kbindex.store import sparql
assert sparql.query(kbindex.Index.open("kb"), "ASK { ?s ?p ?o }")["boolean"]
assert settings() == before
assert "mallopt" not in calls
"""


def test_importing_building_and_querying_change_no_setting(tmp_path):
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
