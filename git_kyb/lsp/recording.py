"""Recording a draft when a person saves it, and telling them how that went."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from lsprotocol import types

from git_kyb.git.files import read_text
from git_kyb.lsp import drafts
from git_kyb.lsp.buffers import Buffer
from git_kyb.lsp.client import Client, Level, described
from git_kyb.lsp.diagnostics import Finding, Severity, diagnostic_of
from git_kyb.ops.remember.single_write import Written


class Recorder:
    def __init__(self, client: Client) -> None:
        self._client = client
        # Every write to the memory runs here, and is finished before the server ends.
        self.writer = ThreadPoolExecutor(1)
        self._saved_by_itself: set[str] = set()
        self._written: set[str] = set()
        self._reports: set[asyncio.Task[bool]] = set()

    async def open(self, file: str) -> None:
        text = read_text(file)
        line = drafts.title_line(text)
        cursor = types.Position(line, self._client.width_of(text.split("\n")[line]))
        await self._client.open(Path(file).as_uri(), cursor)

    def will_save(self, buffer: Buffer, *, by_hand: bool) -> None:
        """An editor that saves by itself would record half a sentence."""
        (self._saved_by_itself.discard if by_hand else self._saved_by_itself.add)(buffer.file)

    def saved(self, buffer: Buffer) -> None:
        if drafts.is_draft(buffer.file) and buffer.file not in self._saved_by_itself:
            self._record(buffer)

    async def finish(self, file: str) -> None:
        if await self._report(self._write(file), file, Path(file).as_uri()):
            self.writer.submit(self._tidy, file)
        else:
            await self.open(file)

    def closed(self, buffer: Buffer) -> None:
        """Someone whose editor saves by itself never saves, so closing the form says that it is finished."""
        loop = asyncio.get_running_loop()
        is_finished = buffer.file in self._saved_by_itself and not buffer.is_edited
        self._saved_by_itself.discard(buffer.file)

        def settle() -> None:
            self._tidy(buffer.file)
            if (draft := drafts.draft_at(buffer.file)) and draft.has_new_text and not is_finished:
                loop.call_soon_threadsafe(self.remind, draft)

        if drafts.is_draft(buffer.file):
            self._client.mark(buffer.uri, [])
            if is_finished:
                self._record(buffer)
            self.writer.submit(settle)

    def remind(self, draft: drafts.Draft) -> None:
        told = f"your {draft.kind} about {draft.anchor} is not recorded yet; open {draft.file} and save it"
        self._client.say(told, Level.Warning, once=True)

    def close(self) -> None:
        self.writer.shutdown()
        for file in self._written:
            self._tidy(file)

    def _record(self, buffer: Buffer) -> None:
        # The write starts now, since the editor's next message may be that it leaves.
        report = asyncio.create_task(self._report(self._write(buffer.file), buffer.file, buffer.uri))
        self._reports.add(report)
        report.add_done_callback(self._reports.discard)

    def _write(self, file: str) -> Future[Written | None]:
        self._written.add(file)
        return self.writer.submit(drafts.record, file, self._client.agent)

    async def _report(self, write: Future[Written | None], file: str, uri: str) -> bool:
        try:
            # An editor that leaves cancels this, and must not cancel the write.
            written = await asyncio.shield(asyncio.wrap_future(write))
        except Exception as error:
            cause, text = described(error), read_text(file)
            finding = Finding(drafts.title_line(text) + 1, Severity.Error, f"Not recorded: {cause}")
            self._client.mark(uri, [diagnostic_of(finding, text.split("\n"), self._client.width_of, None)])
            self._client.say(f"not recorded: {cause}. Your text is kept in {file}", Level.Error)
            return False
        self._client.mark(uri, [])
        if written:
            labels = (
                f"{written.scope}, by the agent {self._client.agent}" if self._client.agent else written.scope
            )
            self._client.say(
                "; ".join([f"recorded {written.key} ({labels})", *written.notices, *written.hints])
            )
        return True

    def _tidy(self, file: str) -> None:
        with suppress(OSError):
            if draft := drafts.draft_at(file):
                draft.remove_if_settled()
