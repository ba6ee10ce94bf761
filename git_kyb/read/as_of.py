"""What `--as-of` and its kin mean: a time, a memory commit, or a code revision."""

import re
import time
from typing import NamedTuple

from git_kyb.errors import InvalidInput, KybError
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.index import journal
from git_kyb.index.index import Index
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import REPO, Memory
from git_kyb.store.layout import ROOT_FILES
from git_kyb.store.taken_back import taken_back
from git_kyb.text.plain import quoted, require_text


class Moment(NamedTuple):
    """A moment to read at: the present if `time` is None. With `commit`, `scope` is read at that commit."""

    time: int | None = None
    scope: str | None = None
    commit: str | None = None
    # Set for a commit that the branch does not reach.
    own_index: Index | None = None
    # The commit of the code, where a revision named the moment.
    code: str | None = None

    def snapshot(self, memory: Memory, scope: str) -> Snapshot:
        if scope == self.scope and self.commit:
            snapshot = Snapshot.at_commit(self.own_index or memory.index(scope), self.commit)
            if snapshot:
                return snapshot
        index = memory.index(scope)
        return Snapshot(index) if self.time is None else Snapshot.at_time(index, self.time)


def find_moment(memory: Memory, text: str | None) -> Moment:
    if text is None:
        return Moment()
    from git_kyb.text.times import parse_plain_time, parse_time

    require_text(text, "the moment")
    text, now = text.strip(), int(time.time())
    span = parse_plain_time(text, now)
    if span is None and (moment := _revision(memory, text)):
        return moment
    try:
        end = (span or parse_time(text, now)).end
    except InvalidInput as error:
        if re.fullmatch(r"[\d\s/.-]{8,}", text) or " " in text:
            raise
        raise InvalidInput(
            f"{quoted(text)} is not a time, a version of the memory or a revision of the code",
            'give a date (2026-03-04), a phrase ("2 weeks ago"), a version from `git kyb log`, or a tag',
        ) from error
    return Moment(end if end < now else None)


def find_version(memory: Memory, text: str) -> Moment | None:
    """The moment of the memory commit whose id starts with `text`; None if there is none."""
    prefix = text.strip().lower()
    if not re.fullmatch(r"[0-9a-f]{4,64}", prefix):
        return None
    found = [
        (scope, commit)
        for scope in memory.stores
        for commit in journal.commits_starting_with(memory.index(scope), prefix)
    ]
    if len(found) > 1 and found[0][1] != found[1][1]:
        raise InvalidInput(f"more than one version starts with {prefix}", "give more of its digits")
    if not found:
        return _rewritten(memory, prefix)
    scope, commit = found[0]
    return Moment(journal.commit_time(memory.index(scope), commit), scope, commit)


def off_the_branch(memory: Memory, scope: str, commit: str) -> Moment | None:
    """The moment of a memory commit that the branch does not reach; None if it has been erased."""
    if not memory.stores[scope].repository.commit_id(commit):
        return None
    index = memory.index_of_commit(scope, commit)
    return Moment(journal.commit_time(index, commit), scope, commit, index)


def _rewritten(memory: Memory, prefix: str) -> Moment | None:
    """The moment of a version that was printed before some text was taken back from the unsent commits."""
    for scope, store in memory.stores.items():
        for record in taken_back(store.repository):
            for old, new in record.replaced.items():
                if old.startswith(prefix):
                    if new and (time := journal.commit_time(memory.index(scope), new)) is not None:
                        return Moment(time, scope, new)
                    return off_the_branch(memory, scope, old)
    return None


def _revision(memory: Memory, text: str) -> Moment | None:
    # A short run of digits is asked of git first, where a tag of that name wins.
    if len(text) >= 12 and (moment := find_version(memory, text)):
        return moment
    commit = memory.repository.commit_id(text) if text else None
    if commit is None:
        return find_version(memory, text)
    if moment := find_version(memory, commit):
        return moment
    if _is_memory(memory, commit):
        return off_the_branch(memory, REPO, commit)
    made = memory.repository.commit_time(commit)
    return Moment(made if made <= time.time() else None, code=commit)


def _is_memory(memory: Memory, commit: str) -> bool:
    try:
        files = PlumbingObjects(memory.repository).read_named([f"{commit}:{path}" for path in ROOT_FILES])
    except KybError:
        return False
    number, readme = files
    return bool(number and number.strip().isdigit() and readme and b"git kyb" in readme)
