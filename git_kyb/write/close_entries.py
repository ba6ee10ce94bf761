"""Hints that name the entries which a new text may repeat or go against.

They go by words, and by meaning too where this process has the model loaded: a write never waits for it.
"""

from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from git_kyb.entry.model import Entry
from git_kyb.entry.work import is_closed
from git_kyb.index.docset import DocSet
from git_kyb.index.facets import ANCHOR_FACET
from git_kyb.index.search.bm25 import Part
from git_kyb.index.search.likeness import alike_in_meaning, overlap
from git_kyb.index.search.ranking import rank
from git_kyb.index.searched_text import meaning_text
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory
from git_kyb.read.corpus import Corpus
from git_kyb.read.cues.rejections import without_reason
from git_kyb.read.filters import Selection
from git_kyb.read.loaded_model import available_model
from git_kyb.text.plain import one_line, quoted
from git_kyb.text.tokenizer import query_terms

_MOST_HINTS, _COMPARED = 3, 5
_CHARACTERS_READ = 300
_SECONDS_FOR_VECTORS = 0.1
# The least share of common words, or the least cosine: of a paraphrase, and of a rule about the same code.
_PARAPHRASE, _SAME_SUBJECT = (0.65, 0.65), (0.2, 0.4)
_WORDS_OF_A_PARAPHRASE = 3
_MOST_OF_AN_ALTERNATIVE = 0.75
_BINDING = ["constraint", "decision"]


class _Near(NamedTuple):
    entry: Entry
    words: float
    cosine: float

    def reaches(self, least: tuple[float, float]) -> bool:
        return self.words >= least[0] or self.cosine >= least[1]


def close_entries(memory: Memory, entry: Entry, named: Collection[str] = ()) -> list[str]:
    """At most one hint for each close entry, except those `named` already and those that it links to."""
    passed_over = [entry.key, *named, *entry.links]
    hints: dict[str, str] = {}
    parts = [
        part._replace(candidates=part.candidates - part.snapshot.with_facet("key", passed_over))
        for part in Selection(memory, {}).parts.values()
    ]
    for find in (_rejecting, _binding, _paraphrased):
        for part in parts:
            for other, relation in find(memory, part, entry):
                hints.setdefault(other.key, f"{relation}: {one_line(other.title)}")
    return list(islice(hints.values(), _MOST_HINTS))


def missing_anchors(corpus: Corpus, scope: str, entry: Entry, earlier: Collection[str] = ()) -> list[str]:
    added = [anchor for anchor in entry.items("anchors") if anchor not in earlier]
    gone = corpus.checkout.gone(added) if corpus.judge.judges(scope) and not entry.is_retracted else []
    return [
        f"the anchor {quoted(anchor)} does not exist in this checkout; an anchor is PATH or PATH:SYMBOL,"
        " from the repository's top"
        for anchor in gone[:_MOST_HINTS]
    ]


def _rejecting(memory: Memory, part: Part, entry: Entry) -> Iterator[tuple[Entry, str]]:
    if not part.snapshot.has_facet("rejected"):
        return
    title, whole = _words(entry.title), _words(_start_of(entry))
    agreed = _words(" ".join(entry.items("rejected")))
    for _, other in _by_words(part, part.snapshot.with_facet("rejected"), entry):
        for alternative in other.items("rejected"):
            name = without_reason(alternative)
            words = _words(name)
            # One word in a body is too often there by chance.
            met = words & (whole if len(words) > 1 else title)
            if met - agreed - _words(other.title) and len(met) >= _MOST_OF_AN_ALTERNATIVE * len(words):
                yield other, f"it mentions {quoted(name)}, which was rejected by {other.key}"


def _binding(memory: Memory, part: Part, entry: Entry) -> Iterator[tuple[Entry, str]]:
    snapshot = part.snapshot
    for path in sorted({anchor.partition(":")[0] for anchor in entry.items("anchors")})[:_COMPARED]:
        docs = _anchored_in(snapshot, path) & snapshot.with_facet("kind", _BINDING)
        for near in _nearest(memory, part, docs, entry, _SAME_SUBJECT):
            yield near.entry, f"check it against the {near.entry.kind} {near.entry.key}, also about {path}"


def _paraphrased(memory: Memory, part: Part, entry: Entry) -> Iterator[tuple[Entry, str]]:
    if len(_words(_start_of(entry))) >= _WORDS_OF_A_PARAPHRASE:
        for near in _nearest(memory, part, part.candidates, entry, _PARAPHRASE):
            # Closed work may happen again, so an entry like it is no repetition.
            if not is_closed(near.entry):
                yield near.entry, f"it may say the same as {near.entry.key}"


def _anchored_in(snapshot: Snapshot, path: str) -> DocSet:
    found = snapshot.facets_between(ANCHOR_FACET, path, f"{path};")
    return DocSet.of([doc for anchor, doc in found if anchor.partition(":")[0] == path], snapshot.index.size)


def _nearest(
    memory: Memory, part: Part, docs: DocSet, entry: Entry, least: tuple[float, float]
) -> list[_Near]:
    others, cosines = dict(_by_words(part, docs, entry)), {}
    if model := available_model(memory, quick=True):
        texts, among = {meaning_text(entry).strip(), entry.title}, docs & part.candidates
        cosines = alike_in_meaning(part.snapshot, texts, among, least[1], model, _SECONDS_FOR_VECTORS)
        others.update(part.snapshot.entries(sorted(cosines, key=cosines.__getitem__)[-_COMPARED:]))
    nearest = (
        _Near(other, _common_words(entry, other), cosines.get(doc, 0)) for doc, other in others.items()
    )
    close = [near for near in nearest if near.reaches(least)]
    return sorted(close, key=lambda near: (-max(near.words, near.cosine), near.entry.key))


def _by_words(part: Part, docs: DocSet, entry: Entry) -> list[tuple[int, Entry]]:
    if not (candidates := part.candidates & docs):
        return []
    best = rank([part._replace(candidates=candidates)], _start_of(entry), _COMPARED, None).best
    return list(part.snapshot.entries([ranked.doc for ranked in best]))


def _common_words(first: Entry, second: Entry) -> float:
    titles = overlap(_words(first.title), _words(second.title))
    return max(titles, overlap(_words(_start_of(first)), _words(_start_of(second))))


def _start_of(entry: Entry) -> str:
    """The title and the first prose. Headings mostly come from the kind's template."""
    lines = (line for line in entry.body[:_CHARACTERS_READ].splitlines() if not line.startswith("#"))
    return " ".join([entry.title, *lines])


@lru_cache(64)
def _words(text: str) -> frozenset[str]:
    return frozenset(query_terms(text))
