"""What the command line adds to each operation: how its result reads, and any options of its own."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import click

from git_kyb.cli import (
    drivers,
    render_agents,
    render_code,
    render_entries,
    render_exchange,
    render_overviews,
    render_scopes,
    render_sharing,
    render_state,
    render_tokens,
    render_trust,
)
from git_kyb.cli.session import Session
from git_kyb.cli.style import Style
from git_kyb.entry.text import disarmed


class Face(NamedTuple):
    render: Callable[[Any, Style], Iterable[str]] | None = None
    paged: bool = False
    # For output that programs read: it goes out as it is, unless it would land on a terminal.
    raw: Callable[[Any], str] | None = None
    options: Sequence[click.Option] = ()
    # Calls the operation in the command's stead, and returns its result or None.
    drive: Callable[..., Any] | None = None
    # Whether it may be run outside a repository.
    anywhere: bool = False

    def present(self, session: Session, result: Any) -> None:
        if self.raw and not session.as_json:
            text = self.raw(result)
            session.leave(result, disarmed(text) if session.terminal.is_tty else text)
        else:
            session.present(result, self.render or (lambda result, style: ()), paged=self.paged)


def _flag(*names: str, help: str) -> click.Option:
    return click.Option(names, is_flag=True, help=help)


_WRITE = Face(render_entries.written)
_FROM_FILE = click.Option(
    ["--from", "source"], type=click.Path(), metavar="FILE", help="Take the whole entry from a file."
)
_IMPORT = Face(render_exchange.imported)


def _adding(kind: str = "") -> Face:
    option = _flag("-e", "--edit", "in_editor", help="Write it in git's editor, from the kind's template.")
    return _WRITE._replace(drive=partial(drivers.add, kind=kind), options=[option, _FROM_FILE])


FACES = {
    "add": _adding(),
    "decide": _adding("decision"),
    "incident": _adding("incident"),
    "task": _adding("task"),
    "edit": _WRITE._replace(drive=drivers.edit, options=[_FROM_FILE]),
    "why": Face(render_code.why, paged=True),
    "capture": Face(
        render_code.captured,
        paged=True,
        drive=drivers.capture,
        options=[
            _flag("--proposals", "piped", help="Take an agent's proposals from standard input instead.")
        ],
    ),
    **dict.fromkeys(("retract", "comment", "supersede", "mark", "dispute", "move"), _WRITE),
    "undo": Face(render_trust.undone),
    "related": Face(render_trust.related, paged=True),
    "similar": Face(render_trust.similar),
    "deadlines": Face(render_trust.deadlines, paged=True),
    "followups": Face(render_trust.followups, paged=True),
    "review": Face(
        render_trust.queue,
        paged=True,
        drive=drivers.review,
        options=[_flag("--list", "as_list", help="Only list them, on a terminal too.")],
    ),
    "consolidate": Face(render_trust.consolidated, paged=True),
    "ack": Face(render_trust.reviewed),
    "dismiss": Face(render_trust.reviewed),
    "search": Face(render_entries.hits, paged=True, drive=drivers.search),
    "list": Face(render_entries.listing, paged=True),
    "show": Face(render_entries.shown, paged=True),
    "log": Face(render_entries.log, paged=True),
    "diff": Face(render_entries.difference, paged=True),
    **dict.fromkeys(("agent install", "agent uninstall"), Face(render_agents.set_up, anywhere=True)),
    "brief": Face(raw=lambda result: result.text),
    **dict.fromkeys(("pin", "unpin"), Face(render_agents.pinned)),
    "sync": Face(render_sharing.synced),
    "resolve": _WRITE._replace(drive=drivers.resolve, options=[_FROM_FILE]),
    "scrub": Face(render_sharing.erased),
    "group add": Face(render_scopes.joined),
    "group remove": Face(render_scopes.left),
    "group list": Face(render_scopes.groups),
    **dict.fromkeys(("freeze", "unfreeze"), Face(render_scopes.frozen)),
    "promote": Face(render_scopes.promoted),
    "uninstall": Face(render_sharing.uninstalled),
    "import": _IMPORT,
    "export": Face(raw=render_exchange.exported),
    "init": Face(render_state.initialised),
    "status": Face(render_state.status),
    "index": Face(render_state.index_state),
    "doctor": Face(render_state.diagnosis),
    "board": Face(render_overviews.board, paged=True),
    "incidents": Face(render_overviews.incidents, paged=True),
    "graph": Face(render_overviews.graph, paged=True),
    "activity": Face(render_overviews.activity, paged=True),
    "moments": Face(render_overviews.moments, paged=True),
    "serve token add": Face(render_tokens.added),
    "serve token list": Face(render_tokens.listed),
    "serve token revoke": Face(render_tokens.revoked),
    "ls-entries": Face(drive=drivers.ls_entries, options=[_flag("-z", "nul", help="End each key with NUL.")]),
    "cat-entry": Face(
        raw=lambda result: result.entries[0].content,
        drive=drivers.cat_entry,
        options=[_flag("--batch", help="Answer the keys on standard input.")],
    ),
    "write-entries": _IMPORT,
    "schema": Face(render_state.schema, paged=True),
}
