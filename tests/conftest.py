import gc
import os
import resource
from functools import cache
from itertools import count
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from serving import serving
from support import SAMPLE, write_dbpedia
from threadpoolctl import threadpool_limits

import kbindex
from kbengine import Engine
from kbengine.parallel.tuning import tune_process
from kbengine.text import pipeline
from kbindex.errors import PipelineError
from kbindex.store.pipelines import home, locate

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# Commands that run in this process keep their indexes' files open until the collector comes.
_soft, _hard = resource.getrlimit(resource.RLIMIT_NOFILE)
resource.setrlimit(resource.RLIMIT_NOFILE, (max(_soft, 8192 if _hard < 0 else min(_hard, 8192)), _hard))


def pytest_configure():
    """The first command that ran in this process would tune it anyway, whichever test that was."""
    tune_process()
    threadpool_limits(1)  # for the libraries that are loaded already


def pytest_collection_finish():
    gc.freeze()  # so that no collection walks all that the tests import


@pytest.fixture(scope="session", autouse=True)
def same_examples():
    """Hypothesis also draws constants from the modules imported so far, which depend on the tests' order."""
    from hypothesis.internal.conjecture import providers

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(providers, "_get_local_constants", cache(providers.Constants))
        yield


@pytest.fixture(scope="session", autouse=True)
def shortcuts():
    """This process, unlike those that it starts, loads the commonest pipelines once and syncs no file."""
    load, load_once = pipeline._load, cache(pipeline._load)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            pipeline, "_load", lambda name: (load_once if name in ("blank:en", "blank:fr") else load)(name)
        )
        patch.setattr(os, "fsync", lambda descriptor: None)
        yield


@pytest.fixture(scope="session", autouse=True)
def users_home(tmp_path_factory):
    """The user's data folder. Tests get one with only its pipelines, so no build takes an encoder unasked."""
    real, own = home(), tmp_path_factory.mktemp("home")
    if (real / "pipelines").is_dir():
        (own / "pipelines").symlink_to(real / "pipelines")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KBINDEX_HOME", str(own))
        yield real


@pytest.fixture(scope="session")
def real_encoder(users_home):
    if not (folder := users_home / "encoders" / "all-MiniLM-L6-v2").is_dir():
        pytest.skip("run `kbindex fetch all-MiniLM-L6-v2` to test with the real encoder")
    return folder


@pytest.fixture(scope="session")
def stand_in_encoder(tmp_path_factory):
    from stand_in_encoder import write_encoder

    return write_encoder(tmp_path_factory.mktemp("encoders") / "stand-in")


@pytest.fixture(scope="session")
def encoded_folder(tmp_path_factory, stand_in_encoder):
    """The demo's index, with the stand-in encoder."""
    folder = tmp_path_factory.mktemp("encoded") / "kb"
    kbindex.build(SAMPLE, folder, pipeline="blank:en", encoder=stand_in_encoder)
    return folder


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("no ../shared folder")
    return folder


@pytest.fixture(scope="session")
def tagger():
    try:
        locate("en_core_web_sm")
    except PipelineError:
        pytest.skip("run `kbindex fetch en_core_web_sm` to test with the tagger")
    return "en_core_web_sm"


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "kb"
    kbindex.build(SAMPLE, folder, pipeline="blank:en")
    return folder


@pytest.fixture(scope="session")
def tagged_folder(tmp_path_factory, tagger):
    folder = tmp_path_factory.mktemp("tagged") / "kb"
    kbindex.build(SAMPLE, folder, pipeline=tagger)
    return folder


@pytest.fixture(scope="session")
def sample_folder(tmp_path_factory, shared, tagger):
    """An index of real Wikipedia content. `$KBINDEX_TEST_SAMPLE` may name one that is built already."""
    if ready := os.environ.get("KBINDEX_TEST_SAMPLE"):
        return Path(ready)
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "sample-kb"  # one for all workers
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "manifest.json").exists():
            kbindex.build(shared / "kb/dbpedia-en", folder, pipeline=tagger)
    return folder


@pytest.fixture(scope="session")
def demo_index(demo_folder):
    return kbindex.Index.open(demo_folder)


@pytest.fixture(scope="session")
def make_index(tmp_path_factory):
    """Build an index from records, as `support.write_dbpedia` takes them."""
    root, numbers = tmp_path_factory.mktemp("made"), count()

    def make(partial=False, pipeline="blank:en", **records):
        folder = root / str(next(numbers))
        kbindex.build(
            write_dbpedia(folder / "dumps", **records), folder / "kb", partial=partial, pipeline=pipeline
        )
        return kbindex.Index.open(folder / "kb")

    return make


@pytest.fixture(scope="session")
def served_corpus(tmp_path_factory, demo_folder):
    """The stored corpus that `server` searches."""
    folder = tmp_path_factory.mktemp("served") / "corpus"
    texts = [
        "Apollo 11 landed Neil Armstrong on the Moon for NASA.",
        "Paris is the capital of France, and lies on the Seine.",
        "Albert Einstein developed the theory of relativity, a pillar of physics.",
    ]
    with Engine.open(demo_folder) as engine:
        engine.corpus(folder).add(texts)
    return folder


@pytest.fixture(scope="session")
def server(demo_folder, served_corpus):
    """The URL of a running server, with no slash at its end."""
    with serving(demo_folder, "--corpus", served_corpus) as (url, _):
        yield url
