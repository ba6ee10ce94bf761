"""Matching each record of another tool to its entry, so that the next import finds that entry again.

An entry names its record (`imported_from: adr:0007-use-utc.md`), and the commit that brought it names the
place. With the place in the entry, two people who import one folder would write different entries.
"""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from git_kyb.entry.keys import digest, key_from_title, with_suffix
from git_kyb.entry.model import Entry
from git_kyb.entry.secrets import redact
from git_kyb.entry.text import counted, one_line, printable
from git_kyb.exchange.foreign import ORIGIN
from git_kyb.exchange.format_table import Format
from git_kyb.exchange.incoming import Incoming, entries_of
from git_kyb.exchange.links import Links
from git_kyb.exchange.source import Source
from git_kyb.index.snapshot import Version
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PRIVATE, REPO
from git_kyb.write.importing.bulk import IMPORT, versions_of
from git_kyb.write.transaction import Draft

_REASON = re.compile(r"from (.*?)(?: at ([0-9a-f]{12}))?")


def place_of(memory: Memory, scope: str, format: Format, source: Source) -> str:
    """Where a source lies: from the top of the work tree, which every clone shares, or else from home."""
    if source.is_stream:
        return "standard input"
    path = source.folder if format.is_folder else os.path.realpath(source.path)
    top = memory.repository.work_tree if scope in (PRIVATE, REPO) else None
    for folder, name in ((top, "."), (os.path.realpath(os.path.expanduser("~")), "~")):
        if folder and os.path.commonpath([folder, path]) == folder:
            path = os.path.normpath(os.path.join(name, os.path.relpath(path, folder)))
            break
    # Cleaned as a commit's trailer would be, so that the two compare equal.
    return one_line(printable(redact(path)))


def reason_for(place: str, commit: str = "") -> str:
    return f"from {place}" + (f" at {commit[:12]}" if commit else "")


def source_of(version: Version) -> tuple[str, str]:
    """Return the place and commit that `reason_for` recorded; both are empty if the version is no import."""
    found = _REASON.fullmatch(version.reason or "") if version.op == IMPORT else None
    return (found[1], found[2] or "") if found else ("", "")


class _Brought(NamedTuple):
    place: str
    entry: Entry

    @property
    def id(self) -> str:
        return self.entry.text(ORIGIN).partition(":")[2]


class Origins:
    """Gives each record the key that it had last time, or else one that is free."""

    def __init__(self, draft: Draft, format: Format, place: str, items: Sequence[Incoming]) -> None:
        self._draft = draft
        self._format = format
        self._items = items
        self._records = {item.foreign.id: item for item, _ in entries_of(items[::-1]) if item.foreign}
        self._brought = list(self._all_brought()) if self._records else []
        self._at = {self._address(one.place, one.id): one.entry for one in self._brought}
        self._places = [place]
        self._places += self._former_places()
        # The key and the value of `imported_from` for each id.
        self._names: dict[str, tuple[str, str | None]] = {}
        self._name_all()
        self._links = Links(map(self._renamed, items))

    def settled(self, item: Incoming) -> Incoming:
        """The item under its key here, with its links leading to such keys."""
        return self._links.resolved(self._renamed(item))

    def _renamed(self, item: Incoming) -> Incoming:
        if not (item.foreign and isinstance(entry := item.entry, Entry)):
            return item
        key, origin = self._names[item.foreign.id]
        return item._replace(entry=entry.changed({ORIGIN: origin})._replace(key=key))

    def _all_brought(self) -> Iterator[_Brought]:
        """Yield each key's versions that name a record, oldest first. Only an import's has a place."""
        snapshot = self._draft.snapshot
        entries = dict(snapshot.entries(list(snapshot.with_facet(ORIGIN))))
        for key in sorted({entry.key for entry in entries.values()}):
            for version in reversed(versions_of(self._draft, key)):
                if version.doc is not None and version.doc in entries:
                    yield _Brought(source_of(version)[0], entries[version.doc])

    def _address(self, place: str, record_id: str) -> str:
        """Return a record's address: the same whether its file is imported alone or with its folder."""
        return posixpath.normpath(f"{place}/{record_id}") if self._format.has_local_ids else record_id

    def _earlier(self, record_id: str) -> Entry | None:
        found = (self._at.get(self._address(place, record_id)) for place in self._places)
        return next(filter(None, found), None)

    def _former_places(self) -> list[str]:
        """Return where a moved or copied source used to be: each place that most of its texts came from."""
        if all(map(self._earlier, self._records)):
            return []
        places: dict[str, set[str]] = defaultdict(set)
        for one in self._brought:
            now = self._as_it_stands(one.id) if one.id in self._records else None
            if now and (now.title, now.body) == (one.entry.title, one.entry.body):
                places[one.id].add(one.place)
        votes = Counter(place for own in places.values() for place in own)
        return sorted(place for place, count in votes.items() if count * 2 > len(self._records))

    @cached_property
    def _plain_links(self) -> Links:
        return Links(self._items)

    def _as_it_stands(self, record_id: str) -> Entry:
        """The entry that the record would be in an empty memory."""
        entry = self._plain_links.resolved(self._records[record_id]).entry
        assert isinstance(entry, Entry)
        return entry

    def _name_all(self) -> None:
        taken = {entry.key for item, entry in entries_of(self._items) if item.has_own_key or not item.foreign}
        waiting: dict[str, Entry] = {}
        for item, entry in entries_of(self._items):
            if not item.foreign or (record_id := item.foreign.id) in self._names or record_id in waiting:
                continue
            origin, earlier = f"{self._format.name}:{record_id}", self._earlier(record_id)
            if earlier and earlier.text(ORIGIN).startswith(f"{self._format.name}:"):
                origin = earlier.text(ORIGIN)
            if item.has_own_key:
                self._names[record_id] = entry.key, origin
            elif earlier and earlier.key not in taken:
                self._names[record_id] = earlier.key, origin
                taken.add(earlier.key)
            else:
                waiting[record_id] = entry
        displaced = []
        for record_id, entry in waiting.items():
            free = (key for key in self._keys(entry, record_id) if key not in taken)
            name = next(filter(None, (self._claim(key, record_id) for key in free)))
            self._names[record_id] = name
            taken.add(name[0])
            if name[0] != entry.key and versions_of(self._draft, entry.key):
                displaced.append(name[0])
        if displaced:
            self._draft.memory.notice(
                f"{counted(len(displaced), 'key was', 'keys were')} taken by other entries, and changed,"
                f" as in {redact(displaced[0])}"
            )

    def _keys(self, entry: Entry, record_id: str) -> Iterator[str]:
        yield entry.key
        if "/" in record_id:
            yield key_from_title(posixpath.splitext(record_id)[0])
        seed = record_id
        while seed := digest(seed, 32):
            yield with_suffix(entry.key, seed[:6])

    def _claim(self, key: str, record_id: str) -> tuple[str, str | None] | None:
        """The key with the origin to write, if it is free or if its entry is this record after all."""
        origin, versions = f"{self._format.name}:{record_id}", versions_of(self._draft, key)
        if not versions:
            return key, origin
        now = self._as_it_stands(record_id)
        for version in versions:
            if not (held := self._draft.snapshot.entry(version)):
                continue
            was = _Brought(source_of(version)[0], held)
            has_moved_folders = was.id not in self._records and was.place in self._places
            if has_moved_folders and posixpath.basename(was.id) == posixpath.basename(record_id):
                return key, origin
            # Under a new key, what was retracted would be back.
            if held.is_retracted and held.title == now.title and not held.text(ORIGIN):
                return key, origin
            if held == now.changed({ORIGIN: held.fields.get(ORIGIN)})._replace(key=key):
                return key, held.text(ORIGIN) or None
        return None
