"""`graph`: how entries are tied by links, supersession and subtasks."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from git_kyb.errors import InvalidInput
from git_kyb.index.facets import LINK_FACET
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.as_of import find_moment
from git_kyb.read.corpus import Corpus
from git_kyb.read.filters import AsOf
from git_kyb.read.rows import Row, check_limit, found_at, row_of, say_what_was_withdrawn
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result

_RELATIONS = {LINK_FACET: "link", "parent": "parent", "superseded_by": "superseded_by"}


class _Tie(NamedTuple):
    source: str
    relation: str
    target: str


@dataclass
class Edge:
    source: str
    # `link`, `parent` or `superseded_by`, as seen from the source.
    relation: str
    target: str


@dataclass
class Graph(Result):
    entries: list[Row]
    edges: list[Edge]
    # How many entries there would be without -n.
    total: int
    tips: dict[str, str | None]


@operation
def graph(
    memory: Memory,
    key: Annotated[
        str | None, Arg("Only the entries linked to this one, directly or through others.", metavar="KEY")
    ] = None,
    *,
    depth: Annotated[int, Arg("Go this many steps from the entry (default 2).", metavar="N")] = 2,
    limit: Annotated[int, Arg("Take at most this many entries (default 100).", "-n --limit", "N")] = 100,
    as_of: AsOf = None,
) -> Graph:
    """Show which entries link to, replace or are subtasks of which, the largest cluster first.

    Example:
        git kyb graph
        git kyb graph deploy-weekly --depth 1
    """
    check_limit(limit)
    if depth < 1:
        raise InvalidInput(f"cannot go {depth} steps", "give --depth a number from 1 up")
    corpus = Corpus(memory, find_moment(memory, as_of))
    ties = sorted(set(_ties(corpus)))
    neighbours: dict[str, set[str]] = defaultdict(set)
    for source, _, target in ties:
        neighbours[source].add(target)
        neighbours[target].add(source)
    centre = corpus.locate(key) if key is not None else None
    keys = _around(neighbours, centre.version.key, depth) if centre else _by_cluster(neighbours)
    located = {name: centre if centre and name == keys[0] else corpus.locate(name) for name in keys[:limit]}
    found = [found_at(one) for one in located.values() if one.standing]
    say_what_was_withdrawn(memory, found)
    shown = {one.entry.key for one in found}
    edges = [Edge(*tie) for tie in ties if tie.source in shown and tie.target in shown]
    return Graph([row_of(corpus, one) for one in found], edges, len(keys), corpus.tips)


def _ties(corpus: Corpus) -> Iterator[_Tie]:
    """Yield the ties whose target exists. They come from the index, so that no entry is read."""
    named = []
    for scope, snapshot in corpus.snapshots.items():
        docs = snapshot.docs - corpus.shadowed[scope] - snapshot.with_standing(["retracted"])
        for facet, relation in _RELATIONS.items():
            pairs = [(value, doc) for value, doc in snapshot.facets_between(facet, "", "~") if doc in docs]
            sources = snapshot.keys([doc for _, doc in pairs])
            named += [_Tie(sources[doc], relation, value) for value, doc in pairs]
    targets = list({tie.target for tie in named})
    existing = {
        name for own in corpus.snapshots.values() for name in own.keys(own.holders("key", targets)).values()
    }
    return (tie for tie in named if tie.target in existing and tie.target != tie.source)


def _around(neighbours: dict[str, set[str]], start: str, depth: int) -> list[str]:
    """Return the keys within `depth` steps of `start`, the nearest first."""
    seen, rim = {start: None}, [start]
    while rim and depth:
        rim = sorted({other for name in rim for other in neighbours[name] if other not in seen})
        seen.update(dict.fromkeys(rim))
        depth -= 1
    return list(seen)


def _by_cluster(neighbours: dict[str, set[str]]) -> list[str]:
    clusters, seen = [], set[str]()
    for hub in sorted(neighbours, key=lambda name: (-len(neighbours[name]), name)):
        if hub not in seen:
            clusters.append(_around(neighbours, hub, len(neighbours)))
            seen.update(clusters[-1])
    return [name for cluster in sorted(clusters, key=len, reverse=True) for name in cluster]
