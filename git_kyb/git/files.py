"""Writing a file so that nobody ever sees half of it."""

import os
from contextlib import suppress


def replace_file(path: str, content: bytes, mode: int = 0o666) -> None:
    """A link at `path` is replaced, not followed."""
    scratch = f"{path}.{os.urandom(4).hex()}.partial"
    try:
        with open(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(content)
        os.replace(scratch, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(scratch)
