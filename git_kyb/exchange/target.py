"""The file or folder that an export writes. Nothing in it is overwritten unasked."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from git_kyb.errors import Conflict, InvalidInput, KybError
from git_kyb.git.files import rewrite_file
from git_kyb.text.plain import counted


def write_file(path: str, text: str, force: bool) -> None:
    """Write a file so that it appears whole or not at all. A device or a pipe is simply written to."""
    with _writing(path):
        if os.path.isdir(path):
            raise InvalidInput(f"{path} is a folder", "name a file, or export with --format markdown")
        if os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as output:
                output.write(text.encode())
        elif os.path.isfile(path) and not force:
            raise Conflict(f"{path} exists", "overwrite it with --force, or name another file", code="exists")
        else:
            rewrite_file(os.path.realpath(path), text.encode())


def write_folder(folder: str, files: Mapping[str, str], force: bool) -> bool:
    """Write files into a folder, leaving its other files alone. Returns whether it was empty or absent."""
    with _writing(folder):
        if os.path.lexists(folder) and not os.path.isdir(folder):
            raise InvalidInput(f"{folder} is a file, and this format is a folder", "name a folder with -o")
        was_empty = not (os.path.isdir(folder) and os.listdir(folder))
        contents = {os.path.join(folder, name): text.encode() for name, text in files.items()}
        new = {path: content for path, content in contents.items() if not _holds(path, content)}
        if not force and (taken := sorted(filter(os.path.lexists, new))):
            others = f" and {counted(len(taken) - 1, 'other file')}" if taken[1:] else ""
            raise Conflict(
                f"{taken[0]}{others} would be overwritten, so nothing was written",
                "overwrite with --force, or name another folder",
                code="exists",
            )
        for parent in {folder, *map(os.path.dirname, new)}:
            os.makedirs(parent, exist_ok=True)
        for path, content in new.items():
            rewrite_file(path, content)
    return was_empty


def _holds(path: str, content: bytes) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(content) + 1) == content


@contextmanager
def _writing(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise KybError(f"cannot write {path}: {cause}", "name a place that you may write to") from None
