"""How a route gets the server's workers: with a parameter `pool: Served`."""

from typing import Annotated, cast

from fastapi import Depends, Request

from .pool import Pool


async def _pool(request: Request) -> Pool:
    return cast(Pool, request.app.state.pool)


Served = Annotated[Pool, Depends(_pool)]
