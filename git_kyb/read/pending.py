"""Entries that wait for a branch: written on one whose work has reached neither HEAD nor the default one."""

import time
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

from git_kyb.entry.branch_labels import branch_labels
from git_kyb.entry.fields import ANY_BRANCH, NOT_CURRENT, REVIEWED, WRITTEN_ON
from git_kyb.entry.model import Entry
from git_kyb.git.repository import Repository
from git_kyb.index.docset import DocSet
from git_kyb.index.search.bm25 import Part
from git_kyb.index.snapshot import Snapshot, Version
from git_kyb.memory.scopes import PRIVATE, REPO

if TYPE_CHECKING:
    from git_kyb.code.landing_cache import LandingCache

# The scopes that are about this repository. A wider one may be about another, with branches of its own.
OWN_SCOPES = (PRIVATE, REPO)
_DAY = 86_400
# A branch that this clone has never seen may just not be pushed yet.
_UNSEEN_DAYS = 14
_IDLE_DAYS = 60


class Pending:
    """Answers for one operation. Git is started only once an entry that names a branch is asked about."""

    def __init__(self, repository: Repository, snapshots: Mapping[str, Snapshot], is_now: bool) -> None:
        self._repository = repository
        self._snapshots = {scope: own for scope, own in snapshots.items() if is_now and scope in OWN_SCOPES}
        self._outgoing: dict[str, dict[int, tuple[str, str]]] = {}

    def branch(self, scope: str, entry: Entry) -> str | None:
        """The branch that an entry waits for."""
        return None if entry.is_retracted else next(map(_branch_in, self.awaited(scope, entry)), None)

    def awaited(self, scope: str, entry: Entry) -> list[str]:
        """The values of the entry's field whose work has not arrived."""
        texts = entry.items(WRITTEN_ON)
        if scope not in self._snapshots or ANY_BRANCH in texts:
            return []
        return [text for text in texts if self._fates.of(text) in ("pending", "deleted")]

    def abandoned_branch(self, scope: str, entry: Entry, written: int) -> str | None:
        """The branch that an entry waits for in vain: it was deleted unmerged, or has long been idle."""
        texts = [] if entry.standing in NOT_CURRENT else self.awaited(scope, entry)
        return (
            _branch_in(texts[0]) if texts and all(self._is_given_up(one, written) for one in texts) else None
        )

    def holds_until(self, scope: str, entry: Entry) -> str | None:
        """For a superseded entry that still holds here, the branch that its successor waits for."""
        outgoing = self._replaced(scope).values() if entry.standing == "superseded" else ()
        return next((branch for key, branch in outgoing if key == entry.key), None)

    def still_holding(self, scope: str, snapshot: Snapshot, *, trusted: bool) -> DocSet:
        """The superseded documents whose successors are all pending."""

        def was_reviewed(key: str) -> bool:
            standings = (snapshot.standing(version.doc) for version in snapshot.history(key))
            return next((one for one in standings if one != "superseded"), None) in REVIEWED

        docs = (doc for doc, (key, _) in self._replaced(scope).items() if not trusted or was_reviewed(key))
        return DocSet.of(docs, snapshot.index.size)

    def among(self, scope: str, docs: list[int]) -> dict[int, str]:
        """The branch of each of these documents that is pending."""
        snapshot = self._snapshots.get(scope)
        if snapshot is None or not snapshot.has_facet(WRITTEN_ON):
            return {}
        return {doc: name for doc, entry in snapshot.entries(docs) if (name := self.branch(scope, entry))}

    def docs(self, snapshot: Snapshot) -> DocSet:
        """All the pending documents of a snapshot."""
        scope = next((name for name, own in self._snapshots.items() if own is snapshot), "")
        stamped = list(snapshot.docs & snapshot.with_facet(WRITTEN_ON)) if scope else []
        return DocSet.of(self.among(scope, stamped), snapshot.index.size)

    def labels(self, scope: str, entry: Entry) -> list[str]:
        return branch_labels(self.branch(scope, entry), self.holds_until(scope, entry))

    def landed_unseen(self, scope: str) -> dict[str, list[str]]:
        """By key, the values whose work has landed in a form that only a clone with the branch can know."""
        snapshot = self._snapshots.get(scope)
        if snapshot is None or not snapshot.has_facet(WRITTEN_ON):
            return {}
        stamped = snapshot.entries(list(snapshot.current_docs & snapshot.with_facet(WRITTEN_ON)))
        found = {
            entry.key: [text for text in entry.items(WRITTEN_ON) if self._fates.of(text) == "known"]
            for _, entry in stamped
            if ANY_BRANCH not in entry.items(WRITTEN_ON)
        }
        return {key: texts for key, texts in found.items() if texts}

    def _replaced(self, scope: str) -> dict[int, tuple[str, str]]:
        if scope not in self._outgoing:
            self._outgoing[scope] = dict(self._find_replaced(scope))
        return self._outgoing[scope]

    def _find_replaced(self, scope: str) -> Iterator[tuple[int, tuple[str, str]]]:
        snapshot = self._snapshots.get(scope)
        if snapshot is None or not (snapshot.has_facet(WRITTEN_ON) and snapshot.has_facet("supersedes")):
            return
        # A retracted successor counts too: giving up a branch must not take the old rule with it.
        last = snapshot.docs & snapshot.with_facet("supersedes") - snapshot.with_standing(["superseded"])
        waiting = [entry for _, entry in snapshot.entries(list(last & snapshot.with_facet(WRITTEN_ON)))]
        while waiting:
            later = waiting.pop()
            for text in self.awaited(scope, later)[:1]:
                for doc, earlier in snapshot.entries(snapshot.holders("superseded_by", [later.key])):
                    if earlier.standing == "superseded" and self.awaited(scope, earlier):
                        waiting.append(earlier)
                    elif earlier.standing == "superseded":
                        yield doc, (earlier.key, _branch_in(text))

    def _is_given_up(self, text: str, written: int) -> bool:
        branches, now = self._fates.branches, time.time()
        if tips := branches.tips(_branch_in(text)):
            return now - max(written, *(branches.times[tip] for tip in tips)) > _IDLE_DAYS * _DAY
        # It was on the remote at the write, and a later fetch did not bring it.
        was_removed = " pushed=" in text and branches.fetched_at >= written + 1
        return was_removed or self._fates.of(text) == "deleted" or now - written > _UNSEEN_DAYS * _DAY

    @cached_property
    def _fates(self) -> "LandingCache":
        from git_kyb.code.landing_cache import LandingCache

        return LandingCache(self._repository, self._every_text)

    def _every_text(self) -> Iterator[str]:
        for snapshot in self._snapshots.values():
            for _, entry in snapshot.entries(list(snapshot.docs & snapshot.with_facet(WRITTEN_ON))):
                yield from entry.items(WRITTEN_ON)


class Abandoned(NamedTuple):
    scope: str
    version: Version
    entry: Entry
    branch: str


class _Corpus(Protocol):
    @property
    def pending(self) -> Pending: ...


class _Selection(Protocol):
    """What is needed of a `Selection`, whose module imports this one."""

    @property
    def corpus(self) -> _Corpus: ...

    @property
    def parts(self) -> Mapping[str, Part]: ...


def abandoned(selection: _Selection) -> list[Abandoned]:
    """The selected entries whose branch was given up. They wait for `review`, and `ack` settles them."""
    found, pending = [], selection.corpus.pending
    for scope, part in selection.parts.items():
        snapshot = part.snapshot
        docs = list(pending.among(scope, list(part.candidates & snapshot.with_facet(WRITTEN_ON))))
        versions = snapshot.versions(docs)
        for doc, entry in snapshot.entries(docs):
            if branch := pending.abandoned_branch(scope, entry, versions[doc].time):
                found.append(Abandoned(scope, versions[doc], entry, branch))
    return found


def _branch_in(text: str) -> str:
    return text.partition(" ")[0]
