"""What the editor at the other end can do, and the ways of telling it something."""

import asyncio
import sys
from collections.abc import Sequence

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from git_kyb.agents.detection import agent_behind_editor
from git_kyb.errors import KybError
from git_kyb.registry.results import error_json
from git_kyb.text.plain import one_line, printable

Level = types.MessageType
_SECONDS_TO_OPEN = 10


class Client:
    def __init__(self, server: LanguageServer, introduction: types.InitializeParams) -> None:
        self._server = server
        name = one_line(printable(introduction.client_info.name if introduction.client_info else ""))[:100]
        options = introduction.initialization_options
        is_editor = isinstance(options, dict) and options.get("editor") is True
        self.agent = agent_behind_editor(name or "lsp", says_it_is_one=is_editor)
        documents, window = introduction.capabilities.text_document, introduction.capabilities.window
        formats = documents and documents.hover and documents.hover.content_format
        self.reads_markdown = types.MarkupKind.Markdown in (formats or ())
        self._opens_files = bool(window and window.show_document and window.show_document.support)
        self.width_of = server.workspace.position_codec.client_num_units
        self._said: set[str] = set()

    def say(self, text: str, level: Level = Level.Info, *, once: bool = False) -> None:
        if not (once and text in self._said):
            self._said.add(text)
            # VS Code makes links in a message live, those that run a command too.
            text = printable(text).replace("](", "] (")
            self._server.window_show_message(types.ShowMessageParams(level, f"git kyb: {text}"))

    def log(self, notices: Sequence[str]) -> None:
        """What an answer lacks goes to the editor's log, since nobody asked for that answer."""
        for notice in (one for one in notices if one not in self._said):
            self._said.add(notice)
            self._server.window_log_message(types.LogMessageParams(Level.Warning, printable(notice)))

    def mark(self, uri: str, diagnostics: Sequence[types.Diagnostic], version: int | None = None) -> None:
        self._server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, diagnostics, version)
        )

    async def open(self, uri: str, cursor: types.Position | None = None) -> None:
        if self._opens_files:
            asked = types.ShowDocumentParams(
                uri, take_focus=True, selection=types.Range(cursor, cursor) if cursor else None
            )
            answer = await asyncio.wait_for(self._server.window_show_document_async(asked), _SECONDS_TO_OPEN)
            if answer.success:
                return
        self.say(f"open {uri}")


def described(error: Exception) -> str:
    """A failure in one line. An unforeseen one may quote a secret, so it goes to standard error."""
    if isinstance(error, KybError):
        told = error_json(error)
        return f"{told['message']}; {told['hint']}"
    if isinstance(error, OSError):
        return str(error)
    sys.excepthook(type(error), error, error.__traceback__)
    return "something went wrong; the server's log has the details"
