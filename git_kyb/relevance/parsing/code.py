"""From a path, line, symbol or range of commits to the question that it asks."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from git_kyb.code.anchors import lines_in, names_in
from git_kyb.code.blame import Lines, with_surroundings
from git_kyb.code.checkout import code_text
from git_kyb.code.commits import OFFLINE
from git_kyb.code.edits import Edits
from git_kyb.code.file_history import (
    FileChange,
    HistoryInTheMaking,
    as_committed,
    changed_files,
    file_changes,
    file_history,
    unsaved_change,
)
from git_kyb.errors import InvalidInput, NotFound
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.git.repository import Repository
from git_kyb.index.facets import ANCHOR_FACET
from git_kyb.read.corpus import Corpus
from git_kyb.read.filters import Selection
from git_kyb.relevance.effort import FULL, Effort
from git_kyb.relevance.parsing.files import no_such_file, path_meant
from git_kyb.relevance.question import Change, CodeLocation, Question
from git_kyb.text.decoding import as_text
from git_kyb.text.plain import counted, legible, quoted

# In a larger change, the files beyond these are matched by their anchors alone.
_FILES_TRACED = 40
_HUNKS_BLAMED = 50


def path_as_text(path: str) -> str:
    return path if path.isascii() else as_text(os.fsencode(path))


def with_names_as_text(place: CodeLocation) -> CodeLocation:
    """The place as the index and an answer need it. Git's file names are bytes, which need not be UTF-8."""
    history = place.history and [
        one if one.old_path.isascii() else one._replace(old_path=path_as_text(one.old_path))
        for one in place.history
    ]
    return place._replace(
        path=path_as_text(place.path), old_paths=[*map(path_as_text, place.old_paths)], history=history
    )


def about_commit(repository: Repository, revision: str) -> Question:
    found = repository.commit_id(revision)
    if found and (parent := repository.commit_id(f"{found}^")):
        paths = [(one.old_path, one.path) for one in changed_files(repository, [parent, found])]
        return Question(commits=[found], edits=Edits(repository, parent, found, paths))
    # An entry may be linked to a commit that this clone lacks.
    if found or re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", revision):
        return Question(commits=[found or revision])
    raise NotFound(f"{quoted(revision)} is not a commit", "give a revision that `git log` knows")


def about_path(selection: Selection, typed: str) -> Question:
    repository, checkout = selection.corpus.memory.repository, selection.corpus.checkout
    is_file = repository.work_tree and os.path.lexists(f"{repository.work_tree}/{repository.prefix}{typed}")
    name, _, inner = (typed, "", "") if is_file else typed.partition(":")
    path = path_meant(selection.corpus, name)
    if path is None:
        raise InvalidInput(f"{quoted(name)} is outside the repository", "name a file or folder inside it")
    if not (path.isascii() or checkout.has(path)):
        # An answer spells a name that is not UTF-8 as text, and may be asked about in that spelling.
        tracked = repository.git("ls-files", "-z", check=False).text.split("\0")
        path = next((one for one in tracked if path_as_text(one) == path), path)
    # Git has the history and the lines under the path that a symbolic link leads to.
    path, others = (real, [path]) if (real := checkout.real(path)) != path else (path, [])
    if _tell_of_submodule(selection.corpus, path, inner) and not checkout.has(path):
        return Question(places=[CodeLocation(path, [], others)])
    if path == "." or os.path.isdir(f"{repository.work_tree}/{path}"):
        return Question(places=[CodeLocation("" if path == "." else path, old_paths=others)])
    head = repository.commit_id("HEAD")
    place = CodeLocation(path, HistoryInTheMaking(repository, head, path) if head else [], others)
    if not (checkout.has(path) or place.history or _is_anchored(selection, place)):
        raise no_such_file(repository, path, name)
    if not inner:
        return Question(places=[place])
    return about_part(selection, place, inner)


def _tell_of_submodule(corpus: Corpus, path: str, inner: str) -> bool:
    """If the path lies in a submodule or a nested repository, say where its history is."""
    repository, checkout = corpus.memory.repository, corpus.checkout
    folders = [path[: at.start()] for at in re.finditer("/|$", path) if path != "."]
    top = next((one for one in reversed(folders) if checkout.has_path(f"{one}/.git")), None)
    first = ""
    if not top and folders and not checkout.has_path(path):
        listing = ("--literal-pathspecs", "ls-tree", "-z", "--full-tree", "HEAD", "--", *folders[:-1])
        link = re.search(r"(?:^|\0)160000 [^\t]*\t([^\0]*)", repository.git(*listing, check=False).text)
        if link and link[1] in folders:
            top, first = link[1], "git submodule update --init && "
    if top:
        there, rest = os.path.relpath(f"/{top}", f"/{repository.prefix}"), path[len(top) + 1 :] or "."
        command = shlex.join(["git", "-C", there, "kyb", "why", f"{rest}:{inner}" if inner else rest])
        corpus.memory.notice(
            legible(f"{top} is a submodule or a repository with its own history; run: {first}{command}")
        )
    return bool(top)


def about_part(selection: Selection, place: CodeLocation, inner: str, effort: Effort = FULL) -> Question:
    """The question about a symbol or some lines of a file."""
    from git_kyb.code.source_file import source_file

    corpus, path = selection.corpus, place.path
    repository, text = corpus.memory.repository, corpus.checkout.text(path)
    if text is None:
        text = code_text(PlumbingObjects(repository).read_if_here(f"HEAD:{path}") or b"")
    file, numbers = source_file(path, text), lines_in(inner)
    count = len(file.lines)

    def committed(weights: Mapping[int, float]) -> list[Lines]:
        return as_committed(repository, path, file.lines, weights) or [Lines(path, "HEAD", {})]

    if numbers is None:
        extents = [one.lines for one in file.find(inner)]
        if count and (doubt := file.doubt_about(inner)):
            corpus.memory.notice(
                f"{doubt}, so this is about {'all of them' if extents else 'the whole file'}"
            )
        weights = {line: 1.0 for extent in extents for line in extent}
        place = place._replace(symbols=names_in(inner)[-1:], parts=[(file, extents)], symbol=inner)
        return Question(places=[place], lines=committed(weights) if weights else [], is_symbol=True)
    if not (numbers and 0 < numbers.start <= count):
        raise InvalidInput(
            f"{path} has {counted(count, 'line')}, so there is no line {inner}", "lines count from 1"
        )
    numbers = numbers[: count + 1 - numbers.start]
    place, weights = place._replace(parts=[(file, [numbers])]), dict.fromkeys(numbers, 1.0)
    if effort.traces_lines:
        around = dict.fromkeys(one.names[-1] for one in file.around(numbers[0], numbers[-1]))
        place = place._replace(symbols=list(around))
        weights = with_surroundings([(numbers.start, len(numbers))], count)
    return Question(places=[place], lines=committed(weights))


def _is_anchored(selection: Selection, place: CodeLocation) -> bool:
    """Whether an anchor names the path, something in it or a folder above it."""
    path = f"{path_as_text(place.path)}/"
    anchored = (
        f"{anchor.partition(':')[0].rstrip('/')}/"
        for part in selection.parts.values()
        for anchor, doc in part.snapshot.facets_holding(ANCHOR_FACET, [path.partition("/")[0]])
        if doc in part.candidates
    )
    return any(one.startswith(path) or path.startswith(one) for one in anchored)


def about_change(selection: Selection, revisions: str) -> Question:
    whole = _change_of(selection.corpus.memory.repository, revisions)
    unsaved = () if whole.tip else selection.corpus.memory.repository.unsaved
    saved = [one for one in whole.files if one.path not in unsaved]
    return _about_files(selection, whole._replace(files=[*saved, *_typed(selection, whole.base, unsaved)]))


def about_edit(selection: Selection, path: str) -> Question:
    """About all that is not committed in one file. The question is empty if that is nothing."""
    head = selection.corpus.memory.repository.commit_id("HEAD")
    files = [*_typed(selection, head, [path])] if head else []
    return (
        _about_files(selection, Change(head, head, None, files, [], False)) if head and files else Question()
    )


def _typed(selection: Selection, base: str, paths: Iterable[str]) -> Iterator[FileChange]:
    repository, texts = selection.corpus.memory.repository, selection.corpus.checkout.text
    for path in paths:
        text = texts(path)
        if text is not None and "\0" not in text and (change := unsaved_change(repository, base, path, text)):
            yield change


def _about_files(selection: Selection, whole: Change) -> Question:
    from concurrent.futures import ThreadPoolExecutor

    from git_kyb.code.source_file import source_file

    repository = selection.corpus.memory.repository
    base, tip, changes = whole.base, whole.tip, whole.files
    # A file's history takes a walk of all commits, and serves only to find entries.
    needs_history = any(
        part.snapshot.has_facet("commits") or part.snapshot.has_facet(ANCHOR_FACET)
        for part in selection.parts.values()
    )

    def traced(change: FileChange) -> tuple[CodeLocation, Lines]:
        sides = map(PlumbingObjects(repository).read_if_here, (change.old_blob, change.blob))
        old, new = (code_text(side or b"") for side in sides)
        new = new or (None if tip else selection.corpus.checkout.text(change.path)) or ""
        parts = [
            (source_file(path, text), [range(first, first + count) for first, count in hunks])
            for path, text, hunks in (
                (change.old_path, old, change.removed),
                (change.path, new, change.added),
            )
        ]
        place = CodeLocation(
            change.path,
            file_history(repository, base, change.old_path) if old and needs_history else [],
            [change.old_path],
            parts=parts,
        )
        weights = with_surroundings(change.removed[:_HUNKS_BLAMED], len(parts[0][0].lines))
        return place, Lines(change.old_path, base, weights)

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(traced, changes[:_FILES_TRACED]))
    rest = [CodeLocation(one.path, old_paths=[one.old_path]) for one in changes[_FILES_TRACED:]]
    places = [*(place for place, _ in found), *rest]
    whole = whole._replace(files=[*changes, *_through_links(selection, whole)])
    paths = [(one.old_path, one.path) for one in changes]
    edits = Edits(repository, base, tip, paths, selection.corpus.checkout.text)
    asked = [lines for _, lines in found]
    return Question(places=places, lines=asked, commits=whole.commits, change=whole, edits=edits)


def _through_links(selection: Selection, change: Change) -> Iterator[FileChange]:
    """The changed files again, under the names by which anchors reach them through links or submodules."""
    from git_kyb.code.code_state import CannotTell

    paths = {
        anchor.partition(":")[0]
        for part in selection.parts.values()
        for anchor, _ in part.snapshot.facets_between(ANCHOR_FACET, "", "\U0010ffff")
    }
    files = {one.old_path: one for one in change.files}
    with suppress(CannotTell):
        states = selection.corpus.judge.baselines.states
        old, new = states.at(change.base), states.at(change.tip)
        links = old.links_and_submodules() if paths and files else set()
        relinked = [files[link] for link in sorted(links & files.keys())]
        for path in sorted(paths) if links else ():
            if not any(path[: at.start()] in links for at in re.finditer("/|$", path)):
                continue
            real = old.real(path)
            then, now = old.file(real), new.file(new.real(path))
            is_same = then.text == now.text if then and now else False
            # The file itself has changed, or else a submodule or a link on the way to it.
            causes = [
                *filter(None, [files.get(real)]),
                *(one for one in relinked if real.startswith(f"{one.old_path}/") or new.real(path) != real),
            ]
            if causes and not is_same:
                yield causes[0]._replace(old_path=path, path=path)


def _change_of(repository: Repository, revisions: str) -> Change:
    """As in a pull request, a range starts where its sides parted. One revision ends in the work tree."""
    shallow = repository.shallow_commits()
    names = re.split(r"\.{2,3}|\s+", revisions.strip())
    if revisions.endswith("^!"):
        names = [f"{revisions[:-2]}^", revisions[:-2]]
    commits = [repository.commit_id(name or "HEAD") for name in names[:3]]
    if not revisions.strip() or len(names) > 2 or commits[0] is None or None in commits:
        fetch = "; this clone is shallow, so fetch both sides, with --unshallow" if shallow else ""
        raise InvalidInput(
            f"{quoted(revisions)} is not a range of commits", f"for example: --diff main...HEAD{fetch}"
        )
    tip = commits[1] if len(commits) > 1 else None if repository.work_tree else repository.commit_id("HEAD")
    parted = repository.git("merge-base", commits[0], tip or "HEAD", check=False)
    base = parted.text if parted.ok else commits[0]

    def listed(span: str) -> list[str]:
        return repository.git("rev-list", span, "--", environment=OFFLINE).text.split()

    is_cut = bool(shallow and shallow.intersection(listed(f"{commits[0]}...{tip or 'HEAD'}")))
    files = file_changes(repository, [base, *filter(None, [tip])])
    return Change(commits[0], base, tip, files, listed(f"{base}..{tip or 'HEAD'}"), is_cut)
