"""Shell completion."""

from collections.abc import Callable

import click

from git_kyb.ops.parameters import Parameter


def completer(parameter: Parameter) -> Callable[[click.Context, click.Parameter, str], list[str]] | None:
    return None


@click.command("completion")
def completion() -> None:
    pass
