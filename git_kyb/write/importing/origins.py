"""The key under which each record of a source is written: that of its entry, or else one that is free."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from git_kyb.entry import file
from git_kyb.entry.keys import digest, key_from_title, with_suffix
from git_kyb.entry.model import Entry
from git_kyb.errors import KybError
from git_kyb.exchange.foreign import ORIGIN
from git_kyb.exchange.format_table import Format
from git_kyb.exchange.incoming import Incoming, entries_of
from git_kyb.exchange.links import Links, with_both_directions
from git_kyb.index.snapshot import Version
from git_kyb.text.plain import counted, folded
from git_kyb.text.secrets import redact
from git_kyb.write.importing.bulk import IMPORT, is_as_imported, never, unless_changed_here, versions_of
from git_kyb.write.importing.matching import Matches, Record, words_of
from git_kyb.write.importing.places import Places
from git_kyb.write.transaction import Draft


class Origins:
    """`items` are the records under their keys here, with their links leading to such keys."""

    def __init__(self, draft: Draft, format: Format, places: Places, items: Sequence[Incoming]) -> None:
        self._draft, self._format = draft, format
        self._names = dict(_names(items))
        records: dict[str, Record] = {}
        for item, entry in entries_of(items):
            if (name := self._name(item)) not in records:
                records[name] = Record.of(name, self._with_origin(item, entry), item.has_own_key)
        self._records = list(records.values())
        self._matches = Matches(draft.snapshot, format, places, self._records)
        self._own = {old.name for old in self._matches.found.values()}
        # A record that says just what an entry from elsewhere says needs no entry of its own.
        self._copies = self._find_copies()
        self._assign_keys(items)
        if self._drop_inexact_copies():
            self._assign_keys(items)
        self._copy_keys = {version.key for version in self._copies.values()}
        if displaced := self._displaced:
            draft.memory.notice(
                f"{counted(len(displaced), 'key was', 'keys were')} taken by entries from elsewhere, and"
                f" changed, as in {redact(displaced[0])}"
            )

    def settled(self, item: Incoming) -> Incoming:
        """Any version of a record, under its key."""
        return self._links.resolved(self._renamed(item))

    def may_overwrite(self, draft: Draft, entry: Entry) -> bool:
        if entry.key in self._copy_keys or not unless_changed_here(draft, entry):
            return False
        return entry.key in self._own or never(draft, entry)

    def _assign_keys(self, items: Sequence[Incoming]) -> None:
        self._displaced: list[str] = []
        self._keys = {name: old.name for name, old in self._matches.found.items()}
        self._keys |= {name: version.key for name, version in self._copies.items()}
        self._keys |= {one.name: one.entry.key for one in self._records if one.has_own_key}
        taken = set(self._keys.values())
        for record in self._records:
            if record.name not in self._keys:
                key = next(
                    key for key in _keys_for(record) if key not in taken and self._is_free(key, record)
                )
                self._keys[record.name] = key
                taken.add(key)
                if key != record.entry.key and versions_of(self._draft, record.entry.key):
                    self._displaced.append(key)
        self._links = Links(map(self._renamed, items))
        self.items = [*map(self._with_earlier_origin, with_both_directions([*map(self.settled, items)]))]

    def _name(self, item: Incoming) -> str:
        return item.foreign.id if item.foreign else self._names[item.place]

    def _with_origin(self, item: Incoming, entry: Entry) -> Entry:
        return entry.changed({ORIGIN: f"{self._format.name}:{item.foreign.id}"}) if item.foreign else entry

    def _renamed(self, item: Incoming) -> Incoming:
        if not isinstance(entry := item.entry, Entry):
            return item
        entry, key = self._with_origin(item, entry), self._keys[self._name(item)]
        return (
            item if entry is item.entry and key == entry.key else item._replace(entry=entry._replace(key=key))
        )

    def _with_earlier_origin(self, item: Incoming) -> Incoming:
        """The item as it was imported before, if all that differs is the way in which its file was named."""
        if not (item.foreign and isinstance(entry := item.entry, Entry)):
            return item
        old = self._matches.found.get(item.foreign.id)
        # An earlier release knew a note by its permalink.
        names = (item.foreign.id, entry.text("permalink").strip("/") or None)
        version = self._copies.get(item.foreign.id) or (
            self._matches.last_import(old.name)
            if old and old.id in names and old.entry.text(ORIGIN) != entry.text(ORIGIN)
            else None
        )
        same = version and self._as_stored(version, entry)
        return item._replace(entry=same) if same else item

    def _as_stored(self, version: Version, entry: Entry) -> Entry | None:
        """The entry with the origin of that version, if it says the same otherwise."""
        held = self._draft.snapshot.entry(version)
        entry = entry.changed({ORIGIN: (held and held.text(ORIGIN)) or None})
        with suppress(KybError):
            return entry if is_as_imported(self._draft, version, entry) else None
        return None

    def _find_copies(self) -> dict[str, Version]:
        waiting = [record for record in self._matches.waiting() if not record.has_own_key]
        taken = self._own | {record.entry.key for record in self._records if record.has_own_key}
        # By hash, to save memory. Each copy is compared in full later.
        held: dict[int, list[Version]] = defaultdict(list)
        for key in self._matches.keys_with("title", waiting):
            last = self._matches.last_import(key)
            for version in versions_of(self._draft, key):
                if (version.op != IMPORT or version == last) and (
                    entry := self._draft.snapshot.entry(version)
                ):
                    held[hash(words_of(entry))].append(version)
        copies = {}
        for record in waiting if held else ():
            if copy := next(
                (one for one in held[hash(words_of(record.entry))] if one.key not in taken), None
            ):
                copies[record.name] = copy
                taken.add(copy.key)
        return copies

    def _drop_inexact_copies(self) -> bool:
        """Drop the copies that differ in their links or standing, and in turn those that link to them."""
        inexact, linking = [], defaultdict(list)
        for item, entry in entries_of(self.items) if self._copies else ():
            if copy := self._copies.get(name := self._name(item)):
                inexact += [] if self._as_stored(copy, entry) else [name]
                for key in entry.links:
                    linking[key].append(name)
        for name in inexact:
            if copy := self._copies.pop(name, None):
                inexact += linking[copy.key]
        return bool(inexact)

    def _is_free(self, key: str, record: Record) -> bool:
        """Whether a record may take a key. It takes that of a retracted entry of its title, to be refused."""
        if not (versions := versions_of(self._draft, key)):
            return True
        held = self._draft.snapshot.entry(versions[0])
        is_by_hand = held and held.is_retracted and not self._matches.last_import(key)
        return bool(held and is_by_hand and folded(held.title) == folded(record.entry.title))


def _names(items: Sequence[Incoming]) -> Iterator[tuple[str, str]]:
    """A name for each record without an id, by its place. Rows that are equal in all are one record."""
    first: dict[str, Entry] = {}
    for item, entry in entries_of(items):
        if not item.foreign:
            is_first = first.setdefault(entry.key, entry) == entry
            text = "" if is_first else digest(file.render(entry), 32)
            yield item.place, f"\0{item.has_own_key} {entry.key} {text}"


def _keys_for(record: Record) -> Iterator[str]:
    yield record.entry.key
    if "/" in record.id:
        yield key_from_title(posixpath.splitext(record.id)[0])
    seed = record.id or file.render(record.entry)
    while seed := digest(seed, 32):
        yield with_suffix(record.entry.key, seed[:6])
