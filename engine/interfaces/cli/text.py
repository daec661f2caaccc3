"""`text`: documents as every other command sees them."""

import json

import click

from ...documents import Record
from .documents import Documents, document_options
from .options import json_option
from .output import Failures, print_facts, print_json, print_text, say, styled


@click.command()
@document_options
@json_option
def text(documents: Documents, as_json: bool) -> None:
    """Print the text read from DOCS. With --json it is exactly the text that offsets refer to."""
    failures = Failures(as_json)
    record: Record
    for record in failures.without(documents.through(lambda records, **where: records)):
        if as_json:
            print_record(record)
        else:
            say(styled(str(record.id), "bold cyan"))
            print_text(record.text)
            click.echo()
    failures.exit_if_any()


def print_record(record: Record) -> None:
    fields = {"fields": record.fields} if record.fields else {}
    print_json({"id": record.id, "text": record.text, "pages": record.pages, **fields})


def print_fields(record: Record) -> None:
    if record.fields:
        print_facts(
            (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
            for name, value in record.fields.items()
        )
