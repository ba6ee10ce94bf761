"""The commits and documents that explain a piece of code, for `why`."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from git_kyb.code.commits import OFFLINE, full_ids
from git_kyb.entry.model import Entry
from git_kyb.memory.memory import Memory
from git_kyb.read.as_of import Moment
from git_kyb.read.code_matches import CodeLocation
from git_kyb.read.code_question import CodeQuestion
from git_kyb.read.source_choice import COMMITS, DOCS, code_at, is_made_from
from git_kyb.read.source_rows import Source, SourceRows
from git_kyb.read.source_search import hurried_view
from git_kyb.sources.document import as_text
from git_kyb.sources.explaining import Explanation, explain_file, explain_lines, read_commits
from git_kyb.sources.ranking import part_of, rank_sources
from git_kyb.sources.same_subject import with_same_subject
from git_kyb.text.tokenizer import query_terms

_COMMITS_OF_A_FOLDER = 200
_DOCUMENTS_READ = 30
_DOCUMENTS_AMONG_COMMITS = 2
# A plain word such as `run` stands in many documents that are not about the function of that name.
_DISTINCTIVE = re.compile(r"[a-z0-9][A-Z_]\w|\w[./]\w")


@dataclass
class Reason(Source):
    # It wrote the lines, wrote those around them, changed the file, is the commit that was named, or is a
    # document that mentions the code.
    match: Literal["line", "nearby", "history", "commit", "mention"]
    # The file that it changed, or the name that it mentions.
    through: str | None
    # It wrote the lines, but a later commit has changed them.
    overwritten: bool = False


class Reasons:
    """What the sources say about one question."""

    def __init__(
        self,
        memory: Memory,
        moment: Moment,
        places: Sequence[str],
        question: CodeQuestion,
        *,
        is_change: bool,
    ) -> None:
        self._memory, self._repository, self._places = memory, memory.repository, places
        self._question, self._is_change, self._is_past = question, is_change, moment != Moment()
        tip = code_at(memory, moment) if places else None
        self._view = hurried_view(memory, tip, places, is_past=self._is_past) if tip else None
        self._explanations = self._explain()

    def authors_of(self, place: CodeLocation) -> list[str]:
        """The commits that last changed the lines that were asked about in a file, the most telling first."""
        if self._question.is_symbol:
            return []
        changed = {touch.commit for touch in place.history or ()}
        # Lines that came from another file have commits that the file's own history lacks.
        return [
            one.document.id
            for one in self._explanations
            if one.is_last and (not self._is_change or one.document.id in changed)
        ]

    def rows(self, entries: Sequence[Entry], limit: int) -> tuple[list[Reason], int]:
        """The best few, and how many there are in all. What one of `entries` was made from is left out."""

        def is_new(source_id: str) -> bool:
            return not any(is_made_from(entry, source_id) for entry in entries)

        is_wanted = self._view and COMMITS in self._places
        commits = [
            one
            for one in self._explanations
            if is_wanted and self._counts(one.document.id) and is_new(one.document.id)
        ]
        documents = [row for row in self._mentions() if is_new(row.id)]
        # Commits explain and documents only mention, so the first three places are for commits.
        kept = min(len(documents), _DOCUMENTS_AMONG_COMMITS, max(0, limit - 3))
        rows = [*map(self._commit_row, commits[: limit - kept]), *documents][:limit]
        return rows, len(commits) + len(documents)

    @cached_property
    def _rows(self) -> SourceRows:
        assert self._view
        return SourceRows(self._memory.sources, self._view, is_head=not self._is_past)

    def _counts(self, commit: str) -> bool:
        """Whether the code had this commit at the moment that is asked about."""
        if not (self._is_past and self._view):
            return True
        doc = self._memory.sources.numbers_of([commit]).get(commit)
        return doc is not None and self._view.holds(doc)

    def _explain(self) -> list[Explanation]:
        repository, question = self._repository, self._question
        if question.lines or self._is_change:
            found = explain_lines(
                repository, question.lines, in_depth=not self._is_change, counts=self._counts
            )
            if self._is_change and self._view and COMMITS in self._places:
                found = with_same_subject(
                    self._memory.sources, self._view, found, question.lines, question.commits
                )
            if (
                not any(one.wrote_them or one.is_near for one in found)
                and question.lines
                and repository.promisor
            ):
                self._memory.notice(
                    "this partial clone lacks the earlier versions of these lines; `git blame` fetches them"
                )
            # Lines that are not committed yet have no commit, but their file may.
            if found or self._is_change:
                return found
        if not (self._view and COMMITS in self._places):
            return []
        if not question.places:
            named = read_commits(repository, set(full_ids(repository, question.commits).values()))
            return [Explanation(document, 1.0, "") for document in named.values()]
        [place] = question.places
        history = [touch.commit for touch in place.history or ()]
        if place.history is None:
            newest = (
                "rev-list",
                "--no-merges",
                f"-{_COMMITS_OF_A_FOLDER}",
                self._view.tip,
                "--",
                place.path or ".",
            )
            history = repository.git(
                "--literal-pathspecs", *newest, check=False, environment=OFFLINE
            ).text.split()
        return explain_file(repository, place.path, history, is_whole=place.history is not None)

    def _commit_row(self, one: Explanation) -> Reason:
        row = vars(self._rows.commit_row(one.document))
        if not self._question.places:
            return Reason(**row, match="commit", through=None)
        return Reason(
            **row,
            match="line" if one.wrote_them else "nearby" if one.is_near else "history",
            through=as_text(os.fsencode(one.path)),
            overwritten=one.wrote_them and not one.is_last,
        )

    def _mentions(self) -> Iterator[Reason]:
        """The sections and changelog items that name the symbol, or else the file."""
        if not self._view or DOCS not in self._places or self._is_change or not self._question.places:
            return
        [place], index = self._question.places, self._memory.sources
        names = place.symbols or ([] if self._question.lines else [posixpath.basename(place.path)])
        name = next(filter(_DISTINCTIVE.search, names), None)
        if name is None:
            return
        scored, _ = rank_sources(part_of(index, self._view, [DOCS]), name, _DOCUMENTS_READ, None, 0)
        best = [one.doc for one in sorted(scored, key=lambda one: -one.score)[:_DOCUMENTS_READ]]
        documents, whole_word = index.documents(best), re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        for doc in best:
            if documents[doc].id != place.path and whole_word.search(
                f"{documents[doc].title} {documents[doc].text}"
            ):
                yield Reason(
                    **vars(self._rows.row(doc, documents[doc], query_terms(name)[:1])),
                    match="mention",
                    through=name,
                )
