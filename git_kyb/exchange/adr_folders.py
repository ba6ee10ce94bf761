"""Where a repository keeps its architecture decision records."""

import os
import re
from collections.abc import Iterable

RECORD_NAME = re.compile(r"(?:adr[-_ ]?)?(\d{1,5})[-_ ](?!\d\d-\d\d\b).+\.(?:md|markdown)", re.IGNORECASE)
_PARENTS = ("docs", "doc", "", "docs/architecture", "doc/architecture", "architecture")
_NAMES = ("adr", "adrs", "ADR", "decisions", "decision-records")


def find_adr_folder(work_tree: str) -> str | None:
    """The folder of records, as a path from the top: the one that `.adr-dir` names, or else a usual one."""
    usual = [os.path.join(parent, name) for parent in _PARENTS for name in _NAMES]
    top = os.path.realpath(work_tree)
    for folder in [*_stated_folder(top), *usual]:
        path = os.path.realpath(os.path.join(top, folder))
        if (path + os.sep).startswith(top + os.sep) and _holds_a_record(path):
            return os.path.relpath(path, top)
    return None


def adr_folders(work_tree: str, tracked: Iterable[str]) -> list[str]:
    """The main folder of records, then those of the other parts of a large repository."""
    names = {name.lower() for name in _NAMES}
    parents = {os.path.dirname(path) for path in tracked if RECORD_NAME.fullmatch(os.path.basename(path))}
    others = sorted(
        folder for folder in parents if os.path.basename(folder).lower() in names and folder.isprintable()
    )
    return list(dict.fromkeys(filter(None, [find_adr_folder(work_tree), *others])))


def _stated_folder(top: str) -> list[str]:
    path = os.path.join(top, ".adr-dir")
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return []
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        folder = file.readline(1000).strip().replace("\\", "/")
    return [folder] if folder and folder.isprintable() else []


def _holds_a_record(folder: str, depth: int = 1) -> bool:
    try:
        with os.scandir(folder) as listing:
            return any(
                RECORD_NAME.fullmatch(item.name)
                or (depth and item.is_dir(follow_symlinks=False) and _holds_a_record(item.path, depth - 1))
                for item in listing
            )
    except OSError:
        return False
