"""A team's memory, kept in its own git repository.

    import git_kyb

    memory = git_kyb.Memory.open("path/to/repository")
    git_kyb.add(memory, "Retries stop after two tries", body="A third doubles the load.")
    hits = git_kyb.search(memory, "how often do we retry").hits

Only the names in `__all__` are public.
"""

import os
import sys

__version__ = "0.1.0"

# The model's libraries report their use to their makers unless they find these when they are imported.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

if sys.platform == "win32":

    class _UnsupportedPlatform(SystemExit, RuntimeError):
        """Prints as one sentence with no traceback, yet a program can catch it as any other error."""

    raise _UnsupportedPlatform(
        "git kyb does not run on Windows itself. Use WSL: run `wsl --install`, and install git kyb there."
    )

# Every command starts here, so nothing is imported until it is used: not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_kyb.api import *  # noqa: F403
    from git_kyb.api import __all__ as __all__
else:

    def __getattr__(name):
        if name == "__all__" or not name.startswith("_"):
            from importlib import import_module

            api = import_module("git_kyb.api")
            if name == "__all__" or name in api.__all__:
                return getattr(api, name)
        raise AttributeError(f"module 'git_kyb' has no attribute {name!r}")

    def __dir__():
        return [*__getattr__("__all__"), "__version__"]
