"""What history has against a change or a plan. A false warning costs more than a missed one."""

from collections.abc import Container, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from git_kyb.capture.message import READ_OF_EACH_END
from git_kyb.git.objects_plumbing import lines
from git_kyb.relevance.evidence import Evidence, Passage
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.question import Question

if TYPE_CHECKING:
    from git_kyb.relevance.matchers.proposed import Near

MOST_WARNINGS = 3
_MESSAGES_READ = 500
_MOST_REMEMBERED = 4


class Plan(NamedTuple):
    """The warnings about a prompt and the files that are opened, and the attempts that it came close to."""

    warnings: list[Evidence]
    close: list[str]


def about_change(question: Question, known: Knowledge) -> list[Evidence]:
    """Strongest first, and one for each commit or decision."""
    edits = question.edits
    # A caller who may not see the code is not told what a change imports either.
    if not (edits and known.memory.sees_sources and edits.files):
        return []
    from git_kyb.git.in_thread import meanwhile
    from git_kyb.relevance.matchers.brought_in import brought_in
    from git_kyb.relevance.matchers.redo import redone
    from git_kyb.relevance.matchers.undo import undone

    # Blame runs beside the rest, and opens no index.
    traced = meanwhile(lambda: [*undone(question, known)] if known.reads_history else [])
    found = [*brought_in(question, known), *(redone(question, known) if known.reads_history else ())]
    found = sorted([*found, *traced()], key=_strongest_and_newest)
    for cause in _not_examined(question, known):
        known.not_examined(cause)
    return [*_distinct(_not_named(found, question, known))]


def about_plan(question: Question, known: Knowledge, close_before: Container[str] | None) -> Plan:
    """`close_before` has the attempts that the conversation's earlier prompts came close to."""
    tip = known.memory.repository.commit_id("HEAD") if question.text or close_before else None
    if not (tip and known.reads_history):
        return Plan([], [])
    from git_kyb.relevance.matchers.proposed import in_places, near_prompt

    near = sorted(filter(_comes_close, near_prompt(question, known, tip)), key=lambda one: -one.words)
    close = list(dict.fromkeys(one.attempt for one in near))[:_MOST_REMEMBERED]
    told = [one.attempt for one in near[:1] if _proposes(one)]

    def is_close(attempt: str) -> bool:
        return attempt in close or (close_before is not None and attempt in close_before)

    return Plan([*_distinct(in_places(question, known, tip, told, is_close))], close)


def _not_examined(question: Question, known: Knowledge) -> Iterator[str]:
    repository = known.memory.repository
    if known.reads_history and repository.shallow_commits():
        yield "this clone is shallow; `git fetch --unshallow` gets the older commits"
    if known.reads_history and repository.promisor:
        yield "this clone is partial, and the files that it has not fetched were not read"
    if question.edits and question.edits.left_out:
        yield f"{question.edits.left_out:,} of the changed files were not compared with history"
    asked = lines(question.commits[:_MESSAGES_READ])
    sizes = (
        repository.git("cat-file", "--batch-check=%(objectsize)", stdin=asked).text.split() if asked else []
    )
    if any(size.isdigit() and int(size) > 2 * READ_OF_EACH_END for size in sizes):
        yield "a commit's message is too long to be read whole"


def _comes_close(near: "Near") -> bool:
    """In a long history something is like any prompt, so the attempt must be among the likest."""
    if near.cosine is None:
        return near.lead >= 0.6 and min(near.words, near.title) >= 0.12
    return near.cosine >= 0.4 and near.lead >= (0.35 if near.cosine >= 0.55 and near.title >= 0.2 else 0.55)


def _proposes(near: "Near") -> bool:
    """Whether the prompt alone is enough to speak on."""
    return near.lead >= 1 and (min(near.words, near.title) >= 0.3 or (near.cosine or 0) >= 0.7)


def _not_named(found: Sequence[Evidence], question: Question, known: Knowledge) -> Iterator[Evidence]:
    """An author who names the commit, its revert or the decision knows of it."""
    from git_kyb.sources.commits import commits_by_id
    from git_kyb.sources.reverts.naming import is_named_in

    repository = known.memory.repository
    own = commits_by_id(repository, question.commits[:_MESSAGES_READ] if found else ()).values()
    said = "\n".join(one.message for one in own)
    for one in found:
        if not isinstance(one.subject, Passage):
            is_named = known.found(one).entry.key in said
        else:
            ids = [one.subject.document.id, *filter(None, [one.through])] if said else []
            is_named = any(
                is_named_in(said, name, it.message) for name, it in commits_by_id(repository, ids).items()
            )
        if not is_named:
            yield one


def _strongest_and_newest(one: Evidence) -> tuple[float, int]:
    return -one.strength, -one.subject.document.time if isinstance(one.subject, Passage) else 0


def _distinct(found: Iterator[Evidence]) -> Iterator[Evidence]:
    """The commits that one revert took back are one warning, and so are several tries at the same lines."""
    seen: set[object] = set()
    for one in found:
        names: set[object] = {one.through if one.cue == "redo" else one.name}
        if one.cue == "redo" and one.place and one.place.lines:
            names.add((one.place.path, one.place.lines))
        if seen.isdisjoint(names):
            yield one
        seen |= names
