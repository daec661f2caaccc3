"""How a route gets the server's workers: with a parameter `pool: Served`."""

from typing import Annotated, cast

from fastapi import Depends, Request

from .pool import QueryPool


async def _pool(request: Request) -> QueryPool:
    return cast(QueryPool, request.app.state.pool)


Served = Annotated[QueryPool, Depends(_pool)]
