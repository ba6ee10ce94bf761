"""The filters that every listing takes, and the documents that they leave."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, TypeAlias, TypedDict

from git_kyb.entry.fields import COMMON_FIELDS, NOT_CURRENT, STANDINGS
from git_kyb.entry.keys import is_key
from git_kyb.entry.kinds import KINDS
from git_kyb.errors import InvalidInput
from git_kyb.index.docset import DocSet
from git_kyb.index.facets import CLOSED_FACET, facet_value
from git_kyb.index.search.bm25 import Part
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory
from git_kyb.read.as_of import Moment, find_moment
from git_kyb.read.corpus import Corpus, Located
from git_kyb.read.key_prefixes import whole_address
from git_kyb.registry.parameters import Arg, listed
from git_kyb.text.plain import counted, quoted, require_text
from git_kyb.text.times import parse_time

_USUAL_VALUES = {
    "kind": tuple(KINDS),
    "status": tuple({status: None for kind in KINDS.values() for status in kind.statuses}),
}
AsOf: TypeAlias = Annotated[
    str | None,
    Arg(
        "Use the memory as it was at a date or time, a version from `git kyb log`,"
        " or a code revision such as v1.2.",
        metavar="MOMENT",
    ),
]


class Narrowing(TypedDict, total=False):
    kinds: Annotated[Sequence[str], Arg("Only this kind. Repeat to allow several.", "--kind", "KIND")]
    tags: Annotated[
        Sequence[str], Arg("Only entries with this tag. Repeat to require several.", "--tag", "TAG")
    ]
    scope: Annotated[str | None, Arg("Only the entries of this scope.")]
    where: Annotated[
        Mapping[str, str | Sequence[str]], Arg("Only where a field has this value; an empty one means unset.")
    ]
    changed: Annotated[
        str | None, Arg("Only entries written after moment A, up to B or now.", metavar="A..B")
    ]


class Filters(Narrowing, total=False):
    trusted: Annotated[bool, Arg("Only what a person wrote or approved, without later unreviewed edits.")]
    all: Annotated[bool, Arg("Include retracted, superseded and no longer valid entries.")]
    as_of: AsOf
    valid_at: Annotated[
        str | None,
        Arg(
            "Only entries that apply at this time, going by valid_from and valid_until;"
            " by default the time of --as-of.",
            metavar="TIME",
        ),
    ]


class Selection:
    """The snapshots that the filters choose, and in each the documents that pass."""

    def __init__(
        self, memory: Memory, filters: Filters, *, history: bool = False, as_approved: bool = False
    ) -> None:
        """With `as_approved`, a reviewed entry stands in for its edit until a person approves that.

        Whatever reminds or warns reads so, or an agent could switch a constraint off by editing it.
        """
        if unknown := filters.keys() - Filters.__annotations__.keys():
            raise TypeError(f"unknown filter: {', '.join(sorted(unknown))}")
        self._memory = memory
        self._filters = filters
        self._history = history
        self._as_approved = as_approved
        self._scope = memory.scope(filters["scope"]) if filters.get("scope") else None
        self._range = _range(memory, filters.get("changed"))
        ends_at = self._range[1] if self._range and filters.get("as_of") is None else None
        self.corpus = Corpus(memory, ends_at or find_moment(memory, filters.get("as_of")))
        self.corpus.is_past_unasked = bool(ends_at and ends_at.time is not None)
        valid_at, now = filters.get("valid_at"), int(time.time())
        self._valid_during = (
            parse_time(valid_at, now)[:2] if valid_at is not None else (self.corpus.moment.time or now,) * 2
        )
        self._conditions = list(self._field_conditions())
        # The documents that pass too, but whose key a nearer scope has.
        self.hidden: dict[str, DocSet] = {}
        self.parts = {scope: self._part(scope, snapshot) for scope, snapshot in self.corpus.snapshots.items()}

    @property
    def total(self) -> int:
        return sum(len(part.candidates) for part in self.parts.values())

    def hidden_entries(self) -> Iterator[Located]:
        for scope, docs in self.hidden.items():
            snapshot = self.corpus.snapshots[scope]
            yield from (Located(scope, snapshot, one) for one in snapshot.versions(list(docs)).values())

    def names(self, field: str) -> bool:
        return any(name == field for name, _ in self._conditions)

    def keep(self, wanted: Callable[[Snapshot], DocSet]) -> None:
        for scope, part in self.parts.items():
            kept = wanted(part.snapshot)
            self.parts[scope] = part._replace(candidates=part.candidates & kept)
            if scope in self.hidden:
                self.hidden[scope] &= kept

    def keep_open(self) -> None:
        """Leave out closed work, also where --trusted serves a version from before it was closed."""

        def still_open(snapshot: Snapshot) -> DocSet:
            closed = snapshot.with_facet(CLOSED_FACET)
            if self._filters.get("trusted"):
                waiting = snapshot.docs & closed & snapshot.with_standing(["unreviewed"])
                closed |= snapshot.with_facet("key", list(snapshot.keys(list(waiting)).values()))
            return snapshot.all_docs - closed

        self.keep(still_open)

    def _part(self, scope: str, snapshot: Snapshot) -> Part:
        readable = snapshot.with_standing(STANDINGS)
        if broken := len(snapshot.docs - readable):
            self._memory.notice(f"{counted(broken, 'file')} cannot be read; see `git kyb doctor`")
        docs = (snapshot.all_docs if self._history else snapshot.docs) & readable
        edits = snapshot.unapproved_edits if self._as_approved else {}
        approved = DocSet.of(edits.values(), snapshot.index.size) if edits else None
        if approved:
            docs = (docs - DocSet.of(edits, snapshot.index.size)) | approved
        # A tombstone states nothing, so it does not bear on what a word is worth.
        corpus = docs - snapshot.with_standing(["retracted"])
        corpus -= self.corpus.shadowed[scope]
        if self._scope not in (None, scope):
            return Part(snapshot, corpus, docs - docs)
        if self._filters.get("trusted"):
            docs = snapshot.trusted_docs | approved if approved else snapshot.trusted_docs
        if not (self._filters.get("all") or self.names("standing")):
            docs -= snapshot.with_standing(NOT_CURRENT)
            trusted = bool(self._filters.get("trusted"))
            docs |= self.corpus.pending.still_holding(scope, snapshot, trusted=trusted)
        if self._filters.get("valid_at") is not None or not (self._filters.get("all") or self._history):
            docs -= snapshot.invalid_during(*self._valid_during)
        for name, values in self._conditions:
            docs &= _matching(snapshot, name, values, docs)
        if self._range:
            docs &= self._written_in(self._range, scope, snapshot)
        if self._scope is None and self.corpus.shadowed[scope]:
            self.hidden[scope] = docs & snapshot.with_facet("key", self._shadowed_keys(scope, snapshot))
            docs -= self.hidden[scope]
        return Part(snapshot, corpus, docs)

    def _written_in(self, span: tuple[Moment, Moment], scope: str, snapshot: Snapshot) -> DocSet:
        """What was written in a range. Read at a later moment, an entry counts though it was edited again."""
        since, until = (moment.snapshot(self._memory, scope) for moment in span)
        end, read_at = span[1].time, self.corpus.moment.time
        if read_at is not None and (end is None or read_at < end):
            return snapshot.written_between(since, snapshot)
        written = snapshot.written_between(since, until)
        if self._history or end is None or self._filters.get("as_of") is None:
            return written
        return snapshot.with_facet("key", sorted({*snapshot.keys(list(written)).values()}))

    def _shadowed_keys(self, scope: str, snapshot: Snapshot) -> list[str]:
        """The keys of a scope that nearer scopes hide. With --trusted, only a trusted entry hides another."""
        keys = list(snapshot.keys(list(self.corpus.shadowed[scope])).values())
        if not self._filters.get("trusted"):
            return keys
        nearer = list(self.corpus.snapshots.values())[: list(self.corpus.snapshots).index(scope)]
        return [key for key in keys if any(near.last_reviewed(key) for near in nearer)]

    def _field_conditions(self) -> Iterator[tuple[str, list[str]]]:
        """The fields that the filters name, each with its values. Every field must have one of its values."""
        where = [
            (name.strip().casefold(), listed(values))
            for name, values in self._filters.get("where", {}).items()
        ]
        kinds = [kind for text in listed(self._filters.get("kinds")) for kind in text.split(",")]
        tags = COMMON_FIELDS["tags"].shaped([*listed(self._filters.get("tags"))])
        for name, values in [
            *where,
            *([("kind", kinds)] if kinds else []),
            *(("tags", [str(tag)]) for tag in tags),
        ]:
            require_text("".join([name, *values]), "a filter")
            yield name, [self._spelling(name, value) for value in values]

    def _spelling(self, name: str, value: str) -> str:
        own = (field for kind in KINDS.values() for field in kind.fields if field.name == name)
        field = COMMON_FIELDS.get(name) or next(own, None)
        if field and field.shape == "line" and value:
            value = str(field.checked(value) if field.choices else field.shaped(value))
        if field and field.holds_keys and is_key(value):
            value = whole_address(self._memory, value, acts=not self._memory.is_reading)
        known = _USUAL_VALUES.get(name)
        is_odd = known and value and value not in known
        # A later release, or a hand, may have written one that this release does not know.
        if is_odd and not any(own.with_facet(name, [value]) for own in self.corpus.snapshots.values()):
            raise InvalidInput(
                f"{quoted(value)} is not a {name} of entry", f"use one of: {', '.join(known or ())}"
            )
        return facet_value(value.strip())


def _matching(snapshot: Snapshot, name: str, values: Sequence[str], docs: DocSet) -> DocSet:
    found = snapshot.with_facet(name, values)
    return found | (docs - snapshot.with_facet(name)) if "" in values else found


def _range(memory: Memory, text: str | None) -> tuple[Moment, Moment] | None:
    if text is None:
        return None
    since, _, until = text.partition("..")
    if not text.strip(". ") or until.startswith("."):
        raise InvalidInput(f"{quoted(text)} is not a range", "write A..B, or A.. for all since A")
    begin = find_moment(memory, since) if since.strip() else Moment(time=-1)
    end = find_moment(memory, until.strip() or None)
    if end.time is not None and (begin.time is None or end.time < begin.time):
        raise InvalidInput(f"the range {quoted(text)} ends before it starts", "put the earlier moment first")
    return begin, end
