"""The entries and sources that answer a prompt.

Being nearest is not enough, since in any memory something is. An answer must stand clear of the texts that
merely share the prompt's subject. tests/bench/recall.py scores a change to the numbers here.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from git_kyb.entry.model import Entry
from git_kyb.index.docset import DocSet
from git_kyb.index.searchable import Searched
from git_kyb.index.searched_text import term_counts
from git_kyb.relevance.evidence import Evidence
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.measures import Words, cosine, direction_of
from git_kyb.relevance.parsing.wording import all_words, passages, subject_words
from git_kyb.relevance.question import Question
from git_kyb.relevance.thread_choice import best_to_give
from git_kyb.text.tokenizer import terms

if TYPE_CHECKING:
    from git_kyb.index.meaning.model import Model

_JUDGED = 3
# The background is the mean of the scores that follow those, down to this rank.
_BACKGROUND_RANK = 10


class _Scale(NamedTuple):
    """A score is the evidence less `background` times the background. At `bar` an entry is given."""

    background: float
    least_background: float
    bar: float


# The evidence is the cosine, with the entry or its title, and this much of the share of words.
_WORDS_WEIGHT = 0.45
_WITH_MEANING = _Scale(background=0.75, least_background=0.25, bar=0.48)
# The evidence is the share of the prompt's words, and this much of the share of the title's.
_TITLE_WEIGHT = 0.65
_BY_WORDS = _Scale(background=1.1, least_background=0.0, bar=0.42)
# "How do I run the tests?" has everyday words alone, and calls up only what says nearly the same.
_MORE_WITHOUT_A_SUBJECT = 0.2
# Each sentence of a long prompt is one more chance of a stray match.
_MORE_FOR_A_SENTENCE = 0.04
# A title is seldom nearer than its entry by more than this, so below that it is not worth a vector.
_TITLE_GAIN = 0.4
_WORDS_NAMED = 4
# Nobody chose to keep a source, and a long history has something like any prompt. So its words and its
# meaning must both agree: this share of the prompt's words, so far above the background, and this cosine.
_SOURCES_JUDGED, _LEAST_SHARED_WORDS = 2, 3
_LEAST_SHARE, _LEAST_LEAD, _LEAST_COSINE = 0.45, 0.1, 0.65
_LEAST_SHARE_ALONE, _LEAST_LEAD_ALONE = 0.6, 0.2
_EMBEDDED_CHARACTERS = 400


class _Near(NamedTuple):
    part: int
    doc: int
    words: float
    cosine: float = 0.0


def answering(question: Question, known: Knowledge) -> Iterator[Evidence]:
    """An entry's strength is how far it is over the bar, and may be negative. `through` is the passage."""
    asked = passages(question.text)
    parts = list(known.parts.values())
    embedded = [*map(known.embedded, parts)] if asked and parts and known.model else None
    for number, passage in enumerate(asked if parts else ()):
        words, judged = Words(parts, passage), list[Evidence]()
        if known.model and embedded:
            judged += _by_meaning(known, passage, words, known.model, embedded)
        if not embedded or any(part.candidates - own for part, own in zip(parts, embedded, strict=True)):
            judged += _by_words(known, passage, words, embedded)
        more = _MORE_FOR_A_SENTENCE * bool(number) + _MORE_WITHOUT_A_SUBJECT * (not subject_words(passage))
        yield from (one._replace(strength=one.strength - more, through=passage) for one in judged)
    for passage in _for_sources(question) if known.sources else ():
        yield from _sources(known, passage)


def may_a_source_answer(question: Question, everything: Searched) -> bool:
    shares = (share for one in _for_sources(question) for share in Words([everything], one).best(1).values())
    return any(share >= _LEAST_SHARE - _LEAST_LEAD / 2 for share in shares)


def _for_sources(question: Question) -> list[str]:
    return [one for one in passages(question.text) if len(subject_words(one)) >= _LEAST_SHARED_WORDS]


def _by_meaning(
    known: Knowledge, passage: str, words: Words, model: "Model", embedded: Sequence[DocSet]
) -> Iterator[Evidence]:
    parts = list(known.parts.values())
    nearest, cosines = _nearest(parts, passage, words, model, embedded)
    least = _least(_WITH_MEANING, cosines)
    for near in nearest[:_JUDGED]:
        needed = least - _WORDS_WEIGHT * near.words
        if near.cosine + _TITLE_GAIN >= needed:
            evidence = Evidence(known.subject(parts[near.part], near.doc), "answer")
            entry = known.found(evidence).entry
            meaning, shared = (
                max(near.cosine, cosine(model, passage, entry.title)),
                _in_common(passage, entry),
            )
            because = "close in meaning" + (f", and also mentions {shared}" if shared else "")
            yield evidence._replace(strength=meaning - needed, because=because)


def _nearest(
    parts: Sequence[Searched], passage: str, words: Words, model: "Model", embedded: Sequence[DocSet]
) -> tuple[list[_Near], list[float]]:
    """The best by words and meaning together, best first, and the greatest cosines."""
    import numpy as np

    from git_kyb.index.meaning.vectors import Vectors
    from git_kyb.index.search.fusion import cosines_of

    nearest: list[_Near] = []
    greatest: list[float] = []
    for number, part in enumerate(parts):
        shares = words.shares(number)
        with closing(Vectors(part.searchable, model.identity)) as vectors:
            docs, cosines = cosines_of(part, vectors, embedded[number], direction_of(model, passage), shares)
        best = np.argsort(-(cosines + _WORDS_WEIGHT * shares[docs]), kind="stable")[:_JUDGED]
        nearest += [_Near(number, int(docs[at]), float(shares[docs[at]]), float(cosines[at])) for at in best]
        greatest += np.sort(cosines)[-_BACKGROUND_RANK:].tolist()
    return sorted(nearest, key=lambda near: -near.cosine - _WORDS_WEIGHT * near.words), greatest


def _by_words(
    known: Knowledge, passage: str, words: Words, embedded: Sequence[DocSet] | None
) -> Iterator[Evidence]:
    """Judges the entries that have no vector."""
    best, parts = words.best(_BACKGROUND_RANK), list(known.parts.values())
    least = _least(_BY_WORDS, list(best.values()))
    for (part, doc), share in list(best.items())[:_JUDGED]:
        if not (embedded and doc in embedded[part]):
            evidence = Evidence(known.subject(parts[part], doc), "answer")
            entry = known.found(evidence).entry
            if shared := _in_common(passage, entry):
                strength = share + _TITLE_WEIGHT * words.share_of(entry.title) - least
                yield evidence._replace(strength=strength, because=f"also mentions {shared}")


def _sources(known: Knowledge, passage: str) -> Iterator[Evidence]:
    if not known.view:
        return
    part, model = known.source_part(known.sources), known.model
    best = best_to_give(known, part, passage, _BACKGROUND_RANK)
    background = sum(share for _, share in best[_SOURCES_JUDGED:]) / (_BACKGROUND_RANK - _SOURCES_JUDGED)
    least, lead = (_LEAST_SHARE, _LEAST_LEAD) if model else (_LEAST_SHARE_ALONE, _LEAST_LEAD_ALONE)
    for subject, share in best[:_SOURCES_JUDGED]:
        if share < max(least, background + lead):
            continue
        title, text = known.title_and_text(subject)
        held = set(terms(text := f"{title}\n{text}"))
        shared = [word for term, word in subject_words(passage).items() if term in held]
        openings = (title, text[:_EMBEDDED_CHARACTERS])
        if len(shared) >= _LEAST_SHARED_WORDS and (
            model is None or any(cosine(model, passage, one) >= _LEAST_COSINE for one in openings)
        ):
            named = ", ".join(list(dict.fromkeys(shared))[:_WORDS_NAMED])
            yield Evidence(subject, "answer", share, f"also mentions {named}", passage)


def _in_common(passage: str, entry: Entry) -> str:
    """A few of the passage's words that an entry has too."""
    words, counts = subject_words(passage) or all_words(passage), term_counts(entry)
    held = sorted((term for term in words if term in counts), key=lambda term: -counts[term])
    return ", ".join(list(dict.fromkeys(words[term] for term in held))[:_WORDS_NAMED])


def _least(scale: _Scale, scores: Sequence[float]) -> float:
    """The evidence that an entry needs, where the nearest have these scores."""
    background = sum(sorted(scores, reverse=True)[_JUDGED:_BACKGROUND_RANK]) / (_BACKGROUND_RANK - _JUDGED)
    return scale.bar + scale.background * max(background, scale.least_background)
