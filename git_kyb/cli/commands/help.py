"""`help`: explaining a command, listing them all, or opening a page of the manual."""

import click

from git_kyb.cli.command_lists import OWN_COMMANDS, every_command, write_list
from git_kyb.cli.manual import page_names, page_text, title_of
from git_kyb.cli.session import Session
from git_kyb.errors import InvalidInput
from git_kyb.text.plain import closest, quoted


@click.command("help", short_help=OWN_COMMANDS["help"])
@click.argument("words", nargs=-1, metavar="[COMMAND]")
@click.option("-a", "--all", "lists_all", is_flag=True, help="List every command.")
@click.option(
    "-g", "--guides", is_flag=True, help="List the guides, or open one that has the name of a command."
)
@click.pass_context
def help(ctx: click.Context, words: tuple[str, ...], lists_all: bool, guides: bool) -> None:
    """Explain a command, or give the name of a guide instead to open that page of the manual.

    \b
    Example:
        git kyb help add
        git kyb help --all
        git kyb help tutorial
        git kyb help -g search
    """
    session: Session = ctx.obj
    root = ctx.find_root()
    assert isinstance(root.command, click.Group)
    name, pages = "-".join(words).lower().removesuffix(".md"), page_names()
    is_command = bool(words) and words[0] in root.command.list_commands(root)
    if not words and (lists_all or guides):
        session.page(_lists(ctx.make_formatter(), lists_all, guides))
    elif words and (guides or not is_command) and (name in pages or guides or closest(name, pages, 0.8)):
        session.page(_guide(name, pages))
    else:
        click.echo(_context_of(root, words).get_help())
        if name in pages:
            click.echo(f"\n`git kyb help -g {name}` opens the guide of that name.")


def _lists(formatter: click.HelpFormatter, lists_all: bool, guides: bool) -> str:
    if lists_all:
        write_list(formatter, every_command())
    if guides:
        with formatter.section("The guides; `git kyb help -g NAME` opens one"):
            formatter.write_dl([(name, title_of(name)) for name in page_names()])
    return formatter.getvalue()


def _guide(name: str, pages: list[str]) -> str:
    if name not in pages:
        similar = closest(name, pages)
        hint = f"did you mean {similar[0]}?" if similar else "`git kyb help -g` lists them"
        raise InvalidInput(f"{quoted(name)} is not a command or a guide", hint, code="usage")
    return page_text(name)


def _context_of(context: click.Context, words: tuple[str, ...]) -> click.Context:
    for word in words:
        family = context.command
        found = family.resolve_command(context, [word])[1] if isinstance(family, click.Group) else None
        context = click.Context(found, context, word) if found else context
    return context
