"""How the warnings about an edit read as diagnostics."""

import shlex
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lsprotocol import types

from git_kyb.lsp.pages import Page, commit_page, entry_page
from git_kyb.memory.scopes import REPO
from git_kyb.ops.find.edit_warnings import AffectedAtLine, EditWarnings
from git_kyb.ops.find.warning_rows import HistoryWarning
from git_kyb.ops.find.why_markdown import EFFECTS
from git_kyb.text.plain import printable

SOURCE = "git kyb"
Severity = types.DiagnosticSeverity


class Finding(NamedTuple):
    line: int
    severity: Severity
    message: str
    # The first tells why.
    pages: Sequence[Page] = ()
    # The entry, if a person may confirm it for the code as it is now.
    entry: AffectedAtLine | None = None


def findings_in(answer: EditWarnings) -> list[Finding]:
    return [*map(_of_warning, answer.warnings), *map(_of_entry, answer.may_break)]


def _of_warning(one: HistoryWarning) -> Finding:
    pages = [entry_page(one.key)] if one.key else [commit_page(it) for it in (one.revert, one.id) if it]
    if "://" in (told_in := shlex.split(one.open)[-1]):
        pages.insert(0, Page("thread", f"#{told_in.partition('#')[0].rpartition('/')[2]}", told_in))
    return Finding(one.line or 1, Severity.Warning, one.sentence, pages)


def _of_entry(one: AffectedAtLine) -> Finding:
    kind = one.kind if one.standing == "active" else f"{one.standing} {one.kind}"
    message = f'This {EFFECTS[one.effect].format(one.anchor)}, the code of the {kind} "{one.title}"'
    # Any edit to a file counts for an entry about all of it, so that is said quietly.
    severity = Severity.Hint if one.effect == "touched" else Severity.Information
    pages, entry = [entry_page(one.key, REPO)], one if one.awaits_ack else None
    return Finding(one.line, severity, f"{message}: {one.reason}" if one.reason else message, pages, entry)


def diagnostic_of(
    finding: Finding, lines: Sequence[str], width_of: Callable[[str], int], link: str | None
) -> types.Diagnostic:
    """`width_of` measures a text in the units that the editor counts columns in."""
    number = min(finding.line, len(lines)) - 1
    line = lines[number].rstrip()
    start, end = (types.Position(number, width_of(part)) for part in (line.removesuffix(line.lstrip()), line))
    return types.Diagnostic(
        types.Range(start, end),
        printable(finding.message),
        finding.severity,
        code=finding.pages[0].label if finding.pages else None,
        code_description=types.CodeDescription(link) if link else None,
        source=SOURCE,
    )
