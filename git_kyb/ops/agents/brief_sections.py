"""The entries that each section of a brief draws on, best first. They are read only as they are needed."""

import heapq
import time
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from git_kyb.entry.fields import GUESSED, REVIEWED
from git_kyb.index.docset import DocSet
from git_kyb.index.facets import ANCHOR_FACET, CLOSED_FACET, REMINDER_FACET
from git_kyb.index.snapshot import Snapshot
from git_kyb.ops.agents.brief_profiles import OFF, team_pins
from git_kyb.read.corpus import Located
from git_kyb.read.filters import Selection
from git_kyb.read.rows import Found, found_at, load

_AT_ONCE = 50
# The limit for deadlines, and for entries about the branch; the index has the rest.
_MOST_IN_A_SECTION = 40
_BY_SEVERITY = (["critical"], ["high"], None)


class Candidate(NamedTuple):
    found: Found
    # Why the entry is in this part of the brief.
    remark: str = ""


def pinned(selection: Selection, profile: str, own: dict[str, str]) -> list[tuple[Found, str]]:
    """Return the entries pinned in this profile, each with its mode; the user's own pins come first."""
    marked = _newest(
        selection, lambda snapshot: snapshot.with_facet("pin") | snapshot.with_facet("key", [*own])
    )
    modes = (
        (found, own.get(found.entry.key) or team_pins(found.entry).get(profile, OFF)) for found in marked
    )
    return sorted(
        (pair for pair in modes if pair[1] != OFF),
        key=lambda pair: (pair[0].entry.key not in own, pair[0].entry.key),
    )


def as_approved(found: Found) -> Candidate:
    """Return the entry as last reviewed, since an agent's edit must not displace what a person pinned."""
    scope, snapshot, version, _ = found
    if (doc := snapshot.unapproved_edits.get(version.doc or 0)) is not None:
        found = found_at(Located(scope, snapshot, snapshot.versions([doc])[doc]))
    return Candidate(found)


def without_guesses(snapshot: Snapshot) -> DocSet:
    """All but what a hook guessed or an agent proposed, and no person has acked."""
    guessed = snapshot.with_facet("captured", GUESSED)
    return snapshot.all_docs - (guessed - snapshot.with_standing(REVIEWED))


def open_incidents(selection: Selection) -> Iterator[Candidate]:
    for levels in _BY_SEVERITY:

        def wanted(snapshot: Snapshot, levels: list[str] | None = levels) -> DocSet:
            docs = snapshot.with_facet("kind", ["incident"]) - snapshot.with_facet(CLOSED_FACET)
            return docs & snapshot.with_facet("severity", levels) if levels else docs

        yield from (Candidate(found, found.entry.text("severity")) for found in _newest(selection, wanted))


def near_deadlines(selection: Selection) -> Iterator[Candidate]:
    if _any_has(selection, REMINDER_FACET):
        from git_kyb.read.reminders import near_their_date

        now = selection.corpus.moment.time or int(time.time())
        for located, deadline in islice(near_their_date(selection, now, None), _MOST_IN_A_SECTION):
            found = found_at(located)
            text, is_late = found.entry.text, deadline.moment < now
            facts = [
                f"{deadline.field} {text(deadline.field)}",
                "late" * is_late,
                "hard" * (text("hard") == "true"),
                text("assignee"),
            ]
            yield Candidate(found, ", ".join(filter(None, facts)))


def about_this_branch(selection: Selection) -> Iterator[Candidate]:
    """Yield the entries about this branch's changed files, by anchors alone, which needs no history."""
    if _any_has(selection, ANCHOR_FACET):
        from git_kyb.code.branch_changes import changed_paths

        if paths := changed_paths(selection.corpus.memory.repository):
            from git_kyb.relevance.knowledge import Knowledge
            from git_kyb.relevance.matchers.place import at_places
            from git_kyb.relevance.question import CodeLocation, Question

            known = Knowledge(selection)
            best = at_places(Question(places=[CodeLocation(path) for path in paths]), known)
            for one in best[:_MOST_IN_A_SECTION]:
                yield Candidate(known.found(one), f"about {one.through}")


def the_rest(selection: Selection) -> Iterator[Candidate]:
    """Yield the entries for the index: reviewed, waiting for review, pending, and then closed work."""
    pending = cache(selection.corpus.pending.docs)
    closed = cache(lambda snapshot: snapshot.with_facet(CLOSED_FACET))
    tiers: tuple[Callable[[Snapshot], DocSet], ...] = (
        lambda snapshot: snapshot.with_standing(REVIEWED) - closed(snapshot) - pending(snapshot),
        lambda snapshot: (
            snapshot.all_docs - snapshot.with_standing(REVIEWED) - closed(snapshot) - pending(snapshot)
        ),
        lambda snapshot: pending(snapshot) - closed(snapshot),
        closed,
    )
    return (Candidate(found) for tier in tiers for found in _newest(selection, tier))


def _newest(selection: Selection, wanted: Callable[[Snapshot], DocSet]) -> Iterator[Found]:
    def of_scope(scope: str) -> Iterator[tuple[int, str, int]]:
        part = selection.parts[scope]
        docs = part.candidates and part.candidates & wanted(part.snapshot)
        return ((-written, scope, doc) for written, doc in part.snapshot.newest_first(docs))

    merged = heapq.merge(*map(of_scope, selection.parts), key=lambda row: row[0])
    while batch := list(islice(merged, _AT_ONCE)):
        versions = {
            scope: part.snapshot.versions([doc for _, own, doc in batch if own == scope])
            for scope, part in selection.parts.items()
        }
        yield from load(selection, [(scope, versions[scope][doc]) for _, scope, doc in batch])


def _any_has(selection: Selection, facet: str) -> bool:
    return any(part.snapshot.has_facet(facet) for part in selection.parts.values())
