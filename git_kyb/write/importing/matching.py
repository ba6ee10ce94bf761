"""Which entry came from which record. An import may replace an entry only if it is matched here.

First comes the source: the one at the same place, or one that has left its place and most of whose records
are found here unchanged. Within that source, a record is known by its key, its id or path, or its text.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple, TypeAlias

from git_kyb.entry.model import Entry
from git_kyb.entry.validation import validated
from git_kyb.errors import KybError
from git_kyb.exchange.foreign import ORIGIN
from git_kyb.exchange.format_table import Format
from git_kyb.exchange.page import stem_of
from git_kyb.exchange.source import MARKDOWN, STANDARD_INPUT
from git_kyb.index.facets import facet_value
from git_kyb.index.snapshot import Snapshot, Version
from git_kyb.text.plain import folded
from git_kyb.write.importing.bulk import IMPORT
from git_kyb.write.importing.places import Place, Places

# Links are spelled otherwise in an entry than in its record, and these fields are added on the way.
_LINK = re.compile(r"\[+[^\[\]]{0,500}\]+(?:\([^()]{0,800}\))?")
_ADDED = {ORIGIN, "not_secrets", "standing", "supersedes", "superseded_by", "parent", "relations"}
_NUMBER = re.compile(r"^(?:adr[- ]?)?\d{1,5}[.:] ", re.IGNORECASE)
# The share of its words, in per cent, that a file keeps if it was renamed and edited.
_LEAST_PERCENT_KEPT = 60
# A shorter body is not enough to know a record by, once its title has changed.
_WORDS_OF_A_BODY = 10


class Record(NamedTuple):
    """A record of the source, or an entry as an import brought it."""

    # For an entry, its key.
    name: str
    entry: Entry
    # The file's path in the source or the tool's own id; empty for a row that has none.
    id: str
    has_own_key: bool = False

    @classmethod
    def of(cls, name: str, entry: Entry, has_own_key: bool = False) -> "Record":
        return cls(name, entry, entry.text(ORIGIN).partition(":")[2] or entry.text("issue_key"), has_own_key)

    @property
    def is_file(self) -> bool:
        return self.id.lower().endswith(MARKDOWN)

    @property
    def tool_id(self) -> str:
        return "" if self.is_file else self.id


MatchKey: TypeAlias = Callable[[Record], Hashable]


class Matches:
    """`found` has, by the name of a record, the entry that was made from it."""

    def __init__(self, snapshot: Snapshot, format: Format, places: Places, records: Sequence[Record]) -> None:
        self.found: dict[str, Record] = {}
        self._snapshot, self._places, self._records = snapshot, places, records
        self._taken = {record.entry.key for record in records if record.has_own_key}
        self._imports, self._imported = cache(self._imports_of), cache(self._as_imported)
        self._has_moved = cache(self._may_have_moved)
        self._keys_from: dict[Place, set[str]] = defaultdict(set)
        for version in snapshot.versions_by(IMPORT):
            self._keys_from[places.of(version)].add(version.key)
        own = {place for place in self._keys_from if places.overlaps(place)}
        self._match(list(self._entries_from(own)))
        self._match_anywhere(format)
        if self.waiting() and (former := self._former_places() - own):
            self._match(list(self._entries_from(former)))

    def waiting(self) -> list[Record]:
        return [record for record in self._records if record.name not in self.found]

    def last_import(self, key: str) -> Version | None:
        return next(iter(self._imports(key)), None)

    def keys_with(self, field: str, records: Iterable[Record]) -> list[str]:
        """The keys that have ever had the same value in a field as one of these records."""
        values = {facet_value(text) for record in records if (text := record.entry.text(field))}
        return sorted(set(self._snapshot.keys(self._snapshot.holders_ever(field, list(values))).values()))

    def _imports_of(self, key: str) -> list[Version]:
        return [version for version in self._snapshot.lineage(key) if version.op == IMPORT]

    def _as_imported(self, key: str) -> Record | None:
        """The entry as the last import wrote it. One that came from another scope is taken as it is."""
        entry = self._snapshot.entry(self.last_import(key) or self._snapshot.version(key))
        return Record.of(key, entry) if entry else None

    def _entries_from(self, sources: set[Place]) -> Iterator[Record]:
        """The entries of these places, less those that another source, which is still there, wrote last."""
        here = self._places.here
        for key in sorted({key for place in sources for key in self._keys_from[place]}):
            if (version := self.last_import(key)) and (old := self._imported(key)):
                place = self._places.of(version)
                if place != here and self._places.overlaps(place):
                    yield old._replace(id=os.path.relpath(os.path.join(place.path, old.id), here.path))
                elif place in sources or self._has_moved(place):
                    yield old

    def _may_have_moved(self, place: Place) -> bool:
        olds = filter(None, map(self._imported, self._keys_from[place]))
        return self._places.may_have_moved(place, (old.id if old.is_file else "" for old in olds))

    def _former_places(self) -> set[Place]:
        """The source's earlier places: most of their records, or most of ours, are the same."""
        waiting = self.waiting()
        texts = {_text(record) for record in waiting}
        ids = {(record.tool_id, record.entry.title) for record in waiting if record.tool_id}
        olds = filter(None, map(self._imported, self.keys_with("title", waiting)))
        same = [old for old in olds if _text(old) in texts or (old.tool_id, old.entry.title) in ids]
        keys = {old.name for old in (*same, *self.found.values())}
        votes = Counter(place for key in keys for place in {*map(self._places.of, self._imports(key))})
        return {
            place
            for place, count in votes.items()
            if count * 2 > min(len(self._keys_from[place]), len(self._records)) and self._has_moved(place)
        }

    def _match(self, olds: list[Record]) -> None:
        """Match records to the entries of their own source."""
        if not olds:
            return
        self._match_keys({old.name: old for old in olds if not old.id.startswith("..")})
        ids, folder = {record.id for record in self._records}, self._places.here.path
        # A file that is still there keeps its entry, also if it is broken or was not named this time.
        olds = [old for old in olds if old.id in ids or not os.path.lexists(f"{folder}/{old.id}")]
        self._pair(olds, self._unique(lambda one: one.entry.text("permalink").strip("/")))
        self._pair(olds, lambda one: one.id)
        if any(record.tool_id for record in self._records):
            olds = [old for old in olds if not old.tool_id]
        if any(record.is_file for record in self._records):
            # A decision record that is renumbered has the number in its title too.
            self._pair(olds, lambda one: folded(_NUMBER.sub("", one.entry.title)), _LEAST_PERCENT_KEPT)
        else:
            self._pair(olds, lambda one: folded(one.entry.title))
        self._pair(olds, self._unique(_distinctive_body))

    def _match_keys(self, olds: dict[str, Record]) -> None:
        for record in self.waiting():
            if record.has_own_key and record.entry.key in olds:
                self.found[record.name] = olds[record.entry.key]

    def _match_anywhere(self, format: Format) -> None:
        """Match the records that can be recognised whichever source they came from."""
        if fields := format.global_id:
            olds = filter(None, map(self._imported, self.keys_with(fields[0], self.waiting())))
            self._pair(olds, lambda one: all(own := tuple(map(one.entry.text, fields))) and own)
        # An entry that `move` has brought from another scope still names its record.
        moved = (
            self._imported(key) for key in self.keys_with(ORIGIN, self.waiting()) if not self._imports(key)
        )
        self._pair(filter(None, moved), lambda one: (one.id, one.entry.title))
        # Pipes have no names, so there a stated key is all that a script can go by.
        if self._places.name == STANDARD_INPUT:
            pipes = {place for place in self._keys_from if place.path == STANDARD_INPUT}
            self._match_keys({old.name: old for old in self._entries_from(pipes)})

    def _unique(self, match_key: MatchKey) -> MatchKey:
        """The same key, but only where no other record of the source has it."""
        counts = Counter(map(match_key, self._records if self.waiting() else ()))
        return lambda one: counts[own := match_key(one)] == 1 and own

    def _pair(self, olds: Iterable[Record], match_key: MatchKey, least_alike: int = 0) -> None:
        """Match the records and entries that are left and have the same key to match by."""
        groups: dict[Hashable, tuple[list[Record], list[Record]]] = defaultdict(lambda: ([], []))
        for old in olds:
            if old.name not in self._taken and (own := match_key(old)):
                groups[own][1].append(old)
        for record in self.waiting() if groups else ():
            if not record.has_own_key and (own := match_key(record)) in groups:
                groups[own][0].append(record)
        for records, alike in groups.values():
            for record, old in _best_pairs(records, alike, least_alike):
                self.found[record.name] = old
                self._taken.add(old.name)


def _best_pairs(
    records: list[Record], olds: list[Record], least_alike: int
) -> Iterator[tuple[Record, Record]]:
    """Pair equal texts, and then the others, beginning with those that are most alike."""
    if not records or (len(records) == len(olds) == 1 and not least_alike):
        yield from zip(records, olds, strict=False)
        return
    from rapidfuzz import fuzz, process

    free = {number: words_of(old.entry) for number, old in enumerate(olds)}
    equal, changed = {words: number for number, words in free.items()}, []
    for record in records:
        if (number := equal.pop(words := words_of(record.entry), None)) is None:
            changed.append((record, words))
        else:
            del free[number]
            yield record, olds[number]

    def nearest(words: tuple[str, ...]) -> tuple[float, int | None]:
        best = process.extractOne(words, free, scorer=fuzz.ratio, score_cutoff=least_alike)
        return (best[1], best[2]) if best else (0, None)

    for record, words in sorted(changed, key=lambda one: -nearest(one[1])[0]):
        if (number := nearest(words)[1]) is not None:
            del free[number]
            yield record, olds[number]


def words_of(entry: Entry) -> tuple[str, ...]:
    """What an entry says, in a form that is the same before and after an import."""
    with suppress(KybError):
        entry = validated(entry)
    # Sorted, since a stored entry has its nested fields in another order than the record had.
    values = (text for name in sorted(entry.fields.keys() - _ADDED) for text in sorted(entry.items(name)))
    return tuple(_LINK.sub("", " ".join([*values, entry.body])).split())


def _text(record: Record) -> tuple[str, str]:
    return record.entry.title, _LINK.sub("", record.entry.body)


def _distinctive_body(record: Record) -> str:
    """The body, if it says enough to know the record by, or if the title is only the file's name."""
    body = _text(record)[1]
    is_named_by_file = record.is_file and record.entry.title == stem_of(record.id)
    return body if is_named_by_file or len(body.split(None, _WORDS_OF_A_BODY)) >= _WORDS_OF_A_BODY else ""
