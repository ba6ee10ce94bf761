"""What two clones and their hub should hold, in plain sets and dicts. It shares no code with the product."""

from itertools import count
from typing import NamedTuple

_numbers = count()


class Note(NamedTuple):
    """Every field is a set. More than one title or body is a clash; a reason makes it a tombstone."""

    title: frozenset = frozenset()
    body: frozenset = frozenset()
    tags: frozenset = frozenset()
    comments: frozenset = frozenset()
    reason: frozenset = frozenset()

    @property
    def clashes(self):
        return [name for name in ("title", "body") if len(getattr(self, name)) > 1]

    @property
    def standing(self):
        return "retracted" if self.reason else "disputed" if self.clashes else "active"

    def having(self, **fields):
        return self._replace(**{name: frozenset(values) for name, values in fields.items()})

    def tombstone(self, reason):
        return self.having(title=[min(self.title)], body=[], reason=reason)


class Version(NamedTuple):
    time: int
    number: int
    key: str
    # None where it was deleted.
    note: Note | None


class History(NamedTuple):
    commits: frozenset = frozenset()
    versions: frozenset = frozenset()

    def at(self, time=float("inf")):
        last = {version.key: version for version in sorted(self.versions) if version.time <= time}
        return {key: version.note for key, version in last.items() if version.note}

    def written(self, time, key, note):
        number = next(_numbers)
        return History(self.commits | {number}, self.versions | {Version(time, number, key, note)})

    def holds(self, other):
        return self.commits >= other.commits

    def merged(self, other, base):
        if self.holds(other) or other.holds(self):
            return max(self, other, key=lambda history: len(history.commits))
        both = History(self.commits | other.commits | {next(_numbers)}, self.versions | other.versions)
        for key in {version.key for version in both.versions}:
            note = _merged(*(history.at().get(key) for history in (base, self, other)))
            last = max(version for version in both.versions if version.key == key)
            if note != last.note:
                both = both.written(last.time, key, note)
        return both


def _merged(base, ours, theirs):
    if base in (ours, theirs) or ours == theirs:
        return theirs if ours == base else ours
    if not (ours and theirs):
        return ours or theirs
    if bool(ours.reason) != bool(theirs.reason):
        dead, live = (ours, theirs) if ours.reason else (theirs, ours)
        was_revived = base and base.having(comments=[]) == dead.having(comments=[])
        return (live if was_revived else dead).having(comments=ours.comments | theirs.comments)
    note = Note(
        *((a & b) | (a - old) | (b - old) for old, a, b in zip(base or Note(), ours, theirs, strict=True))
    )
    note = note.having(
        title=note.title or ours.title | theirs.title, body=note.body or ours.body | theirs.body
    )
    return note.tombstone(note.reason or ours.reason | theirs.reason) if ours.reason else note


class Hub:
    def __init__(self):
        self.history = History()


class Clone:
    def __init__(self, hub):
        self._hub = hub
        self._local = self._fetched = self._merged = hub.history

    @property
    def history(self):
        """What reads answer from."""
        return self._fetched if self._fetched.holds(self._local) else self._local

    def fetch(self):
        self._fetched = self._hub.history

    def take_in(self):
        self._local, self._merged = self._local.merged(self._fetched, self._merged), self._fetched

    def write(self, time, key, note):
        self._local = self._local.written(time, key, note)

    def sync(self):
        self.fetch()
        self.take_in()
        self._hub.history = self._fetched = self._merged = self._local
