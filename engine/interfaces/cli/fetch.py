"""`fetch`: the only command that uses the network."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from .output import console, print_table, say, styled, warn


@click.command()
@click.argument("source")
@click.option("--to", metavar="DIR", help="Put it in this folder.  [default for dumps: dumps/SOURCE]")
@click.option(
    "--basic", is_flag=True, help="Only DBpedia's ontology, types, redirects, disambiguations, links."
)
@click.option("--sql", is_flag=True, help="A wiki's SQL tables, in place of its XML.")
@click.option("--mirror", metavar="URL", help="Take the same paths from under this address.")
@click.option(
    "--contact",
    metavar="ADDRESS",
    envvar="KBINDEX_CONTACT",
    help="Your email or web address, which Wikimedia asks for.  [default: $KBINDEX_CONTACT]",
)
@click.option("--allow-missing", is_flag=True, help="Succeed without files that a build can do without.")
@click.option("--print-urls", is_flag=True, help="Only print the addresses, to download them elsewhere.")
def fetch(
    source: str,
    to: str | None,
    basic: bool,
    sql: bool,
    mirror: str | None,
    contact: str | None,
    allow_missing: bool,
    print_urls: bool,
) -> None:
    """Download dumps, a spaCy pipeline or a sentence encoder. No other command uses the network.

    SOURCE is a DBpedia release (dbpedia-2016-10, dbpedia-2022.12-fr), a wiki (frwiki, frwiki-20260101),
    wikidata, a pipeline (en_core_web_sm), or an encoder (all-MiniLM-L6-v2, or OWNER/NAME on the Hugging
    Face hub).
    """
    from kbindex.fetch import ENCODER_NAME, PIPELINE_NAME, fetch_dumps, fetch_encoder, fetch_pipeline, remotes

    if PIPELINE_NAME.fullmatch(source) and not source.endswith("wiki"):
        if basic or sql or mirror or allow_missing or print_urls:
            raise click.UsageError("A pipeline takes only --to; the other options are for dumps.")
        _fetch_model(source, to, fetch_pipeline, "--pipeline")
    elif ENCODER_NAME.fullmatch(source):
        if basic or sql or allow_missing or print_urls:
            raise click.UsageError(
                "An encoder takes only --to and --mirror; the other options are for dumps."
            )
        _fetch_model(source, to, partial(fetch_encoder, mirror=mirror), "--encoder")
    elif print_urls:
        for file in remotes(source, basic=basic, sql=sql, mirror=mirror):
            click.echo(file.url)
    else:
        if "wik" in source and not (contact or mirror):
            warn("Wikimedia may slow or refuse those who give no address. Give yours with --contact.")
        fetched = fetch_dumps(
            source,
            to,
            basic=basic,
            sql=sql,
            mirror=mirror,
            contact=contact,
            allow_missing=allow_missing,
            progress=True,
        )
        print_table(("file", "checked by"), fetched.checked_by.items())
        for url in fetched.missing:
            warn(f"Not on the host, so left out: {url}")
        beside = "WIKI_FOLDER " if source.partition("-")[0] == "wikidata" else ""
        say(f"Next: kbindex build {beside}{fetched.folder}")


def _fetch_model(source: str, to: str | None, get: Callable[[str, str | None], Path], flag: str) -> None:
    with console(stderr=True).status(styled(f"Fetching {source}")):
        folder = get(source, to)
    say(f"{source} is in {folder}")
    if to or "/" in source:
        say(f"Build with {flag} {folder}")
