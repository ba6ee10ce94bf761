"""Finding what several repositories of a group have each learned for themselves."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from git_kyb.entry.fields import REVIEWED
from git_kyb.entry.model import Entry
from git_kyb.errors import KybError
from git_kyb.git.remote_url import identity_of, spellings_of
from git_kyb.git.repository import Repository
from git_kyb.index.docset import DocSet
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory
from git_kyb.memory.recovery import INDEX_ERRORS
from git_kyb.memory.scopes import GROUP, REPO, is_frozen
from git_kyb.read.filters import Selection
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.matchers.alike import alike_pairs, leading_vectors, near_any
from git_kyb.store.project_registry import noted_projects
from git_kyb.store.remote import usual_remote
from git_kyb.text.plain import folded

if TYPE_CHECKING:
    from git_kyb.index.meaning.model import Model

HOLDERS_NEEDED = 3
# The time that may go to making the vectors that one store lacks.
_SECONDS = 2.0
_UNREADABLE = (KybError, OSError, *INDEX_ERRORS)


class GroupCandidate(NamedTuple):
    key: str
    scope: str
    # The folder names of the other repositories that hold it.
    others: list[str]


class _Statement(NamedTuple):
    entry: Entry
    vector: bytes | None


class _Member:
    """One repository, of which this machine may have several clones."""

    def __init__(self, memory: Memory, identities: set[str]) -> None:
        project = memory.repository
        self.name = os.path.basename(project.work_tree or project.common_dir)
        self.identities = identities
        self.clones = [memory]


class _Comparison:
    """Tells which of this repository's lessons are held elsewhere too."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    @cached_property
    def _model(self) -> "Model | None":
        return Knowledge(Selection(self._memory, {})).model

    @cached_property
    def own(self) -> list[_Statement]:
        return sorted(self._lessons(self._memory), key=lambda one: one.entry.key)

    def held_by(self, member: _Member) -> set[str]:
        keys: set[str] = set()
        for clone in member.clones:
            with suppress(*_UNREADABLE), clone.in_use(read_only_index=True):
                keys |= _held(self.own, self._lessons(clone))
        return keys

    def settled_in(self, scope: str) -> set[str]:
        """The keys not to propose to a group: what it holds already, or has withdrawn."""
        snapshot = Snapshot(self._memory.index(scope))
        known = self._statements(snapshot, snapshot.docs)
        return _held(self.own, known) | {one.entry.key for one in known}

    def _lessons(self, memory: Memory) -> list[_Statement]:
        snapshot = Snapshot(memory.index(REPO))
        believed = snapshot.docs & snapshot.with_standing([*REVIEWED, "unreviewed"])
        # A task or an incident belongs to its own repository, however alike they read.
        return [one for one in self._statements(snapshot, believed) if not one.entry.text("status")]

    def _statements(self, snapshot: Snapshot, docs: DocSet) -> list[_Statement]:
        entries, model = list(snapshot.entries(list(docs))), self._model
        deadline = time.monotonic() + _SECONDS
        vectors = leading_vectors(snapshot, docs, model, deadline) if model and entries else {}
        return [_Statement(entry, vectors.get(doc)) for doc, entry in entries]


def group_candidates(memory: Memory) -> Iterator[GroupCandidate]:
    """This repository's entries that enough members of a group hold too, and that the group lacks.

    Entries that only the other members hold are out of scope here.
    """
    groups = [scope for scope in memory.scopes if scope.startswith(GROUP)]
    groups = [scope for scope in groups if not (memory.guest or is_frozen(memory.repository, scope))]
    neighbours = [Memory(project) for project in noted_projects()] if groups else []
    comparison = _Comparison(memory)
    for scope in groups:
        members = _other_members(memory, scope, neighbours)
        if len(members) + 1 < HOLDERS_NEEDED or not comparison.own:
            continue
        settled = comparison.settled_in(scope)
        held = [(member.name, comparison.held_by(member)) for member in members]
        for entry, _ in comparison.own:
            names = [name for name, keys in held if entry.key in keys]
            if len(names) + 1 >= HOLDERS_NEEDED and entry.key not in settled:
                yield GroupCandidate(entry.key, scope, names)


def _other_members(memory: Memory, scope: str, neighbours: list[Memory]) -> list[_Member]:
    """The other repositories in a group, recognized by its store, whatever each of them calls the group."""
    place = memory.scopes[scope].repository.git_dir
    members = [_Member(memory, _identities(memory.repository))]
    for neighbour in neighbours:
        with suppress(*_UNREADABLE):
            if any(store.repository.git_dir == place for store in neighbour.scopes.values()):
                identities = _identities(neighbour.repository)
                if twin := next((one for one in members if one.identities & identities), None):
                    twin.clones.append(neighbour)
                    twin.identities |= identities
                else:
                    members.append(_Member(neighbour, identities))
    return members[1:]


def _identities(project: Repository) -> set[str]:
    """The identities of a project's folder and remote. Clones of one repository have one in common."""
    url = project.config.get(f"remote.{usual_remote(project)}.url")
    own = {identity_of(os.path.realpath(project.common_dir))}
    return own | spellings_of(project.config, url) if url else own


def _held(own: list[_Statement], others: list[_Statement]) -> set[str]:
    """The keys of the statements in `own` that one of `others` makes too, by its words or its meaning."""
    said = {text for entry, _ in others for text in (entry.statement_hash, *_wordings(entry))}
    places = {place for place, (entry, _) in enumerate(own) if said.intersection(_wordings(entry))}
    pairs = alike_pairs(entry for entry, _ in (*own, *others))
    places |= {first for first, second, _ in pairs if first < len(own) <= second}
    vectors = {place: vector for place, (_, vector) in enumerate(own) if vector}
    places |= near_any(vectors, [vector for _, vector in others if vector])
    return {own[place].entry.key for place in places}


def _wordings(entry: Entry) -> list[str]:
    """The hashes and the title by which a statement is recognized.

    A short title is only a topic: left out.
    """
    title = folded(entry.title)
    return [*entry.statement_hashes, *([title] if title.count(" ") >= 3 else [])]
