"""`why`: what the memory says about a file, a line, a commit or a change."""

from dataclasses import dataclass, field
from typing import Annotated, Unpack

from git_kyb.entry.text import require_text
from git_kyb.errors import InvalidInput
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PERSONAL
from git_kyb.ops.decorator import operation
from git_kyb.read.code_question import about_change, about_commit, about_path
from git_kyb.read.code_rows import Bearing, bearing_on
from git_kyb.read.filters import Filters, Selection
from git_kyb.read.rows import check_limit
from git_kyb.read.source_choice import MEMORY, LookIn, places_to_look
from git_kyb.read.source_reasons import Reason, Reasons
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result

# Without -n, a terminal shows so many entries. JSON has all of them.
FEW_ENTRIES = 4
_FEW_SOURCES = 5


@dataclass
class Why(Result):
    # The path, commit or revisions that were asked about.
    about: str
    entries: list[Bearing]
    total: int
    tips: dict[str, str | None]
    # The answer as Markdown; None without --markdown.
    markdown: str | None
    # The best few of the commits and documents that explain it, and how many there are in all.
    sources: list[Reason] = field(default_factory=list)
    sources_total: int = 0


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
    limit: Annotated[
        int | None, Arg("List at most this many entries, and as many sources.", "-n --limit", "N")
    ] = None,
    look_in: LookIn = (),
    **filters: Unpack[Filters],
) -> Why:
    """Show why a piece of code is as it is: the entries about it, and the commits that explain it.

    The most specific come first. Renames, moves, formatting and the commits in .git-blame-ignore-revs
    are looked through. The commits need no set-up.

    Example:
        git kyb why src/pool.py:42
        git kyb why --diff main...HEAD --markdown
    """
    asked = [text for text in (path, commit, diff) if text is not None]
    if len(asked) != 1:
        raise InvalidInput(
            "give one of a path, --commit and --diff", "for example: git kyb why src/pool.py:42", code="usage"
        )
    require_text(asked[0], "the path or revision")
    check_limit(limit)
    selection = Selection(memory, filters)
    for scope in PERSONAL if markdown else ():
        selection.parts.pop(scope, None)
    looked_in = places_to_look(memory, look_in, filters)
    if MEMORY not in looked_in:
        selection.keep(lambda snapshot: snapshot.docs - snapshot.docs)
    if path is not None:
        question = about_path(selection, path)
    elif commit is not None:
        question = about_commit(memory.repository, commit)
    else:
        question = about_change(selection, asked[0])
    wanted = [place for place in looked_in if place != MEMORY]
    if question.places and memory.repository.shallow_commits():
        memory.notice("this clone is shallow, so older code is matched by its anchors alone")
    reasons = Reasons(memory, selection.corpus.moment, wanted, question, is_change=diff is not None)
    places = [place._replace(blamed=reasons.authors_of(place)) for place in question.places]
    rows, total = bearing_on(selection, places, question.commits, limit)
    # Only an entry that is sure to be read stands in for its commit.
    leading = [
        selection.corpus.locate(f"{row.scope}/{row.key}").entry() for row in rows[: limit or FEW_ENTRIES]
    ]
    sources, sources_total = reasons.rows(leading, limit or _FEW_SOURCES)
    if sources:
        selection.corpus.forget_that_there_is_no_memory()
    if any(source.match == "line" for source in sources):
        for row in rows:
            is_guessed = row.match in ("file", "folder") and row.standing == "unreviewed"
            row.loose = is_guessed or row.match in ("history", "inside")
    page = None
    if markdown:
        from git_kyb.ops.find.why_markdown import as_markdown

        page = as_markdown(rows, total)
    return Why(asked[0], rows, total, selection.corpus.tips, page, sources, sources_total)
