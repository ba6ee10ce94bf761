"""`lsp`: serving the operations to an editor. This command has no row in the operation table."""

from typing import TYPE_CHECKING

import click

from git_kyb.cli.command_lists import OWN_COMMANDS

if TYPE_CHECKING:
    from git_kyb.registry.results import Result


@click.command("lsp", short_help=OWN_COMMANDS["lsp"])
def lsp() -> None:
    """Serve an editor on standard input and output, until it leaves.

    The editor then shows the reason for a line on hover, warns of an edit as you type, and records a
    decision about the lines that you select. It starts this itself; `git kyb help editors` tells it how.

    \b
    Example:
        git kyb lsp
    """
    from git_kyb.lsp.server import serve

    serve(_as_printed)


def _as_printed(command: str, result: "Result") -> str:
    from git_kyb.cli.output import Terminal
    from git_kyb.cli.presenter import presenter_of
    from git_kyb.cli.style import Style
    from git_kyb.registry.table import OPERATIONS

    render, style = presenter_of(OPERATIONS[command]).render, Style(Terminal(), colour=False)
    assert render
    lines = [*render(result, style), *(f"note: {notice}" for notice in result.notices)]
    return style.finish("".join(f"{line}\n" for line in lines))
