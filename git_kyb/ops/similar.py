"""The entries that say nearly the same as one, and those that did until they were retracted."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from git_kyb.index.docset import DocSet
from git_kyb.index.facets import facet_value
from git_kyb.index.likeness import alike_in_meaning, alike_in_words
from git_kyb.index.model_files import ModelUnavailable, chosen_model
from git_kyb.index.snapshot import Snapshot
from git_kyb.ops.corpus import Corpus, Located
from git_kyb.ops.listing import Row, found_at, row_of
from git_kyb.ops.memory import Memory
from git_kyb.ops.operation import operation
from git_kyb.ops.parameters import Arg
from git_kyb.ops.results import Result
from git_kyb.ops.show import Key

if TYPE_CHECKING:
    from git_kyb.index.model import Model

_MOST = 5
# The time that may go to making vectors that are missing.
_SECONDS = 5.0
_SECONDS_IF_QUICK = 0.05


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
    quick: Annotated[bool, Arg("Go by words alone unless the model is loaded already.")] = False,
) -> Similar:
    """List the entries that say nearly the same as one, retracted statements included.

    Example:
        git kyb similar retry-limit
    """
    corpus = Corpus(memory)
    own = corpus.locate(key)
    entry, model = own.entry(), _model(memory, quick)
    found: dict[tuple[str, str], float] = {}
    for scope, snapshot in corpus.snapshots.items():
        docs = snapshot.current_docs | DocSet.of(_before_retraction(snapshot), snapshot.index.size)
        docs -= snapshot.with_facet("key", [entry.key])
        seconds = _SECONDS_IF_QUICK if quick else _SECONDS
        scores = alike_in_meaning(snapshot, entry, docs, model, seconds) if model else {}
        # A tombstone keeps its title, and that is the statement in one line.
        titled = snapshot.holders("title", [facet_value(entry.title)])
        scores.update(
            {doc: 1.0 for doc in titled if snapshot.standing(doc) == "retracted" and doc != own.version.doc}
        )
        for doc, share in alike_in_words(snapshot, entry, docs).items():
            scores[doc] = max(share, scores.get(doc, 0.0))
        best = sorted(scores, key=scores.__getitem__)[-_MOST:]
        keys = snapshot.keys(best)
        found.update({(scope, keys[doc]): scores[doc] for doc in best})
    rows = [
        Alike(
            **vars(row_of(corpus, found_at(Located(scope, corpus.snapshots[scope], version)))),
            likeness=round(score, 2),
        )
        for (scope, other), score in sorted(found.items(), key=lambda pair: (-pair[1], pair[0]))[:_MOST]
        if (version := corpus.snapshots[scope].version(other))
    ]
    return Similar(rows)


def _before_retraction(snapshot: Snapshot) -> Iterator[int]:
    """A tombstone has no text, so the versions that it withdrew stand in for it."""
    retracted = snapshot.with_standing(["retracted"])
    keys = list(snapshot.keys(list(snapshot.docs & retracted)).values())
    return iter(snapshot.with_facet("key", keys) - retracted)


def _model(memory: Memory, quick: bool) -> "Model | None":
    choice = chosen_model(memory.repository)
    if choice is None or (quick and "fastembed" not in sys.modules):
        return None
    from git_kyb.index.model import load_model

    try:
        return load_model(choice)
    except ModelUnavailable:
        return None
