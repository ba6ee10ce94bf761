"""Running operations on threads, with the open buffers' text, so that no message waits for another."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from git_kyb.lsp.buffers import Asked, Buffer, Cancelled, asked_about
from git_kyb.lsp.client import Client, Level, described

Outcome = TypeVar("Outcome")
_THREADS = 6


class Workers:
    def __init__(self, client: Client) -> None:
        self._client = client
        self.buffers: dict[str, Buffer] = {}
        self._threads = ThreadPoolExecutor(_THREADS)
        self._jobs: dict[str, asyncio.Task[None]] = {}

    def start(self, name: str, job: Coroutine[Any, Any, None]) -> None:
        """In place of the last job of that name."""
        self.stop(name)
        self._jobs[name] = asyncio.create_task(job)

    def stop(self, name: str) -> None:
        if job := self._jobs.pop(name, None):
            job.cancel()

    async def read(self, uri: str, work: Callable[[Asked], Outcome]) -> Outcome | None:
        """For what the editor asks by itself. It stops when the caller is cancelled, and complains once."""
        cancelled = threading.Event()
        try:
            return await self._about(uri, work, cancelled)
        except asyncio.CancelledError:
            cancelled.set()
            raise
        except Exception as error:
            self._client.say(described(error), Level.Warning, once=True)
            return None

    async def do(self, uri: str, work: Callable[[Asked], Outcome]) -> Outcome | None:
        """For what a person asks for."""
        try:
            outcome = await self._about(uri, work, None)
        except Exception as error:
            self._client.say(described(error), Level.Error)
            return None
        if outcome is None:
            self._client.say("this is not a text file of at most 1 MB in a git work tree", Level.Error)
        return outcome

    async def run(self, work: Callable[[], Outcome]) -> Outcome:
        return await asyncio.wrap_future(self._threads.submit(work))

    async def _about(
        self, uri: str, work: Callable[[Asked], Outcome], cancelled: threading.Event | None
    ) -> Outcome | None:
        buffer, others = self.buffers.get(uri), [*self.buffers.values()]

        def ask() -> Outcome | None:
            with suppress(Cancelled):
                asked = buffer and asked_about(buffer, others, self._client.agent, cancelled)
                return work(asked) if asked else None
            return None

        return await self.run(ask)
