"""`why`: what the memory says about a file, a line, a commit or a change."""

import os
import re
from dataclasses import dataclass
from typing import Annotated, Unpack

from git_kyb.code.file_history import FileChange, blamed, file_changes, file_history
from git_kyb.code.symbols import SOURCE_ENDINGS, symbols_around
from git_kyb.entry.text import counted, quoted, require_text
from git_kyb.errors import InvalidInput, NotFound
from git_kyb.git.in_thread import meanwhile
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PERSONAL
from git_kyb.ops.decorator import operation
from git_kyb.read.code_matches import CodeLocation
from git_kyb.read.code_rows import Bearing, bearing_on
from git_kyb.read.filters import Filters, Selection
from git_kyb.read.rows import check_limit
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result

_LINES = re.compile(r"(\d{1,9})(?:[-,](\d{1,9}))?(?::\d+)?:?")
# In a larger change, the files beyond these are matched by their anchors alone.
_FILES_TRACED = 40
_HUNKS_BLAMED = 50


@dataclass
class Why(Result):
    # The path, commit or revisions that were asked about.
    about: str
    entries: list[Bearing]
    total: int
    tips: dict[str, str | None]
    # The answer as Markdown; None without --markdown.
    markdown: str | None


@operation
def why(
    memory: Memory,
    path: Annotated[
        str | None,
        Arg("A file or folder; or a line, lines (10-20) or symbol of a file.", metavar="PATH[:LINE]"),
    ] = None,
    *,
    commit: Annotated[str | None, Arg("The entries linked to this commit.", metavar="REV")] = None,
    diff: Annotated[
        str | None, Arg("What a reviewer of this change should know.", metavar="REVISIONS")
    ] = None,
    markdown: Annotated[bool, Arg("For a pull request: as Markdown, without private entries.")] = False,
    limit: Annotated[int | None, Arg("List at most this many.", "-n --limit", "N")] = None,
    **filters: Unpack[Filters],
) -> Why:
    """Show what the team knows about a piece of code, the most specific first. Renames are followed.

    Example:
        git kyb why src/pool.py:42
        git kyb why --diff main...HEAD --markdown
    """
    asked = [text for text in (path, commit, diff) if text is not None]
    if len(asked) != 1:
        raise InvalidInput(
            "give one of a path, --commit and --diff", "for example: git kyb why src/pool.py:42", code="usage"
        )
    require_text(asked[0], "the path or revision")
    check_limit(limit)
    selection = Selection(memory, filters)
    for scope in PERSONAL if markdown else ():
        selection.parts.pop(scope, None)
    places, commits = list[CodeLocation](), list[str]()
    if path is not None:
        places = [_place(selection, path)]
    elif commit is not None:
        commits = [_commit(memory, commit)]
    else:
        places, commits = _change(selection, asked[0])
    if places and memory.repository.shallow_commits():
        memory.notice("this clone is shallow, so older code is matched by its anchors alone")
    rows, total = bearing_on(selection, places, commits, limit)
    page = None
    if markdown:
        from git_kyb.ops.find.why_markdown import as_markdown

        page = as_markdown(rows, total)
    return Why(asked[0], rows, total, selection.corpus.tips, page)


def _commit(memory: Memory, revision: str) -> str:
    found = memory.repository.commit_id(revision)
    # An entry may be linked to a commit that this clone lacks.
    if found or re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", revision):
        return found or revision
    raise NotFound(f"{quoted(revision)} is not a commit", "give a revision that `git log` knows")


def _place(selection: Selection, typed: str) -> CodeLocation:
    memory, checkout = selection.corpus.memory, selection.corpus.checkout
    repository = memory.repository
    is_file = repository.work_tree and os.path.lexists(f"{repository.work_tree}/{repository.prefix}{typed}")
    name, _, inner = (typed, "", "") if is_file else typed.partition(":")
    path = repository.path_from_top(name)
    if path is None:
        raise InvalidInput(f"{quoted(name)} is outside the repository", "name a file or folder inside it")
    # Anchors are written from the top, so a path copied from one should work anywhere.
    if not checkout.has(path) and checkout.has(name) and not os.path.isabs(name):
        path = os.path.normpath(name)
    if path == "." or os.path.isdir(f"{repository.work_tree}/{path}"):
        return CodeLocation("" if path == "." else path)
    history = meanwhile(
        lambda: file_history(repository, head, path) if (head := repository.commit_id("HEAD")) else []
    )
    if not (checkout.has(path) or history() or bearing_on(selection, [CodeLocation(path, [])], limit=1)[1]):
        raise NotFound(f"there is no file {quoted(path)}, and never was", "check the path")
    lines = _LINES.fullmatch(inner)
    if lines is None:
        return CodeLocation(
            path, history(), symbols=[inner.replace("::", ".").rpartition(".")[2]] if inner else []
        )
    text, revision = checkout.text(path), None
    if text is None:
        [content], revision = PlumbingObjects(repository).read_named([f"HEAD:{path}"]), "HEAD"
        text = (content or b"").decode(errors="replace")
    code = text.removesuffix("\n").split("\n") if text else []
    first, last = int(lines[1]), int(lines[2] or lines[1])
    if not 0 < first <= min(last, len(code)):
        raise InvalidInput(
            f"{path} has {counted(len(code), 'line')}, so there is no line {inner}", "lines count from 1"
        )
    last = min(last, len(code))
    blame = meanwhile(lambda: blamed(repository, path, [(first, last - first + 1)], revision))
    around = (
        name for line in range(first, last + 1)[: _HUNKS_BLAMED * 10] for name in symbols_around(code, line)
    )
    return CodeLocation(path, symbols=list(dict.fromkeys(around)), history=history(), blamed=blame())


def _change(selection: Selection, revisions: str) -> tuple[list[CodeLocation], list[str]]:
    from concurrent.futures import ThreadPoolExecutor

    from git_kyb.code.changes import symbols_changed

    repository = selection.corpus.memory.repository
    base, tip = _ends(selection.corpus.memory, revisions)
    changes = file_changes(repository, [base, *filter(None, [tip])])
    commits = repository.git("rev-list", f"{base}..{tip or 'HEAD'}", "--").text.split()

    def traced(change: FileChange) -> CodeLocation:
        sides = PlumbingObjects(repository).read_named([change.old_blob, change.blob])
        old, new = ((side or b"").decode(errors="replace") for side in sides)
        new = new or (None if tip else selection.corpus.checkout.text(change.path)) or ""
        is_source = change.path.endswith(SOURCE_ENDINGS)
        return CodeLocation(
            change.path,
            file_history(repository, base, change.old_path) if old else [],
            [change.old_path],
            [*symbols_changed(old, change.removed), *symbols_changed(new, change.added)] if is_source else [],
            blamed(repository, change.old_path, change.removed[:_HUNKS_BLAMED], base) if old else (),
        )

    with ThreadPoolExecutor(4) as pool:
        places = list(pool.map(traced, changes[:_FILES_TRACED]))
    return places + [
        CodeLocation(one.path, old_paths=[one.old_path]) for one in changes[_FILES_TRACED:]
    ], commits


def _ends(memory: Memory, revisions: str) -> tuple[str, str | None]:
    """Return the base and tip of a range; a tip of None means the work tree.

    As in a pull request, a range starts where its sides parted. A single revision ends in the work tree.
    """
    repository = memory.repository
    names = re.split(r"\.{2,3}|\s+", revisions.strip())
    if revisions.endswith("^!"):
        names = [f"{revisions[:-2]}^", revisions[:-2]]
    commits = [repository.commit_id(name or "HEAD") for name in names[:3]]
    if not revisions.strip() or len(names) > 2 or commits[0] is None or None in commits:
        raise InvalidInput(
            f"{quoted(revisions)} is not a range of commits", "for example: --diff main...HEAD"
        )
    tip = commits[1] if len(commits) > 1 else None if repository.work_tree else repository.commit_id("HEAD")
    parted = repository.git("merge-base", commits[0], tip or "HEAD", check=False)
    return parted.text if parted.ok else commits[0], tip
