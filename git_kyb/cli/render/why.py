"""How an answer of `why` reads in a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from git_kyb.cli.editing import Call
from git_kyb.cli.render.common import with_snippet
from git_kyb.cli.render.sources import source_list, warning_lines
from git_kyb.cli.session import Session
from git_kyb.text.plain import counted, one_line

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.find.why import Why
    from git_kyb.ops.find.why_rows import EntryAtPlace
    from git_kyb.relevance.policies.check import ChangeReview


def ask_why(session: Session, call: Call, arguments: dict[str, Any]) -> Any:
    """A reader gets the best few entries, and a program all of them."""
    from git_kyb.relevance.policies.why import FEW_ENTRIES

    result = call(session.memory, **arguments)
    # A job that checks a change asks only once.
    if session.memory.has_helper and result.review is None:
        session.host.keep_warm(session.memory.repository.common_dir, by_meaning=False)
    if not (session.as_json or "limit" in arguments):
        del result.entries[FEW_ENTRIES:]
    return result


def why(result: Why, style: Style) -> Iterator[str]:
    if result.markdown is not None:
        yield from result.markdown.splitlines()
        return
    yield from warning_lines(result.warnings, style)
    yield from [""] if result.warnings and (result.review or result.entries or result.sources) else []
    if result.review:
        yield from _checked(result.review, style)
        return
    loose = [row for row in result.entries if row.loose]
    close = [row for row in result.entries if not row.loose]
    yield from _entries(close, style)
    yield from source_list(result.sources, style, after_entries=bool(close), remark=lambda one: one.bears)
    if loose:
        yield from ("", style("Entries about the code around it:", "hunk"), "")
        yield from _entries(loose, style)
    rest = {
        ("entry", "entries"): result.total - len(result.entries),
        ("source", "sources"): result.sources_total - len(result.sources),
    }
    if told := " and ".join(
        counted(count, f"more {one}", f"more {many}") for (one, many), count in rest.items() if count
    ):
        yield from (
            "",
            style(f"… and {told}; -n {max(result.total, result.sources_total)} lists all", "faint"),
        )
    if not (result.entries or result.sources or result.warnings):
        yield f"Nothing is recorded about {result.about}."


def _checked(review: ChangeReview, style: Style) -> Iterator[str]:
    from git_kyb.ops.find.why_markdown import EFFECTS, all_clear, trailer_wanted
    from git_kyb.relevance.policies.check import BINDING

    yield from (f"Could not check: {cause}" for cause in review.unseen)
    for one in review.may_break:
        yield f"{one.key}  ({one.kind}, {'reviewed' if one.reviewed else 'needs a review'})"
        yield f"    {one_line(one.title)}"
        yield from [f"    because: {one.reason}"] if one.reason else []
        yield style(f"    the change {EFFECTS[one.effect].format(one.anchor)}", "faint")
    if trailer := trailer_wanted(review.may_break):
        yield from (
            "",
            "Edit or retract the entries that no longer apply. To confirm the rest,"
            " end a commit message with:",
        )
        yield f"    {trailer}"
    if not (review.may_break or review.unseen):
        yield all_clear(review)
    for one in (one for one in review.also if one.kind in BINDING):
        yield style(f"{one.key}  {one_line(one.title)}  ({one.kind}, about {one.anchor})", "faint")


def _entries(rows: Sequence[EntryAtPlace], style: Style) -> Iterator[str]:
    from git_kyb.ops.find.why_markdown import rationale_line

    for number, row in enumerate(rows):
        yield from [""] if number else []
        yield from with_snippet(row, style)
        if reason := rationale_line(row):
            yield f"    {reason}"
        yield style(f"    {row.bears}", "faint")
