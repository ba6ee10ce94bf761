"""The sides of a clash: who wrote which of the candidates."""

from dataclasses import dataclass
from itertools import takewhile

from git_kyb.entry.fields import Value
from git_kyb.entry.merge import candidates
from git_kyb.entry.model import Entry
from git_kyb.index.snapshot import Snapshot, Version
from git_kyb.store.sync.merge_fetched import MERGE
from git_kyb.text.times import iso

_REFLOG_DEPTH = 5000
_NOT_WRITES = (f"kyb: {MERGE}", "kyb: adopt", "kyb: scrub")


@dataclass
class Side:
    number: int
    version: str
    author: str
    time: str
    # Whether it was written in this clone.
    ours: bool
    # Its value of each field that clashes.
    values: dict[str, Value]


def sides_of(snapshot: Snapshot, entry: Entry) -> list[Side]:
    """The sides of a clash, oldest first. Each candidate goes to the last version that held it undisputed."""
    history = [(version, snapshot.entry(version)) for version in snapshot.history(entry.key)]
    latest = history[0][0]
    # A merge only passes on what someone wrote, unless it made the text from two.
    history.sort(key=lambda pair: pair[0].op == MERGE)
    found: dict[tuple[Version, int], dict[str, Value]] = {}
    for name in entry.conflicts:
        for position, value in enumerate(candidates(entry, name)):
            holders = (version for version, old in history if old and candidates(old, name) == [value])
            # A clash that was imported has no earlier versions; its sides go by position.
            source = next(((version, 0) for version in holders), (latest, position))
            found.setdefault(source, {})[name] = value
    own = _written_here(snapshot, {version for version, _ in found})
    ordered = sorted(found, key=lambda source: (source[0].time, source[0].depth, source[0].id, source[1]))
    sides = []
    for number, (version, position) in enumerate(ordered, 1):
        values = found[version, position]
        writer = _writer(snapshot, version, values)
        sides.append(Side(number, version.id, writer.author, iso(writer.time), version.id in own, values))
    return sides


def _writer(snapshot: Snapshot, holder: Version, values: dict[str, Value]) -> Version:
    """The version since which a side has had all these values. Who commented on it later wrote none."""

    def holds(entry: Entry | None) -> bool:
        return all(candidates(entry, name) == [value] for name, value in values.items())

    then = Snapshot.at_commit(snapshot.index, holder.id)
    history = then.history(holder.key) if then else []
    holding = takewhile(lambda one: holds(snapshot.entry(one)), history)
    return [holder, *holding][-1]


def _written_here(snapshot: Snapshot, versions: set[Version]) -> set[str]:
    store = snapshot.index.store
    log = store.repository.git(
        "log",
        "--walk-reflogs",
        f"-{_REFLOG_DEPTH}",
        "--no-show-signature",
        "--format=%H %gs",
        store.ref,
        "--",
        check=False,
    )
    rows = (row.partition(" ") for row in log.text.splitlines())
    written = {
        commit for commit, _, reason in rows if reason.startswith("kyb: ") and reason not in _NOT_WRITES
    }
    if own := written & {version.id for version in versions}:
        return own
    # The reflog expires, and knows no commit that was made anew. Then the author has to tell.
    me = store.repository.git("var", "GIT_AUTHOR_IDENT", check=False).text.rsplit(" ", 2)[0]
    own = {version.id for version in versions if version.author == me}
    return own if len(own) == 1 else set()
