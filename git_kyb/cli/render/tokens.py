"""How a server's tokens read in a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.setup.serve_token_add import Holders, NewToken, Revoked


def added(result: NewToken, style: Style) -> Iterator[str]:
    """The token alone where a script reads it."""
    if style.terminal.is_tty:
        yield f"The token of {style(result.name, 'key')} ({result.role}). It is not shown again:"
    yield result.token


def listed(result: Holders, style: Style) -> Iterator[str]:
    width = max((len(one.name) for one in result.tokens), default=0)
    for one in result.tokens:
        yield f"{style(one.name.ljust(width), 'key')}  {one.role:<6}  made {style.ago(one.created)}"
    if not result.tokens:
        yield "There are no tokens; `git kyb serve token add NAME --role ROLE` makes one."


def revoked(result: Revoked, style: Style) -> Iterator[str]:
    yield f"Revoked the token of {style(result.name, 'key')} ({result.role})."
