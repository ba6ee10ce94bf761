"""What a question is put to: some entries and some sources, at one moment and with one effort."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property, partial
from typing import TYPE_CHECKING

from git_kyb.index.docset import DocSet
from git_kyb.index.meaning.model_files import ModelUnavailable, chosen_model, is_loaded
from git_kyb.index.search.bm25 import Part
from git_kyb.index.searchable import Searched
from git_kyb.index.searched_text import searched_fields
from git_kyb.read.as_of import Moment
from git_kyb.read.corpus import Located
from git_kyb.read.filters import Selection
from git_kyb.read.rows import Found, load
from git_kyb.read.source_choice import MEMORY, code_at, why_no_sources
from git_kyb.relevance.effort import FULL, Effort
from git_kyb.relevance.evidence import Evidence, Passage
from git_kyb.sources.table import COMMITS, SOURCES, THREADS
from git_kyb.text.plain import counted

if TYPE_CHECKING:
    from git_kyb.index.meaning.model import Model
    from git_kyb.index.search.scoring import Ranking
    from git_kyb.read.source_rows import SourceRows
    from git_kyb.read.source_types import Source
    from git_kyb.sources.reverts.revert_index import Reverts
    from git_kyb.sources.source_index import SourcePart, View


class Knowledge:
    """Nothing is opened or loaded until a matcher asks for it."""

    def __init__(
        self, selection: Selection, look_in: Sequence[str] = (MEMORY,), effort: Effort = FULL
    ) -> None:
        self.selection, self.corpus, self.memory = selection, selection.corpus, selection.corpus.memory
        self.effort = effort
        self.has_entries = MEMORY in look_in
        self.sources = [name for name in look_in if name != MEMORY]
        self.is_past = self.corpus.moment != Moment()
        # How the entries (True) and the sources were ranked, and what a half-typed word was taken for.
        self.rankings: dict[bool, Ranking] = {}
        self.more_terms: list[str] = []
        self.model_problems: list[str] = []
        self._found: dict[tuple[str, int | None], Found] = {}
        self.gaps_in_warnings: list[str] = []
        self._reverts: dict[str, Reverts] = {}
        self._began = time.monotonic()
        if effort.seconds_for_labels:
            self.corpus.judge.seconds = effort.seconds_for_labels

    def only(self, *look_in: str) -> "Knowledge":
        """The same, narrowed to some places. What has been loaded and ranked is shared."""
        narrowed = copy(self)
        narrowed.has_entries = self.has_entries and MEMORY in look_in
        narrowed.sources = [name for name in self.sources if name in look_in]
        return narrowed

    @property
    def parts(self) -> dict[str, Part]:
        """The entries that may be given, by scope."""
        return self.selection.parts if self.has_entries else {}

    def collections(self) -> Iterator[Sequence[Searched]]:
        """The entries and then the sources. Each has word statistics of its own."""
        if self.parts:
            yield list(self.parts.values())
        if self.sources and self.view:
            yield [self.source_part(self.sources)]

    def subject(self, part: Searched, doc: int) -> Located | Passage:
        if not isinstance(part, Part):
            return Passage(self.memory.sources.documents([doc])[doc], doc)
        scope = next(name for name, own in self.corpus.snapshots.items() if own is part.snapshot)
        return Located(scope, part.snapshot, part.snapshot.versions([doc])[doc])

    def load(self, subjects: Iterable[Located]) -> list[Found]:
        """These versions with their entries, each of which is read only once."""
        wanted = [((one.scope, one.version.doc), one) for one in subjects]
        new = {name: (one.scope, one.version) for name, one in wanted if name not in self._found}
        self._found.update(zip(new, load(self.selection, list(new.values())), strict=True))
        return [self._found[name] for name, _ in wanted]

    def found(self, evidence: Evidence) -> Found:
        return self.load([evidence.located])[0]

    def title_and_text(self, subject: Located | Passage) -> tuple[str, str]:
        if isinstance(subject, Passage):
            return subject.document.title, subject.document.text
        entry = self.load([subject])[0].entry
        fields = (text for _, text in searched_fields(entry, "words", "meaning"))
        return entry.title, "\n".join([entry.body, *fields])

    @cached_property
    def has_model(self) -> bool:
        """Whether there is a model to use. Telling that does not load it."""
        choice = chosen_model(self.memory.repository) if self.effort.uses_model else None
        try:
            return bool(choice and (self.effort.loads_model or is_loaded(choice)) and choice.files())
        except ModelUnavailable as error:
            self.model_problems.append(str(error))
            return False

    @cached_property
    def model(self) -> "Model | None":
        if not (self.has_model and (choice := chosen_model(self.memory.repository))):
            return None
        # Where indexing the sources' words took most of the time, there is none left for this.
        view = vars(self).get("view")
        is_late = view and (not view.is_complete or time.monotonic() - self._began > FULL.seconds_for_sources)
        if is_late and not is_loaded(choice):
            return None
        from git_kyb.index.meaning.model import load_model

        try:
            return load_model(choice)
        except ModelUnavailable as error:
            self.model_problems.append(str(error))
            return None

    def embedded(self, part: Searched) -> DocSet:
        """The candidates that have vectors, once the newest have been given theirs."""
        from contextlib import closing

        from git_kyb.index.meaning.vectors import Vectors
        from git_kyb.index.progress import no_progress

        assert self.model
        deadline = time.monotonic() + self.effort.seconds_for_vectors
        with closing(Vectors(part.searchable, self.model.identity)) as vectors:
            if missing := vectors.missing(part.candidates):
                newest = sorted(missing, reverse=True)[: self.effort.vectors]
                vectors.embed_in_order(self.model, newest, no_progress, lambda: time.monotonic() < deadline)
                missing = vectors.missing(part.candidates)
        return part.candidates - missing

    @cached_property
    def view(self) -> "View | None":
        """The sources as far as they can be had in time, with a notice of what they lack."""
        if not (self.sources and (tip := code_at(self.memory, self.corpus.moment))):
            return None
        from git_kyb.sources.source_index import View
        from git_kyb.sources.views import view_of

        if not self.effort.reads_index:
            return View(tip)
        seconds, may_add = self.effort.seconds_for_sources, self.effort.may_index
        index, until = self.memory.sources, self.corpus.moment.time
        view = view_of(index, tip, seconds=seconds, may_add=may_add, is_past=self.is_past, until=until)
        for notice in self._gaps(view) if may_add else ():
            self.memory.notice(notice)
        return view

    @cached_property
    def reads_history(self) -> bool:
        """Whether warnings may come from commits. They do wherever else the question looks."""
        return why_no_sources(self.memory) is None

    def reverts_at(self, commit: str, *, is_for_change: bool = False) -> "Reverts":
        """As far as they can be had in time. Another process then reads the rest."""
        if commit not in self._reverts:
            most = self.effort.commits_for_warnings if is_for_change else self.effort.commits_for_labels
            found = self._reverts[commit] = self.memory.reverts.at(commit, most)
            if not found.is_complete:
                from git_kyb.sources.background import finish_in_background

                finish_in_background(self.memory.repository, commit, "reverts")
                if is_for_change:
                    self.not_examined(f"only the newest {most:,} commits have been read so far")
        return self._reverts[commit]

    def view_with_new_commits(self, tip: str) -> "View":
        """Even in a hurry one step of indexing is done, so that the first prompt in a new clone is heard."""
        from git_kyb.sources.background import finish_in_background
        from git_kyb.sources.views import view_of

        view = view_of(self.memory.sources, tip, seconds=self.effort.seconds_for_sources)
        if not view.is_complete:
            finish_in_background(self.memory.repository, tip)
        return view

    def not_examined(self, cause: str) -> None:
        self.gaps_in_warnings.append(cause)
        self.memory.notice(f"warnings may be missing: {cause}")

    def source_part(self, names: Sequence[str]) -> "SourcePart":
        assert self.view
        return self.memory.sources.part(self.view, names)

    @cached_property
    def source_rows(self) -> "SourceRows":
        from git_kyb.read.source_rows import SourceRows

        assert self.view
        reverts = partial(self.reverts_at, self.view.tip)
        return SourceRows(self.memory.sources, self.view, reverts, is_head=not self.is_past)

    def row(self, evidence: Evidence, terms: Collection[str] = (), rank: int = 0) -> "Source":
        """A source as an answer shows it. The first of a list gets the longest snippet."""
        from git_kyb.read.source_types import OtherSource

        row, *others = (
            self.source_rows.row(one.doc, one.document, one.line, terms, rank)
            for one in (evidence.passage, *evidence.also)
        )
        row.also = [OtherSource(one.type, one.id, one.line, one.open) for one in others]
        return row

    def _gaps(self, view: "View") -> Iterator[str]:
        index = self.memory.sources
        if not view.is_complete:
            from git_kyb.sources.background import finish_in_background

            done = counted(len(index.part(view, [COMMITS]).candidates), "commit")
            rest = (
                "the rest is being indexed, and `git kyb status` shows how far"
                if index.database.is_saved and finish_in_background(index.repository, view.tip)
                else "run `git kyb index` where the repository can be written to"
            )
            yield f"only the newest {done} and some documents were searched; {rest}"
        if COMMITS in self.sources and self.memory.repository.shallow_commits():
            yield (
                "this clone is shallow, so older commits are not searched; `git fetch --unshallow` gets them"
            )
        if THREADS in self.sources and index.threads and not index.threads.is_complete:
            yield "not all threads have been downloaded; `git kyb index` gets the rest"
        if view.absent and any(SOURCES[name].reads for name in self.sources):
            yield "this partial clone has not fetched some documents, so they were not searched"
