"""The entries that answer a prompt.

Being nearest is not enough, since in any memory something is. An entry must stand clear of those that
merely share the prompt's subject. tests/bench/recall.py scores a change to the numbers here.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from git_kyb.index.docset import DocSet
from git_kyb.index.progress import no_progress
from git_kyb.read.cues.evidence import Words, cosine, direction_of
from git_kyb.read.cues.finding import Finding, found_in, in_common, is_guess
from git_kyb.read.cues.wording import all_words, passages, subject_words
from git_kyb.read.filters import Selection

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
# Once one entry is over the bar, others that are this near it come along.
_COMPANY = 0.15
_MORE_FOR_A_GUESS = 0.15
# "How do I run the tests?" has everyday words alone, and calls up only what says nearly the same.
_MORE_WITHOUT_A_SUBJECT = 0.2
# Each sentence of a long prompt is one more chance of a stray match.
_MORE_FOR_A_SENTENCE = 0.04
# A title is seldom nearer than its entry by more than this, so below that it is not worth a vector.
_TITLE_GAIN = 0.4
_VECTORS_IN_A_HURRY = 3
_SECONDS_FOR_VECTORS = 2.0


class _Near(NamedTuple):
    part: int
    doc: int
    words: float
    cosine: float = 0.0


def by_prompt(selection: Selection, prompt: str, model: "Model | None", quick: bool) -> Iterator[Finding]:
    parts = list(selection.parts.values())
    asked = passages(prompt)
    embedded = _embedded(selection, model, quick) if model and asked else None
    for number, passage in enumerate(asked):
        words = Words(parts, passage)
        judged: list[Finding] = []
        if model and embedded:
            judged += _by_meaning(selection, passage, words, model, embedded)
        if not embedded or any(part.candidates - own for part, own in zip(parts, embedded, strict=True)):
            judged += _by_words(selection, passage, words, embedded)
        more = _MORE_FOR_A_SENTENCE * bool(number) + _MORE_WITHOUT_A_SUBJECT * (not subject_words(passage))
        margins = [one.strength - more - _MORE_FOR_A_GUESS * is_guess(one.found.entry) for one in judged]
        if max(margins, default=-1.0) >= 0:
            for one, margin in zip(judged, margins, strict=True):
                if margin >= (0 if is_guess(one.found.entry) else -_COMPANY):
                    yield one._replace(strength=margin)


def _embedded(selection: Selection, model: "Model", quick: bool) -> list[DocSet]:
    """For each part, the candidates that have vectors, once the newest have been given theirs."""
    from git_kyb.index.meaning.vectors import Vectors

    deadline, found = time.monotonic() + _SECONDS_FOR_VECTORS, []
    for part in selection.parts.values():
        with closing(Vectors(part.searchable, model.identity)) as vectors:
            if missing := part.candidates - vectors.embedded():
                newest = sorted(missing, reverse=True)[: _VECTORS_IN_A_HURRY if quick else None]
                vectors.embed_in_order(model, newest, no_progress, lambda: time.monotonic() < deadline)
            found.append(part.candidates & vectors.embedded())
    return found


def _by_meaning(
    selection: Selection, passage: str, words: Words, model: "Model", embedded: Sequence[DocSet]
) -> Iterator[Finding]:
    nearest, cosines = _nearest(selection, passage, words, model, embedded)
    least = _least(_WITH_MEANING, cosines)
    for near in nearest[:_JUDGED]:
        needed = least - _WORDS_WEIGHT * near.words
        if near.cosine + _TITLE_GAIN >= needed:
            found = found_in(selection, near.part, near.doc)
            meaning = max(near.cosine, cosine(model, passage, found.entry.title))
            shared = in_common(subject_words(passage) or all_words(passage), found.entry)
            because = "close in meaning" + (f", and also mentions {', '.join(shared)}" if shared else "")
            yield Finding(found, "answer", because, meaning - needed)


def _nearest(
    selection: Selection, passage: str, words: Words, model: "Model", embedded: Sequence[DocSet]
) -> tuple[list[_Near], list[float]]:
    """The best by words and meaning together, best first, and the greatest cosines."""
    import numpy as np

    from git_kyb.index.meaning.matrix import matrix_of, members
    from git_kyb.index.meaning.vectors import Vectors
    from git_kyb.index.search.fusion import worth_scoring

    direction = direction_of(model, passage)
    nearest: list[_Near] = []
    greatest: list[float] = []
    for number, part in enumerate(selection.parts.values()):
        docs, shares = members(embedded[number]), words.shares(number)
        with closing(Vectors(part.searchable, model.identity)) as vectors:
            by_words = np.argsort(-shares)[: 5 * _BACKGROUND_RANK].tolist()
            proposed = worth_scoring(vectors, docs, len(part.corpus), direction, by_words)
            docs = docs if proposed is None else proposed
            cosines = matrix_of(vectors, len(direction)).cosines(vectors, docs, direction)
        best = np.argsort(-(cosines + _WORDS_WEIGHT * shares[docs]), kind="stable")[:_JUDGED]
        nearest += [_Near(number, int(docs[at]), float(shares[docs[at]]), float(cosines[at])) for at in best]
        greatest += np.sort(cosines)[-_BACKGROUND_RANK:].tolist()
    return sorted(nearest, key=lambda near: -near.cosine - _WORDS_WEIGHT * near.words), greatest


def _by_words(
    selection: Selection, passage: str, words: Words, embedded: Sequence[DocSet] | None
) -> Iterator[Finding]:
    """Judges the entries that have no vector."""
    best = words.best(_BACKGROUND_RANK)
    least = _least(_BY_WORDS, list(best.values()))
    for (part, doc), share in list(best.items())[:_JUDGED]:
        if not (embedded and doc in embedded[part]):
            found = found_in(selection, part, doc)
            if shared := in_common(subject_words(passage) or all_words(passage), found.entry):
                evidence = share + _TITLE_WEIGHT * words.share_of(found.entry.title)
                yield Finding(found, "answer", f"also mentions {', '.join(shared)}", evidence - least)


def _least(scale: _Scale, scores: Sequence[float]) -> float:
    """The evidence that an entry needs, where the nearest have these scores."""
    background = sum(sorted(scores, reverse=True)[_JUDGED:_BACKGROUND_RANK]) / (_BACKGROUND_RANK - _JUDGED)
    return scale.bar + scale.background * max(background, scale.least_background)
