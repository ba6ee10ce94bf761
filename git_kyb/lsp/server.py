"""Serving one editor on standard input and output, for as long as it is there.

An editor waits for the answer to `initialize`, so until then nothing of ours is imported.
"""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from git_kyb import __version__
from git_kyb.git.detach import leaving_nothing_running

if TYPE_CHECKING:
    from git_kyb.lsp.editor import Editor
    from git_kyb.lsp.pages import Printer

# Each is handled by the method of `Editor` that it names.
_NOTIFICATIONS = {
    types.TEXT_DOCUMENT_DID_OPEN: "opened",
    types.TEXT_DOCUMENT_DID_CHANGE: "changed",
    types.TEXT_DOCUMENT_WILL_SAVE: "will_save",
    types.TEXT_DOCUMENT_DID_SAVE: "saved",
    types.TEXT_DOCUMENT_DID_CLOSE: "closed",
}
_REQUESTS = {types.TEXT_DOCUMENT_HOVER: "hover", types.TEXT_DOCUMENT_CODE_ACTION: "code_actions"}
_COMMANDS = {f"kyb.{name}": name for name in ("record", "finish", "leave", "confirm", "show", "explain")}


class _Server(LanguageServer):
    def __init__(self, printer: "Printer", ending: ExitStack) -> None:
        # Whole texts, since pygls takes a form feed for a line end when it applies a change.
        super().__init__("git kyb", __version__, types.TextDocumentSyncKind.Full)
        self._printer, self._ending = printer, ending
        self.introduction: types.InitializeParams | None = None

    @cached_property
    def editor(self) -> "Editor":
        from git_kyb.lsp.editor import Editor

        assert self.introduction
        return Editor(self, self.introduction, self._printer, self._ending)

    def shutdown(self) -> None:
        """pygls would wait for the thread that reads the input, which a signal does not end."""


def serve(printer: "Printer") -> None:
    # Whatever else a library may print goes to standard error, and not among the messages.
    replies = open(os.dup(1), "wb")  # noqa: SIM115 (pygls closes it)
    os.dup2(2, 1)
    # Editors log standard error as failures, and pygls warns of every request that is cancelled too late.
    logging.getLogger("pygls").setLevel(logging.ERROR)
    with leaving_nothing_running(), ExitStack() as ending:
        server = _Server(printer, ending)

        @server.feature(types.INITIALIZE)
        def introduce(params: types.InitializeParams) -> None:
            server.introduction = params
            for number in (signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, sys.exit)

        for method, name in _NOTIFICATIONS.items():
            server.feature(method)(_told(server, name))
        for method, name in _REQUESTS.items():
            server.feature(method)(_asked(server, name))
        for command, name in _COMMANDS.items():
            server.command(command)(_asked(server, name))
        server.start_io(sys.stdin.buffer, replies)


def _told(server: _Server, name: str) -> Callable[[Any], None]:
    return lambda params: getattr(server.editor, name)(params)


def _asked(server: _Server, name: str) -> Callable[..., Any]:
    async def answer(*arguments: Any) -> Any:
        return await getattr(server.editor, name)(*arguments)

    return answer
