"""What `recall` gives unasked: only strong evidence, and of a file only what binds whoever works there."""

import os
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from typing import Literal, TypeAlias, get_args

from git_kyb.entry.fields import REVIEWED
from git_kyb.entry.model import Entry
from git_kyb.index.docset import DocSet
from git_kyb.index.facets import CLOSED_FACET
from git_kyb.read.source_choice import MEMORY
from git_kyb.relevance.evidence import Evidence
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.matchers.place import at_places
from git_kyb.relevance.matchers.rules import has_loaded, not_loaded
from git_kyb.relevance.question import Question
from git_kyb.sources.document import Document
from git_kyb.sources.table import COMMENT, SECTION

# From the most telling to the least.
Cue: TypeAlias = Literal["error", "rejected", "lines", "symbol", "answer", "file", "folder", "rule"]
_CUES: tuple[str, ...] = get_args(Cue)
# What somebody who touches the code must know unasked, the most binding first.
_BINDING_KINDS = ("constraint", "incident", "decision", "risk", "lesson")
_MOST_READ = 200
# Once one answer is over the bar, others that are this near it come along.
_COMPANY = 0.15
_MORE_FOR_A_GUESS = 0.15
_LAST_ASKED = "index/sources-asked"


def choose(question: Question, known: Knowledge, opened: Container[str] = ()) -> list[Evidence]:
    """Entries, reviewed and settled ones first. A source is given only where the text called up no entry.

    The rules for the files come last. Neither a rule nor a comment is given from a file that the caller has
    `opened`.
    """
    entries = known.only(MEMORY)
    found = list(_about_files(question, entries))
    by_text = list(_about_text(question, entries)) if known.selection.total else []

    def order(one: Evidence) -> tuple[bool, bool, int, float, int, str]:
        scope, _, version, entry = known.found(one)
        is_pending = bool(known.corpus.pending.branch(scope, entry))
        return (
            is_pending,
            entry.standing not in REVIEWED,
            _CUES.index(one.cue),
            -one.strength,
            -version.time,
            entry.key,
        )

    source = None if by_text else _best_source(question, known.only(*known.sources), opened)
    rules = [one for one in not_loaded(question, known) if one.name not in opened]
    return [*sorted([*found, *by_text], key=order), *filter(None, [source]), *rules]


def _about_files(question: Question, known: Knowledge) -> Iterator[Evidence]:
    binding: dict[str, DocSet] = {}
    for place in question.places:
        matches = at_places(Question(places=[place]), known)
        for scope, snapshot, _ in (one.located for one in matches if one.located.scope not in binding):
            binding[scope] = snapshot.with_facet("kind", _BINDING_KINDS) - snapshot.with_facet(CLOSED_FACET)
        matches = [one for one in matches if (one.located.version.doc or 0) in binding[one.located.scope]]
        for one, found in zip(matches, known.load(one.located for one in matches[:_MOST_READ]), strict=False):
            # A guess is anchored to every file of its commit, so only the very lines call it up.
            if found.entry.is_guess and one.cue != "symbol":
                continue
            cue = {"symbol": "lines", "folder": "folder"}.get(one.cue, "file")
            # Among the file's own, what is anchored to some other part of it comes last.
            distance = (one.cue == "inside" and bool(place.lines)) - one.strength
            where = ", where these lines are" if cue == "lines" else ""
            whose = f"replaces {one.because}, which was " if one.because else ""
            strength = -_binding_order(found.entry) - len(_BINDING_KINDS) * distance
            yield one._replace(cue=cue, strength=strength, because=f"{whose}anchored to {one.through}{where}")


def _about_text(question: Question, known: Knowledge) -> Iterator[Evidence]:
    if not (question.text or question.errors):
        return
    # Most hooks are about a file, and need none of these.
    from git_kyb.entry.work import is_closed
    from git_kyb.relevance.matchers.answer import answering
    from git_kyb.relevance.matchers.error import same_error
    from git_kyb.relevance.matchers.names import named
    from git_kyb.relevance.matchers.rejected import rejected
    from git_kyb.relevance.parsing.error_lines import BEYOND_DOUBT

    for one in same_error(question, known):
        if one.strength >= BEYOND_DOUBT or not known.found(one).entry.is_guess:
            yield one
    yield from rejected(question, known)
    names = list(named(question, known))
    for one, (*_, entry) in zip(names, known.load(one.located for one in names), strict=True):
        if not is_closed(entry) and (one.cue == "symbol" or not entry.is_guess):
            yield one._replace(strength=-_binding_order(entry))
    yield from _over_the_bar(answering(question, known), known)


def _over_the_bar(answers: Iterable[Evidence], known: Knowledge) -> Iterator[Evidence]:
    judged = [(one, known.found(one).entry.is_guess) for one in answers]
    judged = [
        (one._replace(strength=one.strength - _MORE_FOR_A_GUESS * guess), guess) for one, guess in judged
    ]
    answered = {one.through for one, _ in judged if one.strength >= 0}
    return (
        one
        for one, guess in judged
        if one.through in answered and one.strength >= (0 if guess else -_COMPANY)
    )


def _best_source(question: Question, known: Knowledge, opened: Container[str]) -> Evidence | None:
    if not (known.sources and (question.text or question.errors) and _is_worth_asking(question, known)):
        return None
    from git_kyb.relevance.matchers.answer import answering
    from git_kyb.relevance.matchers.error import same_error
    from git_kyb.relevance.parsing.error_lines import BEYOND_DOUBT

    found = [
        *(one for one in same_error(question, known) if one.strength >= BEYOND_DOUBT),
        *answering(question, known),
    ]
    here = {place.path for place in question.places}

    def is_news(document: Document) -> bool:
        is_seen = document.kind == COMMENT and (document.id in opened or document.id in here)
        return not (
            document.is_outdated or is_seen or (document.kind == SECTION and has_loaded(known, document.id))
        )

    return max(
        (one for one in found if is_news(one.passage.document)),
        key=lambda one: (one.strength, one.passage.document.time, one.passage.document.id),
        default=None,
    )


def _is_worth_asking(question: Question, known: Knowledge) -> bool:
    """In a hurry, whether anything indexed so far, on any branch, comes near. That takes no call of git."""
    memory, repository = known.memory, known.memory.repository
    if known.effort.may_index:
        return True
    # A repository without a memory is left as it was found.
    if not os.path.isdir(repository.state_path()):
        return False
    from git_kyb.relevance.matchers.answer import may_a_source_answer
    from git_kyb.sources.source_index import SourcePart

    # A fresh clone may never be searched, so another process indexes what HEAD has gained.
    if (tip := repository.commit_id("HEAD")) and repository.read_state(_LAST_ASKED) != tip:
        from git_kyb.sources.background import finish_in_background

        with suppress(OSError):
            repository.write_state(_LAST_ASKED, tip)
            finish_in_background(repository, tip)
    everything = DocSet(b"\1" * memory.sources.size)
    part = SourcePart(memory.sources, everything, everything)
    return bool(everything) and (bool(question.errors) or may_a_source_answer(question, part))


def _binding_order(entry: Entry) -> int:
    return _BINDING_KINDS.index(entry.kind) if entry.kind in _BINDING_KINDS else len(_BINDING_KINDS)
