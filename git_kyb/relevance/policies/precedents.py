"""The earlier incidents that are like one."""

from dataclasses import dataclass

from git_kyb.entry.model import Entry
from git_kyb.index.snapshot import Snapshot
from git_kyb.read.filters import Selection

_MOST_NAMED = 3
# More are ranked, since some of them came later.
_MOST_RANKED = 20
_LONGEST_QUERY = 2000


@dataclass
class Precedent:
    """An earlier incident like the one in question."""

    key: str
    title: str
    status: str
    resolution: str | None
    scope: str = "repo"


def precedents(incidents: Selection, scope: str, incident: Entry) -> list[Precedent]:
    """Those of `incidents` that were opened no later than this one, and share its words, service or hosts.

    They are found by words alone, since a write never waits for the model.
    """
    from git_kyb.index.search.ranking import rank

    scopes, parts = list(incidents.parts), list(incidents.parts.values())
    query = " ".join([incident.title, incident.text("service"), *incident.items("hosts")])[:_LONGEST_QUERY]
    opened, found = _opened(incidents.corpus.snapshots[scope], incident.key), []
    for ranked in rank(parts, query, _MOST_RANKED).best[:_MOST_RANKED]:
        snapshot, own = parts[ranked.part].snapshot, scopes[ranked.part]
        [(_, other)] = snapshot.entries([ranked.doc])
        # Within one second, only the commits of one scope have an order.
        order = slice(2 if own == scope else 1)
        if other.key != incident.key and _opened(snapshot, other.key)[order] <= opened[order]:
            resolution = other.text("resolution") or None
            found.append(Precedent(other.key, other.title, other.text("status"), resolution, own))
        if len(found) == _MOST_NAMED:
            break
    return found


def _opened(snapshot: Snapshot, key: str) -> tuple[int, int]:
    first = snapshot.history(key)[-1]
    return first.time, first.depth
