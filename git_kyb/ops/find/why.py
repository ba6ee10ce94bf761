"""`why`: what the memory says about a file, a line, a commit or a change."""

from dataclasses import dataclass, field
from typing import Annotated, Unpack

from git_kyb.errors import InvalidInput, NotFound
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PERSONAL, REPO
from git_kyb.ops.decorator import operation
from git_kyb.ops.find.warning_rows import HistoryWarning, warning_rows
from git_kyb.ops.find.why_rows import EntryAtPlace, Reason, entry_row, how_it_bears, source_row
from git_kyb.read.blind_spots import memory_blind_spots
from git_kyb.read.filters import Filters, Selection
from git_kyb.read.rows import check_limit
from git_kyb.read.source_choice import MEMORY, LookIn, places_to_look, require_shared
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.parsing.code import about_change, about_commit, about_path
from git_kyb.relevance.policies import warnings
from git_kyb.relevance.policies.check import ChangeReview, review_change
from git_kyb.relevance.policies.why import choose
from git_kyb.relevance.question import Question
from git_kyb.text.plain import legible, require_text


@dataclass
class Why(Result):
    # The path, commit or revisions that were asked about.
    about: str
    entries: list[EntryAtPlace]
    total: int
    tips: dict[str, str | None]
    # The answer as Markdown; None without --markdown.
    markdown: str | None
    # The best few of the commits and documents that explain it, and how many there are in all.
    sources: list[Reason] = field(default_factory=list)
    sources_total: int = 0
    # What the change adds and may break; None unless --diff comes with --markdown or --check.
    review: ChangeReview | None = None
    # Whether the change passes --check; None without it.
    passed: bool | None = None
    # For --diff and --commit: what history has against the change, the strongest first.
    warnings: list[HistoryWarning] = field(default_factory=list)

    @property
    def has_problems(self) -> bool:
        return self.passed is False


@operation
def why(
    memory: Memory,
    path: Annotated[
        str | None,
        Arg("A file or folder; or a line, lines (10-20) or symbol of a file.", metavar="PATH[:LINE]"),
    ] = None,
    *,
    commit: Annotated[str | None, Arg("The entries linked to this commit.", metavar="REV")] = None,
    diff: Annotated[
        str | None, Arg("What a reviewer of this change should know.", metavar="REVISIONS")
    ] = None,
    markdown: Annotated[bool, Arg("For a pull request: as Markdown, without private entries.")] = False,
    check: Annotated[
        bool,
        Arg(
            "With --diff: exit 1 if it changes the code of a constraint or decision that no Kyb-Reviewed"
            " trailer names."
        ),
    ] = False,
    limit: Annotated[
        int | None,
        Arg("List at most this many entries, and as many commits and documents.", "-n --limit", "N"),
    ] = None,
    look_in: LookIn = (),
    **filters: Unpack[Filters],
) -> Why:
    """Show why a piece of code is as it is: the entries about it, and the commits that explain it.

    The most specific come first. Renames and moves are followed; formatting changes and the commits in
    .git-blame-ignore-revs are skipped. The commits need no set-up; an entry is tied to code by --anchor
    when you write it.

    With --diff or --commit, it first warns if the change repeats what was reverted, undoes a bug fix, or
    brings in what a decision rejected. Warnings never fail --check.

    With --diff, --markdown says what the change adds to the memory and which entries it may break.
    --check passes once a `Kyb-Reviewed: KEY` trailer in the range names each entry that it may break. It
    fails if this clone lacks the memory or the history needed to check.

    Example:
        git kyb why src/pool.py:42
        git kyb why --diff HEAD
        git kyb why --diff main...HEAD --markdown
    """
    asked = [text for text in (path, commit, diff) if text is not None]
    if len(asked) != 1:
        raise InvalidInput(
            "give one of a path, --commit and --diff", "for example: git kyb why src/pool.py:42", code="usage"
        )
    if check and diff is None:
        raise InvalidInput("--check needs a change", "for example: --diff main...HEAD --check", code="usage")
    require_text(asked[0] if path is None else legible(path), "the path or revision")
    check_limit(limit)
    selection = (
        _as_the_team_sees(memory, filters)
        if markdown or check
        else Selection(memory, filters, as_approved=True)
    )
    looked_in = places_to_look(memory, look_in, filters)
    if MEMORY not in looked_in:
        selection.keep(lambda snapshot: snapshot.docs - snapshot.docs)
    if path is not None:
        question = (about_path if memory.sees_sources else _about_unseen_path)(selection, path)
    elif commit is not None:
        question = about_commit(memory.repository, commit)
    else:
        question = about_change(selection, asked[0])
    for end in filter(None, (question.edits.base, question.edits.tip) if question.edits else ()):
        require_shared(memory, end)
    if question.places and memory.repository.shallow_commits():
        memory.notice("this clone is shallow, so older code is matched by its anchors alone")
    known = Knowledge(selection, looked_in)
    entries, passages, sources_total = choose(question, known, limit)
    known.load(one.located for one in entries[:limit])
    rows, total = [entry_row(known, one) for one in entries[:limit]], len(entries)
    sources = [source_row(known, question, one, rank) for rank, one in enumerate(passages)]
    # A review tells a memory that is missing from one that was never fetched, which the notice cannot.
    if sources or markdown or check:
        selection.corpus.forget_that_there_is_no_memory()
    if any(source.match == "line" for source in sources):
        for row in rows:
            is_guessed = row.match in ("file", "folder") and row.standing == "unreviewed"
            row.loose = is_guessed or row.match in ("history", "inside")
    for row in rows:
        row.bears = how_it_bears(row)
    answer = Why(asked[0], rows, total, selection.corpus.tips, None, sources, sources_total)
    answer.warnings = warning_rows(known, warnings.about_change(question, known)[: warnings.MOST_WARNINGS])
    if answer.warnings:
        selection.corpus.forget_that_there_is_no_memory()
    if question.change and (markdown or check):
        reads_memory = MEMORY in looked_in and memory.scope(filters.get("scope") or REPO) == REPO
        answer.review = review_change(selection, question.change, reads_memory=reads_memory)
        answer.passed = answer.review.passes if check else None
    if markdown:
        from git_kyb.ops.find.why_markdown import review_as_markdown, rows_as_markdown, warnings_as_markdown

        if answer.review:
            page = review_as_markdown(answer.review, limit)
        else:
            page = rows_as_markdown(rows, total, list(memory_blind_spots(selection.corpus)))
        answer.markdown = warnings_as_markdown(answer.warnings, known.gaps_in_warnings) + page
    return answer


def _about_unseen_path(selection: Selection, path: str) -> Question:
    """For a caller who may not see the code: nothing tells whether a file, a line or a symbol exists."""
    memory = selection.corpus.memory
    notices = [*memory.notices]
    try:
        return about_path(selection, path)
    except NotFound:
        return Question()
    except InvalidInput:
        if ":" not in path:
            raise
        return _about_unseen_path(selection, path.partition(":")[0])
    finally:
        memory.notices = notices


def _as_the_team_sees(memory: Memory, filters: Filters) -> Selection:
    """A selection without the personal scopes, whose entries do not hide the team's either."""
    selection = Selection(memory, filters, as_approved=True)
    selection.hidden.clear()
    for scope in list(selection.parts):
        if scope in PERSONAL:
            del selection.parts[scope]
        elif scope == REPO and selection.corpus.shadowed[scope] and not filters.get("scope"):
            selection.parts[scope] = Selection(memory, {**filters, "scope": scope}, as_approved=True).parts[
                scope
            ]
    return selection
