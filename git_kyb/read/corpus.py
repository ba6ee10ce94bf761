"""The stores in scope, at one moment, as one body of entries."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, takewhile
from typing import NamedTuple

from git_kyb.code.checkout import Checkout
from git_kyb.entry.fields import CURRENT, NOT_CURRENT
from git_kyb.entry.keys import links_in
from git_kyb.entry.model import Entry
from git_kyb.errors import KybError, NotFound
from git_kyb.git.objects_partial import not_downloaded
from git_kyb.index.docset import DocSet
from git_kyb.index.snapshot import Snapshot, Version
from git_kyb.memory.memory import REPO, Memory
from git_kyb.memory.sync_notices import caveats
from git_kyb.read.as_of import Moment
from git_kyb.read.bylines import Bylines
from git_kyb.read.code_judge import CodeJudge
from git_kyb.read.pending import Pending
from git_kyb.text.plain import closest

# These operations may take an entry from one store to another, with a commit in each.
RELOCATING = ("move", "ack", "undo")
_NO_MEMORY = "this repository has no memory yet; `git kyb init` or `git kyb add` starts one"


class Located(NamedTuple):
    scope: str
    snapshot: Snapshot
    version: Version

    @property
    def address(self) -> str:
        return f"{self.scope}/{self.version.key}"

    @property
    def standing(self) -> str | None:
        return self.snapshot.standing(self.version.doc)

    @property
    def is_current(self) -> bool:
        """Whether the entry holds. A supersession that is in dispute does not make it hold again."""
        if self.standing == "disputed":
            return self.entry().text("standing") in CURRENT
        return self.standing in CURRENT

    def fate(self, memory: Memory) -> str | None:
        """What has become of this version: `changed`, `deleted`, `retracted` or `superseded`; else None."""
        present = Snapshot(memory.index(self.scope))
        last = present.version(self.version.key)
        if last is None or last.id == self.version.id:
            return None
        standing = present.standing(last.doc)
        return "deleted" if last.doc is None else standing if standing in NOT_CURRENT else "changed"

    def entry(self) -> Entry:
        entry = self.snapshot.entry(self.version)
        if entry is None:
            raise broken_entry(self.version.key, self.snapshot.file(self.version.doc or 0)[1] or "")
        return entry


class Corpus:
    def __init__(self, memory: Memory, moment: Moment | None = None) -> None:
        self.memory = memory
        self.moment = moment or Moment()
        # Set where the reader did not ask for the past, so that rows must say what has changed since.
        self.is_past_unasked = False
        self.checkout = Checkout(memory.repository)
        self.snapshots = {scope: self.moment.snapshot(memory, scope) for scope in memory.stores}
        self.bylines = Bylines(memory.repository, self.snapshots.values())
        self.judge = CodeJudge(memory, self.checkout, self.snapshots, self.moment.time is None)
        self.pending = Pending(memory.repository, self.snapshots, self.moment.time is None)
        told = list(self._caveats()) if memory.is_reading else []
        for caveat in told:
            memory.notice(caveat)
        is_whole = not any(snapshot.index.missing_tip for snapshot in self.snapshots.values())
        if memory.is_reading and not any(self.tips.values()) and not told and is_whole:
            memory.notice(_NO_MEMORY)

    def forget_that_there_is_no_memory(self) -> None:
        """Take that notice back, for an answer that the commits and documents have given."""
        self.memory.notices[:] = [notice for notice in self.memory.notices if notice != _NO_MEMORY]

    def _caveats(self) -> Iterator[str]:
        for scope, store in self.memory.scopes.items():
            if scope in self.snapshots:
                index = self.memory.index(scope)
                for caveat in caveats(store, index, to_a_person=self.memory.tells_a_person):
                    yield caveat if scope == REPO else f"{scope}: {caveat}"
            elif store.remote:
                yield f"{scope} has never been fetched; run `git kyb sync`"

    @cached_property
    def shadowed(self) -> dict[str, DocSet]:
        """For each scope, the documents hidden by a current entry with the same key in a nearer scope."""
        hidden: dict[str, list[int]] = {scope: [] for scope in self.snapshots}
        for (_, near), (scope, far) in combinations(self.snapshots.items(), 2):
            few, many = sorted((near, far), key=lambda snapshot: snapshot.index.size)
            docs = {key: doc for doc, key in few.keys(list(few.current_docs)).items()}
            twins = [doc for doc in many.holders("key", list(docs)) if doc in many.current_docs]
            hidden[scope] += twins if many is far else [docs[key] for key in many.keys(twins).values()]
        return {scope: DocSet.of(docs, self.snapshots[scope].index.size) for scope, docs in hidden.items()}

    def shadows(self, scope: str, key: str) -> dict[str, str]:
        """The standing that the key has in each scope beyond this one."""
        farther = list(self.snapshots.items())[list(self.snapshots).index(scope) + 1 :]
        held = ((name, own.standing(last.doc)) for name, own in farther if (last := own.version(key)))
        return {name: standing for name, standing in held if standing}

    def hider(self, scope: str, doc: int | None, key: str) -> str | None:
        """The address of the entry in a nearer scope that results give in place of this one."""
        found = self.find(key) if doc is not None and doc in self.shadowed[scope] else None
        return found.address if found else None

    def having(self, facet: str, values: Sequence[str]) -> Iterator[Located]:
        """The entries, of any standing, that have one of these values."""
        for scope, snapshot in self.snapshots.items():
            docs = [doc for doc in snapshot.holders(facet, values) if doc not in self.shadowed[scope]]
            yield from (Located(scope, snapshot, version) for version in snapshot.versions(docs).values())

    def broken_links(self, text: str) -> list[str]:
        """The keys that a text links to, and that no entry has."""
        return [key for key in links_in(text) if self.find(key) is None]

    def scopes_holding(self, key: str) -> list[str]:
        return [scope for scope, snapshot in self.snapshots.items() if snapshot.holders("key", [key])]

    def keys_like(self, key: str, least: float) -> list[str]:
        """Up to four keys, past or present, that resemble `key`, the most alike first."""
        # A key much shorter or longer cannot be that alike.
        lengths = (int(len(key) * least / (2 - least)), int(len(key) * (2 - least) / least) + 1)
        keys = [found for snapshot in self.snapshots.values() for found in snapshot.every_key(*lengths)]
        return closest(key, keys, least, most=4)

    @property
    def tips(self) -> dict[str, str | None]:
        tips = {scope: snapshot.index.tip for scope, snapshot in self.snapshots.items()}
        return tips | ({self.moment.scope: self.moment.commit} if self.moment.scope else {})

    def find(self, address: str, *, deleted: bool = False) -> Located | None:
        """The nearest current entry under a key, else the nearest of any standing.

        `deleted` admits deleted ones.
        """
        named, key = self.memory.address(address)
        held = [
            Located(scope, snapshot, version)
            for scope, snapshot in self.snapshots.items()
            if named in (None, scope)
            and (version := snapshot.version(key))
            and (deleted or version.doc is not None)
        ]
        return min(held, key=lambda one: (one.version.doc is None, one.standing in NOT_CURRENT), default=None)

    def locate(self, address: str, *, deleted: bool = False) -> Located:
        if located := self.find(address, deleted=deleted):
            return located
        named, key = self.memory.address(address)
        if (
            not self.memory.is_reading
            and named in (None, REPO)
            and self.tips.get(REPO)
            and not self.moment.time
        ):
            # A write looks its entry up before it merges what was fetched.
            fetched = Snapshot(self.memory.with_fetched(self.memory.index(REPO)))
            if (version := fetched.version(key)) and version.doc is not None:
                return Located(REPO, fetched, version)
        self.require_downloaded(key)
        if self.moment.time is not None and Corpus(self.memory).find(address, deleted=True):
            raise NotFound(
                f"there was no entry {key} at that moment", f"`git kyb log {key}` shows when there was"
            )
        if named and (there := self._arrival(key)):
            raise NotFound(f"the entry {named}/{key} was moved", f"see {there}", details={"moved_to": there})
        if self.find(address, deleted=True):
            raise NotFound(f"the entry {key} was deleted", f"`git kyb log {key}` shows its versions")
        raise NotFound(f"there is no entry {address.strip().lower()}", self._hint_for(key))

    def _arrival(self, key: str) -> str | None:
        """The address of an entry that came from another scope, where it may have left no trace."""
        for scope, snapshot in self.snapshots.items():
            life = list(takewhile(lambda one: one.doc is not None, snapshot.history(key)))
            if any(one.op == "move" for one in life) or (life and life[-1].op in RELOCATING):
                return f"{scope}/{key}"
        return None

    def require_downloaded(self, key: str) -> None:
        """Raise if a partial clone cannot tell whether there is an entry under a key."""
        if any(snapshot.index.may_lack(key) for snapshot in self.snapshots.values()):
            raise not_downloaded(f"the memory's latest entries, and {key} may be among them")

    def _hint_for(self, key: str) -> str:
        keys = (found for snapshot in self.snapshots.values() for found in snapshot.every_key())
        if elsewhere := self.find(key):
            return f"did you mean {elsewhere.address}?"
        similar = self.keys_like(key, 0.7)[:3] or sorted(found for found in keys if key in found)[:3]
        if similar:
            return f"did you mean {' or '.join(similar)}?"
        return f'`git kyb search "{key.replace("-", " ")}"` finds entries by their words'


def broken_entry(key: str, problem: str) -> KybError:
    return KybError(
        f"the file of {key} cannot be read: {problem}",
        f"fix it with `git kyb edit {key}`, or write it anew with `git kyb add --replace --key {key}`",
        code="broken",
    )
