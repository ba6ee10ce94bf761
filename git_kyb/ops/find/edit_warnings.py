"""What speaks against the uncommitted edits in one file, as an editor shows it."""

from collections.abc import Iterator
from dataclasses import dataclass

from git_kyb.code.anchors import lines_in
from git_kyb.code.edits import Edit
from git_kyb.code.source_file import source_file
from git_kyb.index.docset import DocSet
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import REPO
from git_kyb.ops.decorator import operation
from git_kyb.ops.find.warning_rows import HistoryWarning, warning_rows
from git_kyb.read.filters import Selection
from git_kyb.registry.results import Result
from git_kyb.relevance.effort import WHILE_TYPING
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.matchers.place import at_places
from git_kyb.relevance.parsing.code import about_edit, with_names_as_text
from git_kyb.relevance.policies import check, warnings
from git_kyb.relevance.question import Question


@dataclass
class AffectedAtLine(check.Affected):
    # The first edited line of its code.
    line: int
    version: str
    # Whether an `ack` would confirm it for the code as it is now.
    awaits_ack: bool


@dataclass
class EditWarnings(Result):
    warnings: list[HistoryWarning]
    may_break: list[AffectedAtLine]


@operation
def edit_warnings(memory: Memory, path: str) -> EditWarnings:
    """Give the warnings about a file's edits, and the constraints and decisions whose code they change.

    The path starts at the top of the work tree. An entry that a person has confirmed for this very code is
    left out, and so is one whose code cannot be compared, as it often cannot while it is being typed.
    """
    selection = Selection(memory, {}, as_approved=True)
    selection.corpus.forget_that_there_is_no_memory()
    question = about_edit(selection, path)
    if not (question.edits and question.edits.files):
        return EditWarnings([], [])
    known = Knowledge(selection, effort=WHILE_TYPING)
    rows = warning_rows(known, warnings.about_change(question, known)[: warnings.MOST_WARNINGS])
    return EditWarnings(rows, [*_affected(question, known, question.edits.files[0])])


def _affected(question: Question, known: Knowledge, edit: Edit) -> Iterator[AffectedAtLine]:
    assert question.change
    # Only the entries about this file are judged, however many there are in all.
    here = at_places(Question(places=[*map(with_names_as_text, question.places)]), known)
    versions = {one.located.version.key: one.located.version for one in here if one.located.scope == REPO}
    docs = [one.doc for one in versions.values() if one.doc is not None]
    own = known.corpus.snapshots[REPO]
    known.selection.keep(lambda snapshot: DocSet.of(docs if snapshot is own else (), snapshot.index.size))
    for one in check.at_risk(known.selection, question.change) if docs else ():
        awaits_ack = check.awaits_a_look(known.selection, one.key)
        if one.effect == "touched" or (one.effect != "unknown" and awaits_ack is not False):
            line, version = _first_edited_line(edit, one.anchor), versions[one.key].id
            yield AffectedAtLine(**vars(one), line=line, version=version, awaits_ack=bool(awaits_ack))


def _first_edited_line(edit: Edit, anchor: str) -> int:
    inner = anchor.partition(":")[2]
    numbered, before = lines_in(inner), source_file(edit.old_path, "\n".join(edit.old))
    extents = [numbered] if numbered else [one.lines for one in before.find(inner)]
    inside = (
        hunk
        for hunk in edit.hunks
        for one in extents
        if hunk.old_start < one.stop and one.start < hunk.old_start + max(len(hunk.removed), 1)
    )
    return edit.line_of(next(inside, edit.hunks[0]))[0]
