"""Reading a file that may be missing, and writing one so that nobody ever sees half of it."""

import os
from contextlib import suppress


def read_text(path: str, most: int = -1) -> str:
    """The file's text, or its first `most` characters; empty if it cannot be read."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(most)
    except OSError:
        return ""


def replace_file(path: str, content: bytes, mode: int = 0o666) -> None:
    """Write a scratch file and rename it to `path`. A link at `path` is replaced, not followed."""
    scratch = f"{path}.{os.urandom(4).hex()}.partial"
    try:
        with open(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(content)
        os.replace(scratch, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(scratch)


def rewrite_file(path: str, content: bytes, mode_if_new: int = 0o666) -> None:
    """Write a file that belongs to the user. If the file exists, it keeps its permissions."""
    if not os.path.isfile(path):
        replace_file(path, content, mode_if_new)
        return
    mode = os.stat(path).st_mode & 0o777
    replace_file(path, content, mode)
    # The umask may have taken some of the permissions away.
    os.chmod(path, mode)
