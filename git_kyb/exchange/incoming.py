"""What every reader yields: an entry or an error, with its place in the source."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from git_kyb.entry.model import Entry
from git_kyb.entry.record import from_record, has_key
from git_kyb.errors import InvalidInput, KybError

# An export marks personal entries with this field, since other tools have their own use for `scope`.
SCOPE_MARK = "kyb_scope"


class Foreign(NamedTuple):
    """How another tool knows a record, and what it links to in that tool's terms."""

    # An id that stays the same when the text changes: a path in the folder, or the tool's own id.
    id: str
    # The names that links may use for the record, the most reliable first.
    names: Sequence[str] = ()
    # Pairs of a verb, such as `supersedes`, and the name of another record.
    relations: Sequence[tuple[str, str]] = ()
    # The file that links in the body are relative to. Without one, the body is left as it is.
    path: str = ""


class Incoming(NamedTuple):
    place: str
    entry: Entry | KybError
    # False if the key was made from a title or a name, and so may be changed when another entry has it.
    has_own_key: bool = True
    foreign: Foreign | None = None
    # The scope that the record says it belongs to.
    scope: str | None = None


class Step(NamedTuple):
    """One commit of a source that has a history."""

    id: str
    author: str
    email: str
    time: int
    items: Sequence[Incoming]


class History(NamedTuple):
    # A name for the source that is the same in every clone of it.
    name: str
    steps: Sequence[Step]
    # The places of the files whose present version cannot be read.
    broken: Collection[str]

    @property
    def items(self) -> list[Incoming]:
        return [item for step in self.steps for item in step.items]

    def with_items(self, items: Iterable[Incoming]) -> "History":
        """The history with another item in the place of each of its own."""
        rest = iter(items)
        return self._replace(
            steps=[step._replace(items=[next(rest) for _ in step.items]) for step in self.steps]
        )


def incoming(place: str, record: object) -> Incoming:
    if not isinstance(record, Mapping):
        return Incoming(place, InvalidInput("not an object with fields", "give it a title, at least"))
    try:
        return Incoming(
            place,
            from_record(_with_own_author(record)),
            has_key(record),
            scope=str(record.get("scope") or "") or None,
        )
    except KybError as error:
        return Incoming(place, error)


def entries_of(items: Iterable[Incoming]) -> Iterable[tuple[Incoming, Entry]]:
    return ((item, item.entry) for item in items if isinstance(item.entry, Entry))


def _with_own_author(record: Mapping[str, object]) -> Mapping[str, object]:
    """Keep a record's `author` and `time` as fields, unless a `version` shows that they came from git."""
    own = {name: record[name] for name in ("author", "time") if record.get(name)}
    extra = record.get("extra") or {}
    if not own or "version" in record or not isinstance(extra, Mapping):
        return record
    return {**record, "extra": {**own, **extra}}
