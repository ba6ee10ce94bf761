"""`similar`: the entries that say nearly the same as a given entry, retracted ones included."""

from dataclasses import dataclass
from typing import Annotated

from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.corpus import Located
from git_kyb.read.filters import Selection
from git_kyb.read.rows import Row, found_at, row_of
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.registry.shared_arguments import Key
from git_kyb.relevance.effort import FULL, QUICK
from git_kyb.relevance.policies.duplicates import near_duplicates

_MOST = 5


@dataclass
class Alike(Row):
    # From 0 to 1.
    likeness: float


@dataclass
class Similar(Result):
    entries: list[Alike]


@operation
def similar(
    memory: Memory,
    key: Key,
    *,
    quick: Annotated[bool, Arg("Compare by words alone unless the model is loaded already.")] = False,
) -> Similar:
    """List the entries that say nearly the same as one, retracted statements included.

    Example:
        git kyb similar retry-limit
    """
    selection = Selection(memory, {})
    corpus = selection.corpus
    found = near_duplicates(selection, corpus.locate(key).entry(), QUICK if quick else FULL)
    rows = [
        Alike(
            **vars(row_of(corpus, found_at(Located(scope, corpus.snapshots[scope], version)))),
            likeness=round(score, 2),
        )
        for (scope, other), score in sorted(found.items(), key=lambda pair: (-pair[1], pair[0]))[:_MOST]
        if (version := corpus.snapshots[scope].version(other))
    ]
    return Similar(rows)
