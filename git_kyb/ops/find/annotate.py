"""The route `annotate`: a tracked file with the commits, entries and reverted attempts at its lines."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from git_kyb.code.anchors import lines_in
from git_kyb.code.blame import origins_of
from git_kyb.code.edits import lines_of, texts_at
from git_kyb.code.patches import LARGEST_FILE
from git_kyb.code.source_file import SourceFile, source_file
from git_kyb.errors import InvalidInput, NotFound
from git_kyb.git.line_diff import same_lines
from git_kyb.git.objects_partial import OFFLINE
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.find.warning_rows import HistoryWarning, warning_rows
from git_kyb.ops.find.why_rows import EntryAtPlace, entry_row, how_it_bears
from git_kyb.read.filters import AsOf, Selection
from git_kyb.read.source_choice import code_at, require_sources
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.matchers.place import at_places
from git_kyb.relevance.matchers.tried_here import tried_in
from git_kyb.relevance.parsing.code import about_path, path_as_text, with_names_as_text
from git_kyb.relevance.question import CodeLocation, Question
from git_kyb.sources.commits import commits_by_id
from git_kyb.sources.document import masked
from git_kyb.text.plain import counted, legible, quoted, require_text
from git_kyb.text.reasons import reason_in
from git_kyb.text.times import iso

_MOST_LINES, _LONGEST_LINE, _SECONDS_FOR_BLAME = 10_000, 2000, 20
_MOST_ENTRIES, _MOST_INSIDE = 100, 1000
_LONGEST_TITLE = 200


@dataclass
class Writing:
    id: str
    title: str
    # The sentence of its message that says why; empty if there is none.
    reason: str
    author: str
    time: str


@dataclass
class EntryAtLines(EntryAtPlace):
    # The first and last line; None for an entry that is about the whole file, or about lines that are gone.
    lines: tuple[int, int] | None = None


@dataclass
class Annotation(Result):
    # From the top of the repository; empty for the top itself.
    path: str
    # What a folder holds. The name of a folder ends in a slash.
    inside: list[str] = field(default_factory=list)
    # None for what is not a tracked text file.
    lines: list[str] | None = None
    # Whether these are the work tree's lines, which are those that `why PATH:LINE` counts.
    as_checked_out: bool = False
    # The first and last line that were asked about, and those of each comment.
    asked: tuple[int, int] | None = None
    comments: list[tuple[int, int]] = field(default_factory=list)
    # For each line, the place in `commits` of the one that wrote it; None if none did, or git cannot tell.
    written_by: list[int | None] = field(default_factory=list)
    commits: list[Writing] = field(default_factory=list)
    entries: list[EntryAtLines] = field(default_factory=list)
    reverted: list[HistoryWarning] = field(default_factory=list)


@operation
def annotate(
    memory: Memory,
    path: Annotated[str, Arg("A file or folder from the top, with :LINE or :SYMBOL if you like.")] = "",
    *,
    as_of: AsOf = None,
) -> Annotation:
    """Show a tracked file with the commit that wrote each line, its entries, and what was reverted in it.

    The owner of the clone gets the file as it is in the work tree, and a team gets it as it is committed.
    Secrets are masked. For a folder, this lists what it holds.
    """
    require_sources(memory)
    require_text(legible(path), "the path")
    selection = Selection(memory, {"as_of": as_of}, as_approved=True)
    selection.corpus.forget_that_there_is_no_memory()
    known, tip = Knowledge(selection), code_at(memory, selection.corpus.moment)
    name, inner = _name_and_part(memory, tip, path)
    inside = _listed(memory, tip, f"{name}/" if name else ".")
    if inside or not (tip and _listed(memory, tip, name)):
        return Annotation(name, inside[:_MOST_INSIDE])
    committed = texts_at(memory.repository, tip, [name]).get(name)
    if committed is None:
        memory.notice(f"{quoted(name)} is not shown: it is no text file of up to 1 MiB that this clone has")
        return Annotation(name)
    file = source_file(name, _text_shown(known, name, committed))
    if len(file.lines) > _MOST_LINES:
        memory.notice(f"only the first {_MOST_LINES:,} of {counted(len(file.lines), 'line')} are shown")
    lines = [_cut(line) for line in lines_of(masked(file.text))[:_MOST_LINES]]
    answer = Annotation(name, lines=lines, asked=_span(file, inner))
    answer.as_checked_out = file.lines == source_file(name, selection.corpus.checkout.text(name) or "").lines
    place = _place(selection, name)
    answer.written_by, answer.commits = _blamed(memory, tip, name, lines_of(committed), file.lines)
    answer.comments = [(one.first, one.last) for one in file.comments if one.first <= len(lines)]
    answer.entries = _entries(known, place, file)
    answer.reverted = warning_rows(known, list(tried_in(place, file.lines, tip, known)))
    return answer


def _name_and_part(memory: Memory, tip: str | None, typed: str) -> tuple[str, str]:
    name, _, inner = (typed, "", "") if ":" in typed and _listed(memory, tip, typed) else typed.partition(":")
    name = posixpath.normpath(name)
    if name.split("/")[0] in ("", ".."):
        name = (not memory.guest and memory.repository.path_from_top(name)) or name
    if name.split("/")[0] in ("", ".."):
        raise InvalidInput(f"{quoted(name)} is outside the repository", "name a file or folder inside it")
    return "" if name == "." else name, inner


def _listed(memory: Memory, tip: str | None, pattern: str) -> list[str]:
    """The paths that a commit has there, folders first."""
    if not (tip and pattern):
        return []
    listing = ("--literal-pathspecs", "ls-tree", "-z", "--full-tree", tip, "--", pattern)
    rows = memory.repository.git(*listing, check=False, environment=OFFLINE).text.split("\0")[:-1]
    paths = [path_as_text(row.partition("\t")[2]) + "/" * row.startswith("04") for row in rows]
    return sorted((one for one in paths if one != pattern or one[-1] != "/"), key=lambda one: one[-1] != "/")


def _text_shown(known: Knowledge, name: str, committed: str) -> str:
    """The text to which `why` and the anchors count their lines, for whoever may see uncommitted work."""
    checkout = known.corpus.checkout
    is_own = not (known.memory.guest or known.is_past) and checkout.real(name) == name
    text = checkout.text(name) if is_own else None
    return committed if text is None or "\0" in text or len(text) > LARGEST_FILE else text


def _place(selection: Selection, name: str) -> CodeLocation:
    typed = posixpath.relpath(f"/{name}", f"/{selection.corpus.memory.repository.prefix}")
    try:
        return about_path(selection, typed).places[0]
    except NotFound:
        # Only another branch has the file.
        return CodeLocation(name, history=[])


def _cut(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"


def _span(file: SourceFile, inner: str) -> tuple[int, int] | None:
    lines = lines_in(inner) if inner else None
    lines = next((one.lines for one in file.find(inner)), None) if inner and lines is None else lines
    last = min(len(file.lines), _MOST_LINES)
    return (lines[0], min(lines[-1], last)) if lines and 0 < lines[0] <= last else None


def _blamed(
    memory: Memory, tip: str, name: str, committed: Sequence[str], shown: Sequence[str]
) -> tuple[list[int | None], list[Writing]]:
    kept = {new: old for new, old in same_lines(committed, shown).items() if new <= _MOST_LINES}
    origins = origins_of(memory.repository, tip, name, list(kept.values()), _SECONDS_FOR_BLAME) or {}
    if len(origins) < len(kept):
        memory.notice("some lines have no commit: this clone lacks their history, or blame took too long")
    found = commits_by_id(memory.repository, {one.commit for one in origins.values()})
    places = {commit: place for place, commit in enumerate(found)}
    writers = {new: places.get(origins[old].commit) for new, old in kept.items() if old in origins}
    commits = [
        Writing(one.id, one.title[:_LONGEST_TITLE], reason_in(one.text), one.author, iso(one.time))
        for one in (read.document for read in found.values())
    ]
    return [writers.get(number + 1) for number in range(min(len(shown), _MOST_LINES))], commits


def _entries(known: Knowledge, place: CodeLocation, file: SourceFile) -> list[EntryAtLines]:
    clues = at_places(Question(places=[with_names_as_text(place)]), known)
    if len(clues) > _MOST_ENTRIES:
        known.memory.notice(f"only {_MOST_ENTRIES} of {counted(len(clues), 'entry', 'entries')} are shown")
    known.load(one.located for one in clues[:_MOST_ENTRIES])
    rows = []
    for row in (entry_row(known, one) for one in clues[:_MOST_ENTRIES]):
        row.bears = how_it_bears(row)
        anchor = "" if row.through in row.gone else row.moved.get(row.through, row.through)
        rows.append(EntryAtLines(**vars(row), lines=_span(file, anchor.partition(":")[2])))
    return rows
