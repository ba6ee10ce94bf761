"""The file or folder that is imported. It is never changed, and no link out of it is followed."""

import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import BinaryIO

from git_kyb.entry.validation import MAX_ENTRY_BYTES, check_size
from git_kyb.errors import InvalidInput, KybError, NotFound, Refused
from git_kyb.exchange.encodings import HEAD, as_western, decoded, refuse_binary
from git_kyb.exchange.incoming import Incoming
from git_kyb.text.plain import legible, paragraphs

STANDARD_INPUT = "standard input"
MARKDOWN = (".md", ".markdown", ".mdx")
# Room for an entry of the largest size in UTF-16.
MAX_NOTE_BYTES = 2 * MAX_ENTRY_BYTES + 2
MAX_FILE_BYTES = 512 * 1024 * 1024
_SKIPPED_FOLDERS = ("node_modules", "__MACOSX")


@dataclass
class Source:
    path: str
    encoding: str | None = None
    date_order: str | None = None
    # Whether the import goes to a personal scope, in which case notes about the user are imported too.
    is_personal: bool = False
    notices: list[str] = field(default_factory=list)
    # About how many records a reader will find, once it has begun.
    size: int = 0
    _last_read: tuple[str, str] | None = field(default=None, init=False)

    @cached_property
    def is_folder(self) -> bool:
        return self.path != "-" and os.path.isdir(self.path)

    @property
    def is_stream(self) -> bool:
        return self.path == "-" or not (self.is_folder or os.path.isfile(self.path))

    @property
    def label(self) -> str:
        return STANDARD_INPUT if self.path == "-" else self.path

    @cached_property
    def folder(self) -> str:
        real = os.path.realpath(self.path)
        return real if self.is_folder else os.path.dirname(real)

    def has(self, name: str) -> bool:
        return self.is_folder and os.path.exists(os.path.join(self.path, name))

    def within(self, name: str) -> "Source | None":
        """A file or folder inside this one, if there is one."""
        if not self.has(name):
            return None
        self._refuse_link_out(name, name)
        return self if name == "." else replace(self, path=os.path.join(self.path, name))

    @cached_property
    def data(self) -> bytes:
        """The bytes of a source that is one file."""
        if self.path == "-":
            return self._read_whole(sys.stdin.buffer) if sys.stdin else b""
        try:
            with open(self.path, "rb") as file:
                self._refuse_oversize(os.fstat(file.fileno()).st_size)
                return self._read_whole(file)
        except FileNotFoundError:
            raise NotFound(f"there is no file or folder {self.path}", "check the path") from None
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InvalidInput(f"cannot read {self.path}: {cause}", "check the path and --format") from None

    def take_data(self) -> bytes:
        """Return `data` and forget it, so that a large file does not stay in memory beside its entries."""
        data = self.data
        del self.data
        self.size = data.count(b"\n")
        return data

    @cached_property
    def names(self) -> list[str]:
        """The files, as paths from the folder, less the hidden ones. A link to a folder counts as a file."""
        if not self.is_folder:
            return [] if self.is_stream else [os.path.basename(os.path.realpath(self.path))]
        found, waiting = [], [""]
        while waiting:
            prefix = waiting.pop()
            try:
                with os.scandir(os.path.join(self.folder, prefix)) as listing:
                    items = [
                        item for item in listing if item.name[0] != "." and item.name not in _SKIPPED_FOLDERS
                    ]
            except OSError:
                found.append(prefix or "./")
                continue
            for item in items:
                if item.is_dir(follow_symlinks=False):
                    waiting.append(f"{prefix}{item.name}/")
                elif not item.is_symlink():
                    found.append(prefix + item.name)
                # A link to something inside the folder is skipped, since that is read under its own name.
                elif not self._holds(item.path):
                    found.append(prefix + item.name + ("/" if os.path.isdir(item.path) else ""))
        return sorted(found)

    @cached_property
    def pages(self) -> list[str]:
        """The Markdown files. A source that is a single file counts as one whatever its ending."""
        return [name for name in self.names if name.lower().endswith(MARKDOWN) or not self.is_folder]

    def read_each(self, names: list[str], read: Callable[[str, str], Incoming | None]) -> Iterator[Incoming]:
        """What `read` makes of each file's name and text. A bad file does not stop the others."""
        self.size = len(names)
        for name in [*names, *(name for name in self.names if name.endswith("/"))]:
            try:
                self._last_read = legible(name), self.text(name)
                item = read(*self._last_read)
            except KybError as error:
                item = Incoming(legible(name), error)
            if item:
                yield item

    def text(self, name: str) -> str:
        path = os.path.join(self.folder, name)
        self._refuse_link_out(name, "it")
        try:
            if name.endswith("/"):
                os.listdir(path)
            if not os.path.isfile(path):
                raise InvalidInput("it is not a regular file", "put a file in its place, or remove it")
            with open(path, "rb", buffering=HEAD) as file:
                # Asking for the most at once would set that much memory aside for every small file.
                data = file.read(HEAD)
                data += file.read(MAX_NOTE_BYTES + 1 - HEAD) if len(data) == HEAD else b""
        except OSError as error:
            raise InvalidInput(f"cannot read it: {error.strerror}", "check its permissions") from None
        refuse_binary(data, "the file")
        if len(data) > MAX_NOTE_BYTES:
            check_size(len(data))
        return self.decode(data, name)

    def text_again(self, name: str) -> str:
        """The text of a file for a second look, which adds no notice about it."""
        if self._last_read and self._last_read[0] == name:
            return self._last_read[1]
        return replace(self, notices=[]).text(name)

    def peek(self, name: str) -> str:
        """The start of a file, for telling its format; empty where it cannot be read."""
        try:
            return paragraphs(self.text_again(name)[:HEAD])
        except KybError:
            return ""

    def decode(self, data: bytes, name: str) -> str:
        try:
            return decoded(data, self.encoding)
        except InvalidInput:
            if self.encoding or (text := as_western(data)) is None:
                raise
        self.notices.append(f"{name} is not UTF-8 and was read as Windows-1252; --encoding names another")
        return text

    def _holds(self, path: str) -> bool:
        above, name = os.path.split(path)
        # Following every step of a path takes longer than reading the file, so each folder is followed once.
        if name not in ("", ".", "..") and not os.path.islink(path) and self._holds_folder(above):
            return True
        return self._leads_inside(path)

    @cached_property
    def _holds_folder(self) -> Callable[[str], bool]:
        return cache(self._leads_inside)

    def _leads_inside(self, path: str) -> bool:
        return os.path.commonpath([self.folder, os.path.realpath(path)]) == self.folder

    def _refuse_link_out(self, name: str, what: str) -> None:
        if not self._holds(os.path.join(self.folder, name)):
            raise Refused(
                f"{what} is a link out of the folder, and was not followed",
                "import what the link leads to by its own path",
                code="outside",
            )

    def _read_whole(self, file: BinaryIO) -> bytes:
        head = file.read(HEAD)
        # In JSON lines, a stray NUL spoils one line only.
        if not head.startswith(b'{"'):
            refuse_binary(head, self.label)
        data = head + file.read(MAX_FILE_BYTES)
        self._refuse_oversize(len(data))
        return data

    def _refuse_oversize(self, size: int) -> None:
        if size > MAX_FILE_BYTES:
            raise Refused(
                f"{self.label} is larger than the limit of 512 MiB", "split it into several", code="limit"
            )
