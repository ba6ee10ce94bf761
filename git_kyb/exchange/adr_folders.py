"""Where a repository keeps its architecture decision records."""

import os
from collections.abc import Iterable

from git_kyb.errors import KybError
from git_kyb.exchange.adr_signs import FOLDER_NAME, Candidate, has_record_name, is_index
from git_kyb.exchange.source import MARKDOWN, Source
from git_kyb.git.files import read_text

_PARENTS = ("docs", "doc", "", "docs/architecture", "doc/architecture", "architecture")
_NAMES = ("adr", "adrs", "ADR", "decisions", "decision-records", "architecture-decision-records")
_FILES_TO_TELL_BY = 20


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
    parents = {os.path.dirname(path) for path in tracked if _is_named_as_record(os.path.basename(path))}
    others = sorted(
        folder
        for folder in parents
        if FOLDER_NAME.fullmatch(os.path.basename(folder)) and folder.isprintable()
    )
    return list(dict.fromkeys(filter(None, [find_adr_folder(work_tree), *others])))


def _stated_folder(top: str) -> list[str]:
    path = os.path.join(top, ".adr-dir")
    text = read_text(path, 1000) if os.path.isfile(path) else ""
    folder = text.partition("\n")[0].removeprefix("\ufeff").strip().replace("\\", "/")
    return [folder] if folder and folder.isprintable() else []


def _is_named_as_record(name: str) -> bool:
    return name.lower().endswith(MARKDOWN) and has_record_name(name) and not is_index(name)


def _holds_a_record(folder: str) -> bool:
    source = Source(folder)
    names = source.pages if source.is_folder else []
    return any(map(_is_named_as_record, names)) or any(
        _is_record(source, name) for name in names[:_FILES_TO_TELL_BY]
    )


def _is_record(source: Source, name: str) -> bool:
    try:
        file = Candidate(name, source.peek(name), source.folder)
    except KybError:
        return False
    return file.is_record and not file.is_template
