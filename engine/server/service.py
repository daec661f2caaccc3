"""What a route needs from the server. A route asks for it with a parameter `service: Served`."""

from collections.abc import Callable
from typing import Annotated, TypeVar, TypeVarTuple, cast

from fastapi import Depends, Request

from ..engine import Engine
from .pool import Pool
from .settings import RefusedError

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class Service:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self.settings = pool.settings

    async def run(self, function: Callable[[Engine, *Arguments], Result], *arguments: *Arguments) -> Result:
        """Call a module-level `function(engine, *arguments)` in a worker, within the server's limits.

        The worker imports the function's module, which is quicker if that does not import FastAPI.
        """
        return cast(Result, await self._pool.run(function, *arguments))

    def check_text(self, text: str) -> None:
        limit = self.settings.max_characters
        if len(text) > limit:
            raise RefusedError(413, f"the text has {len(text):,} characters; send at most {limit:,}")


async def _service(request: Request) -> Service:
    return cast(Service, request.app.state.service)


Served = Annotated[Service, Depends(_service)]
