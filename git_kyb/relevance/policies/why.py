"""What `why` gives: every entry at a place, and the few commits and documents that explain it best."""

from typing import NamedTuple

from git_kyb.read.source_choice import is_made_from
from git_kyb.relevance.evidence import Evidence
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.matchers.history import commits_behind, had_commit, mentioning
from git_kyb.relevance.matchers.place import at_places
from git_kyb.relevance.parsing.code import with_names_as_text
from git_kyb.relevance.question import CodeLocation, Question
from git_kyb.sources.table import COMMITS

# Without a limit, a terminal shows so many entries, and an answer has so many sources.
FEW_ENTRIES, _FEW_SOURCES = 4, 5
# Commits explain and documents only mention, so the first places are for commits.
_COMMITS_FIRST, _DOCUMENTS_AMONG_COMMITS = 3, 2


class Reasons(NamedTuple):
    entries: list[Evidence]
    sources: list[Evidence]
    sources_total: int


def choose(question: Question, known: Knowledge, limit: int | None) -> Reasons:
    has_commits = known.view and COMMITS in known.sources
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
    kept = min(len(documents), _DOCUMENTS_AMONG_COMMITS, max(0, most - _COMMITS_FIRST))
    return Reasons(entries, [*commits[: most - kept], *documents][:most], len(commits) + len(documents))
