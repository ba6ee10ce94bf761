"""What a new entry may repeat or go against, for `similar` and the hints of a write."""

from collections.abc import Callable, Collection, Iterator
from copy import copy
from itertools import islice

from git_kyb.entry.model import Entry
from git_kyb.entry.work import is_closed
from git_kyb.index.docset import DocSet
from git_kyb.index.facets import ANCHOR_FACET, facet_value
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory
from git_kyb.read.filters import Selection
from git_kyb.relevance.effort import QUICK, Effort
from git_kyb.relevance.evidence import Evidence
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.matchers.alike import ALIKE_IN_MEANING, ALIKE_IN_WORDS, alike, opening_of, terms_in
from git_kyb.relevance.matchers.rejected import rejected, without_reason
from git_kyb.relevance.question import Question
from git_kyb.text.plain import one_line, quoted

_MOST_HINTS, _MOST_PATHS = 3, 5
# Missing the return of a wrong statement costs more than a needless hint does.
_ALIKE_TO_RETRACTED = 0.7
# The least share of common words, or the least cosine: of a paraphrase, and of a rule about the same code.
_PARAPHRASE, _SAME_SUBJECT = (0.65, 0.65), (0.2, 0.4)
_WORDS_OF_A_PARAPHRASE = 3
_BINDING = ["constraint", "decision"]


def near_duplicates(selection: Selection, entry: Entry, effort: Effort) -> dict[tuple[str, str], float]:
    """By scope and key, the likeness of each entry that says nearly the same, retracted ones too."""

    def tombstones(snapshot: Snapshot) -> DocSet:
        return snapshot.docs & snapshot.with_standing(["retracted"])

    def withdrawn(snapshot: Snapshot) -> DocSet:
        """A tombstone keeps only the title, so the versions that it withdrew stand in for the rest."""
        return snapshot.with_facet("key", list(snapshot.keys(list(tombstones(snapshot))).values()))

    found: dict[tuple[str, str], float] = {}
    for docs, title, least in (
        (lambda snapshot: snapshot.current_docs, "", ALIKE_IN_MEANING),
        (withdrawn, entry.title, _ALIKE_TO_RETRACTED),
    ):
        for one in alike(Question(title, entry=entry), _among(selection, docs, [entry.key], effort)):
            name, cosine = (one.located.scope, one.located.version.key), one.cosine or 0
            if score := max(one.words * (one.words >= ALIKE_IN_WORDS), cosine * (cosine >= least)):
                found[name] = max(score, found.get(name, 0))
    for scope, snapshot in selection.corpus.snapshots.items():
        namesakes = tombstones(snapshot) & snapshot.with_facet("title", [facet_value(entry.title)])
        found |= {(scope, key): 1.0 for key in snapshot.keys(list(namesakes)).values() if key != entry.key}
    return found


def close_entries(memory: Memory, entry: Entry, named: Collection[str] = ()) -> list[str]:
    """At most one hint for each close entry, except those `named` already and those that it links to."""
    hints: dict[str, str] = {}
    for other, relation in _relations(Selection(memory, {}), entry, [entry.key, *named, *entry.links]):
        hints.setdefault(other.key, f"{relation}: {one_line(other.title)}")
    return list(islice(hints.values(), _MOST_HINTS))


def _relations(selection: Selection, entry: Entry, passed_over: list[str]) -> Iterator[tuple[Entry, str]]:
    current = {part.snapshot: part.candidates for part in selection.parts.values()}
    known = _among(selection, current.__getitem__, passed_over, QUICK)
    agreed = terms_in(" ".join(entry.items("rejected")))
    for one in rejected(Question(opening_of(entry), entry=entry), known):
        name, other = without_reason(one.through), known.found(one).entry
        if not terms_in(name) & agreed:
            yield other, f"it mentions {quoted(name)}, which was rejected by {other.key}"
    for path in sorted({anchor.partition(":")[0] for anchor in entry.items("anchors")})[:_MOST_PATHS]:

        def rules(snapshot: Snapshot, path: str = path) -> DocSet:
            anchors = snapshot.facets_between(ANCHOR_FACET, path, f"{path};")
            docs = DocSet.of(
                [doc for one, doc in anchors if one.partition(":")[0] == path], snapshot.index.size
            )
            return current[snapshot] & docs & snapshot.with_facet("kind", _BINDING)

        for other in _reaching(_among(selection, rules, passed_over, QUICK), entry, _SAME_SUBJECT):
            yield other, f"check it against the {other.kind} {other.key}, also about {path}"
    if len(terms_in(opening_of(entry))) >= _WORDS_OF_A_PARAPHRASE:
        # Closed work may happen again, so an entry like it is no repetition.
        others = (one for one in _reaching(known, entry, _PARAPHRASE) if not is_closed(one))
        yield from ((other, f"it may say the same as {other.key}") for other in others)


def _reaching(known: Knowledge, entry: Entry, least: tuple[float, float]) -> list[Entry]:
    def order(one: Evidence) -> tuple[float, str]:
        return -max(one.strength, one.cosine or 0), one.located.version.key

    found = alike(Question(entry.title, entry=entry), known)
    close = [one for one in found if one.strength >= least[0] or (one.cosine or 0) >= least[1]]
    return [known.found(one).entry for one in sorted(close, key=order)]


def _among(
    selection: Selection, docs: Callable[[Snapshot], DocSet], but_keys: list[str], effort: Effort
) -> Knowledge:
    narrowed = copy(selection)
    narrowed.parts = {
        scope: part._replace(candidates=docs(part.snapshot) - part.snapshot.with_facet("key", but_keys))
        for scope, part in selection.parts.items()
    }
    return Knowledge(narrowed, effort=effort)
