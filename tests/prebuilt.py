"""Repositories that many tests start from are built once in each process, and then copied."""

import os
import shutil
from pathlib import Path

_built = {}


def prebuilt(folder, build, name):
    """Leave in `folder` what `build()` would. It must write nothing that the test needs anywhere else.

    A copy serves only where `name`, the folder's files, the environment and git's settings are as they were.
    """
    folder = Path(folder)
    variables = {
        item for item in os.environ.items() if item[0] not in ("HOME", "PYTEST_CURRENT_TEST", "PATH")
    }
    settings = Path(os.environ["HOME"], ".gitconfig").read_text()
    before = _read(folder)
    key = (name, frozenset(before.items()), frozenset(variables), settings, _git())
    if key not in _built:
        build()
        after = _read(folder)
        # A copy removes no files, so it cannot stand for a build that did.
        if before.keys() <= after.keys():
            _built[key] = after
        return
    folder.mkdir(parents=True, exist_ok=True)
    for path, (mode, content) in _built[key].items():
        if before.get(path) == (mode, content):
            continue
        if content is None:
            (folder / path).mkdir(exist_ok=True)
        else:
            (folder / path).write_bytes(os.fsencode(folder).join(content))
        (folder / path).chmod(mode)


def _git():
    return os.path.realpath(shutil.which("git"))


def _read(folder):
    """Each path's mode and, for a file, its bytes, cut wherever they name `folder`. Parents come first."""
    found = {}
    for path in sorted(folder.rglob("*")):
        content = None if path.is_dir() else tuple(path.read_bytes().split(os.fsencode(folder)))
        is_binary = content and len(content) > 1 and any(b"\0" in part for part in content)
        assert not (is_binary or path.is_symlink()), f"{path} cannot be copied to another folder"
        found[str(path.relative_to(folder))] = (path.stat().st_mode, content)
    return found
