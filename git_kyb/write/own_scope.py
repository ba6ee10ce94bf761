"""The scope that a record says it belongs to, so that writing it back never widens it unasked."""

from collections.abc import Collection, Mapping, Sequence

from git_kyb.entry.model import Entry
from git_kyb.errors import KybError, Refused
from git_kyb.exchange.incoming import SCOPE_MARK, Incoming, entries_of
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import GROUP, PERSONAL, PRIVATE, REPO
from git_kyb.text.plain import quoted


def scope_named(value: object) -> str | None:
    name = value.strip().lower() if isinstance(value, str) else ""
    return name if name in (REPO, *PERSONAL) or name.startswith(GROUP) else None


def scope_in(fields: Mapping[str, object]) -> str | None:
    """The scope that an entry's fields state. Of a field called `scope`, only `private` is unmistakable."""
    plain = {
        name.strip().lower(): scope_named(value) for name, value in fields.items() if "scope" in name.lower()
    }
    return plain.get(SCOPE_MARK) or (PRIVATE if plain.get("scope") == PRIVATE else None)


def scoped(
    memory: Memory, asked: str | None, items: Sequence[Incoming], honoured: Collection[str]
) -> tuple[str, list[Incoming]]:
    """Return the scope to write to, and the items, with an error for each that it would widen unasked.

    Where no scope is asked for, it is the one that all records name, if that is among `honoured`.
    """
    items = [*map(_with_own_scope, items)]
    if asked:
        return memory.scope(asked), items
    stated = {item.scope for item, _ in entries_of(items)}
    scope = memory.scope(next((name for name in honoured if stated == {name}), None))

    # A record that names no scope may be a new text for a personal entry with its key.
    personal = {
        key: name
        for name in PERSONAL[::-1]
        if name in memory.stores
        for snapshot in [Snapshot(memory.index(name))]
        for key in snapshot.keys(list(snapshot.current_docs)).values()
    }

    def checked(item: Incoming) -> Incoming:
        if isinstance(item.entry, KybError):
            return item
        own = item.scope or personal.get(item.entry.key)
        if own is None or scope in (own, PRIVATE):
            return item
        error = Refused(
            f"the record belongs to the scope {quoted(own)}, and would be written to {scope}",
            f"write such records separately, with --scope; `--scope {scope}` puts them there on purpose",
            code="scope",
        )
        return item._replace(entry=error)

    return scope, [*map(checked, items)]


def _with_own_scope(item: Incoming) -> Incoming:
    """The item with the scope that it states, if that is one of ours, and without an export's mark of it."""
    stated = scope_named(item.scope)
    if isinstance(entry := item.entry, Entry) and (marked := scope_in(entry.fields)):
        is_narrower = SCOPE_MARK in entry.fields and stated not in PERSONAL
        scope = marked if is_narrower else stated or marked
        return item._replace(entry=entry.changed({SCOPE_MARK: None}), scope=scope)
    return item._replace(scope=stated)
