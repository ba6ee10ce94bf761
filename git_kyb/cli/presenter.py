"""What the command line adds to each operation: how its result reads, and any options of its own."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import click

from git_kyb.cli import drivers
from git_kyb.cli.render import agents, exchange, find, remember, review, scopes, setup, share, tokens, work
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


_WRITE = Face(find.written)
_FROM_FILE = click.Option(
    ["--from", "source"], type=click.Path(), metavar="FILE", help="Take the whole entry from a file."
)
_IMPORT = Face(exchange.imported)


def _adding(kind: str = "") -> Face:
    option = _flag("-e", "--edit", "in_editor", help="Write it in git's editor, from the kind's template.")
    return _WRITE._replace(drive=partial(drivers.add, kind=kind), options=[option, _FROM_FILE])


FACES = {
    "add": _adding(),
    "decide": _adding("decision"),
    "incident": _adding("incident"),
    "task": _adding("task"),
    "edit": _WRITE._replace(drive=drivers.edit, options=[_FROM_FILE]),
    "why": Face(remember.why, paged=True),
    "capture": Face(
        remember.captured,
        paged=True,
        drive=drivers.capture,
        options=[
            _flag("--proposals", "piped", help="Take an agent's proposals from standard input instead.")
        ],
    ),
    **dict.fromkeys(("retract", "comment", "supersede", "mark", "dispute", "move"), _WRITE),
    "undo": Face(review.undone),
    "related": Face(review.related, paged=True),
    "similar": Face(review.similar),
    "deadlines": Face(review.deadlines, paged=True),
    "followups": Face(review.followups, paged=True),
    "review": Face(
        review.queue,
        paged=True,
        drive=drivers.review,
        options=[_flag("--list", "as_list", help="Only list them, on a terminal too.")],
    ),
    "consolidate": Face(review.consolidated, paged=True),
    "ack": Face(review.reviewed),
    "dismiss": Face(review.reviewed),
    "search": Face(find.hits, paged=True, drive=drivers.search),
    "list": Face(find.listing, paged=True),
    "show": Face(find.shown, paged=True),
    "log": Face(find.log, paged=True),
    "diff": Face(find.difference, paged=True),
    **dict.fromkeys(("agent install", "agent uninstall"), Face(agents.set_up, anywhere=True)),
    "brief": Face(raw=lambda result: result.text),
    **dict.fromkeys(("pin", "unpin"), Face(agents.pinned)),
    "sync": Face(share.synced),
    "resolve": _WRITE._replace(drive=drivers.resolve, options=[_FROM_FILE]),
    "scrub": Face(share.erased),
    "group add": Face(scopes.joined),
    "group remove": Face(scopes.left),
    "group list": Face(scopes.groups),
    **dict.fromkeys(("freeze", "unfreeze"), Face(scopes.frozen)),
    "promote": Face(scopes.promoted),
    "uninstall": Face(share.uninstalled),
    "import": _IMPORT,
    "export": Face(raw=exchange.exported),
    "init": Face(setup.initialised),
    "status": Face(setup.status),
    "index": Face(setup.index_state),
    "doctor": Face(setup.diagnosis),
    "board": Face(work.board, paged=True),
    "incidents": Face(work.incidents, paged=True),
    "graph": Face(work.graph, paged=True),
    "activity": Face(work.activity, paged=True),
    "moments": Face(work.moments, paged=True),
    "serve token add": Face(tokens.added),
    "serve token list": Face(tokens.listed),
    "serve token revoke": Face(tokens.revoked),
    "ls-entries": Face(drive=drivers.ls_entries, options=[_flag("-z", "nul", help="End each key with NUL.")]),
    "cat-entry": Face(
        raw=lambda result: result.entries[0].content,
        drive=drivers.cat_entry,
        options=[_flag("--batch", help="Answer the keys on standard input.")],
    ),
    "write-entries": _IMPORT,
    "schema": Face(setup.schema, paged=True),
}
