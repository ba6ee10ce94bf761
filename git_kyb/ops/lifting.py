"""Finding what several repositories of a group have each learned for themselves."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from git_kyb.entry.fields import REVIEWED
from git_kyb.entry.model import Entry
from git_kyb.entry.text import folded
from git_kyb.errors import KybError
from git_kyb.index.likeness import alike_pairs
from git_kyb.index.snapshot import Snapshot
from git_kyb.ops.memory import Memory
from git_kyb.ops.operation import INDEX_ERRORS
from git_kyb.ops.scopes import GROUP, REPO, is_frozen
from git_kyb.store.identity import identity_of, spellings_of
from git_kyb.store.remote import usual_remote
from git_kyb.store.repository import Repository
from git_kyb.store.satellite import Satellite

HOLDERS_NEEDED = 3


class Lift(NamedTuple):
    key: str
    scope: str
    # The folder names of the other repositories that hold it.
    others: list[str]


class _Member(NamedTuple):
    name: str
    # Clones of one repository have one of these in common, and count once.
    identities: set[str]
    entries: list[Entry]


def lifts(memory: Memory) -> Iterator[Lift]:
    """Only of this repository's own entries: what the others hold besides is out of scope here."""
    for scope, store in memory.stores.items() if not memory.guest else ():
        satellite = store.repository
        if not (scope.startswith(GROUP) and isinstance(satellite, Satellite)):
            continue
        folders = satellite.members()
        if len(folders) < HOLDERS_NEEDED or is_frozen(memory.repository, scope):
            continue
        own = _member(memory)
        snapshot = Snapshot(memory.index(scope))
        # What the group has withdrawn is not proposed to it again.
        known = [entry for _, entry in snapshot.entries(list(snapshot.docs))]
        settled = _held(own.entries, known) | {entry.key for entry in known}
        others = [
            (other.name, _held(own.entries, other.entries)) for other in _others(own, folders, satellite)
        ]
        for entry in own.entries:
            names = [name for name, keys in others if entry.key in keys]
            if len(names) + 1 >= HOLDERS_NEEDED and entry.key not in settled:
                yield Lift(entry.key, scope, names)


def _others(own: _Member, folders: Iterable[str], group: Satellite) -> list[_Member]:
    members = [own]
    for folder in folders:
        # One that has moved, or cannot be read, has no say.
        with suppress(KybError, OSError, *INDEX_ERRORS):
            memory = Memory(Repository.discover(folder))
            with memory.in_use(read_only_index=True):
                if not any(store.repository.git_dir == group.git_dir for store in memory.scopes.values()):
                    continue
                found = _member(memory)
            twin = next((one for one in members if one.identities & found.identities), None)
            if twin is None:
                members.append(found)
            elif twin is not own:
                twin.entries.extend(found.entries)
    return members[1:]


def _member(memory: Memory) -> _Member:
    project, snapshot = memory.repository, Snapshot(memory.index(REPO))
    url = project.config.get(f"remote.{usual_remote(project)}.url")
    identities = {identity_of(os.path.realpath(project.common_dir))}
    identities |= spellings_of(project.config, url) if url else set()
    believed = snapshot.entries(list(snapshot.docs & snapshot.with_standing([*REVIEWED, "unreviewed"])))
    # A task or an incident belongs to its own repository, however alike they read.
    entries = sorted((entry for _, entry in believed if not entry.text("status")), key=lambda one: one.key)
    return _Member(os.path.basename(project.work_tree or project.common_dir), identities, entries)


def _held(own: list[Entry], others: list[Entry]) -> set[str]:
    """The keys of those in `own` that one of `others` states too: in the same words, or nearly."""
    statements = {statement for entry in others for statement in (entry.statement_hash, *_statements(entry))}
    keys = {entry.key for entry in own if statements.intersection(_statements(entry))}
    pairs = alike_pairs([*own, *others])
    return keys | {own[first].key for first, second, _ in pairs if first < len(own) <= second}


def _statements(entry: Entry) -> list[str]:
    """A short title is a topic, not a statement."""
    title = folded(entry.title)
    return [*entry.statement_hashes, *([title] if title.count(" ") >= 3 else [])]
