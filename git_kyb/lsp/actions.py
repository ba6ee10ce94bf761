"""The code actions for a selection. Each runs one of the server's commands."""

from collections.abc import Iterator, Sequence

from lsprotocol import types

from git_kyb.lsp import drafts
from git_kyb.lsp.buffers import Asked
from git_kyb.lsp.diagnostics import Finding
from git_kyb.lsp.hover import reasons_at, shown_of
from git_kyb.lsp.pages import page_of
from git_kyb.memory.scopes import REPO
from git_kyb.text.plain import printable

_KINDS = ("decision", "lesson")
_FIX = types.CodeActionKind.QuickFix


def is_wanted(params: types.CodeActionParams) -> bool:
    """Editors also ask whenever the cursor moves, and would then show a light bulb on every line."""
    return _is_invoked(params) or params.range.start != params.range.end


def findings_at(findings: Sequence[Finding], selection: types.Range) -> list[Finding]:
    first, last = _ends(selection)
    return [one for one in findings if first <= one.line <= last]


def actions_for(
    asked: Asked, params: types.CodeActionParams, findings: Sequence[Finding]
) -> Iterator[types.CodeAction]:
    uri, ends = params.text_document.uri, _ends(params.range)
    for entry in (one.entry for one in findings if one.entry and not asked.memory.agent):
        verb = "Confirm" if entry.standing in ("active", "verified") else "Approve and confirm"
        address = f"{REPO}/{entry.key}@{entry.version}"
        yield _action(f"{verb} that {entry.key} still applies", "confirm", uri, address, is_fix=True)
    pages, numbers = [page for one in findings for page in one.pages], asked.written(*ends)
    reasons = shown_of(reasons_at(asked, numbers[0])) if numbers and _is_invoked(params) else []
    for page in dict.fromkeys([*pages, *map(page_of, reasons)]):
        yield _action(f"Open the {page.type} {page.label}", "show", uri, *page, is_fix=page in pages)
    if numbers and is_wanted(params):
        these = "these lines" if len(numbers) > 1 else "this line"
        yield from (_action(f"Record a {kind} about {these}", "record", uri, *ends, kind) for kind in _KINDS)
        yield _action(f"Explain {these} from the history", "explain", uri, *ends)
    for draft in drafts.unfinished(asked.memory.repository) if _is_invoked(params) else ():
        yield _action(f"Record your draft of a {draft.kind} about {draft.anchor}", "finish", draft.file)


def _is_invoked(params: types.CodeActionParams) -> bool:
    return params.context.trigger_kind != types.CodeActionTriggerKind.Automatic


def _ends(selection: types.Range) -> tuple[int, int]:
    """The first and the last line, from 1. A selection of whole lines ends at the start of the next."""
    start, end = selection.start, selection.end
    return start.line + 1, end.line + (end.character > 0 or end.line == start.line)


def _action(title: str, command: str, *arguments: object, is_fix: bool = False) -> types.CodeAction:
    run = types.Command(printable(title), f"kyb.{command}", arguments=arguments)
    return types.CodeAction(run.title, _FIX if is_fix else None, command=run)
