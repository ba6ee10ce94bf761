"""Keeping the user's project, on PYTHONPATH or in the current folder, out of the program's imports.

The variable itself is left alone, since the user's hooks, editor and pager may need it.
"""

import os
import sys

_HOME = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def own_path() -> list[str]:
    """`sys.path` without the folders ahead of the standard library, except those that hold installations."""
    # Python's own entries start with the standard library's archive, whether or not that file exists.
    start = next((at for at, entry in enumerate(sys.path) if _is_standard_archive(entry)), 0)
    added, own = [*map(_absolute, sys.path[:start])], sys.path[start:]
    standard = [entry for entry in added if entry.startswith(f"{sys.base_prefix}/{sys.platlibdir}/python")]
    libraries = [entry for entry in added if entry not in (_HOME, *standard) and _holds_libraries(entry)]
    # A program that was found there (pip --target, Nix) has the right versions of its libraries there too.
    return [*standard, _HOME, *libraries, *own] if _HOME in added else [*standard, *own, *libraries]


def module_command(module: str, *arguments: str) -> list[str]:
    """The command that runs one of our modules in a new process, which imports from `own_path`."""
    run = "runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
    code = f"import sys; sys.path[:] = {own_path()!a}; import runpy; {run}"
    return [sys.executable, "-P", "-c", code, module, *arguments]


def _is_standard_archive(entry: str) -> bool:
    return str(entry).endswith(".zip") and os.path.basename(entry).startswith("python3")


def _absolute(entry: str) -> str:
    try:
        return os.path.abspath(entry)
    except OSError:
        # The current folder has been deleted.
        return os.devnull


def _holds_libraries(entry: str) -> bool:
    if entry.endswith(("site-packages", "dist-packages", ".whl", ".egg")):
        return True
    try:
        return any(name.endswith(".dist-info") for name in os.listdir(entry))
    except OSError:
        return False
