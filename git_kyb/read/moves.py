"""Following an entry through the scopes that it was moved between."""

from collections.abc import Sequence
from itertools import dropwhile

from git_kyb.index.snapshot import Version
from git_kyb.read.as_of import Moment
from git_kyb.read.corpus import RELOCATING, Corpus, Located

SECONDS_APART = 600


def life_of(corpus: Corpus, start: Located) -> list[Located]:
    """An entry's versions from `start` back, newest first. A move counts once, where the entry arrived."""
    life: list[Located] = []
    scope, snapshot, first = start
    left: set[str] = set()
    history = _from(snapshot.history(first.key), first)
    while history:
        version, *history = history
        life.append(Located(scope, snapshot, version))
        is_arrival = version.doc is not None and (not history or history[0].doc is None)
        if is_arrival and version.op in RELOCATING and (departure := _other_half(corpus, life[-1], left)):
            scope, snapshot, gone = departure
            left.add(gone.id)
            history = _from(snapshot.history(gone.key), gone)[1:]
    return life


def moved_on(corpus: Corpus, start: Located) -> Located:
    """The last version of an entry that has left the scope of `start`, wherever it went; else `start`."""
    came: set[str] = set()
    while start.version.doc is None and start.version.op in RELOCATING:
        if (arrival := _other_half(corpus, start, came)) is None:
            break
        came.add(arrival.version.id)
        start = arrival._replace(version=arrival.snapshot.history(start.version.key, 1)[0])
    return start


def place_at(today: Corpus, start: Located, moment: Moment) -> Located | None:
    """An entry's version at a moment, in whichever scope it was then; None if it had none yet."""
    scopes = dict.fromkeys(one.scope for one in life_of(today, start))
    held = [
        Located(scope, snapshot, version)
        for scope in scopes
        if (version := (snapshot := moment.snapshot(today.memory, scope)).version(start.version.key))
    ]
    # Within one second, only the scope of a named version is exact.
    return min(held, key=lambda one: (one.version.doc is None, one.scope != moment.scope), default=None)


def written_since(later: Sequence[Version], earlier: Sequence[Version]) -> list[Version]:
    """The versions that one history has and another lacks. Whoever merged them has written none."""
    known = {one.id for one in earlier}
    return [one for one in later if one.id not in known and one.op != "merge"]


def _from(history: list[Version], first: Version) -> list[Version]:
    return list(dropwhile(lambda version: version.id != first.id, history))


def _other_half(corpus: Corpus, half: Located, known: set[str]) -> Located | None:
    """The version in another scope that belongs to the same move: the deletion, or the arrival."""
    own = half.version
    twins = (
        Located(scope, snapshot, version)
        for scope, snapshot in corpus.snapshots.items()
        if scope != half.scope
        for version in snapshot.history(own.key)
        if (version.doc is None) != (own.doc is None) and version.op == own.op and version.id not in known
        if abs(version.time - own.time) < SECONDS_APART
    )
    return min(twins, key=lambda twin: abs(twin.version.time - own.time), default=None)
