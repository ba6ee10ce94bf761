"""Running requests on threads without letting them get in each other's way."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

Outcome = TypeVar("Outcome")
# One runs Python while the other is in the model or SQLite. More would only fight for the interpreter's lock.
_AT_A_TIME = 2
_SECONDS_A_TURN = 0.05


class Turns:
    """Quick requests take turns. A slow one keeps its thread, but gives its turn to the next."""

    def __init__(self, threads: int) -> None:
        self._turns = CapacityLimiter(_AT_A_TIME)
        self._threads = CapacityLimiter(threads)

    async def run(self, work: Callable[[], Outcome]) -> Outcome:
        async with self._turns:
            running = asyncio.ensure_future(to_thread.run_sync(work, limiter=self._threads))
            await asyncio.wait([running], timeout=_SECONDS_A_TURN)
        return await running
