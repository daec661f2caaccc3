"""spaCy pipelines, which are not on PyPI, from their conda-forge packages."""

import asyncio
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from rattler import Client, Gateway
from rattler.package_streaming import download_and_extract

from ..errors import FetchError
from ..store.pipelines import fetched_pipelines, pipeline_in, spacy_series

CHANNEL = "conda-forge"
PIPELINE_NAME = re.compile(r"[a-z]{2,3}(_[a-z]+){3}")
_TIMEOUT_SECONDS = 1800


def fetch_pipeline(name: str, to: str | os.PathLike[str] | None = None) -> Path:
    """Download a spaCy pipeline, unless it is already there.

    Args:
        name: The pipeline's name.
        to: The folder to put it in. By default one where a build finds it.

    Returns:
        The pipeline's own folder.

    Example:
        >>> from kbindex.fetch import fetch_pipeline
        >>> fetch_pipeline("de_core_news_sm", "pipelines").name  # doctest: +SKIP
        'de_core_news_sm'
    """
    if not PIPELINE_NAME.fullmatch(name):
        raise FetchError(f"{name!r} is not the name of a spaCy pipeline; give one such as en_core_web_sm")
    target = Path(to or fetched_pipelines()) / name
    if pipeline_in(target):
        return target
    if target.exists():
        raise FetchError(f"{target}: exists and is no spaCy pipeline; move it, or choose a folder with `to=`")
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{name}-", dir=target.parent) as scratch:
        package = asyncio.run(_download(name, Path(scratch)))
        pipeline = pipeline_in(package / "site-packages" / name)
        if pipeline is None:
            raise FetchError(f"{name}: its {CHANNEL} package holds no pipeline; install it with pip instead")
        pipeline.rename(target)
    return target


async def _download(name: str, scratch: Path) -> Path:
    """Unpack the newest package that suits the installed spaCy, checked against the channel's SHA-256."""
    client = Client.default_client(timeout=_TIMEOUT_SECONDS)
    gateway = Gateway(cache_dir=scratch / "cache", client=client)
    wanted = f"spacy-model-{name} {spacy_series()}.*"
    with _reporting(name):
        found = await gateway.query([CHANNEL], ["noarch"], [wanted], recursive=False)
    records = [record for records in found for record in records]
    if not records:
        raise FetchError(f"{name}: {CHANNEL} has no such pipeline for spaCy {spacy_series()}; check the name")
    newest = max(records, key=lambda record: (record.version, record.build_number))
    with _reporting(name):
        sha256, _ = await download_and_extract(client, newest.url, scratch / "package")
    if sha256 != newest.sha256:  # rattler would not check it, even if given `expected_sha`
        raise FetchError(f"{name}: the download does not match {CHANNEL}'s checksum; try again")
    return scratch / "package"


@contextmanager
def _reporting(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # rattler's errors have no common base
        cause = str(error).strip().partition("\n")[0]
        raise FetchError(
            f"{name}: the download from {CHANNEL} failed ({cause}); try again, "
            "or fetch it on a connected machine with `to=` and copy the folder"
        ) from error
