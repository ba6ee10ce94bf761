"""The libraries that run the model. Some platforms lack them, and on others they may fail to load."""

import os
import re
import sys
from contextlib import suppress

from git_kyb.entry.keys import digest

_WHAT_TO_DO = "see `git kyb help install`, or hide this note with `git config --global kyb.model none`"
NOT_INSTALLED = f"fastembed, the library for search by meaning, is not installed; {_WHAT_TO_DO}"


def are_installed() -> bool:
    if sys.modules.get("fastembed"):
        return True
    from importlib.util import find_spec

    return find_spec("fastembed") is not None


def try_to_load(cache: str) -> str | None:
    """Import the libraries, and return why that failed, if it did."""
    if not are_installed():
        return NOT_INSTALLED
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    for name in ("onnxruntime", "tokenizers", "fastembed"):
        try:
            __import__(name)
        # A shared library that does not fit the system may raise anything.
        except Exception as error:
            failure = (
                f"{name}, a library for search by meaning, does not load ({_cause(error)}); {_WHAT_TO_DO}"
            )
            with suppress(OSError):
                os.makedirs(cache, exist_ok=True)
                with open(_record(cache), "w", encoding="utf-8", errors="replace") as file:
                    file.write(failure)
            return failure
    with suppress(OSError):
        os.unlink(_record(cache))
    return None


def last_failure(cache: str) -> str | None:
    """Why the last attempt failed, for commands such as `status` that cannot afford one of their own."""
    try:
        with open(_record(cache), encoding="utf-8", errors="replace") as file:
            return file.read() or None
    except OSError:
        return None


def _record(cache: str) -> str:
    return os.path.join(cache, f".load-failure-{digest(sys.prefix, 12)}")


def _cause(error: Exception) -> str:
    # Without folders, since a server's guests may see this.
    return re.sub(r"/\S*/", "", str(error).strip().partition("\n")[0])[:160] or type(error).__name__
