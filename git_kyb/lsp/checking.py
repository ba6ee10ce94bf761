"""Keeping each buffer's diagnostics current: after a pause in typing, a commit or a new entry."""

import asyncio
from contextlib import suppress
from functools import partial

from git_kyb.errors import KybError
from git_kyb.lsp.buffers import Asked, Buffer, memory_at
from git_kyb.lsp.client import Client
from git_kyb.lsp.diagnostics import Finding, diagnostic_of, findings_in
from git_kyb.lsp.pages import Pages
from git_kyb.lsp.workers import Workers
from git_kyb.ops.find.edit_warnings import EditWarnings, edit_warnings

# How long typing must pause, and how often HEAD and the memory are looked at, in seconds.
PAUSE, _LOOK_EVERY = 0.4, 2.0
# An answer that lacks something is asked for again, since another process may be reading the history.
_RETRIES = (2, 4, 8, 16, 32)


class Checker:
    def __init__(self, client: Client, workers: Workers, pages: Pages) -> None:
        self._client, self._workers, self._pages = client, workers, pages
        self.findings: dict[str, list[Finding]] = {}
        workers.start("watch", self._watch())

    def check(self, buffer: Buffer) -> None:
        self._workers.start(buffer.uri, self._diagnose(buffer))

    def check_all(self, top: str | None) -> None:
        for buffer in (one for one in self._workers.buffers.values() if one.top == top):
            self.check(buffer)

    def forget(self, buffer: Buffer) -> None:
        self._workers.stop(buffer.uri)
        self._clear(buffer)

    async def _diagnose(self, buffer: Buffer) -> None:
        for pause in (PAUSE, *_RETRIES):
            await asyncio.sleep(pause)
            found = await self._workers.read(buffer.uri, _warnings)
            if found and (findings := findings_in(found[1])):
                self._show(found[0], findings)
            else:
                self._clear(buffer)
            if not (found and found[1].notices):
                return
            self._client.log(found[1].notices)

    def _show(self, asked: Asked, findings: list[Finding]) -> None:
        buffer, lines, width_of = asked.buffer, asked.lines, self._client.width_of
        self.findings[buffer.uri] = findings
        link = partial(self._pages.link, asked.memory)
        marks = [diagnostic_of(one, lines, width_of, link(one.pages[0])) for one in findings]
        self._client.mark(buffer.uri, marks, buffer.version)
        self._pages.write_later(asked.memory, [one.pages[0] for one in findings])

    def _clear(self, buffer: Buffer) -> None:
        if self.findings.pop(buffer.uri, None):
            self._client.mark(buffer.uri, [], buffer.version)

    async def _watch(self) -> None:
        """Editors do not watch the git folder for us."""
        states: dict[str, object] = {}
        while True:
            await asyncio.sleep(_LOOK_EVERY)
            for top in {one.top for one in self._workers.buffers.values() if one.top}:
                state = await self._workers.run(partial(_state_of, top))
                if state != states.get(top):
                    states[top] = state
                    self.check_all(top)


def _warnings(asked: Asked) -> tuple[Asked, EditWarnings] | None:
    """Text that the editor has yet to reload differs from the new HEAD, but nobody has edited it."""
    return None if asked.buffer.is_outdated else (asked, edit_warnings(asked.memory, asked.path))


def _state_of(top: str) -> object:
    with suppress(KybError, OSError):
        memory = memory_at(top, None)
        return memory.repository.commit_id("HEAD"), [store.tip() for store in memory.stores.values()]
    return None
