"""Writing in git's editor, without ever losing what was typed."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from git_kyb.cli.session import Session
from git_kyb.errors import InvalidInput, KybError
from git_kyb.memory.memory import Memory


@contextmanager
def edited(session: Session, name: str, start: str, retry: str) -> Iterator[bytes]:
    """Yield what the user saved. If the caller cannot write it, the file stays and the error names it."""
    session.host.require_own_process()
    memory = session.memory
    editor = _editor(memory)
    original = start.encode(errors="surrogateescape")
    folder = memory.repository.state_path("drafts")
    try:
        memory.repository.make_folder(folder)
        descriptor, path = tempfile.mkstemp(".md", f"{name}-", folder)
    except OSError as error:
        raise KybError(
            f"cannot write in {folder}: {error.strerror}", "make the git folder writable"
        ) from None
    with os.fdopen(descriptor, "wb") as file:
        file.write(original)
    status = _run(editor, path)
    draft = Path(path)
    content = draft.read_bytes() if draft.exists() else b""
    try:
        if status != 0:
            raise KybError(
                f"the editor ({editor}) failed, so nothing was written", "check core.editor", code="editor"
            )
        if not content.strip():
            raise InvalidInput("the file was left empty, so nothing was written", "save some text in it")
        yield content
    except KybError as error:
        if content.strip() and content != original:
            error.hint += f"\nyour text is kept in {path}; {retry}"
            raise
        draft.unlink(missing_ok=True)
        raise
    draft.unlink(missing_ok=True)


def _editor(memory: Memory) -> str:
    found = memory.repository.git("var", "GIT_EDITOR", check=False)
    is_chosen = memory.repository.config.get("core.editor") or any(
        map(os.environ.get, ("GIT_EDITOR", "VISUAL", "EDITOR"))
    )
    if not found.ok or not (is_chosen or (sys.stdin and sys.stdin.isatty())):
        raise InvalidInput(
            "there is no terminal to open an editor in",
            "give the text with options such as -m, or set GIT_EDITOR",
        )
    return found.text


def _run(editor: str, path: str) -> int:
    """Run the editor through the shell, as git does, and return its exit code. Ctrl-C is left to it."""
    process = subprocess.Popen(["sh", "-c", f'{editor} "$@"', editor, path])
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        return process.wait()
    finally:
        signal.signal(signal.SIGINT, handler)
