"""`similar`: the entries that say nearly the same as a given entry, retracted ones included."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from git_kyb.entry.model import Entry
from git_kyb.index.facets import facet_value
from git_kyb.index.search.likeness import (
    ALIKE_IN_MEANING,
    ALIKE_TO_RETRACTED,
    alike_in_meaning,
    alike_in_words,
)
from git_kyb.index.searched_text import meaning_text
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.corpus import Corpus, Located
from git_kyb.read.loaded_model import available_model
from git_kyb.read.rows import Row, found_at, row_of
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.registry.shared_arguments import Key

if TYPE_CHECKING:
    from git_kyb.index.meaning.model import Model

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
    quick: Annotated[bool, Arg("Compare by words alone unless the model is loaded already.")] = False,
) -> Similar:
    """List the entries that say nearly the same as one, retracted statements included.

    Example:
        git kyb similar retry-limit
    """
    corpus = Corpus(memory)
    own = corpus.locate(key)
    entry, model = own.entry(), available_model(memory, quick)
    found: dict[tuple[str, str], float] = {}
    for scope, snapshot in corpus.snapshots.items():
        scores = _scores(snapshot, entry, model, _SECONDS_IF_QUICK if quick else _SECONDS)
        keys = snapshot.keys(list(scores))
        found.update({(scope, keys[doc]): scores[doc] for doc in sorted(scores, key=scores.__getitem__)})
    rows = [
        Alike(
            **vars(row_of(corpus, found_at(Located(scope, corpus.snapshots[scope], version)))),
            likeness=round(score, 2),
        )
        for (scope, other), score in sorted(found.items(), key=lambda pair: (-pair[1], pair[0]))[:_MOST]
        if (version := corpus.snapshots[scope].version(other))
    ]
    return Similar(rows)


def _scores(snapshot: Snapshot, entry: Entry, model: "Model | None", seconds: float) -> dict[int, float]:
    own = snapshot.with_facet("key", [entry.key])
    tombstones = (snapshot.docs & snapshot.with_standing(["retracted"])) - own
    # A tombstone keeps only the statement's title, so the versions that it withdrew stand in for the rest.
    withdrawn = snapshot.with_facet("key", list(snapshot.keys(list(tombstones)).values()))
    current, whole = snapshot.current_docs - own, meaning_text(entry)
    measures = [
        alike_in_words(snapshot, entry, current | withdrawn),
        dict.fromkeys(tombstones & snapshot.with_facet("title", [facet_value(entry.title)]), 1.0),
    ]
    if model:
        texts = {whole.strip(), entry.title}
        measures.append(alike_in_meaning(snapshot, texts, withdrawn, ALIKE_TO_RETRACTED, model, seconds))
        measures.append(alike_in_meaning(snapshot, [whole], current, ALIKE_IN_MEANING, model, seconds))
    return dict(sorted((pair for measure in measures for pair in measure.items()), key=lambda pair: pair[1]))
