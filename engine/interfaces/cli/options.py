"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ...engine import Engine

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

index_option = click.option("--index", metavar="DIR", help="The index.  [default: $KBINDEX, else ./kb]")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
names_option = click.option(
    "--names", metavar="FILE", multiple=True, help="A table of extra names. May be repeated."
)
block_option = click.option(
    "--block", metavar="FILE", multiple=True, help="A table of names or entities never to find."
)


def corpus_options(command: Command) -> Command:
    corpus_option = click.option("--corpus", "folder", metavar="DIR", required=True, help="The corpus.")
    return corpus_option(index_option(json_option(command)))


def gathered(name: str, group: type, *parameters: Decorator) -> Decorator:
    """Add some parameters to a command, which gets them as one argument: the dataclass `group`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def call(**options: Any) -> None:
            options[name] = group(**{field.name: options.pop(field.name) for field in fields(group)})
            command(**options)

        for parameter in reversed(parameters):
            parameter(call)
        return call

    return decorate


@dataclass(frozen=True)
class Work:
    """Where to work, and with which extra and blocked names."""

    workers: int | None
    scheduler: str | None
    names: tuple[str, ...]
    block: tuple[str, ...]

    @property
    def where(self) -> dict[str, Any]:
        """As the keywords of `Engine` and `Corpus`."""
        return {"workers": self.workers, "scheduler": self.scheduler}

    def engine(self, index: str | None) -> "Engine":
        from ...engine import Engine  # which the commands that ask no queries do without

        return Engine.open(index, names=self.names, block=self.block)


WORK_OPTIONS = (
    click.option(
        "--workers",
        metavar="N",
        type=click.IntRange(min=1),
        help="[default: all cores, if the input is large]",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Use the workers of this Dask scheduler instead."),
    names_option,
    block_option,
)
work_options = gathered("work", Work, *WORK_OPTIONS)
