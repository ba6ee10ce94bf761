"""`doctor`: checking a memory. A new check is a function and a row of `_CHECKS`."""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from git_kyb.capture.skip_log import SKIP_LOG, read_skips
from git_kyb.entry.leaks import secrets_in
from git_kyb.entry.model import Entry
from git_kyb.entry.validation import validated
from git_kyb.errors import KybError
from git_kyb.index import journal
from git_kyb.index.database import IndexDamaged
from git_kyb.index.meaning.libraries import are_installed
from git_kyb.index.meaning.model_files import (
    LibrariesBroken,
    ModelUnavailable,
    chosen_model,
    last_load_failure,
    load_libraries,
)
from git_kyb.index.misplaced_files import MisplacedFiles
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory, require_person
from git_kyb.memory.sync_notices import explain_loss, merge_notices
from git_kyb.ops.decorator import operation
from git_kyb.ops.exchange.promote import outdated_copies
from git_kyb.ops.setup.hook_checks import hook_faults
from git_kyb.read.corpus import Corpus, broken_entry
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.store import layout
from git_kyb.store.history import files_in
from git_kyb.store.sync.lost_writes import bring_back, give_up
from git_kyb.store.sync.merge_fetched import take_in_fetched
from git_kyb.text.secrets import redact
from git_kyb.text.times import iso
from git_kyb.write.after_commit import refresh_index
from git_kyb.write.held_back import keep_privately
from git_kyb.write.link_checks import link_faults
from git_kyb.write.transaction import Draft, write

_CLOCK_TOLERANCE = 3600


@dataclass
class Problem:
    code: str
    place: str
    message: str
    hint: str
    fixed: bool = False


@dataclass
class Diagnosis(Result):
    entries: int
    problems: list[Problem]

    @property
    def has_problems(self) -> bool:
        return not all(problem.fixed for problem in self.problems)


class CheckedStore:
    """A store under examination, as git holds it and as its index shows it."""

    def __init__(self, memory: Memory, scope: str) -> None:
        self.memory = memory
        self.scope = scope
        self.store = memory.stores[scope]
        self.snapshot = Snapshot(memory.index(scope))
        self.tip = self.snapshot.index.tip
        self.files = files_in(self.store.repository, self.tip) if self.tip else {}
        strays = MisplacedFiles(self.snapshot.index.database)
        keys = {key for path in self.files if (key := layout.key_at(path))}
        self.paths = {key: next(filter(self.files.get, strays.paths_of(key)), "") for key in sorted(keys)}

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return {entry.key: entry for _, entry in self.snapshot.entries(list(self.snapshot.docs))}


@operation
def doctor(
    memory: Memory,
    *,
    fix: Annotated[bool, Arg("Bring back lost writes, and put misplaced or missing files in place.")] = False,
    accept_loss: Annotated[
        bool, Arg("Do without the writes that the memory branch lost; a backup keeps them.")
    ] = False,
) -> Diagnosis:
    """Check the entries, the search index, the model and the hooks for problems.

    The exit code is 1 while a problem remains. A damaged index is rebuilt on the spot.

    Example:
        git kyb doctor --fix
    """
    if accept_loss:
        require_person(memory, "give up lost writes")
    diagnosis, largest = Diagnosis(0, []), 0
    has_model = _check_model(memory, diagnosis.problems)
    for scope in memory.stores:
        diagnosis.problems += _lost_writes(memory, scope, fix, accept_loss)
    for scope in Corpus(memory).snapshots:
        checked = CheckedStore(memory, scope)
        _verify_index(checked)
        problems = [problem for check in _CHECKS for problem in check(checked)]
        diagnosis.entries += len(checked.paths)
        diagnosis.problems += problems
        largest = max(largest, len(checked.paths))
        if fix:
            _put_in_place(memory, scope, [one for one in problems if one.code in ("misplaced", "no_format")])
    if has_model:
        _suggest_hnswlib(memory, largest)
    diagnosis.problems += (Problem("promoted", *found) for found in outdated_copies(Corpus(memory)))
    diagnosis.problems += (Problem(*found) for found in hook_faults(memory, fix))
    for commit, cause in read_skips(memory.repository):
        memory.notice(f"capture skipped {commit[:12]}: {cause}")
    if fix:
        memory.repository.write_state(SKIP_LOG, None)
    for problem in diagnosis.problems:
        problem.message = redact(problem.message)
    return diagnosis


def _lost_writes(memory: Memory, scope: str, fix: bool, accept_loss: bool) -> Iterator[Problem]:
    """Unlike `_CHECKS`, this runs before the index is opened, since fixing it changes what they see."""
    store = memory.stores[scope]
    store.tip()
    if fix and store.position.obstacle:
        with memory.writable(scope).writing():
            take_in_fetched(store)
        memory.close_indexes()
        store.tip()
    if not store.position.loss.writes:
        return
    problem = Problem("lost_writes", scope, *explain_loss(store), fixed=fix or accept_loss)
    if accept_loss:
        with store.writing():
            memory.notice(f"the lost writes are kept at {', '.join(give_up(store))}")
    elif fix:
        with memory.writable(scope).writing():
            steps = bring_back(store)
        for step in steps:
            for notice in merge_notices(*step.merged_in):
                memory.notice(notice)
            keep_privately(memory, scope, "doctor", step.held)
        memory.close_indexes()
        refresh_index(memory, scope, links_changed=True)
    yield problem


def _put_in_place(memory: Memory, scope: str, problems: list[Problem]) -> None:
    def plan(draft: Draft) -> None:
        for key in filter(None, (layout.key_at(problem.place) for problem in problems)):
            draft.put_in_place(key)

    if problems:
        write(memory, scope, "doctor", plan, reason="put files in their places", create=True)
    for problem in problems:
        problem.fixed = True


def _verify_index(checked: CheckedStore) -> None:
    snapshot = checked.snapshot
    indexed = {key: snapshot.file(doc)[0] for doc, key in snapshot.keys(list(snapshot.docs)).items()}
    held = {key: checked.files.get(path) for key, path in checked.paths.items()}
    if indexed != held or snapshot.index.database.value("PRAGMA quick_check") != "ok":
        raise IndexDamaged("it differs from the branch")


def _unreadable_files(checked: CheckedStore) -> Iterator[Problem]:
    for key in sorted(checked.paths.keys() - checked.entries.keys()):
        version = checked.snapshot.version(key)
        problem = checked.snapshot.file(version.doc or 0)[1] if version else None
        error = broken_entry(key, problem or "")
        yield Problem(error.code, checked.paths[key], error.message, error.hint)


def _misplaced_files(checked: CheckedStore) -> Iterator[Problem]:
    if checked.tip and layout.FORMAT_PATH not in checked.files:
        yield Problem(
            "no_format", layout.FORMAT_PATH, "the file is missing", "`git kyb doctor --fix` restores it"
        )
    for path in checked.files:
        key = layout.key_at(path)
        if key is None and path.startswith(f"{layout.ENTRIES_FOLDER}/") and "/." not in path:
            yield Problem(
                "not_an_entry", path, "this file is not an entry, and is ignored", "rename it to end in .md"
            )
        elif key and path != checked.paths[key]:
            message = f"it is hidden by {checked.paths[key]}, which has the same key"
            yield Problem("shadowed", path, message, "rename or delete it in a checkout of the memory branch")
        elif key and path != layout.entry_path(key):
            yield Problem(
                "misplaced",
                path,
                f"it belongs at {layout.entry_path(key)}",
                "`git kyb doctor --fix` moves it",
            )


def _bad_values(checked: CheckedStore) -> Iterator[Problem]:
    for key, entry in checked.entries.items():
        try:
            validated(entry)
        except KybError as error:
            yield Problem(
                error.code, checked.paths[key], error.message, f"`git kyb edit {key}`: {error.hint}"
            )
        for name, finding in secrets_in(entry):
            message = f"the field {name!r} contains what looks like a secret ({finding.kind})"
            yield Problem(
                "secret", checked.paths[key], message, f"revoke it, then remove it with `git kyb edit {key}`"
            )


def _bad_links(checked: CheckedStore) -> Iterator[Problem]:
    for code, key, message, hint in link_faults(Corpus(checked.memory), checked.scope, checked.entries):
        yield Problem(code, checked.paths[key], message, hint)


def _future_dates(checked: CheckedStore) -> Iterator[Problem]:
    for change in journal.commits_after(checked.snapshot.index, int(time.time()) + _CLOCK_TOLERANCE):
        message = f"this version of {', '.join(change.keys[:3]) or 'the memory'} is dated {iso(change.time)}"
        hint = f"check the clock of {change.author}; until then, --as-of a date leaves this version out"
        yield Problem("future_date", change.id[:8], message, hint)


def _checked_out(checked: CheckedStore) -> Iterator[Problem]:
    if worktree := checked.store.checked_out_at():
        message = f"{checked.store.branch} is checked out here, so writes are refused"
        yield Problem("checked_out", worktree, message, "switch that worktree to another branch")


def _check_model(memory: Memory, problems: list[Problem]) -> bool:
    """Whether search by meaning works. What was never installed or downloaded is a note, not a problem."""
    choice = chosen_model(memory.repository)
    if choice is None:
        return False
    try:
        if last_load_failure():
            load_libraries()
        choice.files()
        from git_kyb.index.meaning.model import load_model

        load_model(choice)
    except ModelUnavailable as error:
        message, _, hint = str(error).rpartition("; ")
        if isinstance(error, LibrariesBroken):
            problems.append(Problem("model", sys.prefix, message, hint))
        elif choice.awaits_download or not are_installed():
            memory.notice(f"search works by words alone: {error}")
        else:
            problems.append(Problem("model", choice.folder, message, hint))
        return False
    return True


def _suggest_hnswlib(memory: Memory, entries: int) -> None:
    from git_kyb.index.meaning.hnsw import lacks_library

    if lacks_library(entries):
        from git_kyb.ops.setup.installer import command_to_add

        memory.notice(
            f"with {entries:,} entries, search by meaning would be faster with the optional library hnswlib. "
            f"It needs a C++ compiler. To add it, run `{command_to_add('hnswlib')}`, then `git kyb index`"
        )


_CHECKS: tuple[Callable[[CheckedStore], Iterator[Problem]], ...] = (
    _unreadable_files,
    _misplaced_files,
    _bad_values,
    _bad_links,
    _future_dates,
    _checked_out,
)
