"""`log`: who changed what, when and why."""

import time
from dataclasses import dataclass, field
from typing import Annotated

from git_kyb.code.tags import tags_of
from git_kyb.index import journal
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.as_of import find_moment
from git_kyb.read.corpus import Corpus, Located
from git_kyb.read.filters import AsOf
from git_kyb.read.moves import life_of, moved_on, place_at
from git_kyb.read.rows import check_limit
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.store.divergence import unsent_commits
from git_kyb.text.plain import folded
from git_kyb.text.times import iso


@dataclass
class LogRecord:
    version: str
    scope: str
    op: str
    keys: list[str]
    author: str
    agent: str | None
    time: str
    reason: str | None
    # In the log of one entry: the tags of the code at which this version was in force.
    tags: list[str] = field(default_factory=list)


@dataclass
class Log(Result):
    versions: list[LogRecord]
    tips: dict[str, str | None]


@operation
def log(
    memory: Memory,
    key: Annotated[str | None, Arg("Only the versions of this entry.", metavar="KEY")] = None,
    *,
    limit: Annotated[int | None, Arg("Show at most this many.", "-n --limit", "N")] = None,
    author: Annotated[
        str | None, Arg("Only where the author's name or address has this.", metavar="TEXT")
    ] = None,
    agent: Annotated[
        str | None, Arg("Only what this agent wrote; `any` for all of them.", metavar="NAME")
    ] = None,
    op: Annotated[str | None, Arg("Only this operation, such as retract.")] = None,
    scope: Annotated[str | None, Arg("Only the changes to this scope.")] = None,
    follow: Annotated[bool, Arg("With KEY: that entry alone, through every scope that it was in.")] = False,
    unsent: Annotated[bool, Arg("Only what the remote does not have yet.")] = False,
    as_of: AsOf = None,
) -> Log:
    """Show each change to the memory, or to one entry, newest first: who made it, when and why.

    Example:
        git kyb log retry-limit
        git kyb log --agent any -n 20
    """
    check_limit(limit)
    corpus = Corpus(memory, find_moment(memory, as_of))
    named = _locate(corpus, key, follow) if key is not None else None
    only = memory.scope(scope) if scope else memory.address(key)[0] if key and not follow else None
    most = None if author or agent or op or unsent else limit
    waiting = {one for store in memory.stores.values() for one in unsent_commits(store)} if unsent else None

    def is_wanted(change: journal.Change) -> bool:
        return (
            (waiting is None or change.id in waiting)
            and folded(author or "") in folded(change.author)
            and folded(op or change.op) == folded(change.op)
            and (not agent or (change.agent is not None and folded(agent) in ("any", folded(change.agent))))
        )

    life = life_of(corpus, named) if named else []
    if follow and named:
        every = [
            (name, change._replace(time=version.time))
            for name, snapshot, version in life
            if only in (None, name) and (change := journal.change(snapshot.index, version.id))
        ]
    else:
        # Every scope, since an entry that was moved has left its past behind.
        every = [
            (name, change)
            for name, snapshot in corpus.snapshots.items()
            if only in (None, name)
            for change in _changes_of(snapshot, named.version.key if named else None, most)
        ]
        every.sort(key=lambda pair: -pair[1].time)
    tags = _tags_by_version(corpus, life) if life else {}
    records = [
        LogRecord(
            one.id,
            scope,
            one.op,
            one.keys,
            one.author,
            one.agent,
            iso(one.time),
            one.reason,
            tags.get(one.id, []),
        )
        for scope, one in [pair for pair in every if is_wanted(pair[1])][:limit]
    ]
    return Log(records, corpus.tips)


def _locate(corpus: Corpus, address: str, follow: bool) -> Located:
    if follow:
        today = Corpus(corpus.memory)
        last = moved_on(today, today.locate(address, deleted=True))
        if then := place_at(today, last, corpus.moment):
            return then
    return corpus.locate(address, deleted=True)


def _tags_by_version(corpus: Corpus, life: list[Located]) -> dict[str, list[str]]:
    end = corpus.moment.time or int(time.time())
    found: dict[str, list[str]] = {}
    for tag in tags_of(corpus.memory.repository):
        version = next((one.version for one in life if one.version.time <= tag.time <= end), None)
        if version and version.doc is not None:
            found.setdefault(version.id, []).append(tag.name)
    return found


def _changes_of(snapshot: Snapshot, key: str | None, limit: int | None) -> list[journal.Change]:
    if key is None:
        return journal.changes(snapshot.index, limit, None if snapshot.is_present else snapshot.condition)
    return [
        change._replace(time=version.time)
        for version in snapshot.history(key, limit or -1)
        if (change := journal.change(snapshot.index, version.id))
    ]
