"""What each of an editor's messages does."""

import asyncio
import os
from contextlib import ExitStack, closing
from functools import partial
from urllib.parse import unquote, urlparse

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from git_kyb.git.objects_partial import OFFLINE
from git_kyb.index.kept_connections import keeping_connections
from git_kyb.lsp import actions, drafts
from git_kyb.lsp.buffers import Asked, Buffer
from git_kyb.lsp.checking import PAUSE, Checker
from git_kyb.lsp.client import Client
from git_kyb.lsp.hover import hover_of, reasons_at, rest_of, shown_of
from git_kyb.lsp.pages import Page, Pages, Printer, page_of
from git_kyb.lsp.recording import Recorder
from git_kyb.lsp.workers import Workers
from git_kyb.ops.find.why import why
from git_kyb.ops.review.ack import ack
from git_kyb.ops.review.verdicts import Reviewed


class Editor:
    def __init__(
        self,
        server: LanguageServer,
        introduction: types.InitializeParams,
        printer: Printer,
        ending: ExitStack,
    ) -> None:
        # No git that runs from here on may use the network.
        os.environ.update(OFFLINE)
        ending.enter_context(keeping_connections())
        self._client = Client(server, introduction)
        self._workers = Workers(self._client)
        self._buffers = self._workers.buffers
        self._pages = ending.enter_context(closing(Pages(printer)))
        self._recorder = ending.enter_context(closing(Recorder(self._client)))
        self._checker = Checker(self._client, self._workers, self._pages)

    def opened(self, params: types.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        if (parts := urlparse(document.uri)).scheme == "file" and "%00" not in parts.path:
            buffer = Buffer(document.uri, unquote(parts.path, errors="surrogateescape"))
            buffer.take(document.text, document.version, is_edited=False)
            self._buffers[buffer.uri] = buffer
            self._checker.check(buffer)
            self._workers.start("prepare", self._prepare(buffer))

    def changed(self, params: types.DidChangeTextDocumentParams) -> None:
        if (buffer := self._buffers.get(params.text_document.uri)) and params.content_changes:
            buffer.take(params.content_changes[-1].text, params.text_document.version, is_edited=True)
            self._checker.check(buffer)

    def will_save(self, params: types.WillSaveTextDocumentParams) -> None:
        if buffer := self._buffers.get(params.text_document.uri):
            self._recorder.will_save(buffer, by_hand=params.reason == types.TextDocumentSaveReason.Manual)

    def saved(self, params: types.DidSaveTextDocumentParams) -> None:
        if buffer := self._buffers.get(params.text_document.uri):
            buffer.take(buffer.text, buffer.version, is_edited=False)
            self._recorder.saved(buffer)
            self._checker.check(buffer)

    def closed(self, params: types.DidCloseTextDocumentParams) -> None:
        if buffer := self._buffers.pop(params.text_document.uri, None):
            self._checker.forget(buffer)
            self._recorder.closed(buffer)

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        uri, line = params.text_document.uri, params.position.line + 1
        if not (
            found := await self._workers.read(uri, lambda asked: (asked.memory, reasons_at(asked, line)))
        ):
            return None
        memory, answer = found
        self._client.log(answer.notices)
        self._pages.write_later(memory, [*map(page_of, shown_of(answer))])
        if rest := rest_of(answer):
            self._pages.write_result(memory, rest, "why", answer)
        return hover_of(answer, partial(self._pages.link, memory), in_markdown=self._client.reads_markdown)

    async def code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        uri, only = params.text_document.uri, params.context.only
        findings = actions.findings_at(self._checker.findings.get(uri, ()), params.range)
        if not (findings or (actions.is_wanted(params) and not only)):
            return []
        found = await self._workers.read(uri, lambda asked: [*actions.actions_for(asked, params, findings)])
        return [one for one in found or () if not only or one.kind in only]

    async def record(self, uri: str, first: int, last: int, kind: str) -> None:
        if draft := await self._workers.do(
            uri, lambda asked: drafts.start(asked, asked.place(first, last), kind)
        ):
            await self._recorder.open(draft.file)

    async def finish(self, file: str) -> None:
        await self._recorder.finish(file)

    async def leave(self, uri: str) -> None:
        """VS Code tells of a closed file only minutes later, so its extension tells of a closed draft."""
        if buffer := self._buffers.get(uri):
            self._recorder.closed(buffer)

    async def confirm(self, uri: str, address: str) -> None:
        def work(asked: Asked) -> tuple[Asked, Reviewed]:
            return asked, self._recorder.writer.submit(
                ack, asked.memory, [address], keep_private=True
            ).result()

        if found := await self._workers.do(uri, work):
            asked, done = found
            self._client.say("; ".join([f"confirmed {done.key}", *done.notices, *done.hints]))
            self._checker.check_all(asked.buffer.top)

    async def show(self, uri: str, *page: str) -> None:
        if link := await self._workers.do(uri, lambda asked: self._pages.write(asked.memory, Page(*page))):
            await self._client.open(link)

    async def explain(self, uri: str, first: int, last: int) -> None:
        def work(asked: Asked) -> str:
            place = asked.place(first, last)
            page = Page("reasons", f"why {os.path.basename(place)}", place)
            return self._pages.write_result(asked.memory, page, "why", why(asked.memory, place))

        if link := await self._workers.do(uri, work):
            await self._client.open(link)

    async def _prepare(self, buffer: Buffer) -> None:
        """Blame the file that was opened last, since some editors show no hover until ours is there."""

        def work(asked: Asked) -> list[drafts.Draft]:
            reasons_at(asked, next((at for at, line in enumerate(asked.lines, 1) if line.strip()), 1))
            return drafts.unfinished(asked.memory.repository)

        await asyncio.sleep(PAUSE)
        for draft in await self._workers.read(buffer.uri, work) or ():
            if not any(one.file == draft.file for one in self._buffers.values()):
                self._recorder.remind(draft)
