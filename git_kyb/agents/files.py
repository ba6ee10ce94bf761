"""The files that one set-up changes. All are planned before any is written."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from git_kyb.agents.adapters import expanded
from git_kyb.errors import InvalidInput, KybError
from git_kyb.git.files import replace_file, rewrite_file
from git_kyb.text.decoding import decode_for_editing, encode_like

Action: TypeAlias = Literal["created", "updated", "deleted", "unchanged"]
# Notes on each file, by its real path.
# They record what uninstalling could not otherwise restore, such as an empty `"hooks": {}`.
Ledger: TypeAlias = dict[str, dict[str, str]]
_WAS_EMPTY = "was empty"


@dataclass
class File:
    # The file's name as the user would write it.
    name: str
    path: str
    old: bytes | None
    notes: dict[str, str]
    # The planned text; None if the file is not to exist.
    text: str | None = None
    # The parts that git kyb has in the file, for the report.
    parts: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.text = None if self.old is None else decode_for_editing(self.old, keep_stray_bytes=True)
        if self.old is not None and self.text is None:
            raise InvalidInput(f"{self.name} is not text", "save it as UTF-8, then run this again")

    @property
    def new(self) -> bytes | None:
        return None if self.text is None else encode_like(self.old or b"", self.text)

    @property
    def action(self) -> Action:
        if self.new == self.old:
            return "unchanged"
        return "created" if self.old is None else "deleted" if self.text is None else "updated"

    def note_as_empty(self) -> None:
        if self.text is not None:
            self.notes[_WAS_EMPTY] = self.text

    def leave_empty(self) -> None:
        """Plan to delete the emptied file, unless it existed before git kyb wrote to it."""
        self.text = self.notes.pop(_WAS_EMPTY, None)


class Files:
    def __init__(self, work_tree: str | None, ledger_path: str) -> None:
        """Without a work tree, the files are the user's own settings in the home folder."""
        self.top = work_tree or os.path.realpath(os.path.expanduser("~"))
        self.is_users = work_tree is None
        self._ledger_path = ledger_path
        self._ledger = read_ledger(ledger_path)
        self._opened: dict[str, File] = {}

    def __iter__(self) -> Iterator[File]:
        return (file for file in self._opened.values() if file.parts)

    def notes_on(self, path: str) -> dict[str, str]:
        return self._ledger.setdefault(path, {})

    def open(self, name: str) -> File:
        """Read a file for editing. A symbolic link is followed, so that it stays a link."""
        name = expanded(name) if self.is_users else name
        path = os.path.realpath(os.path.join(self.top, name))
        if self.is_users and name.startswith(home := os.path.expanduser("~/")):
            name = f"~/{name.removeprefix(home)}"
        steps = os.path.relpath(path, self.top).lower().split("/")
        if not self.is_users and {"..", ".git"} & set(steps):
            raise InvalidInput(
                f"{name} is outside the work tree", "make it a file of this project, or use --user"
            )
        if path not in self._opened:
            self._opened[path] = File(name, path, _read(name, path), self.notes_on(path))
        return self._opened[path]

    def write(self) -> None:
        """Write every changed file. If one cannot be written, those already written are restored."""
        changed = [file for file in self._opened.values() if file.action != "unchanged"]
        done: list[File] = []
        name = self._ledger_path
        try:
            for file in changed:
                name = file.name
                self._put(file.path, file.new)
                done.append(file)
            name = self._ledger_path
            self._save_ledger()
        except OSError as error:
            for file in done:
                with suppress(OSError):
                    self._put(file.path, file.old)
            raise KybError(
                f"cannot write {name}: {error.strerror}; nothing was changed",
                "make it writable, then run this again",
                code="io",
            ) from None

    def _put(self, path: str, content: bytes | None) -> None:
        folder = os.path.dirname(path)
        if content is None:
            os.unlink(path)
            while (
                folder != self.top
                and not os.listdir(folder)
                and not self.notes_on(folder).pop(_WAS_EMPTY, "")
            ):
                os.rmdir(folder)
                folder = os.path.dirname(folder)
        elif os.path.exists(path):
            # Renaming over a read-only file would succeed, so first check that the file may be written.
            os.close(os.open(path, os.O_WRONLY))
            rewrite_file(path, content)
        else:
            while not os.path.isdir(folder):
                folder = os.path.dirname(folder)
            if folder != self.top and not os.listdir(folder):
                self.notes_on(folder)[_WAS_EMPTY] = "folder"
            os.makedirs(os.path.dirname(path), exist_ok=True)
            # A new file of the user's is private, since agents later store credentials in their settings.
            rewrite_file(path, content, 0o600 if self.is_users else 0o666)

    def _save_ledger(self) -> None:
        kept = {path: notes for path, notes in self._ledger.items() if notes}
        if not kept and os.path.exists(self._ledger_path):
            os.unlink(self._ledger_path)
        elif kept != read_ledger(self._ledger_path):
            os.makedirs(os.path.dirname(self._ledger_path), exist_ok=True)
            replace_file(self._ledger_path, json.dumps(kept, indent=1).encode())


def read_ledger(path: str) -> Ledger:
    try:
        with open(path, "rb") as file:
            return {
                name: {key: str(text) for key, text in notes.items()}
                for name, notes in json.load(file).items()
            }
    except (OSError, ValueError, AttributeError):
        return {}


def _read(name: str, path: str) -> bytes | None:
    if os.path.exists(path) and not os.path.isfile(path):
        raise InvalidInput(f"{name} is not a file", "move it aside, then run this again")
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise KybError(
            f"cannot read {name}: {error.strerror}",
            "check the file permissions and the free disk space, then try again",
            code="io",
        ) from None
