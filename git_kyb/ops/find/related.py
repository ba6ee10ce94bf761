"""`related`: the links, subtasks and chain of supersession of an entry."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from git_kyb.entry.model import Entry
from git_kyb.index.facets import LINK_FACET
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.as_of import find_moment
from git_kyb.read.corpus import Corpus, Located
from git_kyb.read.filters import AsOf, Selection
from git_kyb.read.rows import Row, found_at, row_of
from git_kyb.read.supersession import follow, predecessors
from git_kyb.registry.results import Result
from git_kyb.registry.shared_arguments import Key
from git_kyb.relevance.policies.precedents import Precedent, precedents

_NAMING = {"parent": "is part of", "link": "links to"}


@dataclass
class Relative(Row):
    # `supersedes`, `superseded_by`, `parent`, `child`, `link` or `backlink`, as seen from the entry.
    relation: str


@dataclass
class Related(Result):
    key: str
    scope: str
    # One line of supersession through the entry, oldest first, and the key that holds today, if any.
    chain: list[str]
    current: str | None
    entries: list[Relative]
    # Each place where a chain breaks off or a link leads nowhere.
    broken: list[str]
    tips: dict[str, str | None]
    # For an incident, the earlier ones like it.
    similar: list[Precedent] = field(default_factory=list)


@operation
def related(memory: Memory, key: Key, *, as_of: AsOf = None) -> Related:
    """Show what an entry replaced and what replaced it, its parent and subtasks, and links to and from it.

    For an incident, earlier incidents like it are listed too.

    Example:
        git kyb related deploy-weekly
    """
    corpus = Corpus(memory, find_moment(memory, as_of))
    located = corpus.locate(key)
    entry, broken = located.entry(), list[str]()
    onward = follow(corpus, located, broken)
    earlier = predecessors(corpus, located, broken)

    def named(relation: str, keys: list[str]) -> Iterator[tuple[str, Located]]:
        for other in keys:
            if found := corpus.find(other):
                yield relation, found
            else:
                broken.append(f"{entry.key} {_NAMING[relation]} {other}, which does not exist")

    relatives = [
        *(("supersedes", one) for one in earlier),
        *(("superseded_by", one) for one in onward),
        *named("parent", sorted(entry.links & {*entry.items("parent")})),
        *(("child", one) for one in corpus.having("parent", [entry.key]) if one.standing != "retracted"),
        *named("link", entry.mentions),
        *(("backlink", one) for one in corpus.having(LINK_FACET, [entry.key])),
    ]
    rows = [
        Relative(**vars(row_of(corpus, found_at(one))), relation=relation)
        for relation, one in relatives
        if one.standing and one.address != located.address
    ]
    last = [located, *onward][-1]
    current = next((one.version.key for one in (located, last) if one.is_current), None)
    chain = [*_line_to(entry, [one.entry() for one in earlier]), *(one.version.key for one in onward)]
    chain = list(dict.fromkeys(chain))
    broken = list(dict.fromkeys(broken))
    similar = []
    if entry.kind == "incident":
        similar = precedents(Selection(memory, {"kinds": ["incident"], "as_of": as_of}), located.scope, entry)
    return Related(
        entry.key, located.scope, chain if len(chain) > 1 else [], current, rows, broken, corpus.tips, similar
    )


def _line_to(entry: Entry, earlier: list[Entry]) -> list[str]:
    """Return one line of supersession that ends at the entry, oldest key first.

    Two entries that the same one replaced did not replace each other, so only one of them is in the line.
    """
    line = [entry]
    for other in reversed(earlier):
        if other.key in line[-1].items("supersedes") or other.text("superseded_by") == line[-1].key:
            line.append(other)
    return [one.key for one in reversed(line)]
