"""What the command line adds to an operation: how its result reads, and any options of its own."""

from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from typing import Any, NamedTuple

import click

from git_kyb.cli.session import Session
from git_kyb.cli.style import Style
from git_kyb.registry.table import Operation
from git_kyb.text.plain import disarmed


class Presenter(NamedTuple):
    render: Callable[[Any, Style], Iterable[str]] | None = None
    paged: bool = False
    # Renders output that programs read. Its control characters are made harmless only on a terminal.
    raw: Callable[[Any], str] | None = None
    options: Sequence[click.Option] = ()
    # Calls the operation in the command's stead, and returns its result or None.
    drive: Callable[..., Any] | None = None
    # Whether the command may be run outside a repository.
    anywhere: bool = False

    def present(self, session: Session, result: Any) -> None:
        if self.raw and not session.as_json:
            text = self.raw(result)
            session.leave(result, disarmed(text) if session.terminal.is_tty else text)
        else:
            session.present(result, self.render or (lambda result, style: ()), paged=self.paged)


def presenter_of(row: Operation) -> Presenter:
    """Return an operation's presenter, from the module of its family under cli/render/."""
    presenter: Presenter = import_module(f"git_kyb.cli.render.{row.family}").PRESENTERS[row.name]
    return presenter


def flag(*names: str, help: str) -> click.Option:
    return click.Option(names, is_flag=True, help=help)
