"""What `why` gives: every entry at a place, and the few commits and documents that explain it best."""

from typing import NamedTuple

from git_kyb.read.source_choice import is_made_from
from git_kyb.relevance.evidence import Evidence
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.matchers.history import commits_behind, had_commit, mentioning
from git_kyb.relevance.matchers.place import at_places
from git_kyb.relevance.matchers.rules import governing
from git_kyb.relevance.one_change import one_for_each_change
from git_kyb.relevance.parsing.code import with_names_as_text
from git_kyb.relevance.question import CodeLocation, Question
from git_kyb.sources.table import COMMENTS, COMMITS, THREADS
from git_kyb.text.reasons import signs_of_a_reason

# Without a limit, a terminal shows so many entries, and an answer has so many sources.
FEW_ENTRIES, _FEW_SOURCES = 4, 4
# Commits explain and documents only mention, so the first places are for commits.
_COMMENTS_FIRST, _COMMITS_FIRST, _DOCUMENTS_AMONG_COMMITS = 2, 2, 1
_RULES_FOR_LINES, _RULES_FOR_A_FILE = 2, 3
_REVIEWS_FIRST, _LOOKED_AHEAD = 1, 10


class Reasons(NamedTuple):
    entries: list[Evidence]
    sources: list[Evidence]
    sources_total: int


def choose(question: Question, known: Knowledge, limit: int | None) -> Reasons:
    has_threads = THREADS in known.sources and known.view and known.memory.sources.threads
    has_commits = has_threads or (known.view and COMMITS in known.sources)
    # Blame takes long, and serves only to list commits or to find the entries that are linked to them.
    is_linked = any(part.snapshot.has_facet("commits") for part in known.parts.values())
    commits = list(commits_behind(question, known)) if has_commits or is_linked or not question.change else []

    def with_authors(place: CodeLocation) -> CodeLocation:
        last = [] if question.is_symbol else [one.passage.document.id for one in commits if one.cue == "line"]
        # Lines that came from another file have commits that the file's own history lacks.
        own = {touch.commit for touch in place.history or ()} if question.change else set(last)
        return with_names_as_text(place)._replace(blamed=[commit for commit in last if commit in own])

    entries = at_places(question._replace(places=[*map(with_authors, question.places)]), known)
    # Only an entry that is sure to be read stands in for its commit.
    leading = known.load(one.located for one in entries[: limit or FEW_ENTRIES])

    def is_new(one: Evidence) -> bool:
        return not any(is_made_from(found.entry, one.passage.document.id) for found in leading)

    commits = [
        one for one in commits if has_commits and had_commit(known, one.passage.document.id) and is_new(one)
    ]
    documents, most = [*filter(is_new, mentioning(question, known))], limit or _FEW_SOURCES
    at_the_lines, around = _comments(question, known)
    reviews: list[Evidence] = []
    if has_threads:
        from git_kyb.relevance.matchers.discussed import reviews_at, with_their_threads

        commits = with_their_threads(known, commits)
        reviews = [] if question.change else reviews_at(question, known, commits)
    # Who else changed the lines matters only if they said why.
    if question.lines and not (limit or question.change):
        commits = [
            one
            for at, one in enumerate(commits)
            if not at or one.cue == "line" or signs_of_a_reason(one.passage.document.text)
        ]
    first = [*at_the_lines[:_COMMENTS_FIRST], *commits[:_COMMITS_FIRST], *around[:1]]
    rest = [*commits[_COMMITS_FIRST:], *at_the_lines[_COMMENTS_FIRST:], *around[1:]]
    kept = min(len(documents), _DOCUMENTS_AMONG_COMMITS, max(0, most - len(first)))
    parts = [*[*first, *rest][: most - kept], *documents[: most + _LOOKED_AHEAD]]
    sources = one_for_each_change(parts)
    total = len(first) + len(rest) + len(documents) - (len(parts) - len(sources))
    # A review of the lines follows the change that wrote them, and is no repeat of its pull request.
    after = min(len(at_the_lines), _COMMENTS_FIRST) + 1
    sources[after:after] = reviews[: max(_REVIEWS_FIRST, most - len(sources))]
    return Reasons(entries, *_with_rules(question, known, sources[:most], total + len(reviews), limit))


def _with_rules(
    question: Question, known: Knowledge, sources: list[Evidence], total: int, limit: int | None
) -> tuple[list[Evidence], int]:
    """Rules come last. A rule for everything says nothing of this place, and only fills spare room."""
    rules = governing(question, known) if known.view else []
    narrow = [one for one in rules if one.strength]
    ruling = {one.name for one in narrow}
    kept = [one for one in sources if not (one.cue == "mention" and one.name in ruling)]
    total -= len(sources) - len(kept)
    if limit:
        shown = rules[: max(limit - len(kept), bool(narrow) and limit > _FEW_SOURCES)]
        kept = kept[: limit - len(shown)]
    elif question.lines:
        shown = narrow[:_RULES_FOR_LINES]
    else:
        shown = [
            *narrow[:_RULES_FOR_A_FILE],
            *rules[len(narrow) :][: max(0, _FEW_SOURCES - len(kept) - len(narrow))],
        ]
    return [*kept, *shown], total + max(len(narrow), len(shown))


def _comments(question: Question, known: Knowledge) -> tuple[list[Evidence], list[Evidence]]:
    """Those that stand at the very lines, and the others, each best first. They are today's."""
    if not (COMMENTS in known.sources and question.lines and known.view) or known.is_past or question.change:
        return [], []
    from git_kyb.relevance.matchers.beside import ABOVE_THEM, comments_beside

    found = sorted(comments_beside(question), key=lambda one: -one.strength)
    count = sum(one.strength > ABOVE_THEM + 0.1 for one in found)
    return found[:count], found[count:]
