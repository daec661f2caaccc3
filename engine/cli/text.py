"""`text`: documents as every other command sees them."""

import click

from ..documents import Record
from .options import Documents, document_options, json_option
from .output import Failures, print_json, printable, say, styled


@click.command()
@document_options
@json_option
def text(documents: Documents, as_json: bool) -> None:
    """Print the text read from DOCS. With --json it is exactly the text that offsets refer to."""
    failures = Failures(as_json)
    record: Record
    for record in failures.without(documents.read()):
        if as_json:
            print_json({"id": record.id, "text": record.text, "pages": record.pages})
        else:
            say(styled(str(record.id), "bold cyan"))
            click.echo("\n".join(map(printable, record.text.splitlines())) + "\n")
    failures.exit_if_any()
